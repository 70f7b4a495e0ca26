"""What the dashboards share: their UIDs, the links between them, and the datasource and cluster variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.models import dashboard as model

from slo_operator.alerts.notices import SLO_DASHBOARD_UID
from slo_operator.api.names import OPERATOR
from tools.dashboards.panels import DATASOURCE

FLEET_UID, SLO_UID, OPERATOR_UID = "slo-operator-fleet", SLO_DASHBOARD_UID, "slo-operator-health"
TITLES = {FLEET_UID: "SLOs / Overview", SLO_UID: "SLOs / Detail", OPERATOR_UID: "SLOs / Operator"}


def one_of(name: str, query: str) -> dashboard.QueryVariable:
    variable = dashboard.QueryVariable(name).label(name if name != "slo" else "SLO").datasource(DATASOURCE).query(query)
    return variable.refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED).sort(model.VariableSort.ALPHABETICAL_ASC)


def any_of(name: str, query: str) -> dashboard.QueryVariable:
    everything = model.VariableOption(selected=True, text="All", value="$__all")
    return one_of(name, query).multi(True).include_all(True).all_value(".*").current(everything)


def frame(
    uid: str, description: str, since: str, variables: Sequence[dashboard.QueryVariable], panels: Sequence[Any]
) -> dashboard.Dashboard:
    board = dashboard.Dashboard(TITLES[uid]).uid(uid).description(description).tags([OPERATOR])
    board.time(f"now-{since}", "now").refresh("1m").tooltip(model.DashboardCursorSync.CROSSHAIR)
    board.with_variable(dashboard.DatasourceVariable("datasource").label("datasource").type("prometheus"))
    clusters = any_of("cluster", "query_result(count by (cluster) (slo_operator_build_info))")
    for variable in (clusters.regex('/cluster="([^"]+)"/'), *variables):
        board.with_variable(variable)
    for other, title in TITLES.items():
        if other != uid:
            url = f"/d/{other}?${{datasource:queryparam}}&${{cluster:queryparam}}"
            board.link(dashboard.DashboardLink(title).type(model.DashboardLinkType.LINK).icon("dashboard").url(url))
    for number, panel in enumerate(panels, 1):
        board.with_panel(panel.id(number))
    return board
