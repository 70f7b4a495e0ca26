"""The Python API, which the top of the package offers."""

import asyncio
import os
import time
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from slo_operator.alerts.groups import rules_of
from slo_operator.alerts.rules import RuleSettings
from slo_operator.api import names
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.evaluation import evaluate_all
from slo_operator.maintenance import Maintenance
from slo_operator.manifests.compiled import load_compiled
from slo_operator.objective import Objective
from slo_operator.prometheus.config import ConfigError, load_config
from slo_operator.prometheus.datasource import Datasource
from slo_operator.status import with_status


class InvalidFiles(ValueError):
    """Each line of its message names a file, a field and the fix."""


@dataclass(frozen=True)
class SLOSet:
    """SLOs without mistakes, and the MaintenanceWindows that were among their files."""

    _objectives: list[Objective]
    _maintenance: list[Maintenance]

    @property
    def names(self) -> list[str]:
        return [f"{objective.metadata.namespace}/{objective.metadata.name}" for objective in self._objectives]


def load_slos(*paths: str | os.PathLike[str]) -> SLOSet:
    """Read files and folders. Raises InvalidFiles."""
    compiled = load_compiled([os.fspath(path) for path in paths])
    if compiled.findings:
        raise InvalidFiles("\n".join(map(str, compiled.findings)))
    return SLOSet([one.value for one in compiled.objectives], [one.value for one in compiled.maintenance])


def evaluate(slos: SLOSet, prometheus_url: str, *, at: datetime | None = None) -> list[ServiceLevelObjective]:
    """Return each SLO with its status. A backend's failure is in the status, and a malformed URL is a ValueError."""
    try:
        config, now = load_config(None, prometheus_url)[names.DEFAULT_DATASOURCE], _seconds(at)
    except ConfigError:
        raise ValueError("prometheus_url: write it as http://host:port or https://host/path") from None
    with closing(Datasource(names.DEFAULT_DATASOURCE, config)) as backend:
        outcomes = asyncio.run(
            evaluate_all(
                slos._objectives, slos._maintenance, lambda _: (backend, now), lambda *_: None, with_causes=True
            )
        )
    return [with_status(*pair, now) for pair in zip(slos._objectives, outcomes, strict=True)]


def render_rules(slos: SLOSet, *, scrape_interval: float = 30, at: datetime | None = None) -> dict[str, Any]:
    """Return a Prometheus rule file, as plain data. `scrape_interval` is in seconds."""
    rendered = rules_of(slos._objectives, slos._maintenance, lambda _: RuleSettings(scrape_interval), _seconds(at))
    return {"groups": [group.to_wire() for _, groups in rendered for group in groups]}


def _seconds(at: datetime | None) -> int:
    return int(at.timestamp() if at else time.time())
