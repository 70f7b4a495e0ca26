"""The page of a suggested SLO. It is applied unread, so it must not wake anybody for nothing."""

from typing import Any, NamedTuple

from slo_operator.alerts.plan import Urgency
from slo_operator.backtest.pages import MAJOR, Paging
from slo_operator.backtest.tuning import Tuning, TuningResult, with_page
from slo_operator.incidents.timeline import FEWEST_BAD
from slo_operator.times import DAY

# With more needless pages than one in this time, the page is off.
_TOLERATED_EVERY = 7 * DAY


class SuggestedPaging(NamedTuple):
    page: dict[str, Any]
    """alerting.page."""
    lines: list[str]
    """The evidence."""


def suggested_paging(tuning: Tuning) -> SuggestedPaging:
    page, paging, lines = tuning.chosen.page, tuning.paging, []
    if tuning.result is TuningResult.TUNED:
        lines.append(f"Tuned: the default would have paged {_summary(tuning.default)}")
    elif _pages_for_a_stray_error(tuning):
        # This needs no history, since so few bad events are never an incident.
        page = {"minBadEvents": FEWEST_BAD}
        paging = tuning.history.paging(with_page(tuning.plan, page)[0])
        lines.append(f"Tuned: with so little traffic, fewer than {FEWEST_BAD} bad events would page by default")
    if paging.needless_pages > max(1, tuning.seconds_with_data / _TOLERATED_EVERY):
        reason = f"Paging is off: it would have paged {_summary(paging)}. A burn still raises a ticket."
        return SuggestedPaging({"enabled": False}, [reason])
    return SuggestedPaging(page, [f"Would have paged: {_summary(paging)}", *lines])


def _pages_for_a_stray_error(tuning: Tuning) -> bool:
    """Whether too few bad events for an incident would have paged, or would at the usual traffic."""
    fastest = next(window for window in tuning.plan.windows if window.urgency is Urgency.PAGE)
    events = sum(sum(series.total) for series in tuning.history.groups.values())
    enough = float(fastest.rate * tuning.plan.objective.target.allowed) * events * fastest.long
    return bool(tuning.default.false_pages) or enough < (FEWEST_BAD - 1) * tuning.seconds_with_data


def _summary(paging: Paging) -> str:
    notes = {
        "with no incident": len(paging.false_pages),
        f"for under {MAJOR}% of the budget": paging.minor_pages,
    }
    shown = ", ".join(f"{count:,} {note}" for note, count in notes.items() if count)
    missed = (
        f", and missed {paging.missed} of {len(paging.major)} incidents of {MAJOR}% or more" if paging.missed else ""
    )
    times = f"{len(paging.pages):,} {'time' if len(paging.pages) == 1 else 'times'}"
    return times + (f" ({shown})" if shown else "") + missed
