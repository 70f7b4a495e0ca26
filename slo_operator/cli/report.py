"""`slo-operator report`."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import click

from slo_operator.api.durations import DAY
from slo_operator.cli.cluster import in_cluster, in_clusters, scope_options, selector_option
from slo_operator.cli.options import ExitStatus, Time

if TYPE_CHECKING:
    from slo_operator.kube.client import Kube
    from slo_operator.ledger.periods import Period, ReportedTime
    from slo_operator.reports.fleet import Fleet
    from slo_operator.reports.statement import Statement

LONGEST_RANGE_DAYS = 731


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


def _contexts(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    """An empty one, as from an unset shell variable, would stand for the current context."""
    if "" in given:
        raise click.BadParameter("must not be empty")
    return tuple(dict.fromkeys(given))


def _reported_time(period: Period | None, start: int | None, end: int | None, now: int) -> ReportedTime:
    from slo_operator.ledger.periods import Period, TimeRange

    if start is None and end is None:
        return period or Period.last_month(now)
    if period:
        raise click.UsageError("give --period, or --from and --to, not both")
    if start is None:
        raise click.UsageError("--to needs --from")
    end = now if end is None else end
    if start >= min(end, now):
        raise click.UsageError("--from must be in the past, and before --to")
    if start < DAY or end - start > LONGEST_RANGE_DAYS * DAY:
        raise click.UsageError(f"--from and --to must be after 1970, and at most {LONGEST_RANGE_DAYS} days apart")
    return TimeRange.between(start, end, now)


@click.command("report")
@scope_options
@selector_option
@click.option("--period", callback=_period, help="Such as 2026-11, 2026-Q4 or 2026-W48.  [default: last month]")
@click.option("--from", "start", type=Time(), help="In place of --period: where the reported time begins.")
@click.option("--to", "end", type=Time(), help="Where it ends.  [default: now]")
@click.option("--by", metavar="LABEL", callback=_label_key, help="Sum the results up by this label of the SLOs.")
@click.option(
    "--context",
    "contexts",
    metavar="NAME",
    multiple=True,
    callback=_contexts,
    help="A context of the kubeconfig. Repeat it for several clusters.",
)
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
) -> None:
    """Report a period's attainment, from the ledgers. It needs neither Prometheus nor the operator.

    The exit status is 0 also for a missed target, and 3 if no SLO has figures or a cluster does not answer.
    """
    from slo_operator.reports.data import report_csv, report_json
    from slo_operator.reports.documents import report_html, report_markdown
    from slo_operator.reports.fleet import AskedCluster, Fleet, for_customer

    if by and audience == "customer":
        raise click.UsageError("--by shows labels, which --audience customer leaves out: choose SLOs with --selector")
    now = int(time.time())
    reported = _reported_time(period, start, end, now)
    read = partial(_read, selector=selector, period=reported, now=now)
    if contexts:
        answers, failures = in_clusters(read, contexts, namespace, all_namespaces)
        fleet = Fleet(tuple(AskedCluster(context, failures.get(context)) for context in contexts), by)
        statements = [
            replace(one, subject=replace(one.subject, cluster=context))
            for context in contexts
            for one in answers.get(context, ())
        ]
    else:
        statements, fleet = in_cluster(read, namespace, all_namespaces), Fleet(by=by)
    shown, shown_fleet = for_customer(statements, fleet) if audience == "customer" else (statements, fleet)
    write = {"html": report_html, "markdown": report_markdown, "csv": report_csv, "json": report_json}[output]
    # As bytes, since the HTML says that it is UTF-8 whatever the locale is.
    click.echo(write(reported, shown, now, shown_fleet).encode(), nl=False)
    if audience == "customer":
        _say_which_is_which(statements, shown)
    _say_what_is_unknown(statements, fleet, reported)


def _say_which_is_which(statements: list[Statement], shown: list[Statement]) -> None:
    from slo_operator.reports.fleet import description_of

    for statement, redacted in zip(statements, shown, strict=True):
        if (title := redacted.subject.name) != description_of(statement):
            click.echo(f'{statement.subject.full_name} has no description of its own, and goes by "{title}".', err=True)


def _say_what_is_unknown(statements: list[Statement], fleet: Fleet, reported: ReportedTime) -> None:
    for statement in statements:
        if statement.counts is None:
            click.echo(f"{statement.subject.full_name}: {statement.notes[0]}", err=True)
    with_slos = {statement.subject.cluster for statement in statements}
    for cluster in fleet.clusters:
        if cluster.failure:
            click.echo(f"Cluster {cluster.name} did not answer, so its SLOs are missing. {cluster.failure}", err=True)
        elif cluster.name not in with_slos:
            click.echo(f"No SLO was found in cluster {cluster.name}. Check the namespace and the selector.", err=True)
    if fleet.unanswered:
        raise SystemExit(ExitStatus.UNKNOWN)
    if not any(statement.counts for statement in statements):
        click.echo(f"No SLO has figures for {reported}." if statements else "No SLO was found.", err=True)
        raise SystemExit(ExitStatus.UNKNOWN)


async def _read(kube: Kube, scope: str | None, selector: str, period: ReportedTime, now: int) -> list[Statement]:
    from slo_operator.api import names
    from slo_operator.controller.cache import StoredMaintenance
    from slo_operator.kube.objects import Key
    from slo_operator.kube.slos import StoredSLO
    from slo_operator.maintenance import Maintenance
    from slo_operator.reports.record import (
        LedgerContents,
        ReportedSLO,
        evaluated_span,
        read_holdings,
        subject_of,
        terms_of_period,
    )
    from slo_operator.reports.statement import Statements
    from slo_operator.spans import Span

    # The selector does not narrow this list: a composite needs its members.
    slos = {slo.key: slo for slo in map(StoredSLO.of, await kube.list(names.SLO, scope))}
    windows = [StoredMaintenance.of(raw).compiled for raw in await kube.list(names.MAINTENANCE_WINDOW, scope)]
    maintenance = [window for window in windows if isinstance(window, Maintenance)]
    # The unsaved counts are derived from the status, whose window may begin before the period.
    wanted = period.in_any_zone
    evaluated = {key: evaluated_span(slo.status) for key, slo in slos.items() if wanted.end >= now}
    longer = {key: Span(min(span.start, wanted.start), wanted.end) for key, span in evaluated.items() if span}
    holdings = await read_holdings(kube, scope, wanted, longer)

    subjects: dict[str, dict[str, ReportedSLO]] = {}
    for key in sorted({*slos, *holdings}):
        held = holdings.get(key, LedgerContents())
        subject = subject_of(slos[key], held, maintenance) if key in slos else ReportedSLO(*key, None, held)
        if key in slos or held.unreadable or terms_of_period(subject, period, now):
            subjects.setdefault(key.namespace, {})[key.name] = subject
    chosen = set(map(Key.of, await kube.list(names.SLO, scope, selector))) if selector else None
    found = []
    for namespace, own in subjects.items():
        statements = Statements(own, lambda subject: terms_of_period(subject, period, now), now)
        found += [statements.of(own[name]) for name in own if chosen is None or Key(namespace, name) in chosen]
    return found
