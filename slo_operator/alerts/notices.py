"""What each alert tells its reader: its name, labels and annotations."""

from dataclasses import dataclass
from urllib.parse import urlencode

from slo_operator.alerts.plan import Plan, Urgency
from slo_operator.alerts.rules import Alert
from slo_operator.api.alerting import AlertingSpec, AlertSpec
from slo_operator.objective import Objective
from slo_operator.promql import quote, spell_label
from slo_operator.promql.go_template import literal

SLO_DASHBOARD_UID = "slo-operator-slo"

_RATE = '{{ $value | printf "%.1f" }}'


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

    def _settings(self, objective: Objective) -> tuple[AlertingSpec, AlertSpec]:
        shared = objective.spec.alerting or AlertingSpec()
        return shared, getattr(shared, self.section) or AlertSpec()

    def _group_labels(self, objective: Objective) -> tuple[str, ...]:
        return objective.alert_group_by if self.urgency else ()

    def _labels(self, plan: Plan) -> dict[str, str]:
        objective = plan.objective
        labels = {"namespace": objective.metadata.namespace, "severity": self.severity}
        if objective.spec.service:
            labels["service"] = literal(objective.spec.service)
        if self.urgency:
            labels["urgency"] = self.urgency.value
        for section in self._settings(objective):
            labels |= section.labels or {}
        # Prometheus lets a rule's labels win over those of the series. Here the group's do, where it has them.
        for name in labels.keys() & self._group_labels(objective):
            fallback = labels.pop(name)
            if "{{" not in fallback:
                labels[name] = f"{{{{ or {_label(name)} {quote(fallback)} }}}}"
        return labels | plan.identity

    def _annotations(self, plan: Plan) -> dict[str, str]:
        objective, spec = plan.objective, plan.objective.spec
        namespace, name = objective.metadata.namespace, objective.metadata.name
        group = ", ".join(f"{literal(label)}={{{{ {_label(label)} }}}}" for label in self._group_labels(objective))
        facts = {
            "slo": f"{namespace}/{name}" + (f" ({group})" if group else ""),
            "rate": _RATE,
            "bad_events": literal(objective.indicator.bad_events),
            "explain": f"slo-operator explain slo/{name} -n {namespace}",
            "goal": f"{objective.target} over {spec.window}",
            "absent_after": spec.absent_after,
            "inspect": f"kubectl describe slobj {name} -n {namespace}",
        }
        promise = f" The objective: {literal(spec.description)}" if spec.description else ""
        annotations = {
            "summary": self.summary.format_map(facts),
            "description": self.description.format_map(facts) + promise,
        }
        if url := plan.settings.grafana_url:
            variables = urlencode({"var-namespace": namespace, "var-slo": name})
            annotations["dashboard_url"] = literal(f"{url.rstrip('/')}/d/{SLO_DASHBOARD_UID}?{variables}")
        for section in self._settings(objective):
            annotations |= section.annotations or {}
        return annotations


def _label(name: str) -> str:
    """Return the template that gives a label's value."""
    return f"$labels.{name}" if spell_label(name) == name else f"(index $labels {quote(name)})"


_BURNING = "{bad_events} come {rate} times as fast as a target of {goal} allows."
BURN_NOTICES = {
    Urgency.PAGE: Notice(
        "page",
        "SLOErrorBudgetBurn",
        "critical",
        "{slo} is burning its error budget {rate} times too fast",
        f"{_BURNING} For the cause, run: {{explain}}.",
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
VIOLATED = Notice(
    "violated",
    "SLOViolated",
    "warning",
    "{slo} has spent its error budget",
    "The target of {goal} is missed. Run: {inspect}.",
)
