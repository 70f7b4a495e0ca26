"""Calendar periods, and what a ledger remembers of them so that a later edit rewrites no report."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from slo_operator.agreement import NO_AGREEMENT, Agreement
from slo_operator.api.status import Violation
from slo_operator.budget import Target
from slo_operator.maintenance import Exclusion
from slo_operator.times import DAY, HOUR, Span, format_time, parse_time, round_out
from slo_operator.windows import CalendarWindow, find_zone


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
    agreement: Agreement = NO_AGREEMENT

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


_UTC = ZoneInfo("UTC")
_NAME = re.compile(r"(2[0-9]{3})-(?:([0-9]{2})|Q([1-4])|W([0-9]{2}))", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Period:
    unit: str
    first_day: date

    @classmethod
    def named(cls, text: str) -> Period:
        """Raises ValueError."""
        if found := _NAME.fullmatch(text):
            year, month, quarter, week = found.groups()
            with suppress(ValueError):
                if week:
                    return cls("week", date.fromisocalendar(int(year), int(week), 1))
                if quarter:
                    return cls("quarter", date(int(year), 3 * int(quarter) - 2, 1))
                return cls("month", date(int(year), int(month), 1))
        raise ValueError(f"{text!r} is no period: write a month, quarter or ISO week, as 2026-11, 2026-Q4, 2026-W48")

    @classmethod
    def of(cls, record: ClosedPeriod) -> Period:
        return cls(record.unit, datetime.fromtimestamp(record.span.start, find_zone(record.time_zone)).date())

    @classmethod
    def last_month(cls, now: float) -> Period:
        last_day = datetime.fromtimestamp(now, UTC).date().replace(day=1) - timedelta(days=1)
        return cls("month", last_day.replace(day=1))

    def __str__(self) -> str:
        day = self.first_day
        names = {"week": f"{day:%G-W%V}", "month": f"{day:%Y-%m}", "quarter": f"{day.year}-Q{(day.month + 2) // 3}"}
        return names[self.unit]

    @property
    def before(self) -> Period:
        start = CalendarWindow(self.unit, _UTC).period_of(self.first_day - timedelta(days=1)).start
        return Period(self.unit, datetime.fromtimestamp(start, UTC).date())

    def span_in(self, zone: ZoneInfo) -> Span:
        return CalendarWindow(self.unit, zone).period_of(self.first_day)

    @property
    def in_any_zone(self) -> Span:
        start, end = self.span_in(_UTC)
        return Span(start - DAY, end + DAY)


@dataclass(frozen=True, slots=True)
class TimeRange:
    """The same time in every zone."""

    span: Span

    @classmethod
    def between(cls, start: int, end: int, now: int) -> TimeRange:
        """Widened to the ledger's whole hours, but not into the future."""
        hours = round_out(Span(start, end), HOUR)
        return cls(Span(hours.start, min(hours.end, now) if end <= now else hours.end))

    def __str__(self) -> str:
        return "/".join(map(format_time, self.span))

    @property
    def before(self) -> TimeRange:
        return TimeRange(Span(self.span.start - round_out(self.span, HOUR).seconds, self.span.start))

    def span_in(self, zone: ZoneInfo) -> Span:
        return self.span

    @property
    def in_any_zone(self) -> Span:
        """With a period's margins, by which a ledger shows that it goes on after the end."""
        return Span(self.span.start - DAY, self.span.end + DAY)


ReportedTime = Period | TimeRange
