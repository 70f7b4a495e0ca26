"""An OpenSLO SLO. Each of its objectives becomes an SLO of ours."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from slo_operator.core.alerts.objects import is_tracking_label
from slo_operator.manifests.importers import draft
from slo_operator.manifests.importers.burn_rates import fitted
from slo_operator.manifests.importers.draft import Alerts, Draft, DraftIndicator, Identity, Run
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.manifests.importers.openslo.alerts import alerts_of
from slo_operator.manifests.importers.openslo.catalog import SUPPORTING_KINDS, Catalog
from slo_operator.manifests.importers.openslo.indicators import IndicatorReader, has_own_indicator
from slo_operator.manifests.importers.openslo.windows import window_of
from slo_operator.manifests.importers.report import Report
from slo_operator.manifests.importers.templates import with_labels_kept
from slo_operator.manifests.metadata import IGNORED_FIELDS, as_name

# As a Kubernetes resource, which is how OSKO takes it, the group has to be a domain.
_VERSIONS = ("openslo/v1", "openslo/v1alpha", "openslo.com/v1", "openslo.com/v1alpha")
_OSKO_LABEL = "label.osko.dev/"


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
