"""`slo-operator explain`."""

from __future__ import annotations

import time
from pathlib import Path

import click

from slo_operator.cli.cluster import namespace_option
from slo_operator.cli.options import Duration, ExitStatus, Time, backend_options, datasource_configs, listed, option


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
    import asyncio

    from slo_operator.cli.offline import Backends, history_progress
    from slo_operator.cli.sources import read_sources
    from slo_operator.incidents.explain import Explainer
    from slo_operator.incidents.output import Explained, explanation_json, explanation_markdown, explanation_text
    from slo_operator.problems import Problem

    now = int(time.time())
    if start is not None and start >= min(now, now if end is None else end):
        raise click.UsageError("--from must be before --to, and in the past")
    configs = datasource_configs(config, prometheus_url)
    read = read_sources(sources, namespace, configs, start, end or now)

    async def explain_all(explainer: Explainer) -> list[Explained]:
        found: list[Explained] = []
        for objective in read.wanted:
            try:
                found.append((objective, await explainer.explain(objective)))
            except Problem as problem:
                found.append((objective, problem))
        return found

    with Backends(configs, None) as backends, history_progress() as on_progress:
        options = start, end, labels, scrape_interval, read.ledgers, on_progress
        explained = asyncio.run(explain_all(Explainer(read.objectives, read.maintenance, backends.of, *options)))
    write = {"table": explanation_text, "json": explanation_json, "markdown": explanation_markdown}[output]
    click.echo(write(explained), nl=False)
    failures = [(objective.metadata, result) for objective, result in explained if isinstance(result, Problem)]
    for metadata, problem in failures:
        click.echo(f"{metadata.namespace}/{metadata.name}: {problem.reason}: {problem}", err=True)
    raise SystemExit(ExitStatus.NO if read.has_mistakes else ExitStatus.UNKNOWN if failures else ExitStatus.YES)
