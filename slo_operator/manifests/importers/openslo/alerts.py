"""OpenSLO's alert policies. A condition becomes a window of the page or of the ticket."""

from __future__ import annotations

import re
from dataclasses import replace

from slo_operator.api.durations import HOUR
from slo_operator.manifests.importers.draft import Alerts, DraftAlert, DraftWindow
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
