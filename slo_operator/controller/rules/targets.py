"""Which backend runs the rules of a datasource's SLOs, and how they get there."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from slo_operator.api import names
from slo_operator.api.status import Status
from slo_operator.controller.child_health import ChildHealth
from slo_operator.controller.process.settings import Settings
from slo_operator.prometheus.config import RulesConfig
from slo_operator.prometheus.datasource import Datasource, Datasources


@dataclass(frozen=True, eq=False)
class RuleTarget:
    ruler: Datasource
    labels: Mapping[str, str]
    """What makes the ruler pick a child up."""
    directory: Path | None
    is_namespace_enforced: bool = False
    """The ruler adds the SLO's namespace to each selector, which hides the operator's series from its rules."""


def rule_targets(settings: Settings, datasources: Datasources) -> dict[str, RuleTarget]:
    """By datasource. One that says nothing of rules has none: on another backend's data they would page falsely."""
    targets = {}
    for datasource in datasources:
        config = datasource.config.rules or RulesConfig()
        directory = Path(config.directory) if config.directory else None
        is_enforced = config.enforced_namespace or settings.rules == "gmp"
        if settings.rules == "ruler" and not (config.ruler or directory):
            continue
        if datasource.name == names.DEFAULT_DATASOURCE:
            labels = {**settings.rule_labels, **(config.labels or {})}
            targets[datasource.name] = RuleTarget(datasource, labels, directory or settings.rules_dir, is_enforced)
        elif directory or config.ruler or (config.labels is not None and settings.rules != "directory"):
            targets[datasource.name] = RuleTarget(datasource, config.labels or {}, directory, is_enforced)
    rulers = {d.name: (d.config.rules and d.config.rules.run_on) or d.name for d in datasources}
    return {name: targets[ruler] for name, ruler in rulers.items() if ruler in targets}


@dataclass(frozen=True, slots=True)
class RuleState:
    """What is known of one SLO's rules. They are not kept: building them again is cheaper than holding thousands."""

    inputs: tuple[object, ...] = ()
    """Of the rules that were last written."""
    is_current: bool = False
    withheld_from: int | None = None
    """The generation whose query the backend cannot parse."""
    target: RuleTarget | None = None
    revisions: Mapping[str, str] = field(default_factory=dict)
    version: object = None
    """Of the object or file, as it was left."""
    health: ChildHealth = field(default_factory=ChildHealth)
    repairs: int = 0
    repaired_at: float = 0
    is_violated: bool | None = None
    """As it is written into the rules, if it is."""

    @property
    def is_withheld(self) -> bool:
        return self.withheld_from is not None

    def is_behind(self, status: Status) -> bool:
        """Whether they say otherwise of the violation than this status."""
        return self.is_violated is not None and self.is_violated != status.has_open_violation
