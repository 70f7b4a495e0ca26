"""`slo-operator render`."""

import time
from pathlib import Path

import click

from slo_operator.api import names
from slo_operator.cli.options import (
    Duration,
    ExitStatus,
    Time,
    datasource_configs,
    label_keys,
    labels,
    option,
    pause_garbage_collection,
)


@click.command("render")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Choice(["rules", *names.RULE_KINDS]), default="rules")
@option("--scrape-interval", type=Duration(), default="30s", help="No alert range is shorter than four of these.")
@option("--grafana-url", metavar="URL", help="Alerts link to the SLO's dashboard there.")
@option("--external-url", metavar="URL", help="Alerts link to the SLO's status page there.")
@option("--export-labels", metavar="KEYS", multiple=True, callback=label_keys, help="SLO labels to put on its alerts.")
@option("--rule-labels", metavar="K=V", multiple=True, callback=labels, help="Labels for each object.")
@option("--config", type=click.Path(dir_okay=False, path_type=Path), help="The operator's file of datasources.")
@click.option("--at", type=Time(), help="Recurring maintenance is written for the weeks after this.  [default: now]")
def command(
    files: tuple[str, ...],
    output: str,
    scrape_interval: float,
    grafana_url: str | None,
    external_url: str | None,
    export_labels: tuple[str, ...],
    rule_labels: dict[str, str],
    config: Path | None,
    at: int | None,
) -> None:
    """Print the Prometheus rules of SLOs, as one rule file or as an object each.

    FILE is a file, a folder, or - for standard input. MaintenanceWindows among the files count. For invalid input no
    rules are printed, so that a pipeline never deploys half of them. An SLOTemplate gives an SLO to each workload
    among the files that it selects.
    """
    from slo_operator.alerts.groups import rules_of
    from slo_operator.alerts.rules import RuleSettings, rule_file, rule_object
    from slo_operator.manifests.compiled import load_compiled
    from slo_operator.objective import Objective
    from slo_operator.problems import InvalidSpec
    from slo_operator.prometheus.config import DatasourceConfig
    from slo_operator.promql.template import Dialect
    from slo_operator.times import parse_duration
    from slo_operator.yaml_values import to_yaml

    pause_garbage_collection()
    configs = datasource_configs(config, None, is_queried=False) if config else {}

    def ruler_of(name: str) -> DatasourceConfig | None:
        return configs.get((name in configs and (rules := configs[name].rules) and rules.run_on) or name)

    def settings_of(objective: Objective) -> RuleSettings:
        delay = parse_duration(ruler.query_delay) if (ruler := ruler_of(objective.spec.datasource)) else 0
        return RuleSettings(scrape_interval, grafana_url, external_url, export_labels, delay)

    def dialect_of(name: str) -> Dialect:
        return configs[name].dialect.run_on(ruler.dialect) if (ruler := ruler_of(name)) else Dialect()

    compiled = load_compiled(files, dialect_of)
    for finding in (*compiled.notes, *compiled.findings):
        click.echo(finding, err=True)
    if compiled.findings:
        raise SystemExit(ExitStatus.NO)

    objectives, maintenance = [o.value for o in compiled.objectives], [m.value for m in compiled.maintenance]
    rendered = rules_of(objectives, maintenance, settings_of, int(time.time()) if at is None else at)
    if output == "rules":
        documents = [rule_file(group for _, groups in rendered for group in groups)]
    else:
        documents = []
        for objective, (metadata, groups) in zip(objectives, rendered, strict=True):
            try:
                manifest = rule_object(names.RULE_KINDS[output], metadata, groups, rule_labels, objective.scope)
            except InvalidSpec as error:
                click.echo(f"{metadata.namespace}/{metadata.name}: {error}", err=True)
                raise SystemExit(ExitStatus.NO) from None
            documents.append(to_yaml(manifest))
    # Bytes, because Prometheus and kubectl read UTF-8 whatever the terminal's encoding is.
    click.echo("---\n".join(documents).encode(), nl=False)
