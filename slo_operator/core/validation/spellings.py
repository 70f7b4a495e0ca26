"""Guesses what a misspelled number, duration or time meant. The guess is only ever shown, never used."""

from __future__ import annotations

import re
from datetime import datetime

from slo_operator.api.durations import DAY, HOUR, MINUTE, PATTERN, format_duration

_UNITS = {
    "ms|msecs?|millis|milliseconds?": 0.001,
    "s|secs?|seconds?": 1,
    "m|mins?|minutes?": MINUTE,
    "h|hrs?|hours?": HOUR,
    "d|days?": DAY,
    "w|wks?|weeks?": 7 * DAY,
    "mo|months?": 30 * DAY,
    "y|yrs?|years?": 365 * DAY,
}
_CALENDAR_WORDS = {"weekly": "week", "monthly": "month", "quarterly": "quarter"}
_AMOUNT = r"([0-9]{1,9}(?:[.,][0-9]{1,9})?)[\s-]*([a-z]+)[\s,]*"


def respell_number(text: str) -> str | None:
    """99.9 for "99.9", 99.9% or 99,9."""
    plain = re.sub(r"\s|%|percent", "", text).replace(",", ".")
    return plain if re.fullmatch(r"-?[0-9]{1,12}(\.[0-9]{1,12})?", plain) else None


def respell_duration(text: str) -> str | None:
    """30d for 30 days, 30D or P30D. None if the text is spelled right already, or is beyond guessing."""
    if re.fullmatch(PATTERN, text):
        return None
    plain = text.strip().lower()
    if plain in _CALENDAR_WORDS or plain in _CALENDAR_WORDS.values():
        return None if text in _CALENDAR_WORDS.values() else _CALENDAR_WORDS.get(plain, plain)
    if re.fullmatch(r"p?1 ?(mo|months?)|p1m", plain) or text == "1M":
        return "30d, or month for the calendar month"
    if iso := re.fullmatch(r"p((?:[0-9]+[wd])*)(?:t([0-9hms]+))?", plain):
        plain = iso[1] + (iso[2] or "")
    if not re.fullmatch(f"(?:{_AMOUNT}){{1,7}}", plain):
        return None
    seconds = 0.0
    for amount, unit in re.findall(_AMOUNT, plain):
        size = next((size for spellings, size in _UNITS.items() if re.fullmatch(spellings, unit)), None)
        if size is None:
            return None
        seconds += float(amount.replace(",", ".")) * size
    return format_duration(seconds)


def respell_time(text: str) -> str | None:
    """2026-12-20T01:00:00Z for 2026-12-20 01:00."""
    try:
        moment = datetime.fromisoformat(text.upper().removesuffix("UTC").strip())
    except ValueError:
        return None
    return moment.isoformat().removesuffix("+00:00") + ("" if moment.utcoffset() else "Z")
