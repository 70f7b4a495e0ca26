"""The parameters of the JSON API. Its OpenAPI description is made from them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from slo_operator.api.wire import parse_moment
from slo_operator.core.gate import Minimums
from slo_operator.core.label_selectors import parse_selector

MOST_ITEMS = 500


class BadParameter(Exception):
    """Its message names the parameter and the fix."""


def _is_selector(text: str) -> str:
    parse_selector(text)
    return text


Namespace = Annotated[str, Field(pattern="^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$")]
LabelSelector = Annotated[str, Field(max_length=2048), AfterValidator(_is_selector)]
Moment = Annotated[int | None, BeforeValidator(parse_moment, json_schema_input_type=str)]
Number = Annotated[float, Field(allow_inf_nan=False)]
# As a flag on a command line: `?notBurning` alone means true.
Flag = Annotated[bool, BeforeValidator(lambda text: text or "true", json_schema_input_type=bool)]


class Parameters(BaseModel):
    # A misspelt minimum must not open a gate.
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", frozen=True, use_attribute_docstrings=True)

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        given: dict[str, str] = {}
        for name, value in pairs:
            if name != "name" and given.get(name, value) != value:
                raise BadParameter(f"{name[:64]}: is given twice")
            given[name] = f"{given[name]},{value}" if name == "name" and name in given else value
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first, known = error.errors()[0], ", ".join(str(field.alias) for field in cls.model_fields.values())
            why = (
                f"no such parameter; there are {known or 'none'}"
                if first["type"] == "extra_forbidden"
                else first["msg"]
            )
            where = f"{str(first['loc'][0])[:64]}: " if first["loc"] else ""
            raise BadParameter(f"{where}{why.removeprefix('Value error, ')}"[:400]) from None


class Selection(Parameters):
    namespace: Namespace = ""
    """Only the SLOs of this namespace."""
    label_selector: LabelSelector = ""
    """Only those with these labels, as kubectl takes them."""


class ListParameters(Selection):
    limit: Annotated[int, Field(ge=1, le=MOST_ITEMS)] = 100
    """At most this many. A page of large SLOs has fewer."""
    after: Annotated[str, Field(alias="continue", pattern="^([-a-z0-9]+/[-.a-z0-9]+)?$")] = ""
    """The metadata.continue of the page before."""


class HistoryParameters(Parameters):
    start: Annotated[Moment, Field(alias="from")] = None
    """Such as 2026-11-01T00:00:00Z, 2026-11-01, now-7d or Unix seconds. The default is the window's start."""
    end: Annotated[Moment, Field(alias="to")] = None
    """The default is now."""


class GateParameters(Selection):
    name: Annotated[str, Field(max_length=8192)] = ""
    """The SLOs to judge, separated by commas. The default is all that are selected."""
    min_budget: Annotated[Number, Field(le=100)] = 0
    """The percentage of the budget that must be left. Below 0 allows overspending."""
    min_coverage: Annotated[Number, Field(ge=0, le=100)] = 0
    """The percentage of the window that must have data."""
    max_burn_rate: Annotated[Number, Field(ge=0)] | None = None
    """Closes the gate above this burn rate."""
    not_burning: Flag = False
    """Closes the gate while Burning is True."""
    each_group: Flag = False
    """Closes the gate if any group fails the other tests."""

    @model_validator(mode="after")
    def _names_have_a_namespace(self) -> Self:
        if self.name and not self.namespace:
            raise ValueError("name: needs namespace as well")
        return self

    @property
    def minimums(self) -> Minimums:
        return Minimums(self.min_budget, self.min_coverage, self.max_burn_rate, self.not_burning, self.each_group)
