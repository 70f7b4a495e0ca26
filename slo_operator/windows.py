"""An SLO's window: the last so much time, or a calendar period."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from slo_operator.times import DAY, HOUR, MINUTE, Span, round_nearest

_NOMINAL_DAYS = {"week": 7, "month": 30, "quarter": 90}
_MONTHS = {"month": 1, "quarter": 3}


@dataclass(frozen=True)
class RollingWindow:
    seconds: int

    def period(self, now: int) -> Span:
        """The start is rounded to the coarsest bucket that is within 1% of the window."""
        grain = next((size for size in (HOUR, 5 * MINUTE) if size * 100 <= self.seconds), 1)
        return Span(round_nearest(now - self.seconds, grain), now)


@dataclass(frozen=True)
class CalendarWindow:
    unit: str
    zone: ZoneInfo

    @property
    def seconds(self) -> int:
        """A typical length, for scaling alert ranges."""
        return _NOMINAL_DAYS[self.unit] * DAY

    def period(self, now: int) -> Span:
        """The whole period. The instant at which one ends still belongs to it."""
        return _period(self, now)

    def period_of(self, day: date) -> Span:
        if self.unit == "week":
            first = day - timedelta(days=day.weekday())
            following = first + timedelta(days=7)
        else:
            length = _MONTHS[self.unit]
            month = day.year * 12 + (day.month - 1) // length * length
            first, following = (date(index // 12, index % 12 + 1, 1) for index in (month, month + length))
        return Span(self._midnight(first), self._midnight(following))

    def _midnight(self, day: date) -> int:
        return int(datetime(day.year, day.month, day.day, tzinfo=self.zone).timestamp())


@lru_cache(256)
def _period(window: CalendarWindow, now: int) -> Span:
    return window.period_of(datetime.fromtimestamp(now - 1, window.zone).date())


Window = RollingWindow | CalendarWindow


def find_zone(name: str) -> ZoneInfo:
    """Return an IANA time zone, or raise ValueError."""
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{name!r} is no time zone: use an IANA name such as Europe/Berlin or UTC") from None


@lru_cache(1024)
def local_day(moment: int, zone: ZoneInfo) -> Span:
    midnight = datetime.combine(datetime.fromtimestamp(moment, zone), time(), zone)
    return Span(int(midnight.timestamp()), int((midnight + timedelta(days=1)).timestamp()))
