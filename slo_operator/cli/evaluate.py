"""`slo-operator evaluate`."""

import json
import time
from pathlib import Path

import click

from slo_operator.cli.options import ExitStatus, Time, backend_options, datasource_configs


@click.command("evaluate")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@backend_options
@click.option("--at", type=Time(), help="The instant to evaluate at, such as 2026-11-30T12:00:00Z.  [default: now]")
@click.option("-o", "--output", type=click.Choice(["table", "json", "yaml"]), default="table")
def command(
    files: tuple[str, ...], prometheus_url: str | None, config: Path | None, at: int | None, output: str
) -> None:
    """Compute SLOs from Prometheus alone, with no cluster.

    FILE is a file, a folder, or - for standard input. MaintenanceWindows among the files count. The exit status is 0
    also for a violated SLO, 1 for invalid input, and 3 if an SLO could not be told.
    """
    import asyncio

    from slo_operator.api.status import ConditionType
    from slo_operator.cli.offline import Backends, history_progress, read_files
    from slo_operator.evaluation import evaluate_all
    from slo_operator.phrases import slo_table
    from slo_operator.status import with_status
    from slo_operator.yaml_values import to_yaml

    configs = datasource_configs(config, prometheus_url)
    read = read_files(files, configs)
    with Backends(configs, at) as backends, history_progress() as on_progress:
        outcomes = asyncio.run(
            evaluate_all(read.objectives, read.maintenance, backends.of, on_progress, with_causes=True)
        )
    slos = [with_status(*pair, at or time.time()) for pair in zip(read.objectives, outcomes, strict=True)]

    listing = {"apiVersion": "v1", "kind": "List", "items": [slo.to_wire() for slo in slos]}
    if output != "table":
        click.echo(json.dumps(listing, indent=2) if output == "json" else to_yaml(listing).rstrip("\n"))
    elif slos:
        click.echo(slo_table(slos))
    for slo in slos:
        if (
            slo.status
            and (reliable := slo.status.condition(ConditionType.DATA_RELIABLE))
            and reliable.status == "False"
        ):
            click.echo(f"{slo.metadata.namespace}/{slo.metadata.name}: {reliable.reason}: {reliable.message}", err=True)
    unknown = [pair for pair in zip(slos, outcomes, strict=True) if pair[0].status and pair[0].status.compliant is None]
    for slo, outcome in unknown:
        click.echo(f"{slo.metadata.namespace}/{slo.metadata.name}: {outcome.reason}: {outcome.message}", err=True)
    raise SystemExit(ExitStatus.NO if read.has_mistakes else ExitStatus.UNKNOWN if unknown else ExitStatus.YES)
