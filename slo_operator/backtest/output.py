"""A backtest, for the terminal and as JSON."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from slo_operator.alerts.plan import Urgency
from slo_operator.backtest.backtester import Backtest
from slo_operator.backtest.pages import MAJOR, MatchedIncident, Paging
from slo_operator.backtest.replay import PastAlert
from slo_operator.backtest.tuning import Tuning, TuningResult
from slo_operator.figures import Figures
from slo_operator.incidents.timeline import FEWEST_BAD
from slo_operator.phrases import aligned, group_cell, number
from slo_operator.status import with_status
from slo_operator.times import HOUR, MINUTE, format_duration, format_time, round_down
from slo_operator.yaml_values import to_yaml

_ROWS = 8
_BLOCKS, _PLAIN = " ▁▂▃▄▅▆▇█", " ...:::##"


def backtest_item(backtest: Backtest) -> dict[str, Any]:
    """The SLO with the status that the span would give it, and the rest under `backtest`."""
    findings: dict[str, Any] = {
        "from": format_time(backtest.span.start),
        "to": format_time(backtest.span.end),
        "tightestTarget": backtest.tightest_target and backtest.tightest_target.percent,
        "alerts": [
            {
                "alertname": alert.name,
                "urgency": alert.urgency.value,
                "labels": alert.labels,
                "start": format_time(alert.start),
                "end": alert.end and format_time(alert.end),
                "peakBurnRate": round(alert.peak_burn_rate, 2),
            }
            for alert in backtest.alerts
        ],
        "burnDown": [{"time": format_time(at), "remaining": round(left * 100, 2)} for at, left in backtest.burn_down],
    }
    if paging := backtest.paging:
        findings |= {"incidents": list(map(_incident_item, paging.incidents)), **_needless(paging)}
    if tuning := backtest.tuning:
        findings["tuning"] = {
            "result": tuning.result.value,
            "message": " ".join(_conclusion(tuning)),
            "alerting": tuning.alerting,
            "default": _evidence_item(tuning.default),
            "tuned": _evidence_item(tuning.paging),
        }
    return with_status(backtest.objective, backtest.outcome, backtest.span.end).to_wire() | {"backtest": findings}


def _incident_item(matched: MatchedIncident) -> dict[str, Any]:
    incident, seconds = matched
    return {
        "start": format_time(incident.span.start),
        "end": None if incident.is_ongoing else format_time(incident.span.end),
        "spent": round(incident.spent, 2),
        **({} if seconds is None else {"timeToPage": format_duration(seconds)}),
    }


def _needless(paging: Paging) -> dict[str, int]:
    return {"falsePages": len(paging.false_pages), "minorPages": paging.minor_pages}


def _evidence_item(paging: Paging) -> dict[str, int]:
    return {"pages": len(paging.pages), **_needless(paging), "missedIncidents": paging.missed}


def backtest_text(backtest: Backtest, *, can_draw: bool = True) -> str:
    objective, span, outcome = backtest.objective, backtest.span, backtest.outcome
    name = f"{objective.metadata.namespace}/{objective.metadata.name}"
    title = f"{name}: {objective.target} over {objective.spec.window}, {' to '.join(map(format_time, span))}"
    if outcome.figures is None:
        return f"{title}\n{outcome.reason}: {outcome.message}"
    sections = [title, "\n".join(_summary(backtest, outcome.figures))]
    if backtest.burn_down:
        sections.append("\n".join(_chart(backtest, _BLOCKS if can_draw else _PLAIN)))
    if (paging := backtest.paging) and paging.incidents:
        sections.append(aligned(("INCIDENT", "LASTED", "SPENT", "TIME TO PAGE"), map(_incident_row, paging.incidents)))
    if paging and backtest.alerts:
        rows = (_row(alert, paging) for alert in backtest.alerts)
        sections.append(aligned(("ALERT", "START", "LASTED", "PEAK BURN RATE", "GROUP", "FALSE"), rows))
    if paging and backtest.tuning:
        sections += _tuning_sections(backtest.tuning, paging, has_own=_has_own_page(backtest))
    return "\n\n".join(sections)


def _summary(backtest: Backtest, figures: Figures) -> Iterator[str]:
    budget = figures.budget
    events = f" ({figures.tally.bad:,.0f} bad of {figures.tally.total:,.0f} events)" if figures.tally else ""
    yield f"SLI              {number(budget.sli_percent, '%')}{events}"
    yield f"Budget left      {number(budget.remaining_percent, '%')} ({'met' if budget.met else 'missed'})"
    if backtest.span.seconds > 1.01 * backtest.objective.window.seconds:
        yield "                 over the whole span. Single windows may have fared worse: see the tightest target."
    if figures.coverage is not None:
        yield f"Coverage         {number(math.floor(figures.coverage * 1000) / 10, '%')}"
    counts = {urgency: sum(alert.urgency is urgency for alert in backtest.alerts) for urgency in Urgency}
    yield f"Alerts           {', '.join(f'{n} {urgency}' + ('' if n == 1 else 's') for urgency, n in counts.items())}"
    if paging := backtest.paging:
        major = f"{len(paging.major)} spent {MAJOR}% or more, of which {paging.missed} did not page"
        yield f"Incidents        {len(paging.incidents)}" + (f" ({major})" if paging.major else "")
        minor = f" (and {paging.minor_pages} for incidents under {MAJOR}%)" if paging.minor_pages else ""
        yield f"False pages      {len(paging.false_pages)}{minor}"
    yield f"Tightest target  {backtest.tightest_target or 'none'}"


def _chart(backtest: Backtest, blocks: str) -> Iterator[str]:
    """Columns rise from the lowest value, or from zero. Under them, P marks a page and t a ticket."""
    left = [remaining for _, remaining in backtest.burn_down]
    floor = min(0, *left)
    per_row = (1 - floor) / _ROWS
    for row in reversed(range(_ROWS)):
        bottom = floor + row * per_row
        zero = "0%" if bottom <= 0 < bottom + per_row else ""
        label = "100%" if row == _ROWS - 1 else f"{bottom:.0%}" if row == 0 else zero
        eighths = (round((value - bottom) / per_row * 8) for value in left)
        yield f"{label:>8} |{''.join(blocks[min(max(n, int(row == 0)), 8)] for n in eighths)}".rstrip()
    yield f"{'':>8} +{''.join(_marks(backtest.span.start, [at for at, _ in backtest.burn_down], backtest.alerts))}"


def _marks(start: int, ends: Sequence[int], alerts: Sequence[PastAlert]) -> Iterator[str]:
    for begin, end in zip([start, *ends], ends, strict=False):
        firing = {alert.urgency for alert in alerts if alert.start <= end and (alert.end or math.inf) > begin}
        yield "P" if Urgency.PAGE in firing else "t" if firing else "-"


def _row(alert: PastAlert, paging: Paging) -> Sequence[str]:
    return (
        alert.urgency.value,
        format_time(alert.start),
        format_duration(alert.end - alert.start) if alert.end else "to the end",
        f"{alert.peak_burn_rate:.1f}",
        group_cell(alert.labels) or "-",
        "yes" if alert in paging.false_pages else "no" if alert.urgency is Urgency.PAGE else "-",
    )


def _incident_row(matched: MatchedIncident) -> Sequence[str]:
    incident, seconds = matched
    return (
        format_time(incident.span.start),
        "ongoing" if incident.is_ongoing else format_duration(incident.span.seconds),
        number(round(incident.spent, 2), "%"),
        "no page" if seconds is None else format_duration(seconds),
    )


def _has_own_page(backtest: Backtest) -> bool:
    page = (alerting := backtest.objective.spec.alerting) and alerting.page
    return bool(page and (page.windows or page.pending_for or page.min_bad_events))


def _tuning_sections(tuning: Tuning, written: Paging, *, has_own: bool) -> Iterator[str]:
    def row(name: str, paging: Paging) -> Sequence[str]:
        times = [each.time_to_page for each in paging.major if each.time_to_page is not None]
        counts = len(paging.pages), len(paging.false_pages), paging.minor_pages
        missed = f"{paging.missed} of {len(paging.major)}"
        return name, *map(str, counts), missed, format_duration(max(times)) if times else "-"

    rows = [row("default", tuning.default)]
    if has_own:
        rows.append(row("as written", written))
    if tuning.result is TuningResult.TUNED:
        rows.append(row("tuned", tuning.paging))
    yield aligned(("SETTINGS", "PAGES", "FALSE", f"UNDER {MAJOR}%", "MISSED", "SLOWEST PAGE"), rows)
    yield "\n".join(_conclusion(tuning))
    if tuning.result is TuningResult.TUNED or (has_own and tuning.result is TuningResult.DEFAULT):
        yield to_yaml({"alerting": tuning.alerting}).rstrip()


def _conclusion(tuning: Tuning) -> Iterator[str]:
    chosen, missed = tuning.chosen, tuning.paging.missed
    if tuning.result is TuningResult.TOO_SHORT:
        has = format_duration(round_down(tuning.seconds_with_data, HOUR if tuning.seconds_with_data > HOUR else MINUTE))
        needed = format_duration(tuning.seconds_needed)
        yield f"The history is too short to tune on: it has {has} of data, and {needed} are needed."
        return
    if tuning.result is TuningResult.DEFAULT:
        yield "Nothing is better than the default on this history."
        yield f"The default may raise only a ticket for an incident that spends {MAJOR}% slowly, or at the peak."
    else:
        within = format_duration(chosen.within)
        yield f"These settings page when {chosen.share:g}% of the budget is spent within {within}, even at the peak."
        if chosen.page.get("minBadEvents") == FEWEST_BAD:
            yield f"Fewer than {FEWEST_BAD} bad events never page, whatever they spend."
        yield "Tune again when the traffic has changed by a quarter."
    if missed:
        yield f"Caution: no settings that were tried page for every incident of {MAJOR}% or more. These miss {missed}."
