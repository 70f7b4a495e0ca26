"""A ServiceLevelObjective's status."""

from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from slo_operator.api.fields import duration_between
from slo_operator.api.wire import Model

MAX_VIOLATIONS = 10
MAX_LISTED_GROUPS = 20
MAX_LEDGER_KEYS = 6
MAX_CAUSES = 3
MAX_CHANGES = 3
MAX_REVISIONS = 200
MAX_UPSTREAM = 5
MAX_PAST_INCIDENTS = 10
MAX_UNSAVED_LENGTH = 4096
MAX_MESSAGE_LENGTH = 4096

Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]
CommonText = Annotated[str, AfterValidator(lru_cache(256)(lambda text: text))]
"""Thousands of statuses say the same, and hold one copy of it."""


class Phase(StrEnum):
    PENDING = "Pending"
    EVALUATING = "Evaluating"
    COMPLIANT = "Compliant"
    VIOLATED = "Violated"
    ERROR = "Error"
    DELETING = "Deleting"


class ConditionType(StrEnum):
    READY = "Ready"
    COMPLIANT = "Compliant"
    RECONCILING = "Reconciling"
    STALLED = "Stalled"
    ALERTS_LOADED = "AlertsLoaded"
    GROUPS_COMPLETE = "GroupsComplete"
    METRIC_PRESENT = "MetricPresent"
    LEDGER_HEALTHY = "LedgerHealthy"
    DATA_RELIABLE = "DataReliable"
    BURNING = "Burning"
    ALERTS_EFFECTIVE = "AlertsEffective"
    ARCHIVED = "Archived"


class Reason(StrEnum):
    VALIDATING = "Validating"
    NO_DATA = "NoData"
    METRIC_ABSENT = "MetricAbsent"
    MEMBER_UNKNOWN = "MemberUnknown"
    UNRELIABLE_DATA = "UnreliableData"
    SUSPENDED = "Suspended"
    FIRST_EVALUATION = "FirstEvaluation"
    BACKFILLING = "Backfilling"
    TARGET_MET = "TargetMet"
    NO_TRAFFIC = "NoTraffic"
    TARGET_MISSED = "TargetMissed"
    BACKEND_UNAVAILABLE = "BackendUnavailable"
    BACKEND_UNAUTHORIZED = "BackendUnauthorized"
    QUERY_FAILED = "QueryFailed"
    SLI_OUT_OF_RANGE = "SLIOutOfRange"
    AMBIGUOUS_RESULT = "AmbiguousResult"
    UNKNOWN_DATASOURCE = "UnknownDatasource"
    CHILD_CONFLICT = "ChildConflict"
    CHILD_FAILED = "ChildFailed"
    INVALID_SPEC = "InvalidSpec"
    FORBIDDEN = "Forbidden"
    DELETING = "Deleting"


class Condition(Model):
    """One aspect of the SLO's state."""

    type: CommonText
    """Ready, Compliant, Reconciling, Stalled, AlertsLoaded, GroupsComplete, MetricPresent, LedgerHealthy,
    DataReliable, Burning, AlertsEffective or Archived."""
    status: Literal["True", "False", "Unknown"]
    """Whether the condition holds."""
    reason: CommonText
    """Why, as one word for programs."""
    message: CommonText = ""
    """Why, for people."""
    last_transition_time: Time
    """When the status last changed."""
    observed_generation: int | None = None
    """The generation that this condition is about."""


class ErrorBudget(Model):
    """The share of bad events that the target allows."""

    remaining: float
    """The percentage left. Below 0 when overspent."""
    exhausts_at: Time | None = None
    """When it runs out, if the incident's burn goes on, or else the last hour's. Absent when it would not."""
    lowest: float | None = None
    """The percentage left by the worst reading of the samples. Present only while DataReliable is False."""
    highest: float | None = None
    """The percentage left by the best reading of the samples. Present only while DataReliable is False."""


class Events(Model):
    """Counted events."""

    bad: int | float
    """The bad ones."""
    total: int | float
    """All of them."""


class WindowStatus(Model):
    """The time that the figures cover."""

    start: Time
    """Where it begins."""
    end: Time
    """Where it ends."""
    coverage: float | None = None
    """The percentage of it that has data."""
    coverage_since_first_data: float | None = None
    """The same of the time since its first data, if that differs. Under 90, a gate cannot tell."""


class Exclusions(Model):
    """What MaintenanceWindows and spec.hours took out of the window."""

    duration: str
    """How much time."""
    events: Events | None = None
    windows: list[str]
    """The names of the MaintenanceWindows, twenty at most."""


class Violation(Model):
    """A stretch of time in which the target was missed. Only a Compliant result ends it."""

    start: Time
    """When it began."""
    end: Time | None = None
    """When it ended. Absent while it is open."""
    lowest_sli: Annotated[float | None, Field(alias="lowestSLI")] = None
    """The lowest SLI seen in it, as a percentage."""


class GroupStatus(Model):
    """The figures of one group."""

    labels: dict[str, str]
    """The group's values of the groupBy labels."""
    current_sli: Annotated[float | None, Field(alias="currentSLI")] = None
    """Its SLI, as a percentage."""
    compliant: bool | None = None
    """Whether it meets the target. Absent whenever that is not known now."""
    error_budget: ErrorBudget
    burn_rate: float | None = None
    """How fast the last hour spent its budget."""
    target: float | None = None
    """Its target, as a percentage, if that is not the SLO's."""


class IncidentCause(Model):
    """Labels that single out where an incident's bad events are."""

    labels: dict[str, str]
    """The fewest that do. A composite's member is named by the label slo."""
    share: float
    """The percentage of the incident's excess bad events that have these labels."""
    traffic_share: float
    """The percentage of all events in the same time that have them."""


class IncidentChange(Model):
    """A change to a workload at about the time that an incident began."""

    time: Time
    """When it was made."""
    kind: str
    """What was changed, such as Deployment."""
    namespace: str | None = None
    """The namespace of what was changed."""
    name: str
    """The name of what was changed."""
    before: Annotated[str | None, Field(alias="from")] = None
    """The image or version before it."""
    after: Annotated[str | None, Field(alias="to")] = None
    """The image or version after it."""


class UpstreamIncident(Model):
    """An SLO that this one depends on, and that began to burn at about the same time."""

    namespace: str
    """That SLO's namespace."""
    name: str
    """That SLO's name."""
    since: Time
    """When its bad events began."""


class Incident(Model):
    """A burn. status.incident is present only while Burning is True."""

    since: Time
    """When the bad events began."""
    until: Time | None = None
    """When the last of them came, to five minutes."""
    spent: float
    """The percentage of the window's budget that has gone since then."""
    causes: Annotated[list[IncidentCause], Field(max_length=MAX_CAUSES)] | None = None
    """The largest first. Empty when everything fails alike, and absent while they are not known."""
    changes: Annotated[list[IncidentChange], Field(max_length=MAX_CHANGES)] | None = None
    """The likeliest first. Empty when nothing fits, and absent while they are not known."""
    upstream: list[UpstreamIncident] | None = None
    """The likeliest first. Empty when there is none, and absent while they are not known."""


class PolicyStatus(Model):
    """What spec.policy does now."""

    frozen: bool
    """Whether rollouts of the selected workloads are refused."""


class WorkloadRevision(Model):
    """A pod template that a workload has had."""

    workload: str
    """Its kind and name, as in Deployment/checkout."""
    images: list[str]
    """Those of its containers."""
    checksum: int
    """Of the whole template."""


class BeforeFreeze(Model):
    """What the selected workloads may go back to. Present only while they are frozen."""

    until: Time
    """When the freeze began."""
    observed_generation: int
    """The generation whose selector chose them."""
    revisions: list[WorkloadRevision]
    """Two hundred at most, the newest of each workload first."""


class Status(Model):
    """What the operator found."""

    phase: Phase | None = None
    """Where the SLO is in its life cycle."""
    observed_generation: int = -1
    """The generation that this status is about."""
    current_sli: Annotated[float | None, Field(alias="currentSLI")] = None
    """The percentage of good events. Absent when there were none."""
    target: float | None = None
    """The target, as a percentage."""
    compliant: bool | None = None
    """Whether the target is met. Absent whenever that is not known now."""
    error_budget: ErrorBudget | None = None
    events: Events | None = None
    burn_rate: float | None = None
    """How fast the last hour spent the budget. 1 spends it in exactly one window."""
    window: WindowStatus | None = None
    excluded: Exclusions | None = None
    backfill_progress: float | None = None
    """The percentage of the window's history that has been read. Absent once all of it has."""
    last_evaluation_time: Time | None = None
    """The time of the figures shown here."""
    valid_until: Time | None = None
    """Past this the figures are stale: the operator should have rewritten them."""
    violations: list[Violation] | None = None
    """The newest ten violations, newest first."""
    group_count: int | None = None
    """How many groups the window has."""
    violated_groups: int | None = None
    """How many of them miss their target."""
    judges_each_group: bool | None = None
    """Present if spec.groups.judge is Each."""
    groups: list[GroupStatus] | None = None
    """The worst twenty groups."""
    policy: PolicyStatus | None = None
    before_freeze: BeforeFreeze | None = None
    ledger_keys: list[str] | None = None
    """The keys of the ledgers that this SLO has counted in, the current one first."""
    last_handled_reconcile: str | None = None
    """The value of the reconcile annotation that was last acted on."""
    last_handled_recount: str | None = None
    """The value of the recount annotation that was last acted on."""
    conditions: list[Condition] = Field(default_factory=list)
    """The SLO's conditions."""
    incident: Incident | None = None
    past_incidents: list[Incident] | None = None
    """The window's ten most costly burns that the operator has seen end, newest first."""
    highest_group_burn_rate: float | None = None
    """That of the group that burnt fastest in the last hour, listed or not."""
    scrape_interval: Annotated[str, Field(max_length=32), duration_between("1s", "1h")] | None = None
    """As measured, if that is over a minute and spec.scrapeInterval is not set. The alerts' ranges allow for it."""
    unsaved_counts: str | None = None
    """The counts that are not in the stored ledger yet, in its opaque form. Reports and pages read them."""
    deletion_policy: Literal["Delete", "Retain"] | None = None
    """What becomes of the ledger when the SLO is deleted. A Delete that an earlier CRD filled in does not count."""

    @property
    def is_unvalidated(self) -> bool:
        ready = self.condition(ConditionType.READY)
        return ready is None or ready.reason == Reason.VALIDATING

    @property
    def has_open_violation(self) -> bool:
        return bool(self.violations and self.violations[0].end is None)

    @property
    def burning(self) -> Condition | None:
        """The Burning condition, if it is True."""
        found = self.condition(ConditionType.BURNING)
        return found if found and found.status == "True" else None

    def condition(self, kind: ConditionType) -> Condition | None:
        return next((condition for condition in self.conditions if condition.type == kind), None)
