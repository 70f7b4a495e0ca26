"""spec.indicator: what an event is, and which events are bad."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from slo_operator.api.fields import ObjectName, Query, duration_between, exactly_one_of, rule, validations
from slo_operator.api.wire import SpecModel

_ONE_SIDE = "set exactly one of errors and good"


class _ErrorsOrGood(SpecModel):
    total: Query
    """All events."""
    errors: Query | None = None
    """The bad events. Set this or good."""
    good: Query | None = None
    """The good events. Set this or errors."""

    model_config = ConfigDict(json_schema_extra=validations(rule(exactly_one_of("errors", "good"), _ONE_SIDE)))

    @model_validator(mode="after")
    def _one_side(self) -> Self:
        if (self.errors is None) == (self.good is None):
            raise ValueError(_ONE_SIDE)
        return self


class RatioSpec(_ErrorsOrGood):
    """Selectors of counters, without rate() or sum(). An event is one increment."""


class ExpressionSpec(_ErrorsOrGood):
    """Any PromQL that gives counts, not rates, over {{window}}."""


class LatencySpec(SpecModel):
    """A histogram. An event is one observation, good at or under the threshold."""

    histogram: Query
    """A selector of the histogram, without _bucket."""
    threshold: Annotated[str, Field(min_length=1, max_length=32)]
    """A duration such as 300ms, for a metric that ends in _seconds or _milliseconds, or a quoted number in the
    histogram's own unit. For a classic histogram it must be a bucket boundary."""
    native: bool = False
    """Whether the histogram is a native one."""


class BoolGaugeSpec(SpecModel):
    """Gauges that are 1 when good and 0 when bad. An event is one sample."""

    metric: Query
    """A selector, such as probe_success{job="shop"}."""


class TimeSlicesSpec(SpecModel):
    """A verdict on each slice of time. An event is one slice."""

    query: Query
    """PromQL that gives 1 when good, 0 when bad and nothing when unknown. {{window}} stands for the slice."""
    slice: Annotated[str, Field(max_length=32), duration_between("1s", "1d")] = "1m"
    """The length of a slice, from 1s to 1d."""


class MemberSpec(SpecModel):
    """One SLO in a composite."""

    name: ObjectName
    """An SLO with the same window."""
    namespace: Annotated[str, Field(min_length=1, max_length=63)] | None = None
    """That SLO's namespace. The default is the composite's."""
    weight: Annotated[float, Field(gt=0, le=1_000_000)] = 1
    """The member's share, relative to the other weights."""


class CompositeSpec(SpecModel):
    """An SLI that is made of other SLOs' SLIs."""

    combine: Literal["Weighted", "Series", "Worst"] = "Weighted"
    """Weighted is their weighted mean. Series is their product, for what needs all of them. Worst is the least."""
    objectives: Annotated[list[MemberSpec], Field(min_length=1, max_length=50)]
    """The members."""


def _one_kind_rule(schema: dict[str, Any]) -> None:
    kinds = list(schema["properties"])
    schema |= validations(rule(exactly_one_of(*kinds), f"set exactly one of {', '.join(kinds)}"))


class IndicatorSpec(SpecModel):
    """What is measured. Set exactly one kind."""

    ratio: RatioSpec | None = None
    latency: LatencySpec | None = None
    bool_gauge: BoolGaugeSpec | None = None
    expression: ExpressionSpec | None = None
    time_slices: TimeSlicesSpec | None = None
    composite: CompositeSpec | None = None

    model_config = ConfigDict(json_schema_extra=_one_kind_rule)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            kinds = ", ".join(str(field.alias) for field in type(self).model_fields.values())
            raise ValueError(f"set exactly one of {kinds}")
        return self

    @property
    def chosen(self) -> SpecModel:
        return next(value for _, value in self if isinstance(value, SpecModel))
