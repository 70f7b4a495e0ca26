"""`slo-operator import`. Its name is a keyword, so only importlib can load it."""

import os
from functools import partial
from pathlib import Path

import click

from slo_operator.cli.options import ExitStatus, Time, backend_options, counted, datasource_configs


def _check_window(context: click.Context, parameter: click.Parameter, window: str) -> str:
    from slo_operator.api.objective import ObjectiveSpec
    from slo_operator.manifests.load import check_spec

    spec = {"target": 99.9, "window": window, "indicator": {"boolGauge": {"metric": "up"}}}
    _, mistakes = check_spec(spec, ObjectiveSpec)
    if mistakes:
        raise click.BadParameter(mistakes[0].message)
    return window


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--window",
    default="30d",
    metavar="DURATION",
    callback=_check_window,
    help="The window of SLOs whose file holds none, such as Sloth's.",
)
@click.option(
    "--keep-alert-labels",
    is_flag=True,
    help="Also keep the labels that existing Alertmanager routes match on, such as sloth_severity.",
)
@click.option("--shadow", is_flag=True, help="Turn all alerts off, for running beside the old tool.")
@click.option(
    "--previous",
    metavar="FILE",
    multiple=True,
    help="The SLOs of an earlier import, as files or from `kubectl get -o yaml`. The new ones keep their ledgers.",
)
# A variable that is set for other commands must not make this one ask a backend.
@partial(backend_options, from_environment=False)
@click.option("--at", type=Time(), help="The instant to compare at, such as 2026-11-30T12:00:00Z.  [default: now]")
def command(
    files: tuple[str, ...],
    window: str,
    keep_alert_labels: bool,
    shadow: bool,
    previous: tuple[str, ...],
    prometheus_url: str | None,
    config: Path | None,
    at: int | None,
) -> None:
    """Convert the SLOs of Sloth, Pyrra, OpenSLO and slo-generator.

    FILE is a file, a folder, or - for standard input. Whatever cannot carry over is named on standard error
    and makes the exit status 1. The rest is still converted.

    With --prometheus-url or --config, each original query is run beside its new SLO, and both figures go to
    standard error. The exit status is then 3 if all carried over but a figure is missing.

    \b
    To try the result beside the old tool:
      slo-operator import slos/ --shadow | kubectl apply -f -
    """
    from slo_operator.manifests.documents import read_documents
    from slo_operator.manifests.importers.convert import import_documents
    from slo_operator.manifests.importers.draft import Options, summarized
    from slo_operator.manifests.load import load_manifests

    configs = datasource_configs(config, prometheus_url) if prometheus_url or config else None
    if at is not None and configs is None:
        raise click.UsageError("--at is the time of a comparison: give --prometheus-url or --config too")
    earlier = load_manifests(previous) if previous else None
    if earlier and earlier.findings:
        raise click.BadParameter(str(earlier.findings[0]), param_hint="--previous")
    options = Options(window, keep_alert_labels, shadow, os.environ)
    imported = import_documents(read_documents(files), options, earlier.objectives if earlier else ())
    # Bytes, because kubectl reads UTF-8 whatever the terminal's encoding is.
    click.echo("---\n".join(imported.manifests).encode(), nl=False)
    for remark in summarized(imported.remarks):
        click.echo(remark, err=True)
    status = ExitStatus.YES
    if configs is not None and imported.manifests:
        from slo_operator.cli.comparison import compare

        for comparison in compare(imported, configs, at):
            click.echo(comparison.line, err=True)
            status = status if comparison.is_known else ExitStatus.UNKNOWN
    if imported.manifests:
        rest = "" if imported.is_complete else " Not everything carried over: see above."
        click.echo(f"Converted {counted(len(imported.manifests), 'SLO')}.{rest}", err=True)
    else:
        why = "See above." if imported.remarks else "The input holds no document."
        click.echo(f"Converted no SLO. {why}", err=True)
    raise SystemExit(status if imported.is_complete else ExitStatus.NO)
