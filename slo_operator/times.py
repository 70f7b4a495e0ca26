"""Durations, instants and spans of time, in Unix seconds."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

MINUTE = 60
HOUR = 3600
DAY = 86_400

_MILLISECONDS = {
    "y": 365_000 * DAY,
    "w": 7000 * DAY,
    "d": 1000 * DAY,
    "h": 1000 * HOUR,
    "m": 60_000,
    "s": 1000,
    "ms": 1,
}
PATTERN = "^" + "".join(f"([0-9]{{1,9}}{unit})?" for unit in _MILLISECONDS) + "$"
_DURATION = re.compile(PATTERN)
_YEAR_3000 = 32_503_680_000


@lru_cache(1024)
def parse_duration(text: str) -> float:
    """Return the seconds in a duration, or raise ValueError."""
    match = _DURATION.fullmatch(text)
    if not text or not match:
        raise ValueError(f"{text!r} is no duration: write a whole number and a unit, such as 30s, 5m, 12h, 30d or 4w")
    parts = zip(match.groups(), _MILLISECONDS.items(), strict=True)
    return sum(int(part.removesuffix(unit)) * size for part, (unit, size) in parts if part) / 1000


@lru_cache(1024)
def format_duration(seconds: float) -> str:
    """Spell a duration with days as the largest unit."""
    left = round(seconds * 1000)
    text = ""
    for unit in ("d", "h", "m", "s", "ms"):
        count, left = divmod(left, _MILLISECONDS[unit])
        text += f"{count}{unit}" if count else ""
    return text or "0s"


class Span(NamedTuple):
    """The time after `start`, up to and including `end`."""

    start: int
    end: int

    @property
    def seconds(self) -> int:
        return self.end - self.start

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end

    def within(self, other: Span) -> Span:
        start = max(self.start, other.start)
        return Span(start, max(start, min(self.end, other.end)))

    def split(self, size: int) -> list[Span]:
        return [Span(start, start + size) for start in range(self.start, self.end, size)]


ALL_TIME = Span(0, 2**40)


def merge(spans: Iterable[Span]) -> list[Span]:
    """Return the same time as sorted spans that do not touch."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        elif span.seconds > 0:
            merged.append(span)
    return merged


def round_down(time: float, grain: int) -> int:
    return int(time // grain) * grain


def round_up(time: float, grain: int) -> int:
    return -round_down(-time, grain)


def round_out(span: Span, grain: int) -> Span:
    return Span(round_down(span.start, grain), round_up(span.end, grain))


def round_nearest(time: float, grain: int) -> int:
    return round_down(time + grain // 2, grain)


def format_time(seconds: float) -> str:
    return _format_second(int(seconds))


@lru_cache(256)
def _format_second(second: int) -> str:
    return datetime.fromtimestamp(second, UTC).isoformat().replace("+00:00", "Z")


def parse_time(text: str) -> float:
    """Return the Unix time of an RFC 3339 timestamp, or raise ValueError."""
    moment = datetime.fromisoformat(text.upper())
    if moment.tzinfo is None:
        raise ValueError(f"{text!r} has no time zone: write it as 2026-12-20T01:00:00Z")
    return moment.timestamp()


def parse_moment(text: str) -> int:
    """Read a time as people give it to a command or the API. Raises ValueError."""
    if not 0 <= (moment := _moment(text)) < _YEAR_3000:
        raise ValueError(f"{text!r} is out of range: give a time from 1970 to 2999")
    return moment


def _moment(text: str) -> int:
    try:
        if re.fullmatch(r"[0-9]{9,10}(\.[0-9]+)?", text):
            return int(float(text))
        if text.startswith("now"):
            return int(time.time() - (0 if text == "now" else parse_duration(text.removeprefix("now-"))))
        return int(parse_time(f"{text}T00:00:00Z" if len(text) == len("2026-11-01") else text))
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text!r} is no time: write 2026-11-30T12:00:00Z, 2026-11-30, now-7d or Unix seconds"
        ) from None
