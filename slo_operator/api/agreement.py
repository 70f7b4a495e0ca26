"""The parts of an SLO's spec that make it an agreement: its groups' terms, its credits and its hours."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from slo_operator.api.fields import GroupLabels, TargetNumber, rule, validations
from slo_operator.api.wire import SpecModel

Day = Literal["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
_NO_TIME = 'from and to are the same: for whole days write "00:00" and "24:00"'


class GroupTargetSpec(SpecModel):
    """The target of some groups."""

    match: GroupLabels
    """The values that a group's labels must have."""
    target: TargetNumber
    """Their target, written as spec.target is."""


class GroupsSpec(SpecModel):
    """How the groups of groupBy are judged."""

    judge: Literal["Total", "Each"] = "Total"
    """With Each, one group that misses its target makes the SLO Violated."""
    targets: Annotated[list[GroupTargetSpec], Field(max_length=500)] | None = None
    """A group has the target of the first entry that matches it, or else spec.target."""


class CreditSpec(SpecModel):
    """What a customer is owed for a period."""

    below: Annotated[float, Field(gt=0, le=100)]
    """It is owed when the SLI is under this: a ratio such as 0.999, or a percentage such as 99.9."""
    percent: Annotated[float, Field(gt=0, le=1000)]
    """The percentage of the fee."""


class HoursSpec(SpecModel):
    """When the objective holds, by the clock of timeZone. At other times events do not count and alerts are quiet."""

    days: Annotated[list[Day], Field(min_length=1, max_length=7)] | None = None
    """The days on which the hours begin. The default is every day."""
    start: Annotated[str, Field(alias="from", max_length=5, pattern="^([01][0-9]|2[0-3]):[0-5][0-9]$")] = "00:00"
    """When they begin, as in "07:00"."""
    end: Annotated[str, Field(alias="to", max_length=5, pattern="^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$")] = "24:00"
    """When they end, as in "20:00". A time before from is on the next day."""

    model_config = ConfigDict(json_schema_extra=validations(rule("self.from != self.to", _NO_TIME)))

    @model_validator(mode="after")
    def _takes_time(self) -> Self:
        if self.start == self.end:
            raise ValueError(_NO_TIME)
        return self
