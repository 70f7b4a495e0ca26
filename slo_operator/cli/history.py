"""`slo-operator history`."""

import time
from dataclasses import replace
from functools import partial

import click

from slo_operator.cli.cluster import (
    archive_options,
    in_archive,
    in_cluster,
    namespace_option,
    selector_option,
    slo_named_by,
)
from slo_operator.cli.options import ExitStatus, Time, fail
from slo_operator.times import Span


def _name(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    from slo_operator.api.labels import is_name

    name = text and (slo_named_by(text) or text)
    if name is not None and not is_name(name):
        raise click.BadParameter(f"{text!r} names no SLO: write it as slo/checkout")
    return name


@click.command("history")
@click.argument("name", metavar="[slo/NAME]", required=False, callback=_name)
@namespace_option
@selector_option
@archive_options
@click.option("--from", "start", type=Time(), help="Where the counts begin.  [default: the ledger's first hour]")
@click.option("--to", "end", type=Time(), help="Where they end.  [default: the last evaluation]")
@click.option("--step", type=click.Choice(["1h", "1d"]), default="1h", help="Days are those of the SLO's time zone.")
@click.option("-o", "--output", type=click.Choice(["csv", "json"]), default="csv")
def command(
    name: str | None,
    namespace: str | None,
    selector: str,
    archive: str | None,
    cluster_names: tuple[str, ...],
    start: int | None,
    end: int | None,
    step: str,
    output: str,
) -> None:
    """Print the bad and total events that the ledgers hold, maintenance included.

    The exit status is 3 if no SLO has counts for the time.
    """
    from slo_operator.api.labels import parse_selector
    from slo_operator.record import NotOnRecord, read_archived, read_records
    from slo_operator.reports.history import history_csv, history_json, history_of

    if bool(name) == bool(selector):
        raise click.UsageError("give slo/NAME or --selector, and not both")
    wanted = Span(start or 0, int(time.time()) if end is None else end)
    if wanted.seconds <= 0:
        raise click.UsageError("--from must be before --to, which is now unless given")
    if archive or cluster_names:
        answers = in_archive(
            partial(read_archived, namespace=namespace, wanted=wanted, only=name), archive, cluster_names
        )
    else:
        answers = {"": in_cluster(partial(read_records, wanted=wanted, only=name), namespace)}
    selects = parse_selector(selector)
    records = [
        replace(one, cluster=cluster) for cluster, own in answers.items() for one in own.values() if selects(one.labels)
    ]
    if not records:
        fail(f"There is no SLO {name or f'with the labels {selector}'} in this namespace.", ExitStatus.UNKNOWN)
    histories = {}
    for record in records:
        try:
            histories[record.cluster, record.key] = history_of(record, wanted, by_day=step == "1d")
        except NotOnRecord as why:
            click.echo(f"{record.full_name}: {why}", err=True)
    click.echo({"csv": history_csv, "json": history_json}[output](histories).encode(), nl=False)
    if not histories:
        raise SystemExit(ExitStatus.UNKNOWN)
