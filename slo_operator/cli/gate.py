"""`slo-operator gate`."""

from __future__ import annotations

import json
import math
import time
from typing import TYPE_CHECKING

import click

from slo_operator.api import names
from slo_operator.cli.cluster import in_cluster, namespace_option
from slo_operator.cli.options import ExitStatus

if TYPE_CHECKING:
    from slo_operator.kube.client import Kube
    from slo_operator.kube.objects import Raw


def _finite(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    # No budget is less than NaN, so it would open the gate.
    if value is not None and not math.isfinite(value):
        raise click.BadParameter("must be a number, such as 10")
    return value


@click.command("gate")
@click.argument("wanted", metavar="[NAME]...", nargs=-1)
@namespace_option
@click.option("-l", "--selector", metavar="LABELS", default="", show_default=False, help="Only SLOs with these labels.")
@click.option(
    "--min-budget",
    metavar="PERCENT",
    type=click.FloatRange(max=100),
    default=0,
    callback=_finite,
    help="The budget that must be left. Below 0 allows overspending.",
)
@click.option(
    "--min-coverage",
    metavar="PERCENT",
    type=click.FloatRange(0, 100),
    callback=_finite,
    help="The share of the window that must have data.  [default: 90% of the time since its first data]",
)
@click.option("-o", "--output", type=click.Choice(["table", "json"]), default="table")
@click.option("--not-burning", is_flag=True, help="Close the gate while an SLO's Burning condition is True.")
@click.option(
    "--max-burn-rate", metavar="N", type=click.FloatRange(0), callback=_finite, help="Close it above this burn rate."
)
@click.option("--each-group", is_flag=True, help="Close it if any group fails the other tests.")
def command(
    wanted: tuple[str, ...],
    namespace: str | None,
    selector: str,
    min_budget: float,
    min_coverage: float | None,
    output: str,
    not_burning: bool,
    max_burn_rate: float | None,
    each_group: bool,
) -> None:
    """Tell a pipeline whether a release may go ahead.

    It judges the named SLOs, those that match the labels, or else all of the namespace. The exit status is 0 if all
    have enough budget, 1 if one has too little, and otherwise 3: stale figures, an error, or no such SLO.
    """
    from slo_operator.gate import Minimums, Ruling, Verdict, gate_item, overall, rule
    from slo_operator.kube.slos import StoredSLO
    from slo_operator.phrases import aligned, number

    async def read(kube: Kube, scope: str | None) -> tuple[str, dict[str, Raw]]:
        return str(scope), {raw["metadata"]["name"]: raw for raw in await kube.list(names.SLO, scope, selector)}

    def ruling_of(raw: Raw | None) -> Ruling:
        if raw is None:
            return Ruling(Verdict.UNKNOWN, f"There is no such SLO{matching}.")
        slo, minimums = StoredSLO.of(raw), Minimums(min_budget, min_coverage, max_burn_rate, not_burning, each_group)
        return rule(slo.status, slo.generation, minimums, time.time(), is_deleting=slo.deleted_at is not None)

    namespace, found = in_cluster(read, namespace)
    matching = f" with the labels {selector}" if selector else ""
    rulings = {name: ruling_of(found.get(name)) for name in wanted or found}
    verdict = overall(rulings.values())

    if output == "json":
        items = [
            gate_item(found.get(name, {"metadata": {"name": name, "namespace": namespace}}), ruling)
            for name, ruling in rulings.items()
        ]
        click.echo(json.dumps({"verdict": verdict, "items": items}, indent=2))
    elif rulings:
        rows = (
            (namespace, name, r.verdict, number(r.budget, "%"), number(r.coverage, "%"), " ".join(r.reason.split()))
            for name, r in rulings.items()
        )
        click.echo(aligned(("NAMESPACE", "NAME", "VERDICT", "BUDGET LEFT", "COVERAGE", "WHY"), rows))
    if not rulings:
        click.echo(f"There is no SLO{matching} in the namespace {namespace}.", err=True)
    summary, status = {
        Verdict.OPEN: ("The gate is open.", ExitStatus.YES),
        Verdict.CLOSED: ("The gate is closed.", ExitStatus.NO),
        Verdict.UNKNOWN: ("The gate cannot tell.", ExitStatus.UNKNOWN),
    }[verdict]
    click.echo(summary, err=True)
    raise SystemExit(status)
