"""The ServiceLevelObjective."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from slo_operator.api import names
from slo_operator.api.agreement import CreditSpec, GroupsSpec, HoursSpec
from slo_operator.api.alerting import AlertingSpec
from slo_operator.api.fields import (
    LabelName,
    MatchLabels,
    ObjectName,
    Query,
    TargetNumber,
    TimeZone,
    duration_between,
    exactly_one_of,
    rule,
    validations,
)
from slo_operator.api.indicator import IndicatorSpec
from slo_operator.api.status import Status
from slo_operator.api.wire import Metadata, Model, SpecModel

CALENDAR_WINDOWS = ("week", "month", "quarter")

_ONE_SOURCE = "set exactly one of indicator and metricQuery"
_NO_GROUPS = "metricQuery and composite count no events: remove groupBy"
_NO_MIN_EVENTS = "metricQuery and composite count no events: remove alerting.minEvents"
_NO_CALENDAR = "metricQuery needs a rolling window such as 30d; use an indicator for a calendar window"
_NO_HOURS = "metricQuery gives one figure for the whole window: use an indicator, or remove hours"
_GROUPS_OF_WHAT = "needs groupBy: add the labels that tell the groups apart, such as customer"

_COUNTS_EVENTS = "has(self.indicator) && !has(self.indicator.composite)"
_CONSISTENCY_RULES = validations(
    rule(exactly_one_of("indicator", "metricQuery"), _ONE_SOURCE),
    rule(f"{_COUNTS_EVENTS} || !has(self.groupBy) || size(self.groupBy) == 0", _NO_GROUPS, ".groupBy"),
    rule(
        f"{_COUNTS_EVENTS} || !has(self.alerting) || !has(self.alerting.minEvents)",
        _NO_MIN_EVENTS,
        ".alerting.minEvents",
    ),
    rule(f"!has(self.metricQuery) || !(self.window in {list(CALENDAR_WINDOWS)})", _NO_CALENDAR, ".window"),
    rule("!has(self.metricQuery) || !has(self.hours)", _NO_HOURS, ".hours"),
    rule("!has(self.groups) || (has(self.groupBy) && size(self.groupBy) > 0)", _GROUPS_OF_WHAT, ".groups"),
)


class WorkloadSelector(SpecModel):
    """Deployments, StatefulSets and DaemonSets in the SLO's namespace."""

    match_labels: MatchLabels
    """Labels that a workload must have. Empty selects all."""


class FreezeSpec(SpecModel):
    """Stops rollouts while little budget is left."""

    below: Annotated[float, Field(ge=-1000, le=100)]
    """Freeze while less than this percentage of the budget is left."""
    selector: WorkloadSelector


class PolicySpec(SpecModel):
    """What happens when the budget runs low."""

    freeze: FreezeSpec | None = None


class DependencySpec(SpecModel):
    """An SLO of a service that this one calls."""

    name: ObjectName
    """That SLO's name."""
    namespace: Annotated[str, Field(min_length=1, max_length=63)] | None = None
    """That SLO's namespace. The default is this SLO's."""


class ObjectiveSpec(SpecModel):
    """The objective, and how it is measured."""

    description: Annotated[str, Field(max_length=4096)] | None = None
    """What the objective promises, in plain words."""
    service: Annotated[str, Field(max_length=253)] | None = None
    """The service's name, as a label on metrics and alerts."""
    target: TargetNumber
    """The share of events that must be good: a ratio such as 0.999, or a percentage such as 99.9."""
    window: Annotated[str, Field(max_length=32), duration_between("1m", "400d", CALENDAR_WINDOWS)] = "30d"
    """A rolling duration from 1m to 400d, or the calendar week (from Monday), month or quarter."""
    time_zone: TimeZone = "UTC"
    """The IANA time zone of calendar windows and reports."""
    evaluation_interval: Annotated[str, Field(max_length=32), duration_between("1s", "400d")] = "1m"
    """How often the objective is evaluated. At least 1s."""
    metric_query: Query | None = None
    """PromQL that gives one SLI between 0 and 1. {{window}} stands for the window and for each alert range.
    Set this or indicator."""
    indicator: IndicatorSpec | None = None
    group_by: Annotated[list[LabelName], Field(max_length=32)] | None = None
    """Label names. Each group gets its own budget and alerts."""
    groups: GroupsSpec | None = None
    credits: Annotated[list[CreditSpec], Field(max_length=16)] | None = None
    """A statement names the highest of these that its period's SLI is below."""
    hours: HoursSpec | None = None
    absent_after: Annotated[str, Field(max_length=32), duration_between("1s", "400d")] = "10m"
    """How long the total series may be missing before the SLO counts as blind."""
    datasource: ObjectName = names.DEFAULT_DATASOURCE
    """The name of a backend in the operator's configuration."""
    depends_on: Annotated[list[DependencySpec], Field(max_length=32)] | None = None
    """When one of these, or of theirs, begins to burn with this SLO, the incident names it as upstream."""
    alerting: AlertingSpec | None = None
    policy: PolicySpec | None = None
    deletion_policy: Literal["Delete", "Retain"] = "Retain"
    """Retain keeps the ledger when the SLO is deleted, for reports and for a new SLO of the same name. Delete counts
    only where it was written: status.deletionPolicy has the one in force."""
    suspend: bool = False
    """While true, nothing is queried and no child is written."""
    scrape_interval: Annotated[str, Field(max_length=32), duration_between("1s", "1d")] | None = None
    """How often this SLO's series are scraped. No alert range is shorter than four of these. The default is the
    operator's --scrape-interval."""

    model_config = ConfigDict(json_schema_extra=_CONSISTENCY_RULES)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.metric_query is None) == (self.indicator is None):
            raise ValueError(_ONE_SOURCE)
        if self.indicator is None or self.indicator.composite is not None:
            if self.group_by:
                raise ValueError(_NO_GROUPS)
            if self.alerting and self.alerting.min_events is not None:
                raise ValueError(_NO_MIN_EVENTS)
        if self.metric_query is not None and self.window in CALENDAR_WINDOWS:
            raise ValueError(_NO_CALENDAR)
        if self.metric_query is not None and self.hours:
            raise ValueError(_NO_HOURS)
        if self.groups and not self.group_by:
            raise ValueError(f"groups {_GROUPS_OF_WHAT}")
        return self


class ServiceLevelObjective(Model):
    """A target for a service's reliability, with its error budget and alerts."""

    api_version: str = names.API_VERSION
    kind: str = names.SLO.name
    metadata: Metadata
    spec: ObjectiveSpec
    status: Status | None = None
