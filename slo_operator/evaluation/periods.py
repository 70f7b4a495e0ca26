"""Closes the calendar periods that have ended, so that their reports no longer follow the spec."""

from __future__ import annotations

from collections.abc import Sequence

from slo_operator.api.durations import DAY, HOUR
from slo_operator.core.ledger.layout import Frontier, lay_out
from slo_operator.core.ledger.records import Amendment, ClosedPeriod
from slo_operator.core.maintenance import Exclusion, Maintenance, exclusions
from slo_operator.core.objective import Objective
from slo_operator.core.spans import Span, merge, round_down, round_out
from slo_operator.core.windows import CalendarWindow
from slo_operator.evaluation.backfill import TimeBudget
from slo_operator.evaluation.counting.reader import BucketReader
from slo_operator.evaluation.window import WindowEvaluator

THIRTEEN_MONTHS = 397 * DAY


def calendar_of(objective: Objective) -> CalendarWindow:
    """A rolling SLO is reported by the month."""
    window = objective.window
    return window if isinstance(window, CalendarWindow) else CalendarWindow("month", objective.zone)


def open_period(objective: Objective, now: int) -> Span:
    """The oldest period that still has an open hour."""
    return calendar_of(objective).period(Frontier.at(now).hours + 1)


async def close_periods(
    evaluator: WindowEvaluator,
    objective: Objective,
    reader: BucketReader,
    maintenance: Sequence[Maintenance],
    budget: TimeBudget,
) -> bool:
    """Go back until a period has no data. Return False if time ran out first.

    A period is read whole before it is closed. A rolling SLO closes only the months that its ledger reaches into.
    """
    calendar, ledger = calendar_of(objective), evaluator.ledger
    period = open_period(objective, reader.now)
    while (period := calendar.period(period.start)).end > reader.now - THIRTEEN_MONTHS:
        if period in ledger.periods:
            continue
        hours = round_out(period, HOUR)
        held = Span(hours.start, round_down(period.end, HOUR))
        if calendar is not objective.window and not any(ledger.covered.read(held)):
            break
        if not await evaluator.backfill.fill(reader, hours, (), budget):
            return False
        if not any(ledger.covered.read(held)):
            break
        await evaluator.review.read_outdated(reader, hours)
        found = tuple(exclusions(maintenance, period))
        if not await _read_cut_hours(evaluator, reader, period, found, budget):
            return False
        ledger.close(ClosedPeriod(period, calendar.unit, objective.zone.key, objective.target, found, reader.now))
    evaluator.closed_through = open_period(objective, reader.now).start
    return True


async def amend_period(
    evaluator: WindowEvaluator,
    record: ClosedPeriod,
    reason: str,
    reader: BucketReader,
    maintenance: Sequence[Maintenance],
    budget: TimeBudget,
) -> bool:
    """Close a period again with this maintenance, and its old target. Return False if time ran out first."""
    found = tuple(exclusions(maintenance, record.span))
    if not await _read_cut_hours(evaluator, reader, record.span, found, budget):
        return False
    # They are ordered by time, and a new leader's clock may be behind.
    at = max([reader.now, *(earlier.at for earlier in record.amendments)])
    evaluator.ledger.close(record.with_amendments([Amendment(at, reason, found)]))
    return True


async def _read_cut_hours(
    evaluator: WindowEvaluator, reader: BucketReader, period: Span, found: Sequence[Exclusion], budget: TimeBudget
) -> bool:
    end = round_out(period, HOUR).end
    layout = lay_out(period, merge(exclusion.span for exclusion in found), Frontier(end, end))
    parts = [part for parts in layout.cut_hours.values() for part in parts]
    return await evaluator.backfill.fill(reader, Span(end, end), parts, budget)
