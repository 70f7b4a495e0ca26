"""`slo-operator report`."""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import click

from slo_operator.api.labels import is_label_key, parse_selector
from slo_operator.cli.cluster import (
    archive_options,
    contexts_option,
    in_archive,
    in_cluster,
    in_clusters,
    scope_options,
    selector_option,
)
from slo_operator.cli.options import ExitStatus, Time, check_range
from slo_operator.kube.objects import Key
from slo_operator.ledger.periods import Period, ReportedTime, TimeRange
from slo_operator.record import Record, read_archived, read_records
from slo_operator.reports.data import report_csv, report_json
from slo_operator.reports.documents import report_html, report_markdown
from slo_operator.reports.fleet import AskedCluster, Fleet, description_of, for_customer
from slo_operator.reports.statement import Statement, Statements


def _period(_: click.Context, __: click.Parameter, text: str | None) -> Period | None:
    try:
        return None if text is None else Period.named(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _label_key(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    if text is not None and not is_label_key(text):
        raise click.BadParameter(f"{text!r} is no label's key: write one key, such as team")
    return text


def _reported_time(period: Period | None, start: int | None, end: int | None, now: int) -> ReportedTime:
    if start is None and end is None:
        return period or Period.last_month(now)
    if period:
        raise click.UsageError("give --period, or --from and --to, not both")
    if start is None:
        raise click.UsageError("--to needs --from")
    end = now if end is None else end
    check_range(start, end, now)
    return TimeRange.between(start, end, now)


@click.command("report")
@scope_options
@selector_option
@archive_options
@click.option("--period", callback=_period, help="Such as 2026-11, 2026-Q4 or 2026-W48.  [default: last month]")
@click.option("--from", "start", type=Time(), help="In place of --period: where the reported time begins.")
@click.option("--to", "end", type=Time(), help="Where it ends.  [default: now]")
@click.option("--by", metavar="LABEL", callback=_label_key, help="Sum the results up by this label of the SLOs.")
@contexts_option
@click.option(
    "--audience",
    type=click.Choice(["internal", "customer"]),
    default="internal",
    help="customer leaves out names, labels, reasons, causes and groups. An SLO goes by its description.",
)
@click.option("-o", "--output", type=click.Choice(["html", "markdown", "csv", "json"]), default="markdown")
def command(
    namespace: str | None,
    all_namespaces: bool,
    selector: str,
    period: Period | None,
    output: str,
    start: int | None = None,
    end: int | None = None,
    by: str | None = None,
    contexts: tuple[str, ...] = (),
    audience: str = "internal",
    archive: str | None = None,
    cluster_names: tuple[str, ...] = (),
) -> None:
    """Report a period's attainment, from the ledgers. It needs neither Prometheus nor the operator.

    The exit status is 0 also for a missed target, and 3 if no SLO has figures or a cluster does not answer.
    """
    if by and audience == "customer":
        raise click.UsageError("--by shows labels, which --audience customer leaves out: choose SLOs with --selector")
    now = int(time.time())
    reported = _reported_time(period, start, end, now)
    if archive and contexts:
        raise click.UsageError("give --archive or --context, not both")
    wanted, failures = reported.in_any_zone, dict[str, str]()
    if archive or cluster_names:
        answers = in_archive(partial(read_archived, namespace=namespace, wanted=wanted), archive, cluster_names)
    elif contexts:
        answers, failures = in_clusters(partial(read_records, wanted=wanted), contexts, namespace, all_namespaces)
    else:
        answers = {"": in_cluster(partial(read_records, wanted=wanted), namespace, all_namespaces)}
    clusters = contexts or tuple(answers)
    fleet = Fleet(tuple(AskedCluster(name, failures.get(name)) for name in clusters if name), by)
    statements = [one for name in clusters for one in _statements(answers.get(name, {}), name, selector, reported, now)]
    shown, shown_fleet = for_customer(statements, fleet) if audience == "customer" else (statements, fleet)
    write = {"html": report_html, "markdown": report_markdown, "csv": report_csv, "json": report_json}[output]
    # As bytes, since the HTML says that it is UTF-8 whatever the locale is.
    click.echo(write(reported, shown, now, shown_fleet).encode(), nl=False)
    if audience == "customer":
        _say_which_is_which(statements, shown)
    _say_what_is_unknown(statements, fleet, reported)


def _say_which_is_which(statements: list[Statement], shown: list[Statement]) -> None:
    for statement, redacted in zip(statements, shown, strict=True):
        if (title := redacted.record.key.name) != description_of(statement):
            click.echo(f'{statement.record.full_name} has no description of its own, and goes by "{title}".', err=True)


def _say_what_is_unknown(statements: list[Statement], fleet: Fleet, reported: ReportedTime) -> None:
    for statement in statements:
        if statement.figures is None:
            click.echo(f"{statement.record.full_name}: {statement.notes[0]}", err=True)
    with_slos = {statement.record.cluster for statement in statements}
    for cluster in fleet.clusters:
        if cluster.failure:
            click.echo(f"Cluster {cluster.name} did not answer, so its SLOs are missing. {cluster.failure}", err=True)
        elif cluster.name not in with_slos:
            click.echo(f"No SLO was found in cluster {cluster.name}. Check the namespace and the selector.", err=True)
    if fleet.unanswered:
        raise SystemExit(ExitStatus.UNKNOWN)
    if not any(statement.figures for statement in statements):
        click.echo(f"No SLO has figures for {reported}." if statements else "No SLO was found.", err=True)
        raise SystemExit(ExitStatus.UNKNOWN)


def _statements(
    records: Mapping[Key, Record], cluster: str, selector: str, period: ReportedTime, now: int
) -> list[Statement]:
    """A deleted SLO is listed in the periods that it has figures for."""
    records, selects = (
        {key: replace(record, cluster=cluster) for key, record in records.items()},
        parse_selector(selector),
    )
    statements = Statements(records, lambda record: record.terms_of(period, now), now)
    found = [statements.of(record) for record in records.values() if selects(record.labels)]
    return [one for one in found if one.figures or not one.record.is_deleted or one.record.ledgers.unreadable]
