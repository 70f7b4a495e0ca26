"""What a ledger remembers besides counts, so that a later edit does not rewrite a report."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from slo_operator.api.durations import DAY
from slo_operator.api.status import Violation
from slo_operator.api.wire import parse_time
from slo_operator.core.budget import Target
from slo_operator.core.maintenance import Exclusion
from slo_operator.core.spans import Span


@dataclass(frozen=True, slots=True)
class PastViolation:
    start: int
    end: int | None
    lowest_sli: float | None

    @classmethod
    def of(cls, violation: Violation) -> PastViolation:
        end = int(parse_time(violation.end)) if violation.end else None
        return cls(int(parse_time(violation.start)), end, violation.lowest_sli)


@dataclass(frozen=True, slots=True)
class Amendment:
    """A period was closed again on request. The reason tells one request from another."""

    at: int
    reason: str
    exclusions: tuple[Exclusion, ...]


@dataclass(frozen=True, slots=True)
class ClosedPeriod:
    span: Span
    unit: str
    time_zone: str
    target: Target
    exclusions: tuple[Exclusion, ...]
    """As it was first closed."""
    closed_at: int
    amendments: tuple[Amendment, ...] = ()
    """The oldest first."""

    @property
    def is_from_history(self) -> bool:
        """It was closed well after its end, as by a new SLO or indicator."""
        return self.closed_at >= self.span.end + DAY

    @property
    def amended_exclusions(self) -> tuple[Exclusion, ...]:
        return self.amendments[-1].exclusions if self.amendments else self.exclusions

    def with_amendments(self, more: Iterable[Amendment]) -> ClosedPeriod:
        """Of two with one reason, the earlier stands."""
        by_reason: dict[str, Amendment] = {}
        for amendment in sorted((*self.amendments, *more), key=lambda amendment: amendment.at):
            by_reason.setdefault(amendment.reason, amendment)
        return replace(self, amendments=tuple(by_reason.values()))
