"""`slo-operator validate`."""

from pathlib import Path

import click

from slo_operator.cli.options import ExitStatus, counted, datasource_configs, label_keys, option


@click.command("validate")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--prometheus-url", metavar="URL", help="Also find the mistakes that only the data shows.")
@click.option(
    "--config", type=click.Path(dir_okay=False, path_type=Path), help="The same, with the operator's datasources."
)
@click.option("--metricsql", is_flag=True, help="Pass queries through unparsed, as a MetricsQL datasource does.")
@option("--export-labels", metavar="KEYS", multiple=True, callback=label_keys, help="As the operator has them.")
def command(
    files: tuple[str, ...],
    prometheus_url: str | None,
    config: Path | None,
    metricsql: bool,
    export_labels: tuple[str, ...],
) -> None:
    """Find the mistakes in manifests before they are applied.

    FILE is a file, a folder, or - for standard input. Each mistake is printed as `file:line: field: fix`,
    and any mistake makes the exit status 1. A warning does not. It is 3 if the backend could not be asked.
    An SLOTemplate is also checked with each workload among the files that it selects.
    """
    from slo_operator.alerts.notices import routing_warnings
    from slo_operator.manifests.compiled import load_compiled
    from slo_operator.manifests.sources import Severity
    from slo_operator.promql.template import Dialect

    if prometheus_url or config:
        import asyncio

        from slo_operator.cli.offline import Backends, dialects_of
        from slo_operator.manifests.examination import examine

        configs = datasource_configs(config, prometheus_url)
        compiled = load_compiled(files, Dialect(opaque=True) if metricsql else dialects_of(configs))
        with Backends(configs, None) as backends:
            examined = asyncio.run(examine(compiled.objectives, backends.of))
    else:
        compiled, examined = load_compiled(files, Dialect(opaque=metricsql)), []
    findings = sorted({*compiled.findings, *(found for found in examined if found.severity is Severity.MISTAKE)})
    failures = [found for found in examined if found.severity is Severity.UNCHECKED]
    warnings = [found for found in examined if found.severity is Severity.WARNING]
    for slo in compiled.objectives:
        for warning in filter(None, (slo.value.grouping_warning, *routing_warnings(slo.value, export_labels))):
            warnings.append(slo.finding(warning, Severity.WARNING))
    for note in (*compiled.notes, *failures):
        click.echo(note, err=True)
    for finding in (*findings, *warnings):
        click.echo(finding)
    if findings:
        click.echo(f"Found {counted(len(findings), 'mistake')}.", err=True)
    if findings or failures:
        raise SystemExit(ExitStatus.NO if findings else ExitStatus.UNKNOWN)
    windows = f" and {counted(len(compiled.maintenance), 'maintenance window')}" if compiled.maintenance else ""
    templates = f" and {counted(compiled.templates, 'template')}" if compiled.templates else ""
    click.echo(f"No mistakes in {counted(len(compiled.objectives), 'SLO')}{templates}{windows}.")
