"""`slo-operator render`."""

import time
from pathlib import Path

import click

from slo_operator.api import names
from slo_operator.cli.options import Duration, ExitStatus, Time, datasource_configs, labels, option


@click.command("render")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Choice(["rules", *names.RULE_KINDS]), default="rules")
@option("--scrape-interval", type=Duration(), default="30s", help="No alert range is shorter than four of these.")
@option("--grafana-url", metavar="URL", help="Alerts link to the SLO's dashboard there.")
@option("--rule-labels", metavar="K=V", multiple=True, callback=labels, help="Labels for each object.")
@option("--config", type=click.Path(dir_okay=False, path_type=Path), help="The operator's file of datasources.")
@click.option("--at", type=Time(), help="Recurring maintenance is written for the weeks after this.  [default: now]")
def command(
    files: tuple[str, ...],
    output: str,
    scrape_interval: float,
    grafana_url: str | None,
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
    from slo_operator.alerts.rules import RuleSettings, rule_object
    from slo_operator.manifests.compiled import load_compiled
    from slo_operator.promql.template import Dialect
    from slo_operator.yaml_values import to_yaml

    configs = datasource_configs(config, None, is_queried=False) if config else {}

    def dialect_of_ruler(name: str) -> Dialect:
        ruler = configs.get((name in configs and (rules := configs[name].rules) and rules.run_on) or name)
        return ruler.dialect if ruler else Dialect()

    compiled = load_compiled(files, dialect_of_ruler)
    for finding in (*compiled.notes, *compiled.findings):
        click.echo(finding, err=True)
    if compiled.findings:
        raise SystemExit(ExitStatus.NO)

    objectives, maintenance = [o.value for o in compiled.objectives], [m.value for m in compiled.maintenance]
    rendered = rules_of(
        objectives, maintenance, RuleSettings(scrape_interval, grafana_url), int(time.time()) if at is None else at
    )
    if output == "rules":
        documents = [{"groups": [group.to_wire() for _, groups in rendered for group in groups]}]
    else:
        documents = [
            rule_object(names.RULE_KINDS[output], metadata, groups, rule_labels) for metadata, groups in rendered
        ]
    click.echo("---\n".join(map(to_yaml, documents)), nl=False)
