"""All SLOs, with the least budget left on top."""

from __future__ import annotations

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.builders.table import Panel
from grafana_foundation_sdk.models.dashboard import DynamicConfigValue

from slo_operator.api.series import SLOSeries, exported_label
from tools.dashboards.frame import FLEET_UID, SLO_UID, any_of, frame
from tools.dashboards.panels import BUDGET, BURN_RATE, COUNT, COVERAGE, FAULTS, SLI, Column, figure, graph, ranking
from tools.dashboards.queries import IN_CLUSTER, IN_FLEET, newest

_TEAM = exported_label("team")
_IDENTITY = "cluster, slo_namespace, slo"
_IN_TEAM = f'{IN_FLEET},{_TEAM}=~"$team"'
# slo_phase has no team, so this is every SLO while the variable is All, and none otherwise. It needs no slo_labels.
_EVERY_SLO = f'{SLOSeries.PHASE}{{{_IN_TEAM},phase="Compliant"}}'
_LABELS = f"{SLOSeries.LABELS}{{{IN_FLEET}}}"
_NEWEST_LABELS = f"{SLOSeries.LABELS}{{{_IN_TEAM}}} and topk by ({_IDENTITY}) (1, timestamp({_LABELS}))"
_SELECTED = f"group by ({_IDENTITY}, {_TEAM}) (({_NEWEST_LABELS}) or on ({_IDENTITY}) {_EVERY_SLO})"


def _selected(query: str) -> str:
    return f"({query}) and on ({_IDENTITY}) {_SELECTED}"


def _figure_of(series: SLOSeries) -> str:
    return _selected(newest(series, IN_FLEET))


_BUDGET = _figure_of(SLOSeries.BUDGET)
_PHASE = f"{newest(SLOSeries.PHASE, IN_FLEET, 'slo_service', 'phase')} == 1"
_VIOLATED = newest(SLOSeries.PHASE, f'{IN_FLEET},phase="Violated"') + " == 1"
_BURNING = f"{newest(SLOSeries.BURN_RATE, IN_FLEET)} > 1"
_UNKNOWN = f"({_PHASE}) unless on ({_IDENTITY}) {newest(SLOSeries.COMPLIANT, IN_FLEET)}"


def _count(query: str) -> str:
    """Zero only while the operator is being scraped: otherwise nothing is known."""
    return f"count({_selected(query)}) or 0 * count({SLOSeries.PHASE}{{{IN_CLUSTER}}})"


def _teams() -> Panel:
    members = f'label_replace({_SELECTED}, "{_TEAM}", "(no team)", "{_TEAM}", "")'

    def count(query: str) -> str:
        by = f"by ({_TEAM})"
        return f"count {by} ({members} and on ({_IDENTITY}) ({query})) or 0 * count {by} ({members})"

    budgets = f"{newest(SLOSeries.BUDGET, IN_FLEET)} * on ({_IDENTITY}) group_left ({_TEAM}) {members}"
    columns = [
        Column("Least budget left", f"min by ({_TEAM}) ({budgets})", BUDGET),
        Column("SLOs", count(_PHASE), COUNT),
        Column("Violated", count(_VIOLATED), FAULTS),
        Column("Burning", count(_BURNING), FAULTS),
        Column("Unknown", count(_UNKNOWN), COUNT),
    ]
    return ranking("Teams", "By the SLOs' team label. It needs --export-labels team.", {_TEAM: "Team"}, columns, 7)


def _table() -> Panel:
    labels = {"cluster": "Cluster", "slo_namespace": "Namespace", "slo": "SLO", "slo_service": "Service"}
    columns = [
        Column("Budget left", _BUDGET, BUDGET),
        Column("SLI", _figure_of(SLOSeries.SLI), SLI),
        Column("Target", _figure_of(SLOSeries.TARGET), SLI),
        Column("Burn rate", _figure_of(SLOSeries.BURN_RATE), BURN_RATE),
        Column("Coverage", _figure_of(SLOSeries.COVERAGE), COVERAGE),
        Column("Listed", _selected(_PHASE), COUNT),
    ]
    table = ranking("SLOs", "The figures of kubectl get slo.", labels | {"phase": "Phase"}, columns, 16)
    row = "var-namespace=${__data.fields.Namespace}&var-slo=${__data.fields.SLO}"
    link = {"title": "Open", "url": f"/d/{SLO_UID}?{row}&${{datasource:queryparam}}&${{cluster:queryparam}}"}
    # That column is there for its labels, and gives a row also to an SLO without figures.
    table.override_by_name("Listed", [DynamicConfigValue("custom.hidden", True)])
    return table.override_by_name("SLO", [DynamicConfigValue("links", [link])])


def fleet() -> Dashboard:
    variables = [
        any_of("namespace", f"label_values({SLOSeries.PHASE}{{{IN_CLUSTER}}}, slo_namespace)"),
        any_of(
            "service",
            f'query_result(count by (slo_service) ({SLOSeries.PHASE}{{{IN_CLUSTER},slo_namespace=~"$namespace"}}))',
        ).regex('/slo_service="([^"]+)"/'),
        any_of("team", f"query_result(count by ({_TEAM}) ({_LABELS} or {SLOSeries.PHASE}{{{IN_FLEET}}}))").regex(
            f'/{_TEAM}="([^"]+)"/'
        ),
    ]
    panels = [
        figure("SLOs", "All that the filters select.", _count(_PHASE), COUNT, 6),
        figure("Violated", "Their error budget is spent.", _count(_VIOLATED), FAULTS, 6),
        figure("Burning", "They spent budget faster than allowed in the last hour.", _count(_BURNING), FAULTS, 6),
        figure("Unknown", "Pending, being evaluated, in error, or stale.", _count(_UNKNOWN), COUNT, 6),
        _teams(),
        _table(),
        graph(
            "Least budget left",
            "The ten lowest at each moment.",
            {"{{cluster}} {{slo_namespace}}/{{slo}}": f"bottomk(10, {_BUDGET})"},
            BUDGET,
            24,
        ),
    ]
    return frame(FLEET_UID, "All SLOs, with the least budget left on top.", "7d", variables, panels)
