"""`slo-operator explain`."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from slo_operator.api import names
from slo_operator.cli.cluster import in_cluster, namespace_option, slo_named_by
from slo_operator.cli.offline import Backends, dialects_of, history_progress, read_files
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
from slo_operator.incidents.explain import Explainer
from slo_operator.incidents.explanation import Explained, explanation_json, explanation_markdown, explanation_text
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.kubernetes import KubernetesStore
from slo_operator.ledger.store import StoredLedgers
from slo_operator.objective import Objective, compile_objective, member_names
from slo_operator.problems import InvalidSpec, Problem
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.record import Record, read_maintenance


@click.command("explain")
@click.argument("sources", metavar="(FILE... | slo/NAME...)", nargs=-1, required=True)
@namespace_option
@backend_options
@click.option("--from", "start", type=Time(), help="Such as 2026-11-01 or now-6h.  [default: the window's start]")
@click.option("--to", "end", type=Time(), help="[default: now]")
@click.option("--by", "labels", metavar="LABEL", multiple=True, callback=listed, help="Try only these. Repeatable.")
@option("--scrape-interval", type=Duration(), default="30s", help="Of the SLOs that do not give their own.")
@click.option("-o", "--output", type=click.Choice(["table", "json", "markdown"]), default="table")
def command(
    sources: tuple[str, ...],
    namespace: str | None,
    prometheus_url: str | None,
    config: Path | None,
    start: int | None,
    end: int | None,
    labels: tuple[str, ...],
    scrape_interval: float,
    output: str,
) -> None:
    """Show where the budget went: the incidents, what each cost, and the labels of its bad events.

    FILE is a file, a folder, or - for standard input. slo/NAME is read from the cluster, with its ledger. Markdown is
    the start of a postmortem. The exit status is 1 for invalid input, and 3 if an SLO has no figures.
    """
    now = int(time.time())
    if start is not None:
        check_range(start, now if end is None else end, now)
    configs = datasource_configs(config, prometheus_url)
    wanted, records, has_mistakes = _read(sources, namespace, configs)

    async def explain_all(explainer: Explainer) -> list[Explained]:
        found: list[Explained] = []
        for objective in wanted:
            try:
                found.append((objective, await explainer.explain(objective)))
            except Problem as problem:
                found.append((objective, problem))
        return found

    with Backends(configs, None) as backends, history_progress() as on_progress:
        explainer = Explainer(records, backends.of, start, end, labels, scrape_interval, on_progress)
        explained = asyncio.run(explain_all(explainer))
    write = {"table": explanation_text, "json": explanation_json, "markdown": explanation_markdown}[output]
    click.echo(write(explained), nl=False)
    failures = [(objective.metadata, result) for objective, result in explained if isinstance(result, Problem)]
    for metadata, problem in failures:
        click.echo(f"{metadata.namespace}/{metadata.name}: {problem.reason}: {problem}", err=True)
    raise SystemExit(ExitStatus.NO if has_mistakes else ExitStatus.UNKNOWN if failures else ExitStatus.YES)


def _read(
    sources: Sequence[str], namespace: str | None, configs: Mapping[str, DatasourceConfig]
) -> tuple[list[Objective], dict[Key, Record], bool]:
    """Return the SLOs that were asked for, their records with those of their members, and whether a file has mistakes.

    A file wins over an SLO of the same spelling, since a folder may well be named slo.
    """
    named = (slo_named_by(source) for source in sources if not Path(source).exists())
    wanted = [name for name in named if name and not name.endswith((".yaml", ".yml", ".json"))]
    if wanted and len(wanted) < len(sources):
        raise click.UsageError("give files or slo/NAME, not both")
    if wanted:
        records = in_cluster(partial(_from_cluster, waiting=list(dict.fromkeys(wanted)), configs=configs), namespace)
        return [r.objective for key, r in records.items() if r.objective and key.name in wanted], records, False
    files, records = read_files(sources, configs), {}
    for objective in files.objectives:
        key = Key(objective.metadata.namespace, objective.metadata.name)
        own = [window for window in files.maintenance if window.selects(key.namespace, objective.metadata.labels)]
        records[key] = Record(key, objective, maintenance=own)
    return files.objectives, records, files.has_mistakes


async def _from_cluster(
    kube: Kube, scope: str | None, waiting: list[str], configs: Mapping[str, DatasourceConfig]
) -> dict[Key, Record]:
    records, store, maintenance = {}, KubernetesStore(kube), await read_maintenance(kube, scope)
    for name in waiting:
        if (raw := await kube.get(names.SLO, Key(str(scope), name))) is None:
            fail(f"There is no SLO {name} in the namespace {scope}.", ExitStatus.UNKNOWN)
        slo = StoredSLO.of(raw)
        try:
            objective = compile_objective(parsed := slo.parsed(), dialects_of(configs)(parsed.spec.datasource))
        except InvalidSpec as problem:
            fail(f"{slo.key}: {problem}", ExitStatus.NO)
        waiting += [member for member in member_names(objective) if member not in waiting]
        ledgers = await StoredLedgers.read(store, await store.list(*slo.key))
        matchers = dialects_of(configs)(parsed.spec.datasource).scope
        objective = replace(objective, ledger_key=ledgers.terms.ledger_key(objective.ledger_key, matchers or None))
        records[slo.key] = replace(Record.of(slo, ledgers, maintenance), objective=objective)
    return records
