"""`slo-operator report`."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import click

from slo_operator.cli.cluster import (
    archive_options,
    contexts_option,
    in_archive,
    in_cluster,
    in_clusters,
    scope_options,
    selector_option,
)
from slo_operator.cli.options import ExitStatus, Time, check_range, fail, pause_garbage_collection

if TYPE_CHECKING:
    from slo_operator.agreement import Match
    from slo_operator.kube.client import Kube
    from slo_operator.kube.objects import Key
    from slo_operator.ledger.periods import Period, ReportedTime
    from slo_operator.ledger.store import LedgerStore
    from slo_operator.record import Record
    from slo_operator.reports.fleet import Fleet
    from slo_operator.reports.review import Reporter
    from slo_operator.reports.statement import Statement


def _period(_: click.Context, __: click.Parameter, text: str | None) -> Period | None:
    from slo_operator.ledger.periods import Period

    try:
        return None if text is None else Period.named(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _label_key(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    from slo_operator.api.labels import is_label_key

    if text is not None and not is_label_key(text):
        raise click.BadParameter(f"{text!r} is no label's key: write one key, such as team")
    return text


def _group(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> Match:
    from slo_operator.figures import group_named

    try:
        return group_named(",".join(texts)) if texts else ()
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _reported_time(period: Period | None, start: int | None, end: int | None, now: int) -> ReportedTime:
    from slo_operator.ledger.periods import Period, TimeRange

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
@click.option(
    "--sum", "summed_by", metavar="LABEL", callback=_label_key, help="Add up the events of SLOs that share this label."
)
@click.option("--group", metavar="LABEL=VALUE", multiple=True, callback=_group, help="Only this group of groupBy.")
@click.option("--each-group", is_flag=True, help="One row for each group, as CSV or JSON.")
@contexts_option
@click.option(
    "--audience",
    type=click.Choice(["internal", "customer"]),
    default="internal",
    help="customer gives a statement to send, without names, labels, reasons, causes or other groups.",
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
    summed_by: str | None = None,
    group: Match = (),
    each_group: bool = False,
) -> None:
    """Report a period's attainment, from the ledgers. It needs neither Prometheus nor the operator.

    The exit status is 0 also for a missed target. It is 3 if no SLO has figures, a cluster does not answer, or
    --each-group lacks a group.
    """
    pause_garbage_collection()
    from slo_operator.record import read_archived, read_records, with_members
    from slo_operator.reports.customer import for_customer
    from slo_operator.reports.fleet import AskedCluster, Fleet, UnlikeTargets
    from slo_operator.reports.review import Reporter, wanted_for

    is_for_customer = audience == "customer"
    for is_wrong, why in (
        (
            is_for_customer and by,
            "--by shows labels, which --audience customer leaves out: choose SLOs with --selector",
        ),
        (is_for_customer and summed_by, "--sum shows labels, which --audience customer leaves out: remove one of them"),
        (is_for_customer and each_group, "--each-group shows every customer to each: give --group instead"),
        (each_group and (by or summed_by), "--each-group has a row for each group: remove --by and --sum"),
        (each_group and output not in ("csv", "json"), "--each-group needs -o csv or -o json"),
        (by and summed_by and output == "csv", "CSV holds one table: give --by or --sum, not both"),
        (archive and contexts, "give --archive or --context, not both"),
    ):
        if is_wrong:
            raise click.UsageError(why)
    now = int(time.time())
    reported = _reported_time(period, start, end, now)
    (wanted, groups), failures = wanted_for(reported, now, group), dict[str, str]()

    def of_cluster(kube: Kube, scope: str | None) -> Awaitable[dict[Key, Record]]:
        return with_members(lambda own, only: read_records(kube, own, wanted, only, groups), scope)

    def of_archive(store: LedgerStore) -> Awaitable[dict[Key, Record]]:
        return with_members(lambda own, only: read_archived(store, own, wanted, only, groups), namespace)

    if archive or cluster_names:
        answers = in_archive(of_archive, archive, cluster_names)
    elif contexts:
        answers, failures = in_clusters(of_cluster, contexts, namespace, all_namespaces)
    else:
        answers = {"": in_cluster(of_cluster, namespace, all_namespaces)}
    clusters = contexts or tuple(answers)
    fleet = Fleet(tuple(AskedCluster(name, failures.get(name)) for name in clusters if name), by, summed_by)
    reporter = Reporter({}, reported, now, group)
    found = [
        one
        for name in clusters
        for one in _statements(reporter, answers.get(name, {}), name, selector, each_group, summed_by)
    ]
    # The name or description of an SLO that only other groups use may name them.
    statements = [one for one in found if not one.is_of_other_groups or summed_by in one.record.labels]
    # A customer's objectives are numbered before they are ranked, so that each keeps its number from month to month.
    shown, shown_fleet = for_customer(statements, fleet) if is_for_customer else (statements, fleet)
    try:
        text = _writer(output, is_for_customer)(reported, sorted(shown, key=lambda one: one.rank), now, shown_fleet)
    except UnlikeTargets as why:
        fail(f"{why} Give them one target, or choose among them with --selector.", ExitStatus.NO)
    # As bytes, since the HTML says that it is UTF-8 whatever the locale is.
    click.echo(text.encode(), nl=False)
    if is_for_customer:
        _say_which_is_which(statements, shown)
    if (group or each_group) and not found and not failures:
        fail(f"No SLO groups by {' and '.join(dict(group)) or 'any label'}. Check spec.groupBy.", ExitStatus.UNKNOWN)
    if summed_by and not any(summed_by in statement.record.labels for statement in statements):
        click.echo(f"No SLO has the label {summed_by}, so nothing is added up.", err=True)
    _say_what_is_unknown(found, fleet, reported)
    if each_group and any(statement.figures is None for statement in statements):
        raise SystemExit(ExitStatus.UNKNOWN)


def _writer(output: str, is_for_customer: bool) -> Callable[[ReportedTime, list[Statement], int, Fleet], str]:
    from slo_operator.reports.data import report_csv, report_json
    from slo_operator.reports.documents import report_document

    template = f"{'statement' if is_for_customer else 'report'}.{'html' if output == 'html' else 'md'}"
    return {"csv": report_csv, "json": report_json}.get(output) or partial(report_document, template)


def _say_which_is_which(statements: list[Statement], shown: list[Statement]) -> None:
    from slo_operator.reports.customer import description_of, is_of_all_groups

    for statement, redacted in zip(statements, shown, strict=True):
        if (title := redacted.record.key.name) != description_of(statement):
            click.echo(f'{statement.record.full_name} has no description of its own, and goes by "{title}".', err=True)
        if is_of_all_groups(statement):
            click.echo(
                f"{statement.record.full_name} is of all its groups. For one customer's, give --group.", err=True
            )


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
    reporter: Reporter,
    records: Mapping[Key, Record],
    cluster: str,
    selector: str,
    each_group: bool,
    summed_by: str | None,
) -> list[Statement]:
    from slo_operator.api.labels import parse_selector

    reporter = replace(reporter, records={key: replace(record, cluster=cluster) for key, record in records.items()})
    selects, labels = parse_selector(selector), dict(reporter.group).keys()
    listed = [one for one in reporter.records.values() if selects(one.labels) and not one.is_only_a_member]
    if labels or each_group:
        # A sum has to know of the SLOs that cannot tell the group's events from the others'.
        listed = [r for r in listed if (r.group_labels and labels <= r.group_labels) or summed_by in r.labels]
    return reporter.of_each_group(listed) if each_group else reporter.statements(listed)
