"""SLOs that are named as files, or as slo/NAME in the cluster."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import click

from slo_operator.api import names
from slo_operator.api.durations import DAY, HOUR
from slo_operator.cli.cluster import in_cluster, slo_named_by
from slo_operator.cli.offline import dialects_of, read_files
from slo_operator.cli.options import ExitStatus, fail
from slo_operator.figures_more import member_names
from slo_operator.ledger.ledger import Ledger
from slo_operator.maintenance import Maintenance
from slo_operator.objective import Objective, compile_objective
from slo_operator.problems import InvalidSpec
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.spans import Span


@dataclass(frozen=True)
class Sources:
    wanted: list[Objective]
    objectives: list[Objective]
    """With the members of composites."""
    maintenance: list[Maintenance]
    has_mistakes: bool = False
    ledgers: dict[tuple[str, str], Ledger] = field(default_factory=dict)


def read_sources(
    sources: Sequence[str], namespace: str | None, configs: Mapping[str, DatasourceConfig], start: int | None, end: int
) -> Sources:
    """A file wins over an SLO of the same spelling, since a folder may well be named slo."""
    named = (slo_named_by(source) for source in sources if not Path(source).exists())
    wanted = [name for name in named if name and not name.endswith((".yaml", ".yml", ".json"))]
    if not wanted:
        files = read_files(sources, configs)
        return Sources(files.objectives, files.objectives, files.maintenance, files.has_mistakes)
    if len(wanted) < len(sources):
        raise click.UsageError("give files or slo/NAME, not both")
    return _of_cluster(wanted, namespace, configs, start, end)


def _of_cluster(
    wanted: list[str], namespace: str | None, configs: Mapping[str, DatasourceConfig], start: int | None, end: int
) -> Sources:
    from slo_operator.controller.cache import StoredMaintenance
    from slo_operator.kube.client import Kube
    from slo_operator.kube.objects import Key
    from slo_operator.kube.slos import StoredSLO
    from slo_operator.ledger.kubernetes import PageRef
    from slo_operator.reports.record import read_pages

    async def read(kube: Kube, scope: str | None) -> Sources:
        found: dict[str, Objective] = {}
        ledgers, waiting = {}, list(dict.fromkeys(wanted))
        for name in waiting:
            if (raw := await kube.get(names.SLO, Key(str(scope), name))) is None:
                fail(f"There is no SLO {name} in the namespace {scope}.", ExitStatus.UNKNOWN)
            try:
                slo = StoredSLO.of(raw).parsed()
                objective = found[name] = compile_objective(slo, dialects_of(configs)(slo.spec.datasource))
            except InvalidSpec as problem:
                fail(f"{scope}/{name}: {problem}", ExitStatus.NO)
            waiting += [member for member in member_names(objective) if member not in waiting]
            labels = names.child_labels(name) | {names.LEDGER_KEY_LABEL: objective.ledger_key or ""}
            selector = ",".join(map("=".join, labels.items()))
            pages = map(PageRef.of, await kube.list(names.LEDGER, scope, selector))
            hours = Span(min(start or end, objective.window.period(end).start) - DAY, end + HOUR)
            if ledger := (await read_pages(kube, pages, hours)).ledgers.get(objective.ledger_key or ""):
                ledgers[str(scope), name] = ledger
        windows = [StoredMaintenance.of(raw).compiled for raw in await kube.list(names.MAINTENANCE_WINDOW, scope)]
        maintenance = [window for window in windows if isinstance(window, Maintenance)]
        return Sources(
            [found[name] for name in dict.fromkeys(wanted)], list(found.values()), maintenance, False, ledgers
        )

    return in_cluster(read, namespace)
