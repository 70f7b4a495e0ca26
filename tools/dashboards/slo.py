"""One SLO."""

from __future__ import annotations

from grafana_foundation_sdk.builders.dashboard import AnnotationQuery, Dashboard

from slo_operator.alerts.plan import RANGE_LABEL, Recorded
from slo_operator.api.series import SLOSeries
from tools.dashboards import panels as show
from tools.dashboards.frame import SLO_UID, frame, one_of
from tools.dashboards.panels import Column, figure, graph, ranking, timeline
from tools.dashboards.queries import IN_CLUSTER, IN_SLO, labelled, newest, or_zero


def _now(series: SLOSeries, *labels: str) -> str:
    return newest(series, IN_SLO, *labels)


def _per_group(of_group: SLOSeries, of_all: SLOSeries) -> str:
    return f"{_now(of_group, 'slo_group')} or on (cluster) {labelled(_now(of_all), 'slo_group', 'all')}"


def _rate(series: Recorded) -> str:
    return f"sum by (cluster) (max without (prometheus, prometheus_replica, replica) ({series}{{{IN_SLO}}}))"


def slo() -> Dashboard:
    variables = [
        one_of("namespace", f"label_values({SLOSeries.PHASE}{{{IN_CLUSTER}}}, slo_namespace)"),
        one_of("slo", f'label_values({SLOSeries.PHASE}{{{IN_CLUSTER},slo_namespace="$namespace"}}, slo)'),
    ]
    sli, target, budget = _now(SLOSeries.SLI), _now(SLOSeries.TARGET), _now(SLOSeries.BUDGET)
    worst_ratios = f"max by (cluster, {RANGE_LABEL}) ({Recorded.ERROR_RATIO}{{{IN_SLO}}})"
    burn_rates = {
        "{{cluster}} last hour, as in the status": _now(SLOSeries.BURN_RATE),
        f"{{{{cluster}}}} {{{{{RANGE_LABEL}}}}}": f"{worst_ratios} / on (cluster) group_left () (1 - {target})",
    }
    traffic = {"{{cluster}} all": _rate(Recorded.EVENT_RATE), "{{cluster}} bad": _rate(Recorded.BAD_EVENT_RATE)}
    firing = or_zero(f'max by (alertname) (ALERTS{{{IN_SLO},alertstate="firing"}})', "alertname")
    groups = [
        Column("Budget left", _per_group(SLOSeries.GROUP_BUDGET, SLOSeries.BUDGET), show.BUDGET),
        Column("SLI", _per_group(SLOSeries.GROUP_SLI, SLOSeries.SLI), show.SLI),
        Column("Burn rate", _per_group(SLOSeries.GROUP_BURN_RATE, SLOSeries.BURN_RATE), show.BURN_RATE),
    ]
    age = f"time() - {_now(SLOSeries.LAST_EVALUATION)}"
    phase = f"{_now(SLOSeries.PHASE, 'phase')} == 1"
    panels = [
        figure("SLI", "The share of good events in the SLO's window.", sli, show.SLI),
        figure("Target", "The share that must be good.", target, show.SLI),
        figure("Budget left", "Below zero when overspent.", budget, show.BUDGET),
        figure(
            "Burn rate",
            "Over the last hour. 1 spends the budget in one window.",
            _now(SLOSeries.BURN_RATE),
            show.BURN_RATE,
        ),
        figure("Coverage", "The share of the window that has data.", _now(SLOSeries.COVERAGE), show.COVERAGE),
        figure("Age of the figures", "The time since the last evaluation.", age, show.SECONDS),
        graph("Budget burn-down", "What was left at each moment.", {"{{cluster}} budget left": budget}, show.BUDGET),
        graph(
            "SLI and target", "Over the SLO's window.", {"{{cluster}} SLI": sli, "{{cluster}} target": target}, show.SLI
        ),
        graph("Burn rates", "Over each alert range, for the worst group.", burn_rates, show.BURN_RATE),
        graph("Traffic", "Events a second. metricQuery and composite SLOs count none.", traffic, show.PER_SECOND),
        timeline("Phase", "As in the status.", "{{phase}}", phase, show.PHASE_COLOURS),
        timeline("Firing alerts", "Silenced ones too.", "{{alertname}}", firing, {"none": "green"}),
        ranking("Groups", "By the labels of groupBy.", {"cluster": "Cluster", "slo_group": "Group"}, groups, 8),
    ]
    board = frame(SLO_UID, "One SLO: its budget, burn rates, groups and alerts.", "7d", variables, panels)
    return board.annotation(_incidents())


def _incidents() -> AnnotationQuery:
    """Marks the time in which an SLO burnt. A step of a long range may be longer than the incident."""
    series = f"{SLOSeries.INCIDENT}{{{IN_SLO}}}"
    burning = f"group by (cluster, cause, change, upstream) ({series} or last_over_time({series}[$__interval]))"
    marks = AnnotationQuery().name("Incidents").datasource(show.DATASOURCE).enable(True).icon_color("red")
    return marks.expr(burning).title_format("Burning {{cause}}").text_format("{{change}} {{upstream}}")
