"""What all objects share on the wire: camelCase names, metadata and timestamps."""

import re
import time
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from slo_operator.api.durations import parse_duration

_YEAR_3000 = 32_503_680_000


class Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, frozen=True, use_attribute_docstrings=True
    )

    def to_wire(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


class SpecModel(Model):
    """What users write: an unknown field or a value of the wrong type is a mistake."""

    model_config = ConfigDict(extra="forbid", strict=True, validate_by_name=False)

    @model_validator(mode="before")
    @classmethod
    def _null_means_unset(cls, data: Any) -> Any:
        """The API server gives a null field its default."""
        if not isinstance(data, dict) or None not in data.values():
            return data
        defaulted = {field.alias for field in cls.model_fields.values() if not field.is_required()}
        return {key: value for key, value in data.items() if value is not None or key not in defaulted}


class Metadata(Model):
    name: str
    namespace: str = "default"
    labels: dict[str, str] = Field(default_factory=dict)
    annotations: dict[str, str] = Field(default_factory=dict)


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
