"""Finds the settings of the page that would have paged least, and that a major incident of a later month still meets.

No threshold is fitted to the incidents of the history. Each candidate is worked out from the traffic and the usual
errors, so that a major incident meets it even at the busiest time. The history only chooses among these few.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context, Decimal
from enum import StrEnum
from typing import Any, NamedTuple

from slo_operator.alerts.plan import Plan
from slo_operator.api.alerting import AlertingSpec
from slo_operator.backtest.pages import MAJOR, History, Paging, hours_of
from slo_operator.backtest.replay import RecordedSeries
from slo_operator.incidents.timeline import FEWEST_BAD, usual_ratio
from slo_operator.times import DAY, format_duration

# The percentages of the budget that are to page. The lower ones are tried if the first misses an incident.
SIZES = (MAJOR, 1.4, 0.7)
# A burn rate holds at any traffic, and needs less of a margin than a number of events does.
RATE_MARGIN, COUNT_MARGIN = 0.9, 0.75
# An incident has 2.5 times the usual error ratio or more, so this share of its errors comes on top of the usual.
LEAST_EXCESS = 0.6
# Traffic has a weekly rhythm.
ENOUGH_HISTORY = 7 * DAY
# An alert that hardly ever resolves pages seldom, and tells nothing.
MOST_NEEDLESS_TIME = 0.02
# So many needless pages, or half of the default's, are worth it to hear of slow incidents.
TOLERATED_PAGES = 2
# As a share of that of a whole window.
SMALLEST_BUDGET = 0.25
_TUNED_FIELDS = ("windows", "for", "minBadEvents")
_TWO_DIGITS = Context(prec=2, rounding=ROUND_FLOOR)


class TuningResult(StrEnum):
    TUNED = "Tuned"
    DEFAULT = "DefaultIsBest"
    TOO_SHORT = "HistoryTooShort"


class Candidate(NamedTuple):
    page: dict[str, Any]
    """The tuned fields of alerting.page."""
    within: int = 0
    """A major incident pages if it takes no longer than this. The default promises no such time."""
    share: float = 0
    """The percentage of the budget that is enough for that."""


@dataclass(frozen=True)
class Tuning:
    result: TuningResult
    alerting: dict[str, Any]
    """The SLO's whole block, with the chosen settings."""
    chosen: Candidate
    paging: Paging
    default: Paging
    seconds_with_data: int
    seconds_needed: int
    plan: Plan
    """With the default page."""
    history: History


def with_page(plan: Plan, page: dict[str, Any]) -> tuple[Plan, dict[str, Any]]:
    """Return the plan and the alerting block with these tuned fields in place of the SLO's own."""
    written = plan.objective.spec.alerting
    block = written.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True) if written else {}
    kept = {name: value for name, value in block.pop("page", {}).items() if name not in _TUNED_FIELDS}
    if kept or page:
        block["page"] = kept | page
    spec = plan.objective.spec.model_copy(update={"alerting": AlertingSpec.model_validate(block)})
    return replace(plan, objective=replace(plan.objective, spec=spec)), block


def tune(plan: Plan, history: History, seconds_with_data: int) -> Tuning:
    (plan, block), history = with_page(plan, {}), _repriced(plan, history, seconds_with_data)
    default, needed = history.paging(plan), min(ENOUGH_HISTORY, plan.objective.window.seconds)
    untuned = Tuning(
        TuningResult.DEFAULT, block, Candidate({}), default, default, seconds_with_data, needed, plan, history
    )
    if seconds_with_data < 0.9 * needed:
        return replace(untuned, result=TuningResult.TOO_SHORT)
    if not default.missed and len(default.pages) <= len(default.major) and not default.needless_pages:
        return untuned
    longest = max(default.needless_seconds, MOST_NEEDLESS_TIME * seconds_with_data * len(history.groups))

    def tried(candidate: Candidate) -> Tuning:
        own, alerting = with_page(plan, candidate.page)
        paging = history.paging(own)
        return replace(untuned, result=TuningResult.TUNED, alerting=alerting, chosen=candidate, paging=paging)

    def cost(tuning: Tuning) -> tuple[int, int]:
        return tuning.paging.missed, len(tuning.paging.pages)

    better: list[Tuning] = []
    for size in SIZES:
        each = map(tried, _candidates(plan, history, seconds_with_data, size))
        better += [one for one in each if cost(one) < cost(untuned) and one.paging.needless_seconds <= longest]
        if not all(one.paging.missed for one in (untuned, *better)):
            break
    best = min(better, key=cost, default=untuned)
    # A shorter range pages less. But a later incident may be slower than those of this history.
    tolerated, slow = max(TOLERATED_PAGES, default.needless_pages / 2), plan.default_windows[1].long
    enough = [
        one for one in better if one.paging.missed == best.paging.missed and one.paging.needless_pages <= tolerated
    ]
    return min(enough, key=lambda one: (-min(one.chosen.within, slow), cost(one)), default=best)


def _budget(plan: Plan, history: History, series: RecordedSeries, seconds_with_data: int) -> float:
    """Return the bad events that a whole window allows, at the traffic of the history."""
    times, objective = history.replay.times, plan.objective
    events = sum(series.total[max(0, (history.span.start - times.start) // times.step + 1) :])
    return float(objective.target.allowed) * events * objective.window.seconds / max(1, seconds_with_data)


def _repriced(plan: Plan, history: History, seconds_with_data: int) -> History:
    """Where the data begins in a period's last days, that period's budget is so small that any hiccup is major."""
    whole = sum(_budget(plan, history, series, seconds_with_data) for series in history.groups.values())
    incidents = [
        replace(one, spent=100 * one.bad / whole)
        if one.bad and not one.budget.is_window and one.budget.allowed_bad < SMALLEST_BUDGET * whole
        else one
        for one in history.incidents
    ]
    return replace(history, incidents=incidents)


def _candidates(plan: Plan, history: History, seconds_with_data: int, size: float) -> Iterator[Candidate]:
    """Yield the preferred first. They use only the default ranges, which a composite's members record too."""
    (fast, slow, daily, _), allowed = plan.default_windows, float(plan.objective.target.allowed)
    if not (groups := [series for series in history.groups.values() if any(series.total)]):
        return
    usual = [usual_ratio(hours_of(series, history.replay.times), allowed) for series in groups]
    bad = [size / 100 * _budget(plan, history, series, seconds_with_data) for series in groups]

    def error_ratios(long: int) -> Iterator[float]:
        """Of the range with such an incident in it, at each group's busiest time."""
        for series, own_usual, own_bad in zip(groups, usual, bad, strict=True):
            # Fewer bad events are no incident, whatever they spend. Without events, each step counts as one.
            events, most = (max(FEWEST_BAD, own_bad), max(series.events[long])) if series.events else (own_bad, 0)
            ratio = events / (most or long / history.replay.times.step)
            yield max(RATE_MARGIN * ratio, own_usual + LEAST_EXCESS * ratio)

    # With so low a burn rate, a shorter second range would let each stray error after an incident page again.
    ranges = (slow.long, daily.short), (daily.short, slow.short), (fast.long, fast.short), (daily.long, daily.short)
    for long, short in dict.fromkeys(ranges):
        rate = _TWO_DIGITS.create_decimal(repr(min(error_ratios(long)) / allowed))
        # The default's windows stay, so that whatever they page for still pages if it is large enough.
        rates = {(own.long, own.short): own.rate for own in (fast, slow)}
        rates[long, short] = min(rate, rates.get((long, short), fast.rate))
        page: dict[str, Any] = {"windows": [_written(*pair, rates[pair]) for pair in sorted(rates)]}
        if all(series.events for series in groups):
            page["minBadEvents"] = max(FEWEST_BAD, math.floor(COUNT_MARGIN * min(bad)))
        if rate > 0:
            yield Candidate(page, long, size)


def _written(long: int, short: int, rate: Decimal) -> dict[str, Any]:
    return {"long": format_duration(long), "short": format_duration(short), "burnRate": float(rate)}
