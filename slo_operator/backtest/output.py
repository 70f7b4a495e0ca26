"""A backtest, for the terminal and as JSON."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from slo_operator.alerts.plan import Urgency
from slo_operator.backtest.backtester import Backtest
from slo_operator.backtest.replay import PastAlert
from slo_operator.figures import Figures
from slo_operator.phrases import aligned, group_cell, number
from slo_operator.status import with_status
from slo_operator.times import format_duration, format_time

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
    return with_status(backtest.objective, backtest.outcome, backtest.span.end).to_wire() | {"backtest": findings}


def backtest_text(backtest: Backtest, *, can_draw: bool = True) -> str:
    objective, span, outcome = backtest.objective, backtest.span, backtest.outcome
    name = f"{objective.metadata.namespace}/{objective.metadata.name}"
    title = f"{name}: {objective.target} over {objective.spec.window}, {' to '.join(map(format_time, span))}"
    if outcome.figures is None:
        return f"{title}\n{outcome.reason}: {outcome.message}"
    sections = [title, "\n".join(_summary(backtest, outcome.figures))]
    if backtest.burn_down:
        sections.append("\n".join(_chart(backtest, _BLOCKS if can_draw else _PLAIN)))
    if backtest.alerts:
        sections.append(aligned(("ALERT", "START", "LASTED", "PEAK BURN RATE", "GROUP"), map(_row, backtest.alerts)))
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


def _row(alert: PastAlert) -> Sequence[str]:
    return (
        alert.urgency.value,
        format_time(alert.start),
        format_duration(alert.end - alert.start) if alert.end else "to the end",
        f"{alert.peak_burn_rate:.1f}",
        group_cell(alert.labels) or "-",
    )
