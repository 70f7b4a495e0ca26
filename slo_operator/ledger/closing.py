"""Closes the calendar periods that have ended, so that their reports no longer follow the spec, and amends them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from slo_operator.agreement import Agreement
from slo_operator.budget import Target
from slo_operator.counting.reader import BucketReader
from slo_operator.ledger.filling import LedgerFiller, TimeBudget
from slo_operator.ledger.past import Closed, Past
from slo_operator.ledger.periods import Amendment, ClosedPeriod, Period
from slo_operator.ledger.terms import NO_TERMS, TermsLog
from slo_operator.maintenance import Exclusion, Maintenance, exclusions, in_force
from slo_operator.objective import Objective
from slo_operator.times import DAY, HOUR, Span, round_down, round_out
from slo_operator.windows import find_zone

THIRTEEN_MONTHS = 397 * DAY


def open_period(objective: Objective, now: int) -> Span:
    """The oldest period that still has an open hour."""
    return objective.calendar.period(Closed.at(now).hours + 1)


async def close_periods(
    filler: LedgerFiller,
    objective: Objective,
    reader: BucketReader,
    maintenance: Sequence[Maintenance],
    budget: TimeBudget,
    terms: TermsLog = NO_TERMS,
) -> bool:
    """Go back until a period has no data. Return False if time ran out first.

    A period is read whole before it is closed. A rolling SLO closes only the months that its ledger reaches into.
    """
    calendar, ledger = objective.calendar, filler.ledger
    period = open_period(objective, reader.now)
    while (period := calendar.period(period.start)).end > reader.now - THIRTEEN_MONTHS:
        if period in ledger.periods:
            continue
        hours = round_out(period, HOUR)
        held = Span(hours.start, round_down(period.end, HOUR))
        if calendar is not objective.window and not any(ledger.covered.read(held)):
            break
        if not await filler.backfill.fill(reader, hours, (), budget):
            return False
        if not any(ledger.covered.read(held)):
            break
        await filler.review.read_outdated(reader, hours)
        # The spec may have been edited between the period's end and now.
        spec = version.spec if (version := terms.at(period.end)) else objective.spec.to_wire()
        target, agreement = Target.of(spec["target"]), Agreement.of(spec, objective.zone)
        found = exclusions(in_force(maintenance, ledger.group_by, agreement.hours), period)
        if not await _read_cut_hours(filler, reader, period, found, budget):
            return False
        ledger.close(ClosedPeriod(period, calendar.unit, objective.zone.key, target, found, reader.now, (), agreement))
    filler.closed_through = open_period(objective, reader.now).start
    return True


async def amend_period(
    filler: LedgerFiller,
    record: ClosedPeriod,
    reason: str,
    reader: BucketReader | None,
    maintenance: Sequence[Maintenance],
    budget: TimeBudget,
    now: int,
) -> bool:
    """Close a period again with this maintenance, and its old terms. Return False if time ran out first.

    Without a reader for the ledger's indicator, an hour that the maintenance cuts is left out whole.
    """
    found = exclusions(in_force(maintenance, filler.ledger.group_by, record.agreement.hours), record.span)
    if reader and not await _read_cut_hours(filler, reader, record.span, found, budget):
        return False
    # They are ordered by time, and a new leader's clock may be behind.
    at = max([now, *(earlier.at for earlier in record.amendments)])
    filler.ledger.close(record.with_amendments([Amendment(at, reason, found)]))
    return True


async def _read_cut_hours(
    filler: LedgerFiller, reader: BucketReader, period: Span, found: tuple[Exclusion, ...], budget: TimeBudget
) -> bool:
    parts = Past.of_hours(filler.ledger, period.end).lay_out(period, found).parts
    return await filler.backfill.fill(reader, Span(0, 0), parts, budget)


MAX_REASON_LENGTH = 1024


# Each holds the period's maintenance, and all share one page.
MAX_AMENDMENTS = 20


class AmendRefused(Exception):
    """Its message says what to do."""


@dataclass(frozen=True, slots=True)
class AmendRequest:
    period: Period
    reason: str

    @classmethod
    def of(cls, annotation: str) -> AmendRequest:
        """Raises AmendRefused."""
        name, _, reason = (part.strip() for part in annotation.partition(":"))
        try:
            request = cls(Period.named(name), reason)
        except ValueError:
            raise AmendRefused('begin with a month, quarter or week, as in "2026-11: Agreed downtime"') from None
        if not 0 < len(reason) <= MAX_REASON_LENGTH:
            raise AmendRefused(
                f'give a reason of up to {MAX_REASON_LENGTH} characters, as in "{name}: Agreed downtime"'
            )
        return request

    def pending_in(self, records: Iterable[ClosedPeriod]) -> ClosedPeriod | None:
        """The record to amend, or None if it has this amendment. Raises AmendRefused."""
        records = sorted(records, key=lambda record: record.span.end)
        record = next((r for r in records if r.span == self.period.span_in(find_zone(r.time_zone))), None)
        if record is None:
            newest = f"the newest closed one is {Period.of(records[-1])}" if records else "it has none yet"
            raise AmendRefused(f"{self.period} is not a closed period of this SLO's ledger: {newest}")
        if any(amendment.reason == self.reason for amendment in record.amendments):
            return None
        if len(record.amendments) >= MAX_AMENDMENTS:
            raise AmendRefused(f"{self.period} has been amended {MAX_AMENDMENTS} times, which is the limit")
        return record
