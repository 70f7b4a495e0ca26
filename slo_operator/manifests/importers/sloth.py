"""Sloth's prometheus/v1 files and PrometheusServiceLevel objects. They differ only in how fields are spelled."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from pydantic.alias_generators import to_camel

from slo_operator.api.objective import CALENDAR_WINDOWS
from slo_operator.manifests.importers import draft, sloth_plugins
from slo_operator.manifests.importers.counters import with_every_spelling
from slo_operator.manifests.importers.draft import (
    Alerts,
    Draft,
    DraftAlert,
    DraftIndicator,
    DraftWindow,
    Identity,
    OriginalQueries,
    Report,
    Run,
    fitted,
)
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.manifests.importers.queries import EventQueries, Share, measure, parse_query, quotient, with_caveats
from slo_operator.manifests.importers.sampling import binary
from slo_operator.manifests.importers.templates import with_labels_kept
from slo_operator.manifests.sources import Severity
from slo_operator.promql import tree
from slo_operator.times import parse_duration

KIND = "AlertWindows"


def windows_for_period(roots: Iterable[Field], run: Run) -> Mapping[str, tuple[DraftWindow, ...]]:
    """By alert, those for --window. Empty if no document has any."""
    window = run.options.window
    seconds = None if window in CALENDAR_WINDOWS else parse_duration(window)
    chosen: dict[str, tuple[DraftWindow, ...]] = {}
    others = []
    for root in roots:
        with run.report.attempt(root):
            root["apiVersion"].choice("sloth.slok.dev/v1")
            root.settle("kind", "metadata")
            spec = root["spec"].required()
            period = parse_duration(spec["sloPeriod"].duration())
            found = {
                name: tuple(_window(spec[name][pace].required(), period) for pace in ("quick", "slow"))
                for name in ("page", "ticket")
            }
            if period != seconds:
                others.append(spec["sloPeriod"])
            elif chosen and found != chosen:
                raise Refusal(spec["sloPeriod"], f"an earlier {KIND} has this period too, and is used: remove one")
            else:
                chosen = found
    for other in others:
        message = f"these windows are not used, as the SLOs have {window}: for them, give --window {other.text()}"
        run.report.caveat(other, message, Severity.NOTE if chosen else Severity.LOSS)
    return chosen


def _window(condition: Field, period: float) -> DraftWindow:
    long, short = (parse_duration(condition[name].duration()) for name in ("longWindow", "shortWindow"))
    share = condition["errorBudgetPercent"]
    if not 0 < share.number() <= 100:
        raise Refusal(share, "must be a percentage above 0, such as 2")
    if not long:
        raise Refusal(condition["longWindow"], "must be longer than 0s")
    return DraftWindow(long, short, share.number() / 100 * Decimal(period) / Decimal(long))


@dataclass(frozen=True)
class _Service:
    """What the SLOs of one document share."""

    name: str
    identity: Identity
    labels: dict[str, str]
    window: str
    spelled: Callable[[str], str]


def convert(root: Field, run: Run) -> Iterator[Draft]:
    spelled: Callable[[str], str]
    if root["apiVersion"]:
        root["apiVersion"].choice("sloth.slok.dev/v1")
        root["kind"].choice("PrometheusServiceLevel")
        root.settle("status")
        spec, identity, spelled = root["spec"], draft.object_identity(root["metadata"], run.report), to_camel
    else:
        root["version"].choice("prometheus/v1")
        spec, identity, spelled = root, Identity(""), str
    slos = spec["slos"].required().items()
    name = spec["service"].required().text()
    labels = draft.alert_labels(spec["labels"].entries(), run.report)
    service = _Service(name, identity, labels, run.assumed_window(spec["service"]), spelled)
    _name_plugins(spec[spelled("slo_plugins")], run.report)
    for slo in slos:
        with run.report.attempt(slo):
            yield _draft(slo, service, run)


def _draft(slo: Field, service: _Service, run: Run) -> Draft:
    name = slo["name"].required().text()
    sli = slo["sli"].required()
    kind = sli.one_of("events", "raw", "plugin")
    if kind == "plugin":
        source, indicator = None, sloth_plugins.indicator_of(sli[kind], run.report)
    else:
        source, indicator = _measured(kind, sli[kind], service.spelled, run.report)
    percent = draft.percent_in(slo["objective"], run.report)
    labels = service.labels | draft.alert_labels(slo["labels"].entries(), run.report)
    alerts = _alerts(slo["alerting"], labels, name, service, run)
    alerts = fitted(alerts, percent, slo["objective"], run.report)
    on_series = labels | _sloths_labels(service.name, name)
    indicator, alerts = with_labels_kept(indicator, alerts, on_series, slo["alerting"], run.report)
    if source:
        indicator = with_caveats(indicator, source, sli[kind], run.report)
    _name_plugins(slo["plugins"], run.report)
    owner = service.identity
    identity = Identity(
        run.claim_name(f"{service.name}-{name}", owner.namespace, slo["name"], (indicator, percent)),
        owner.namespace,
        draft.fit_for_objects(labels) | dict(owner.labels),
        owner.annotations,
    )
    return Draft(slo, identity, percent, service.window, indicator, alerts, slo["description"].text(), service.name)


def _measured(
    kind: str, queries: Field, spelled: Callable[[str], str], report: Report
) -> tuple[EventQueries | Share, DraftIndicator]:
    source: EventQueries | Share
    if kind == "raw":
        ratio = parse_query(queries[spelled("error_ratio_query")], report)
        source = Share("errors", ratio)
    else:
        errors, total = (parse_query(queries[spelled(name)], report) for name in ("error_query", "total_query"))
        source, ratio = quotient(errors, total), _divided(errors, total)
    original = OriginalQueries((ratio,), part_is_good=False)
    return source, replace(measure(source.changed(with_every_spelling)), original=original)


def _divided(errors: tree.Node, total: tree.Node) -> tree.Node:
    """As Sloth's rules do. Parsing made a vector of a number, which would match no result with labels."""
    if isinstance(total, tree.Call) and total.function == "vector":
        total = total.operands[0]
    return binary("/", errors, total)


def _sloths_labels(service: str, name: str) -> dict[str, str]:
    return {"sloth_id": f"{service}-{name}", "sloth_service": service, "sloth_slo": name}


def _alerts(alerting: Field, inherited: dict[str, str], name: str, service: _Service, run: Run) -> Alerts:
    sections = (alerting, alerting[service.spelled("page_alert")], alerting[service.spelled("ticket_alert")])
    labels = [draft.alert_labels(section["labels"].entries(), run.report) for section in sections]
    annotations = [draft.alert_annotations(section["annotations"].entries(), run.report) for section in sections]
    own_labels = (
        _sloths_labels(service.name, name),
        {"sloth_severity": "page"},
        {"sloth_severity": "ticket"},
    )
    # Whoever names one of Sloth's labels in a template is likely to rely on it further on.
    in_templates = re.findall(r"sloth_\w+", " ".join(text for texts in labels + annotations for text in texts.values()))
    shared, page, ticket = (
        {key: value for key, value in own.items() if run.options.keep_alert_labels or key in in_templates} | written
        for own, written in zip(own_labels, labels, strict=True)
    )
    pages, tickets = (not section["disable"].flag() for section in sections[1:])
    return Alerts(
        alerting["name"].text(),
        inherited | shared,
        annotations[0],
        page=DraftAlert(pages, page, annotations[1], run.sloth_windows.get("page", ())),
        ticket=DraftAlert(tickets, ticket, annotations[2], run.sloth_windows.get("ticket", ())),
        absent=DraftAlert(pages or tickets),
    )


def _name_plugins(plugins: Field, report: Report) -> None:
    ids = dict.fromkeys(plugin["id"].text() for plugin in plugins["chain"].items())
    plugins.settle()
    if ids:
        report.loss(plugins, f"plugins are Go code that changes Sloth's rules: check what {', '.join(ids)} did for you")
