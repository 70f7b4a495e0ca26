"""Prometheus durations, such as 90m or 1d12h."""

import re
from functools import lru_cache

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
