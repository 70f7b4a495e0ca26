"""OpenSLO's alert policies. Their severities carry over; the burn rates that fire an alert are the operator's."""

from __future__ import annotations

from dataclasses import replace

from slo_operator.api.durations import HOUR
from slo_operator.manifests.importers.draft import Alerts, DraftAlert
from slo_operator.manifests.importers.fields import Field
from slo_operator.manifests.importers.openslo.catalog import Catalog
from slo_operator.manifests.importers.openslo.windows import seconds_in
from slo_operator.manifests.importers.report import Report

_LONGEST_PAGE_RANGE = 6 * HOUR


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
            elif alert.labels != alerts[urgency].labels:
                report.loss(condition["severity"], f"an SLO has one {urgency} alert, and an earlier condition has it")
    return Alerts(page=alerts["page"], ticket=alerts["ticket"], absent=DraftAlert(on_no_data))


def _alert(condition: Field, fallback_description: str, report: Report) -> tuple[str, DraftAlert]:
    test = condition["condition"].required()
    urgency = "page" if seconds_in(test["lookbackWindow"]) <= _LONGEST_PAGE_RANGE else "ticket"
    report.loss(test, f"burn rates and ranges are the operator's own: its {urgency} alert takes this one's place")
    description = condition["description"].text() or fallback_description
    annotations = {"description": description} if description else {}
    return urgency, DraftAlert(True, {"severity": condition["severity"].required().text()}, annotations)
