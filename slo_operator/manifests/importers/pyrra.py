"""Pyrra's pyrra.dev/v1alpha1 objects."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.manifests.importers import draft
from slo_operator.manifests.importers.counters import counter_measure
from slo_operator.manifests.importers.draft import (
    Alerts,
    Draft,
    DraftAlert,
    DraftIndicator,
    DraftWindow,
    OriginalQueries,
    Report,
    Run,
    fitted,
)
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.manifests.importers.sampling import binary
from slo_operator.manifests.importers.templates import with_labels_kept
from slo_operator.manifests.sources import Severity
from slo_operator.promql import Matcher, PromQLError, Selector, tree
from slo_operator.promql.regexes import matches
from slo_operator.times import DAY, MINUTE, parse_duration

_PROPAGATED = "pyrra.dev/"
_DEFAULT_ALERT_NAME = "ErrorBudgetBurn"
_ABSENT_ALERT_NAME = "SLOMetricAbsent"
# The burn rate, and for a window of 28d the minutes of the long range, the short range and the wait.
_PAGE_TIERS = ((14, 60, 5, 2), (7, 360, 30, 15))
_TICKET_TIERS = ((2, 1440, 120, 60), (1, 5760, 360, 180))
_NOT_NEEDED = {
    "partial_response_strategy": "left out: the operator never counts a partial answer",
    "performanceOverAccuracy": "left out: the operator reads each hour once, however long the window",
}


def convert(root: Field, run: Run) -> Iterator[Draft]:
    # Pyrra's file mode takes any header, or none.
    if root["apiVersion"].text().startswith(_PROPAGATED):
        root["apiVersion"].choice("pyrra.dev/v1alpha1")
        root["kind"].choice("ServiceLevelObjective")
    root.settle("kind", "status")
    metadata, spec = root["metadata"], root["spec"].required()
    kind = spec["indicator"].one_of("ratio", "latency", "latencyNative", "bool_gauge")
    indicator = spec["indicator"][kind]
    total = _selector(indicator if kind == "bool_gauge" else indicator["total"])
    measure = _measure(kind, indicator, total, run.report)
    measure = replace(measure, original=_original(kind, indicator, total, measure.group_by))
    percent, window = draft.percent_in(spec["target"], run.report), spec["window"].duration()
    alerts = _with_pyrras_windows(_alerts(spec["alerting"], metadata, run.report), window)
    alerts = fitted(alerts, percent, spec["alerting"], run.report, Severity.NOTE)
    on_series = {**alerts.labels, **{m.name: m.value for m in total.matchers if m.op == "="}}
    measure, alerts = with_labels_kept(measure, alerts, on_series, metadata, run.report)
    if run.options.keep_alert_labels:
        alerts = _as_pyrra_labels_them(alerts, total, measure.group_by)
    for name, reason in _NOT_NEEDED.items():
        if spec[name]:
            run.report.note(spec[name], reason)
    if spec["ruleOutput"]:
        run.report.loss(
            spec["ruleOutput"], "labels of rule objects are the operator's: give them to `run --rule-labels`"
        )
    identity = draft.object_identity(metadata, run.report)
    name = run.claim_name(metadata["name"].required().text(), identity.namespace, metadata["name"], (measure, percent))
    yield Draft(spec, replace(identity, name=name), percent, window, measure, alerts, spec["description"].text())


def _measure(kind: str, indicator: Field, total: Selector, report: Report) -> DraftIndicator:
    group_by = tuple(dict.fromkeys(label.text() for label in indicator["grouping"].items()))
    if kind == "ratio":
        return counter_measure("errors", _errors_among(total, indicator["errors"], report), total, group_by)
    if kind == "latency":
        return counter_measure("good", _selector(indicator["success"]), total, group_by)
    if kind == "bool_gauge":
        return DraftIndicator("boolGauge", {"metric": str(total)}, group_by)
    threshold = indicator["latency"].duration()
    if not total.name.endswith("_seconds"):
        # Pyrra takes every histogram to be in seconds.
        threshold = str(parse_duration(threshold))
    return DraftIndicator("latency", {"histogram": str(total), "threshold": threshold, "native": True}, group_by)


def _original(kind: str, indicator: Field, total: Selector, group_by: tuple[str, ...]) -> OriginalQueries:
    def summed(selector: Selector, function: str = "increase") -> tree.Node:
        call = tree.Call(function, (tree.VectorSelector(selector.name, selector.matchers, WINDOW_PLACEHOLDER),))
        return tree.Aggregation("sum", (call,), "by" if group_by else "", group_by)

    whole = summed(total)
    if kind == "bool_gauge":
        part, whole = summed(total, "sum_over_time"), summed(total, "count_over_time")
    elif kind == "latencyNative":
        limits = tree.Number("0"), tree.Number(str(parse_duration(indicator["latency"].duration())))
        fraction, whole = tree.Call("histogram_fraction", (*limits, whole)), tree.Call("histogram_count", (whole,))
        part = binary("*", binary(">=", fraction, tree.Number("0")), whole)
    elif kind == "latency":
        part = summed(_selector(indicator["success"]))
    else:
        errors = _selector(indicator["errors"])
        part = summed(errors.where(*total.matchers) if errors.name == total.name else errors)
    return OriginalQueries((part, whole), kind != "ratio", spans_the_window=True)


def _errors_among(total: Selector, query: Field, report: Report) -> Selector:
    """Pyrra records only the total of a metric, and picks the errors of its budget from that."""
    errors = _selector(query)
    if errors.name != total.name:
        return errors
    missing = [matcher for matcher in total.matchers if matcher not in errors.matchers]
    if doubtful := [matcher for matcher in missing if not _leaves_some_of(errors, matcher)]:
        advice = "check that the total counts every one of these errors"
        report.caveat(
            query,
            f"total has {','.join(map(str, doubtful))}, which may leave these errors out. It was not added: {advice}",
        )
    if added := [matcher for matcher in missing if matcher not in doubtful]:
        text = ",".join(map(str, added))
        report.caveat(query, f"{text} was added from total: as in Pyrra's budget, only errors within the total count")
    return errors.where(*added)


def _leaves_some_of(errors: Selector, matcher: Matcher) -> bool:
    """Adding code!~"5.." to code=~"5.." would leave an SLO that never has an error."""
    for own in (own for own in errors.matchers if own.name == matcher.name):
        values = (*_examples(own), *_examples(matcher))
        if values and not any(_admits(own, value) and _admits(matcher, value) for value in values):
            return False
    return True


def _examples(matcher: Matcher) -> list[str]:
    """Values that a matcher is likely to admit."""
    if matcher.op == "=~":
        return [re.sub(r"\.[*+]?|\\d|\[0-9\]", "0", option) for option in matcher.value.split("|")]
    return [matcher.value] if matcher.op == "=" else []


def _admits(matcher: Matcher, value: str) -> bool:
    if matcher.op in ("=", "!="):
        return (value == matcher.value) == (matcher.op == "=")
    return matches(matcher.value, value) == (matcher.op == "=~")


def _selector(query: Field) -> Selector:
    try:
        return Selector.parse(query["metric"].required().text())
    except PromQLError as error:
        raise Refusal(query["metric"], str(error)) from None


def _with_pyrras_windows(alerts: Alerts, window: str) -> Alerts:
    def scaled(minutes: int) -> int:
        return math.floor(minutes * parse_duration(window) / (28 * DAY) + 0.5) * MINUTE

    page, ticket = (
        tuple(
            DraftWindow(scaled(long), scaled(short), Decimal(rate), scaled(wait)) for rate, long, short, wait in tiers
        )
        for tiers in (_PAGE_TIERS, _TICKET_TIERS)
    )
    return replace(alerts, page=replace(alerts.page, windows=page), ticket=replace(alerts.ticket, windows=ticket))


def _alerts(alerting: Field, metadata: Field, report: Report) -> Alerts:
    # In Pyrra, disabled leaves the absent alert on.
    burns = alerting["burnrates"].flag(default=True) & (not alerting["disabled"].flag())
    if alerting["absentName"].text() not in ("", _ABSENT_ALERT_NAME):
        report.loss(alerting["absentName"], f"this alert is always named {_ABSENT_ALERT_NAME}: route on that name")
    severities = alerting["severities"]
    return Alerts(
        alerting["name"].text(),
        draft.alert_labels(_propagated(metadata["labels"]), report),
        draft.alert_annotations(_propagated(metadata["annotations"]), report),
        page=DraftAlert(burns, _severity(severities["fastBurn"], severities["mediumBurn"], "critical", report)),
        ticket=DraftAlert(burns, _severity(severities["slowBurn"], severities["longTermBurn"], "warning", report)),
        absent=DraftAlert(
            alerting["absent"].flag(default=True),
            _severity(severities["absent"], severities["absent"], "critical", report),
        ),
    )


def _propagated(entries: Field) -> dict[str, Field]:
    return {
        key.removeprefix(_PROPAGATED): entry for key, entry in entries.entries().items() if key.startswith(_PROPAGATED)
    }


def _severity(faster: Field, slower: Field, default: str, report: Report) -> dict[str, str]:
    """One alert of ours covers two of Pyrra's tiers."""
    severity, other = faster.text() or default, slower.text() or default
    if other != severity:
        tiers = f"{faster.path[-1]} and {slower.path[-1]}"
        report.loss(slower, f"one alert covers {tiers}, so both have the severity {severity}, and none has {other}")
    return {"severity": severity} if faster.text() else {}


def _as_pyrra_labels_them(alerts: Alerts, total: Selector, group_by: tuple[str, ...]) -> Alerts:
    """Pyrra copies the total's equality matchers to its alerts."""
    skipped = ("le", "slo", "slo_namespace", "severity", *group_by)
    matched = {m.name: m.value for m in total.matchers if m.op == "=" and m.value and m.name not in skipped}
    matched = {draft.as_label_name(name): value for name, value in matched.items()}
    return replace(alerts, name=alerts.name or _DEFAULT_ALERT_NAME, labels={**alerts.labels, **matched})
