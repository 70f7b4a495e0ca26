"""Field types and CEL rules for specs. A rule makes the API server refuse what the validator beside it does."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, GetPydanticSchema
from pydantic_core.core_schema import no_info_after_validator_function

from slo_operator.times import PATTERN, parse_duration


def rule(expression: str, message: str, field_path: str | None = None) -> dict[str, str]:
    return {"rule": expression, "message": message} | ({"fieldPath": field_path} if field_path else {})


def validations(*rules: dict[str, str]) -> dict[str, Any]:
    """The `json_schema_extra` of a model or a field."""
    return {"x-kubernetes-validations": list(rules)}


def exactly_one_of(*fields: str) -> str:
    return f"[{', '.join(f'has(self.{field})' for field in fields)}].exists_one(present, present)"


MAX_QUERY_LENGTH = 16_384
LABEL_NAME_PATTERN = "^[a-zA-Z_][a-zA-Z0-9_]*$"


def _printable(name: str) -> str:
    if not (name and name.isprintable() and name == name.strip()):
        raise ValueError("write a label's name, such as route or http.route, with no space at either end")
    return name


_BAD_TARGET = "must be a ratio such as 0.999 or a percentage such as 99.9; 1 and 100 leave no budget"


def _leaves_a_budget(target: float) -> float:
    if not 0 < target < 100 or target == 1:
        raise ValueError(_BAD_TARGET)
    return target


TargetNumber = Annotated[
    float,
    Field(json_schema_extra=validations(rule("self > 0.0 && self < 100.0 && self != 1.0", _BAD_TARGET))),
    AfterValidator(_leaves_a_budget),
]
Query = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_LENGTH)]
LabelName = Annotated[str, Field(max_length=128), AfterValidator(_printable)]
ObjectName = Annotated[str, Field(min_length=1, max_length=253)]
TimeZone = Annotated[str, Field(min_length=1, max_length=64)]
LabelKey = Annotated[str, Field(max_length=317)]
MatchLabels = Annotated[dict[LabelKey, Annotated[str, Field(max_length=63)]], Field(max_length=32)]
GroupLabels = Annotated[dict[LabelKey, Annotated[str, Field(max_length=1024)]], Field(min_length=1, max_length=32)]

# CEL's own duration() knows no days, weeks or years. The m of minutes must not be that of ms.
_CEL_UNITS = {"y": "y", "w": "w", "d": "d", "h": "h", "m": "m([0-9]|$)", "s": "s", "ms": "ms"}
_CEL_MILLISECONDS = " + ".join(
    f"double('0' + self.find('[0-9]+{pattern}').find('[0-9]+')) * {parse_duration(f'1{unit}') * 1000}"
    for unit, pattern in _CEL_UNITS.items()
)


def duration_between(shortest: str, longest: str, words: tuple[str, ...] = ()) -> Any:
    def check(text: str) -> str:
        if text not in words and not parse_duration(shortest) <= parse_duration(text) <= parse_duration(longest):
            raise ValueError(f"must be from {shortest} to {longest}")
        return text

    low, high = parse_duration(shortest) * 1000, parse_duration(longest) * 1000
    in_range = f"self.matches('{PATTERN}') && [{_CEL_MILLISECONDS}].all(ms, ms >= {low} && ms <= {high})"
    message = f"must be a duration from {shortest} to {longest}, in whole y, w, d, h, m, s or ms (such as 1h30m)"
    if words:
        in_range, message = f"self in {list(words)} || {in_range}", f"{message}, or one of {', '.join(words)}"
    return GetPydanticSchema(
        lambda source, handler: no_info_after_validator_function(check, handler(source)),
        lambda schema, handler: handler(schema) | validations(rule(in_range, message)),
    )
