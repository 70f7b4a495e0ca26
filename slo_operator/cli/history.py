"""`slo-operator history`."""

import time

import click

from slo_operator.api import names
from slo_operator.api.labels import is_name
from slo_operator.cli.cluster import in_cluster, namespace_option, selector_option, slo_named_by
from slo_operator.cli.options import ExitStatus, Time, fail
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key
from slo_operator.record import NotOnRecord, Record, read_records
from slo_operator.reports.history import history_csv, history_json, history_of
from slo_operator.times import Span


def _name(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    name = text and (slo_named_by(text) or text)
    if name is not None and not is_name(name):
        raise click.BadParameter(f"{text!r} names no SLO: write it as slo/checkout")
    return name


@click.command("history")
@click.argument("name", metavar="[slo/NAME]", required=False, callback=_name)
@namespace_option
@selector_option
@click.option("--from", "start", type=Time(), help="Where the counts begin.  [default: the ledger's first hour]")
@click.option("--to", "end", type=Time(), help="Where they end.  [default: the last evaluation]")
@click.option("--step", type=click.Choice(["1h", "1d"]), default="1h", help="Days are those of the SLO's time zone.")
@click.option("-o", "--output", type=click.Choice(["csv", "json"]), default="csv")
def command(
    name: str | None, namespace: str | None, selector: str, start: int | None, end: int | None, step: str, output: str
) -> None:
    """Print the bad and total events that the ledgers hold, maintenance included.

    The exit status is 3 if no SLO has counts for the time.
    """
    if bool(name) == bool(selector):
        raise click.UsageError("give slo/NAME or --selector, and not both")
    wanted = Span(start or 0, int(time.time()) if end is None else end)
    if wanted.seconds <= 0:
        raise click.UsageError("--from must be before --to, which is now unless given")
    records = in_cluster(lambda kube, scope: _read(kube, scope, name, selector, wanted), namespace)
    if not records:
        fail(f"There is no SLO {name or f'with the labels {selector}'} in this namespace.", ExitStatus.UNKNOWN)
    histories = {}
    for record in records:
        try:
            histories[record.key] = history_of(record, wanted, by_day=step == "1d")
        except NotOnRecord as why:
            click.echo(f"{record.key}: {why}", err=True)
    click.echo({"csv": history_csv, "json": history_json}[output](histories).encode(), nl=False)
    if not histories:
        raise SystemExit(ExitStatus.UNKNOWN)


async def _read(kube: Kube, scope: str | None, name: str | None, selector: str, wanted: Span) -> list[Record]:
    records = await read_records(kube, scope, wanted, name)
    chosen = set(map(Key.of, await kube.list(names.SLO, scope, selector))) if selector else records
    return [record for key, record in records.items() if key in chosen]
