"""What each alert tells its reader: its name, labels and annotations."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import urlencode

from slo_operator.alerts.plan import Plan, Urgency
from slo_operator.alerts.rules import Alert
from slo_operator.api.alerting import AlertingSpec, AlertSpec
from slo_operator.api.series import SLOSeries
from slo_operator.api.status import Status
from slo_operator.objective import Objective
from slo_operator.problems import Mistake
from slo_operator.promql import quote, spell_label
from slo_operator.promql.go_template import literal

SLO_DASHBOARD_UID = "slo-operator-slo"

# The annotations that come from the operator, and how the description says each.
_FACTS = {
    "since": "It began at {}.",
    "cause": "The cause is {}.",
    "change": "The likeliest change is {}.",
    "upstream": "The upstream SLO {} burns too.",
    "budget_left": "Budget left: {}.",
    "exhausts_at": "It runs out at {}.",
}
_OWNER_LABELS = ("team", "owner")
_SENTENCES = "description"
# Backends limit the length of a label's value, and the description holds all facts.
_LONGEST_FACT = 300
_RATE = '{{ $value | printf "%.1f" }}'
_DEFAULT_ALERTING, _DEFAULT_ALERT = AlertingSpec(), AlertSpec()


@dataclass(frozen=True)
class Notice:
    section: str
    """The alert's field in spec.alerting."""
    name: str
    severity: str
    summary: str
    description: str
    urgency: Urgency | None = None

    def is_enabled(self, objective: Objective) -> bool:
        shared, own = self._settings(objective)
        return shared.enabled if own.enabled is None else own.enabled

    def name_for(self, objective: Objective) -> str:
        return (self.urgency and self._settings(objective)[0].name) or self.name

    def alert(self, plan: Plan, query: str, pending_seconds: float = 0) -> Alert:
        return Alert(self.name_for(plan.objective), query, self._labels(plan), self._annotations(plan), pending_seconds)

    def written_labels(self, objective: Objective) -> dict[str, str]:
        return {name: text for section in self._settings(objective) for name, text in (section.labels or {}).items()}

    def _settings(self, objective: Objective) -> tuple[AlertingSpec, AlertSpec]:
        shared = objective.spec.alerting or _DEFAULT_ALERTING
        return shared, getattr(shared, self.section) or _DEFAULT_ALERT

    def _group_labels(self, objective: Objective) -> tuple[str, ...]:
        return objective.alert_group_by if self.urgency else ()

    def _labels(self, plan: Plan) -> dict[str, str]:
        objective = plan.objective
        labels = exported_alert_labels(objective, plan.settings.export_labels)
        labels |= {"namespace": objective.metadata.namespace, "severity": self.severity}
        if objective.spec.service:
            labels["service"] = literal(objective.spec.service)
        if self.urgency:
            labels["urgency"] = self.urgency.value
        labels |= self.written_labels(objective)
        labels |= dict.fromkeys(labels.keys() & objective.confining, objective.metadata.namespace)
        # Prometheus lets a rule's labels win over those of the series. Here the group's do, where it has them.
        for name in labels.keys() & self._group_labels(objective):
            fallback = labels.pop(name)
            if "{{" not in fallback:
                labels[name] = f"{{{{ or {_label(name)} {quote(fallback)} }}}}"
        return labels | plan.identity | {name: literal(value) for name, value in plan.scope_label.items()}

    def _annotations(self, plan: Plan) -> dict[str, str]:
        objective, spec = plan.objective, plan.objective.spec
        namespace, name = objective.metadata.namespace, objective.metadata.name
        group = ", ".join(f"{literal(label)}={{{{ {_label(label)} }}}}" for label in self._group_labels(objective))
        incident = plan.series(SLOSeries.INCIDENT)
        facts = {
            "slo": f"{namespace}/{name}" + (f" ({group})" if group else ""),
            "rate": _RATE,
            "bad_events": literal(objective.indicator.bad_events),
            "incident": _of_the_incident(incident, _SENTENCES, " ") if plan.reads_verdict else "",
            "goal": f"{objective.target} over {spec.window}",
            "absent_after": spec.absent_after,
            "inspect": f"kubectl describe slobj {name} -n {namespace}",
        }
        promise = f" The objective: {literal(spec.description)}" if spec.description else ""
        annotations = {
            "summary": self.summary.format_map(facts),
            "description": self.description.format_map(facts) + promise,
        }
        if self.urgency and plan.reads_verdict:
            annotations |= {fact: _of_the_incident(incident, fact) for fact in _FACTS}
        if url := plan.settings.external_url:
            annotations["status_url"] = literal(f"{url.rstrip('/')}/slos/{namespace}/{name}")
        if url := plan.settings.grafana_url:
            variables = urlencode({"var-namespace": namespace, "var-slo": name})
            annotations["dashboard_url"] = literal(f"{url.rstrip('/')}/d/{SLO_DASHBOARD_UID}?{variables}")
        for section in self._settings(objective):
            annotations |= section.annotations or {}
        return annotations


def exported_alert_labels(objective: Objective, keys: Iterable[str]) -> dict[str, str]:
    """Return those of the SLO's own labels that are exported, under names that Prometheus takes."""
    found = {alert_label(key): value for key in keys if (value := objective.metadata.labels.get(key))}
    return {name: literal(value) for name, value in found.items() if name not in ("alertname", "urgency")}


def routing_warnings(objective: Objective, exported: Collection[str]) -> Iterator[Mistake]:
    """Yield the labels of the SLO that seem to say who gets its page, and do not."""
    page = BURN_NOTICES[Urgency.PAGE]
    written = page.written_labels(objective)
    for key, value in objective.metadata.labels.items() if page.is_enabled(objective) else ():
        name, path = alert_label(key), ("metadata", "labels", key)
        if name in written and written[name] != value and (key in exported or key in _OWNER_LABELS):
            yield Mistake(
                path, f"is {value}, but the page has {name}={written[name]} from spec.alerting: make them agree"
            )
        elif name not in written and key not in exported and key in _OWNER_LABELS:
            yield Mistake(
                path,
                f"reaches the alerts only with --export-labels {key}: use that, or set spec.alerting.labels.{name}",
            )


def alert_label(key: str) -> str:
    return re.sub(r"^(?=\d)|[^a-zA-Z0-9_]", "_", key)


def incident_texts(status: Status) -> dict[str, str]:
    """Return the labels of the operator's info series, from which the burn alerts take their annotations."""
    if (incident := status.incident) is None:
        return {}
    # Here, because `validate` and `render` need nothing of the evaluation behind it.
    from slo_operator.status import describe_cause, describe_change

    budget, upstream = status.error_budget, incident.upstream[0] if incident.upstream else None
    facts = {
        "since": incident.since,
        "cause": describe_cause(incident.causes[0]) if incident.causes else None,
        "change": describe_change(incident.changes[0]) if incident.changes else None,
        "upstream": f"{upstream.namespace}/{upstream.name}" if upstream else None,
        "budget_left": f"{budget.remaining:.10g}%" if budget else None,
        "exhausts_at": budget.exhausts_at if budget else None,
    }
    known = {fact: text[:_LONGEST_FACT] for fact, text in facts.items() if text}
    return known | {_SENTENCES: " ".join(_FACTS[fact].format(text) for fact, text in known.items())}


def _of_the_incident(series: str, label: str, before: str = "") -> str:
    """Return the template that gives a text of the newest info series, while that holds."""
    newest = f"topk(1,last_over_time({series}[5m]))>time()"
    return f"{{{{range query `{newest}`}}}}{before}{{{{.Labels.{label}}}}}{{{{end}}}}"


def _label(name: str) -> str:
    """Return the template that gives a label's value."""
    return f"$labels.{name}" if spell_label(name) == name else f"(index $labels {quote(name)})"


_BURNING = "{bad_events} come {rate} times as fast as a target of {goal} allows.{incident}"
BURN_NOTICES = {
    Urgency.PAGE: Notice(
        "page",
        "SLOErrorBudgetBurn",
        "critical",
        "{slo} is burning its error budget {rate} times too fast",
        f"{_BURNING} For more, run: {{inspect}}.",
        Urgency.PAGE,
    ),
    Urgency.TICKET: Notice(
        "ticket",
        "SLOErrorBudgetSlowBurn",
        "warning",
        "{slo} is steadily burning its error budget, at {rate} times the allowed rate",
        _BURNING,
        Urgency.TICKET,
    ),
}
ABSENT = Notice(
    "absent",
    "SLOMetricAbsent",
    "critical",
    "{slo} has had no data for {absent_after}",
    "No burn alert can fire. The service may be down, not scraped, or relabelled.",
)
NO_TRAFFIC = Notice(
    "no_traffic",
    "SLOTrafficStopped",
    "warning",
    "{slo} has had no events for over {absent_after}",
    "Its series go on, and it has had no such lull lately. Requests may be failing before they reach the service.",
)
VIOLATED = Notice(
    "violated",
    "SLOViolated",
    "warning",
    "{slo} has spent its error budget",
    "The target of {goal} is missed. Run: {inspect}.",
)
