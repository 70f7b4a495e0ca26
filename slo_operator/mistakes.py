"""Turns pydantic's errors into mistakes that name the field and show the right spelling.

A guess at what a misspelled number, duration or time meant is only ever shown, never used.
"""

import difflib
import json
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from slo_operator.problems import FieldPath, Mistake
from slo_operator.times import DAY, HOUR, MINUTE, PATTERN, format_duration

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
_DURATION_FIELDS = ("window", "evaluationInterval", "absentAfter", "slice", "duration")
_TIME_FIELDS = ("start", "end")
_CLOCK_FIELDS = (("hours", "from"), ("hours", "to"))
_MESSAGES = {
    "missing": "is required: add it",
    "string_too_short": "is empty: give it a value, or remove it",
    "string_too_long": "is too long: keep it to {max_length} characters",
    "too_short": "has too few entries: give at least {min_length}",
    "too_long": "has too many entries: keep to {max_length}",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than_equal": "must be at most {le}",
    "literal_error": "must be {expected}, not {shown}",
    "string_pattern_mismatch": "{shown} is not allowed here: it must match {pattern}",
    "string_type": "must be text, not {shown}: put it in quotes",
    "list_type": "must be a list, not {shown}: write it as [a, b]",
    "dict_type": "must be a mapping, not {shown}: write it as {{name: value}}",
    "model_type": "must be a mapping, not {shown}: write its fields indented below it",
    "bool_type": "must be true or false without quotes, not {shown}",
    "int_type": "must be a whole number without quotes, not {shown}",
}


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


def mistakes_in(error: ValidationError, model: type[BaseModel], prefix: FieldPath = ()) -> list[Mistake]:
    """Return one mistake for each thing to fix, with paths in wire names that begin with the prefix."""
    details = error.errors(include_url=False)
    meant = {
        detail["loc"]: meant_field(model, detail["loc"]) for detail in details if detail["type"] == "extra_forbidden"
    }
    mistakes = []
    for detail in details:
        path = detail["loc"]
        if detail["type"] == "extra_forbidden":
            message = f"unknown field: {_advice(model, path, meant[path])}"
        elif detail["type"] == "missing" and path in meant.values():
            continue  # The misspelling is the one mistake.
        else:
            message = _message(detail)
        mistakes.append(Mistake((*prefix, *path), message))
    return mistakes


def nearest(name: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """Return the known name that was most likely meant, if any is close."""
    by_folded = {candidate.lower(): candidate for candidate in known}
    matches = difflib.get_close_matches(name[:100].lower().replace("_", ""), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def show(value: object) -> str:
    """Spell a value briefly, as it would stand in a manifest."""
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 80 else f"{text[:77]}..."


def _message(detail: ErrorDetails) -> str:
    kind, value = detail["type"], detail["input"]
    name = detail["loc"][-1] if detail["loc"] else ""
    is_setting = not {"labels", "annotations", "matchLabels"} & set(detail["loc"])
    if detail["loc"][-2:] in _CLOCK_FIELDS and kind.startswith("string_"):
        return f'{show(value)} is no time of day: write two digits each on a 24-hour clock, as in "07:00" or "20:30"'
    if is_setting and kind in ("value_error", "string_type") and (message := _respelled(name, value)):
        return message
    if kind == "value_error":
        return detail["msg"].removeprefix("Value error, ")
    if kind == "float_type":
        spelling = respell_number(value) if isinstance(value, str) else None
        return f"must be a number, not {show(value)}: write {spelling or 'one such as 99.9'}, without quotes or %"
    if kind in _MESSAGES:
        return _MESSAGES[kind].format(shown=show(value), **detail.get("ctx", {}))
    return detail["msg"]


def _respelled(name: str | int, value: object) -> str | None:
    if name in _DURATION_FIELDS and isinstance(value, str) and (spelling := respell_duration(value)):
        return f"{show(value)} is no duration: write {spelling}"
    if name in _DURATION_FIELDS and type(value) is int:
        return f"{value} has no unit: write {value}{'d' if name == 'window' else 'm'}, or use another of s, m, h, d, w"
    if name == "threshold" and type(value) in (int, float):
        return f'must be text: write a duration such as 300ms, or "{value}" in quotes for the histogram\'s own unit'
    if name in _TIME_FIELDS:
        spelling = respell_time(value) if isinstance(value, str) else None
        return f"{show(value)} is no RFC 3339 time with a zone: write it as {spelling or '2026-12-20T01:00:00Z'}"
    return None


def _fields(model: type[BaseModel] | None) -> dict[str, type[BaseModel] | None]:
    """Map each wire name to the model that it holds, if it holds one."""
    fields = model.model_fields if model else {}
    return {field.alias or name: _model_in(field.annotation) for name, field in fields.items()}


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _fields_at(model: type[BaseModel], path: FieldPath) -> dict[str, type[BaseModel] | None]:
    fields = _fields(model)
    for part in path:
        if isinstance(part, str):
            fields = _fields(fields.get(part))
    return fields


def meant_field(model: type[BaseModel], path: FieldPath) -> FieldPath | None:
    """Find the field that an unknown one stands for: a near name, or the same name one level in or out."""
    parent, name = path[:-1], str(path[-1])
    siblings = _fields_at(model, parent)
    if close := nearest(name, siblings):
        return (*parent, close)
    if parent and name in _fields_at(model, parent[:-1]):
        return (*parent[:-1], name)
    homes = [sibling for sibling, held in siblings.items() if name in _fields(held)]
    return (*parent, homes[0], name) if len(homes) == 1 else None


def _advice(model: type[BaseModel], path: FieldPath, meant: FieldPath | None) -> str:
    if meant is None:
        return f"remove it, or use one of {', '.join(_fields_at(model, path[:-1]))}"
    if len(meant) == len(path):
        return f"did you mean {meant[-1]}?"
    return f"indent it under {meant[-2]}" if len(meant) > len(path) else f"move it out, beside {path[-2]}"
