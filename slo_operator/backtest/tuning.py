"""Finds the settings of the page that would have paged least, and that a major incident of a later month still meets.

No threshold is fitted to the errors of the history. Each candidate is worked out from the traffic alone, so that less
than a major incident meets it even at the busiest time. The history only chooses among these few.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context, Decimal
from enum import StrEnum
from typing import Any, NamedTuple

from slo_operator.alerts.plan import Plan
from slo_operator.api.alerting import AlertingSpec
from slo_operator.backtest.pages import MAJOR, History, Paging
from slo_operator.backtest.replay import RecordedSeries
from slo_operator.incidents.timeline import FEWEST_BAD
from slo_operator.times import DAY, format_duration

# The share of a major incident that pages. The others are for histories in which the first misses one.
MARGINS = (0.9, 0.6, 0.3)
# A burn rate holds at any traffic, and a number of events does not. This leaves room for a quarter less.
LESS_TRAFFIC = 0.75 / MARGINS[0]
# Traffic has a weekly rhythm.
ENOUGH_HISTORY = 7 * DAY
# An alert that hardly ever resolves pages seldom, and tells nothing.
MOST_NEEDLESS_TIME = 0.02
# So many needless pages, or half of the default's, are worth it to hear of slow incidents.
TOLERATED_PAGES = 2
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
    plan, block = with_page(plan, {})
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
    for margin in MARGINS:
        each = map(tried, _candidates(plan, history, seconds_with_data, margin))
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


def _candidates(plan: Plan, history: History, seconds_with_data: int, margin: float) -> Iterator[Candidate]:
    """Yield the preferred first. They use only the default ranges, which a composite's members record too."""
    fast, slow, daily, _ = plan.default_windows
    allowed, window = float(plan.objective.target.allowed), plan.objective.window.seconds
    first = max(0, (history.span.start - history.replay.times.start) // history.replay.times.step + 1)

    def major_and_busiest(series: RecordedSeries, long: int) -> tuple[float, float]:
        """The bad events of a major incident, and the most events that the range has held."""
        if not series.events:
            return MAJOR / 100 * allowed * window, long
        events = sum(series.total[first:]) * window / seconds_with_data
        return MAJOR / 100 * allowed * events, max(series.events[long])

    counts_events = all(series.events for series in history.groups.values())
    # Fewer bad events are no incident, whatever they spend.
    least = FEWEST_BAD if counts_events else 0
    ranges = (
        *((slow.long, slow.short), (slow.long, daily.short), (daily.short, slow.short)),
        *((fast.long, fast.short), (daily.long, daily.short)),
    )
    for long, short in dict.fromkeys(ranges):
        groups = [pair for series in history.groups.values() if (pair := major_and_busiest(series, long))[1] > 0]
        if not groups:
            return
        rate = _TWO_DIGITS.create_decimal(repr(min(margin * max(least, bad) / most / allowed for bad, most in groups)))
        # The default's windows stay, so that whatever they page for still pages if it is large enough.
        rates = {(own.long, own.short): own.rate for own in (fast, slow)}
        rates[long, short] = min(rate, rates.get((long, short), fast.rate))
        page: dict[str, Any] = {"windows": [_written(*pair, rates[pair]) for pair in sorted(rates)]}
        if counts_events:
            page["minBadEvents"] = max(least, math.floor(LESS_TRAFFIC * margin * min(bad for bad, _ in groups)))
        yield Candidate(page, long, round(margin * MAJOR, 2))


def _written(long: int, short: int, rate: Decimal) -> dict[str, Any]:
    return {"long": format_duration(long), "short": format_duration(short), "burnRate": float(rate)}
