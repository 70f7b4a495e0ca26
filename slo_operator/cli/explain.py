"""`slo-operator explain`."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from slo_operator.api import names
from slo_operator.cli.cluster import in_cluster, scope_options, selector_option, slo_named_by
from slo_operator.cli.options import (
    Duration,
    ExitStatus,
    Time,
    backend_options,
    check_range,
    datasource_configs,
    fail,
    listed,
    option,
)

if TYPE_CHECKING:
    from slo_operator.incidents.explain import Explainer
    from slo_operator.incidents.explanation import Explained
    from slo_operator.kube.client import Kube
    from slo_operator.kube.objects import Key
    from slo_operator.kube.slos import StoredSLO
    from slo_operator.ledger.kubernetes import KubernetesStore
    from slo_operator.maintenance import Maintenance
    from slo_operator.objective import Objective
    from slo_operator.prometheus.config import DatasourceConfig
    from slo_operator.record import Record


@click.command("explain")
@click.argument("sources", metavar="[FILE... | slo/NAME...]", nargs=-1)
@scope_options
@selector_option
@backend_options
@click.option("--from", "start", type=Time(), help="Such as 2026-11-01 or now-6h.  [default: the window's start]")
@click.option("--to", "end", type=Time(), help="[default: now]")
@click.option("--by", "labels", metavar="LABEL", multiple=True, callback=listed, help="Try only these. Repeatable.")
@option("--scrape-interval", type=Duration(), default="30s", help="Of the SLOs that do not give their own.")
@click.option("-o", "--output", type=click.Choice(["table", "json", "markdown"]), default="table")
def command(
    sources: tuple[str, ...],
    namespace: str | None,
    all_namespaces: bool,
    selector: str,
    prometheus_url: str | None,
    config: Path | None,
    start: int | None,
    end: int | None,
    labels: tuple[str, ...],
    scrape_interval: float,
    output: str,
) -> None:
    """Show where the budget went: the incidents, what each cost, and what began it.

    FILE is a file, a folder, or - for standard input. slo/NAME is read from the cluster, with its ledger. -A and -l put
    the incidents of many SLOs on one timeline. Markdown is the start of a postmortem. The exit status is 1 for invalid
    input, and 3 if an SLO has no figures.
    """
    import asyncio

    from slo_operator.cli.offline import Backends, history_progress
    from slo_operator.incidents.explain import Explainer
    from slo_operator.incidents.explanation import Explained, explanation_json, explanation_markdown, explanation_text
    from slo_operator.incidents.tracing import Tracer
    from slo_operator.problems import Problem

    now = int(time.time())
    if start is not None:
        check_range(start, now if end is None else end, now)
    configs = datasource_configs(config, prometheus_url)
    if not (sources or all_namespaces or selector):
        raise click.UsageError("give a FILE, slo/NAME, -A or -l")
    wanted, records, has_mistakes = _read(sources, namespace, all_namespaces, selector, configs)
    if not (wanted or has_mistakes) and (selector or all_namespaces):
        fail("No SLO matches.", ExitStatus.UNKNOWN)

    async def explain_all(explainer: Explainer) -> list[Explained]:
        found, tracer = list[Explained](), Tracer(explainer)
        for objective in wanted:
            try:
                found.append((objective, await tracer.traced(objective, await explainer.explain(objective))))
            except Problem as problem:
                found.append((objective, problem))
        return found

    with Backends(configs, None) as backends, history_progress() as on_progress:
        explainer = Explainer(records, backends.of, start, end, labels, scrape_interval, on_progress)
        explained = asyncio.run(explain_all(explainer))
    write = {"table": explanation_text, "json": explanation_json, "markdown": explanation_markdown}[output]
    click.echo(write(explained, on_one_timeline=all_namespaces or bool(selector)), nl=False)
    failures = [(objective.metadata, result) for objective, result in explained if isinstance(result, Problem)]
    for metadata, problem in failures:
        click.echo(f"{metadata.namespace}/{metadata.name}: {problem.reason}: {problem}", err=True)
    raise SystemExit(ExitStatus.NO if has_mistakes else ExitStatus.UNKNOWN if failures else ExitStatus.YES)


def _read(
    sources: Sequence[str], namespace: str | None, is_all: bool, selector: str, configs: Mapping[str, DatasourceConfig]
) -> tuple[list[Objective], dict[Key, Record], bool]:
    """Return the SLOs that were asked for, their records with those that they depend on, and whether one has mistakes.

    A file wins over an SLO of the same spelling, since a folder may well be named slo.
    """
    from slo_operator.api.labels import parse_selector
    from slo_operator.cli.offline import read_files
    from slo_operator.maintenance import selecting
    from slo_operator.record import Record

    named = (slo_named_by(source) for source in sources if not Path(source).exists())
    wanted = [name for name in named if name and not name.endswith((".yaml", ".yml", ".json"))]
    if wanted and len(wanted) < len(sources):
        raise click.UsageError("give files or slo/NAME, not both")
    if wanted and (is_all or selector):
        raise click.UsageError("give slo/NAME without -A and -l")
    if wanted or not sources:
        return in_cluster(partial(_from_cluster, named=wanted, selector=selector, configs=configs), namespace, is_all)
    files, records, is_selected = read_files(sources, configs), {}, parse_selector(selector)
    for objective in files.objectives:
        records[objective.key] = Record(objective.key, objective, maintenance=selecting(files.maintenance, objective))
    return [one for one in files.objectives if is_selected(one.metadata.labels)], records, files.has_mistakes


async def _from_cluster(
    kube: Kube, scope: str | None, named: Sequence[str], selector: str, configs: Mapping[str, DatasourceConfig]
) -> tuple[list[Objective], dict[Key, Record], bool]:
    from slo_operator.incidents.upstream import dependencies_of
    from slo_operator.kube.objects import Key, KubeError
    from slo_operator.kube.slos import StoredSLO
    from slo_operator.ledger.kubernetes import KubernetesStore
    from slo_operator.maintenance import Maintenance
    from slo_operator.problems import InvalidSpec
    from slo_operator.record import Record, read_maintenance

    listed = [] if named else await kube.list(names.SLO, scope, selector)
    for name in dict.fromkeys(named):
        if (raw := await kube.get(names.SLO, Key(str(scope), name))) is None:
            fail(f"There is no SLO {name} in the namespace {scope}.", ExitStatus.UNKNOWN)
        listed.append(raw)
    records, maintenance = dict[Key, Record](), dict[str, list[Maintenance]]()

    async def read(slo: StoredSLO) -> None:
        if slo.key.namespace not in maintenance:
            maintenance[slo.key.namespace] = await read_maintenance(kube, slo.key.namespace)
        records[slo.key] = await _record_of(KubernetesStore(kube), slo, maintenance[slo.key.namespace], configs)

    for slo in map(StoredSLO.of, listed):
        try:
            await read(slo)
        except InvalidSpec as problem:
            click.echo(f"{slo.key}: {problem}", err=True)
    wanted, followed = [record.objective for record in records.values() if record.objective], list(records)
    for key in followed:
        for other in dependencies_of(records[key].objective) if key in records else ():
            if other not in followed:
                followed.append(other)
                # It may be another team's. The explanation says that it could not be read.
                with suppress(KubeError, InvalidSpec):
                    if raw := await kube.get(names.SLO, other):
                        await read(StoredSLO.of(raw))
    return wanted, records, len(wanted) < len(listed)


async def _record_of(
    store: KubernetesStore, slo: StoredSLO, maintenance: Sequence[Maintenance], configs: Mapping[str, DatasourceConfig]
) -> Record:
    from slo_operator.cli.offline import dialects_of
    from slo_operator.ledger.store import StoredLedgers
    from slo_operator.objective import compile_objective
    from slo_operator.record import Record

    parsed = slo.parsed()
    objective = compile_objective(parsed, dialect := dialects_of(configs)(parsed.spec.datasource).of(slo.key.namespace))
    ledgers = await StoredLedgers.read(store, await store.list(*slo.key))
    objective = replace(objective, ledger_key=ledgers.terms.ledger_key(objective.ledger_key, dialect.scope or None))
    return replace(Record.of(slo, ledgers, maintenance), objective=objective)
