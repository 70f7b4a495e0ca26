"""The amend annotation: which closed period is to be closed again, and why."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from slo_operator.core.ledger.records import ClosedPeriod
from slo_operator.core.report.periods import Period
from slo_operator.core.windows import find_zone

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
