"""The SLOTemplate."""

from typing import Annotated, Literal

from pydantic import Field

from slo_operator.api import names
from slo_operator.api.fields import LabelKey, MatchLabels
from slo_operator.api.maintenance import LabelRequirement, LabelSelector
from slo_operator.api.objective import ObjectiveSpec
from slo_operator.api.shared_status import MAX_SHARDS, Message, Name, ObjectCondition, ShardShare, Word
from slo_operator.api.wire import Metadata, Model, SpecModel

MAX_LISTED_FAULTS = 20
MAX_FAULT_LENGTH = 512


class MatchSelector(LabelSelector):
    """A label selector."""

    match_labels: MatchLabels | None = None
    """Labels that an object must have."""
    match_expressions: Annotated[list[LabelRequirement], Field(max_length=32)] | None = None
    """Conditions that an object's labels must all meet."""


class MatchSpec(SpecModel):
    """The objects that each get an SLO."""

    kind: Literal["Service", "Deployment", "StatefulSet"]
    """The kind of the workloads."""
    selector: MatchSelector | None = None
    """Selects them by their own labels. Absent or {} selects all."""
    namespace_selector: MatchSelector | None = None
    """Selects them by their namespace's labels. Absent or {} selects all."""


class PatternMetadata(SpecModel):
    """The metadata of each SLO."""

    labels: Annotated[dict[LabelKey, Annotated[str, Field(max_length=512)]], Field(max_length=32)] | None = None
    """The SLO's labels."""
    annotations: Annotated[dict[LabelKey, Annotated[str, Field(max_length=4096)]], Field(max_length=32)] | None = None
    """The SLO's annotations."""


class PatternSpec(ObjectiveSpec):
    """The spec of each SLO."""


class Pattern(SpecModel):
    """The SLO of each match. Text may hold $(name), $(namespace), $(labels.KEY) and $(annotations.KEY)."""

    metadata: PatternMetadata | None = None
    spec: PatternSpec


class TemplateSpec(SpecModel):
    """Which objects get an SLO, and what it is."""

    match: Annotated[MatchSpec, Field(alias="for")]
    template: Pattern


class MatchFault(Model):
    """A match whose SLO is missing or out of date."""

    namespace: Name
    """The match's namespace."""
    name: Name
    """The match's name."""
    reason: Word
    """MissingLabel, MissingAnnotation, InvalidValue, InvalidTarget, InvalidSLO, NameTaken or WriteFailed."""
    message: Annotated[str, Field(max_length=MAX_FAULT_LENGTH)]
    """What is wrong, and the fix."""


Faults = Annotated[list[MatchFault], Field(max_length=MAX_LISTED_FAULTS)]


class TemplateShare(ShardShare):
    """The matches whose SLOs one shard serves."""

    matched: int = 0
    """How many there are."""
    ready: int = 0
    """How many have their SLO."""
    opted_out: int = 0
    """How many ask for none."""
    unassigned: int = 0
    """Further matches, whose shard is unknown because their SLO's labels cannot be filled in."""
    scope: Word = ""
    """A hash of the shard's namespaces. Shards with the same one see the same unassigned matches."""
    faults: Faults | None = None
    """The first of its faults."""
    list_failure: Message | None = None
    """Why it cannot list what the template selects. Its counts are then the last that it knew."""


class TemplateStatus(Model):
    """What the template has made."""

    observed_generation: int | None = None
    """The generation that this status is about."""
    matched: int | None = None
    """How many objects the template selects."""
    ready: int | None = None
    """How many of them have their SLO, as the template says it now. Each SLO's own status says how it is doing."""
    opted_out: int | None = None
    """How many of them ask for no SLO."""
    faults: Faults | None = None
    """The first 20 matches with a fault, by name."""
    conditions: Annotated[list[ObjectCondition], Field(max_length=8)] = Field(default_factory=list)
    """Ready: whether every match has the SLO that it should."""
    shards: Annotated[list[TemplateShare], Field(max_length=MAX_SHARDS)] | None = None
    """The share of each operator that runs with --namespace or --selector. The figures above are their sum."""


class SLOTemplate(Model):
    """Gives each Service, Deployment or StatefulSet that it selects an SLO. The operator needs --templates."""

    api_version: str = names.API_VERSION
    kind: str = names.SLO_TEMPLATE.name
    metadata: Metadata
    spec: TemplateSpec
    status: TemplateStatus | None = None
