"""What a report covers: a calendar period, which becomes a span only in a time zone, or a range of time."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from slo_operator.api.durations import DAY, HOUR
from slo_operator.api.wire import format_time
from slo_operator.core.ledger.records import ClosedPeriod
from slo_operator.core.spans import Span, round_out
from slo_operator.core.windows import CalendarWindow, find_zone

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

    def span_in(self, zone: ZoneInfo) -> Span:
        return CalendarWindow(self.unit, zone).period_of(self.first_day)

    @property
    def in_any_zone(self) -> Span:
        start, end = self.span_in(ZoneInfo("UTC"))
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

    def span_in(self, zone: ZoneInfo) -> Span:
        return self.span

    @property
    def in_any_zone(self) -> Span:
        """With a period's margins, by which a ledger shows that it goes on after the end."""
        return Span(self.span.start - DAY, self.span.end + DAY)


ReportedTime = Period | TimeRange
