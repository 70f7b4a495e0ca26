"""An OpenSLO SLO. Each of its objectives becomes an SLO of ours.

Each condition of an alert policy becomes a window of the page or of the ticket.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from slo_operator.alerts.rules import is_tracking_label
from slo_operator.manifests.importers import draft
from slo_operator.manifests.importers.draft import (
    Alerts,
    Draft,
    DraftAlert,
    DraftIndicator,
    DraftWindow,
    Identity,
    Report,
    Run,
    fitted,
)
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.manifests.importers.openslo.catalog import SUPPORTING_KINDS, Catalog, seconds_in, window_of
from slo_operator.manifests.importers.openslo.indicators import IndicatorReader, has_own_indicator
from slo_operator.manifests.importers.templates import with_labels_kept
from slo_operator.manifests.load import IGNORED_FIELDS, as_name
from slo_operator.times import HOUR

_LONGEST_PAGE_RANGE = 6 * HOUR
# As a Kubernetes resource, which is how OSKO takes it, the group has to be a domain.
_VERSIONS = ("openslo/v1", "openslo/v1alpha", "openslo.com/v1", "openslo.com/v1alpha")
_OSKO_LABEL = "label.osko.dev/"


def alerts_of(policies: Field, catalog: Catalog, report: Report) -> Alerts:
    if not policies.items():
        report.note(policies, "there is none, so the default alerts apply: alerting.enabled turns them off")
        return Alerts()
    alerts = {"page": DraftAlert(enabled=False), "ticket": DraftAlert(enabled=False)}
    on_no_data = False
    for entry in policies.items():
        is_name = isinstance(entry.value, str)
        if is_name:
            policy = catalog.spec("AlertPolicy", entry)
        else:
            policy = catalog.inline_or_named("AlertPolicy", entry, entry["alertPolicyRef"])
        policy.settle("alertWhenResolved")
        on_no_data |= policy["alertWhenNoData"].flag()
        if policy["notificationTargets"].items():
            report.loss(policy["notificationTargets"], "Alertmanager delivers alerts: add a route for their severity")
        for listed in policy["conditions"].items():
            condition = catalog.inline_or_named("AlertCondition", listed, listed["conditionRef"])
            urgency, alert = _alert(condition, policy["description"].text(), report)
            if not alerts[urgency].enabled:
                alerts[urgency] = replace(alert, enabled=policy["alertWhenBreaching"].flag(default=True))
            elif not policy["alertWhenBreaching"].flag(default=True):
                continue
            elif alert.labels == alerts[urgency].labels:
                alerts[urgency] = replace(alerts[urgency], windows=alerts[urgency].windows + alert.windows)
            else:
                report.loss(condition["severity"], f"an SLO has one {urgency} alert, and an earlier condition has it")
    return Alerts(page=alerts["page"], ticket=alerts["ticket"], absent=DraftAlert(on_no_data))


def _alert(condition: Field, fallback_description: str, report: Report) -> tuple[str, DraftAlert]:
    test = condition["condition"].required()
    seconds = seconds_in(test["lookbackWindow"])
    urgency = "page" if seconds <= _LONGEST_PAGE_RANGE else "ticket"
    windows: tuple[DraftWindow, ...] = ()
    if test["kind"].text().lower() not in ("", "burnrate") or test["op"].text().lower() not in ("", "gt", "gte"):
        report.loss(
            test, f"an alert fires on a burn rate above a threshold: the default {urgency} takes this one's place"
        )
    elif not test["threshold"] or test["threshold"].number() <= 0:
        report.loss(test, f"it needs a threshold above 0: the default {urgency} takes this one's place")
    else:
        is_at_once = re.fullmatch("(0+[smhd]?)?", test["alertAfter"].text())
        wait = 0 if is_at_once else seconds_in(test["alertAfter"])
        windows = (DraftWindow(seconds, seconds, test["threshold"].number(), wait),)
    description = condition["description"].text() or fallback_description
    annotations = {"description": description} if description else {}
    return urgency, DraftAlert(True, {"severity": condition["severity"].required().text()}, annotations, windows)


def convert(root: Field, run: Run, catalog: Catalog) -> Iterator[Draft]:
    is_alpha = root["apiVersion"].choice(*_VERSIONS).endswith("alpha")
    root.settle("status")
    root["kind"].choice("SLO", *SUPPORTING_KINDS)
    metadata, spec = root["metadata"], root["spec"].required()
    objectives = spec["objectives"].required().items()
    reader = IndicatorReader(spec, is_alpha, catalog, run.report)
    measured: list[tuple[Field, DraftIndicator, Decimal]] = []
    for objective in objectives:
        with run.report.attempt(objective):
            measured.append((objective, reader.measure(objective), _percent(objective, run.report)))
    if not measured:
        root.settle()
        return
    window = window_of(spec, is_alpha, run)
    identity, labels = _identity(metadata, run.report)
    alerts = replace(alerts_of(spec["alertPolicies"], catalog, run.report), labels=labels)
    description = _joined(metadata["displayName"].text(), spec["description"].text())

    def drafted(
        origin: Field, name: str, percent: Decimal, measure: DraftIndicator, alerts: Alerts, title: str
    ) -> Draft:
        measure, alerts = with_labels_kept(measure, alerts, {}, origin, run.report)
        alerts = fitted(alerts, percent, origin, run.report)
        named = replace(identity, name=run.claim_name(name, identity.namespace, origin, (measure, percent)))
        described, service = _joined(description, title), spec["service"].text()
        return Draft(origin, named, percent, window.length, measure, alerts, described, service, window.time_zone)

    members = []
    for objective, measure, percent in measured:
        title = objective["displayName"].text()
        suffix = f"-{as_name(title or str(objective.path[-1]))}" if len(objectives) > 1 else ""
        members.append(drafted(objective, identity.name + suffix, percent, measure, alerts, title))
    yield from members
    if len(members) == len(objectives) > 1 and not is_alpha and all(map(has_own_indicator, objectives)):
        percent, measure = _composite(members)
        run.report.loss(spec["objectives"], "a composite is the weighted mean of its members: burns do not add up")
        yield drafted(spec, identity.name, percent, measure, alerts, "")


def _percent(objective: Field, report: Report) -> Decimal:
    if objective.one_of("target", "targetPercent") == "targetPercent":
        return draft.percent_in(objective["targetPercent"], report)
    ratio = objective["target"].number()
    if not 0 < ratio < 1:
        raise Refusal(objective["target"], "must be a ratio below 1, such as 0.999; a percentage goes in targetPercent")
    return ratio * 100


def _composite(members: list[Draft]) -> tuple[Decimal, DraftIndicator]:
    weights = [_weight(member.origin["compositeWeight"]) for member in members]
    weighted = list(zip(members, weights, strict=True))
    percent = sum((member.percent * weight for member, weight in weighted), Decimal()) / sum(weights)
    objectives = [{"name": member.identity.name, "weight": float(weight)} for member, weight in weighted]
    return round(percent, 6), DraftIndicator("composite", {"objectives": objectives})


def _weight(field: Field) -> Decimal:
    if field and field.number() <= 0:
        raise Refusal(field, "must be more than 0")
    return field.number() if field else Decimal(1)


def _identity(metadata: Field, report: Report) -> tuple[Identity, dict[str, str]]:
    """Return the new object's metadata, and the labels of its alerts."""
    metadata.settle(*IGNORED_FIELDS)
    entries = {}
    for key, entry in metadata["labels"].entries().items():
        values = entry.items() if isinstance(entry.value, list) else [entry]
        if values:
            entries[key] = values[0]
        for value in values[1:]:
            report.loss(value, f"a label has one value, so only {values[0].text()} is kept")
    for key in filter(is_tracking_label, entries):
        report.note(entries[key], "is kept on alerts only: on the object, it would mark it as a deployment tool's own")
    labels = draft.fit_for_objects({key: entry.text() for key, entry in entries.items()})
    name, namespace = metadata["name"].required().text(), metadata["namespace"].text()
    annotations = draft.object_annotations(metadata["annotations"], report)
    on_alerts = {key.removeprefix(_OSKO_LABEL): entry for key, entry in entries.items()}
    return Identity(name, namespace, labels, annotations), draft.alert_labels(on_alerts, report)


def _joined(*texts: str) -> str:
    return "\n".join(dict.fromkeys(text.strip() for text in texts if text.strip()))
