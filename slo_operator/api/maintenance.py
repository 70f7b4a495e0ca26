"""The MaintenanceWindow."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from slo_operator.api import names
from slo_operator.api.fields import GroupLabels, MatchLabels, TimeZone, duration_between, rule, validations
from slo_operator.api.shared_status import MAX_SHARDS, ObjectCondition, ShardShare, Word
from slo_operator.api.wire import Metadata, Model, SpecModel
from slo_operator.times import parse_time

MAX_LISTED_PERIODS = 16

# Python and the API server each read more than RFC 3339, and not the same more.
_TIME_PATTERN = r"^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$"

_VALUES_FIT_OPERATOR = "In and NotIn need values; Exists and DoesNotExist take none"
_SCHEDULE_WITH_DURATION = "set schedule and duration together"
_NEEDS_END = "set end, or schedule and duration"
_END_AFTER_START = "end must be after start"

_REQUIREMENT_RULE = validations(
    rule("(has(self.values) && size(self.values) > 0) == (self.operator in ['In', 'NotIn'])", _VALUES_FIT_OPERATOR)
)
_CONSISTENCY_RULES = validations(
    rule("has(self.schedule) == has(self.duration)", _SCHEDULE_WITH_DURATION),
    rule("has(self.schedule) || has(self.end)", _NEEDS_END),
    rule("!has(self.end) || self.end > self.start", _END_AFTER_START, ".end"),
)


def _check_time(text: str) -> str:
    parse_time(text)
    if not re.fullmatch(_TIME_PATTERN, text):
        raise ValueError(f"{text!r} is not RFC 3339: write it as 2026-12-20T01:00:00Z")
    return text


Timestamp = Annotated[
    str,
    Field(max_length=40, json_schema_extra={"format": "date-time", "pattern": _TIME_PATTERN}),
    AfterValidator(_check_time),
]


class LabelRequirement(SpecModel):
    """A condition on one label."""

    key: Annotated[str, Field(min_length=1, max_length=317)]
    """The label's name."""
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    """How the label is compared with the values."""
    values: Annotated[list[Annotated[str, Field(max_length=63)]], Field(max_length=64)] | None = None
    """The values, for In and NotIn."""

    model_config = ConfigDict(json_schema_extra=_REQUIREMENT_RULE)

    @model_validator(mode="after")
    def _values_fit_operator(self) -> Self:
        if bool(self.values) != (self.operator in ("In", "NotIn")):
            raise ValueError(_VALUES_FIT_OPERATOR)
        return self


class LabelSelector(SpecModel):
    """The SLOs in this namespace that are under maintenance. {} selects all."""

    match_labels: MatchLabels | None = None
    """Labels that an SLO must have."""
    match_expressions: Annotated[list[LabelRequirement], Field(max_length=32)] | None = None
    """Conditions that an SLO's labels must all meet."""


class MaintenanceSpec(SpecModel):
    """When the maintenance is, and which SLOs it concerns."""

    selector: LabelSelector
    groups: GroupLabels | None = None
    """Limits it to the groups with these label values. It then applies only to SLOs that group by these labels."""
    reason: Annotated[str, Field(max_length=1024)] | None = None
    """Why this time does not count. Reports show it."""
    start: Timestamp
    """When the maintenance begins. With a schedule: when the schedule begins."""
    end: Timestamp | None = None
    """When the maintenance ends. With a schedule it is optional, and ends the schedule."""
    schedule: Annotated[str, Field(min_length=1, max_length=128)] | None = None
    """A cron expression of five fields, for maintenance that recurs."""
    duration: Annotated[str, Field(max_length=32), duration_between("1m", "31d")] | None = None
    """How long each occurrence of the schedule lasts."""
    time_zone: TimeZone = "UTC"
    """The IANA time zone of the schedule."""

    model_config = ConfigDict(json_schema_extra=_CONSISTENCY_RULES)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.schedule is None) != (self.duration is None):
            raise ValueError(_SCHEDULE_WITH_DURATION)
        if self.schedule is None and self.end is None:
            raise ValueError(_NEEDS_END)
        if self.end is not None and parse_time(self.end) <= parse_time(self.start):
            raise ValueError(_END_AFTER_START)
        return self


class MaintenanceShare(ShardShare):
    """The selected SLOs that one shard serves."""

    selected: int = 0
    """How many there are."""
    unread: int = 0
    """How many of their ledgers have not been read yet."""
    closed_periods: Annotated[list[Word], Field(max_length=MAX_LISTED_PERIODS)] | None = None
    """The latest periods that any of them closed without the window."""


class MaintenanceStatus(Model):
    """What the window applies to."""

    observed_generation: int | None = None
    """The generation that this status is about."""
    selected: int | None = None
    """How many SLOs it selects."""
    conditions: Annotated[list[ObjectCondition], Field(max_length=8)] = Field(default_factory=list)
    """Ready: whether the spec is valid. SelectsSLOs: whether it selects any. InClosedPeriod: whether it falls in a
    period that was closed without it."""
    shards: Annotated[list[MaintenanceShare], Field(max_length=MAX_SHARDS)] | None = None
    """The share of each operator that runs with --selector. selected is their sum."""


class MaintenanceWindow(Model):
    """Time that does not count against the error budgets of the selected SLOs."""

    api_version: str = names.API_VERSION
    kind: str = names.MAINTENANCE_WINDOW.name
    metadata: Metadata
    spec: MaintenanceSpec
    status: MaintenanceStatus | None = None
