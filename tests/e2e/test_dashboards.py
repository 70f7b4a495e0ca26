"""Every query of the dashboards, against a Prometheus that scrapes the operator and runs its rules."""

import json
import math
import re
import time
from urllib.parse import urlencode

import pytest

from slo_operator.demo.sandbox import Prometheus
from slo_operator.demo.sandbox.server import fetch
from tests.support.grafana import rows_of
from tests.support.operator import Operator
from tests.support.slos import service, spec
from tests.support.waiting import wait_for
from tools.generate import ROOT

BOARDS = {path.stem: json.loads(path.read_text()) for path in (ROOT / "dashboards").glob("*.json")}


def filled(query, **variables):
    values = {"cluster": ".*", "service": ".*", "team": ".*", "slo": "api", "__rate_interval": "5s", **variables}
    return re.sub(r"\$(\w+)", lambda match: values[match[1]], query)


def panel_query(board, title):
    return next(panel for panel in BOARDS[board]["panels"] if panel["title"] == title)["targets"][0]["expr"]


def tables(prometheus, namespace):
    """The rows of each table panel, by its title."""
    return {
        panel["title"]: rows_of(panel, lambda query: prometheus.query(filled(query, namespace=namespace)))
        for board in BOARDS.values()
        for panel in board["panels"]
        if panel["type"] == "table"
    }


def answer(prometheus, query):
    """As Grafana asks, for a panel or a variable."""
    if wrapped := re.fullmatch(r"label_values\((.*), (\w+)\)", query):
        path = f"/api/v1/label/{wrapped[2]}/values?{urlencode({'match[]': wrapped[1]})}"
        return json.loads(fetch(prometheus.url + path))["data"]
    wrapped = re.fullmatch(r"query_result\((.*)\)", query)
    values = [float(series["value"][1]) for series in prometheus.query(wrapped[1] if wrapped else query)]
    return [value for value in values if not math.isnan(value)]


def test_every_query_gives_data_and_the_budget_is_that_of_the_status(cluster, kube, namespace):
    now = int(time.time())
    history = [
        *service("api", 119_940, 60, now - 900, now, step=1, labels=',route="/pay"'),
        *service("api", 60_000, 0, now - 900, now, step=1, labels=',route="/"'),
    ]
    queries = [
        *(target["expr"] for board in BOARDS.values() for panel in board["panels"] for target in panel["targets"]),
        *(
            each["query"]
            for board in BOARDS.values()
            for each in board["templating"]["list"]
            if each["type"] == "query"
        ),
    ]

    labels = {"team": "shop", "a.b/costCenter": "7", "other": "x"}

    def all_give_data():
        assert [query for query in queries if not answer(prometheus, filled(query, namespace=namespace))] == []
        return True

    with Prometheus(history=history) as prometheus:
        flags = "--rules", "directory", "--rules-dir", prometheus.rules_dir, "--scrape-interval", "1s"
        with Operator(
            cluster, prometheus.url, namespace, *flags, "--export-labels", "team,a.b/costCenter,tier"
        ) as operator:
            prometheus.set_targets({"slo-operator": operator.address})
            kube.apply_slo("api", namespace, spec("api", groupBy=["route"]), labels=labels)
            status = kube.wait_for_phase("api", namespace, "Compliant")["status"]
            wait_for(all_give_data, interval=0.5)
            for board, title in (("overview", "Least budget left"), ("slo", "Budget left")):
                (budget,) = answer(prometheus, filled(panel_query(board, title), namespace=namespace))
                assert budget * 100 == pytest.approx(status["errorBudget"]["remaining"], abs=0.1)
            shown = tables(prometheus, namespace)
            (exported,) = operator.metrics().select("slo_labels", slo="api")
    assert {name: value for name, value in exported.labels.items() if name.startswith("label_")} == {
        "label_team": "shop",
        "label_a_b_cost_center": "7",
    }
    assert [(row["Team"], row["SLOs"]) for row in shown.pop("Teams")] == [("shop", 1)]
    (row,) = shown.pop("SLOs")
    assert list(row) == ["Namespace", "SLO", "Phase", "Budget left", "SLI", "Target", "Burn rate", "Coverage", "Listed"]
    assert [row[name] for name in ("Namespace", "SLO", "Phase", "Target")] == [namespace, "api", "Compliant", 0.999]
    groups = {row.pop("Group"): row for row in shown.pop("Groups")}
    assert groups["route=/"] == {"Budget left": 1, "SLI": 1, "Burn rate": 0}
    assert groups["route=/pay"]["Budget left"] == pytest.approx(0.5, abs=0.01)
    assert not shown


def test_figures_follow_the_series_from_one_pod_to_the_next():
    now = int(time.time())

    def exported(pod, at, budget, phase):
        labels = f'slo_namespace="shop",slo="api",pod="{pod}"'
        yield f"slo_error_budget_remaining_ratio{{{labels}}}", [at], [budget]
        for each in ("Compliant", "Violated"):
            yield f'slo_phase{{{labels},phase="{each}"}}', [at], [int(each == phase)]

    history = [*exported("old", now - 60, 0.5, "Compliant"), *exported("new", now - 30, -0.1, "Violated")]
    with Prometheus(history=history) as prometheus:
        assert answer(prometheus, filled(panel_query("slo", "Budget left"), namespace="shop")) == [-0.1]
        assert answer(prometheus, filled(panel_query("overview", "SLOs"), namespace=".*")) == [1]
        (phase,) = prometheus.query(filled(panel_query("slo", "Phase"), namespace="shop"))
        assert phase["metric"]["phase"] == "Violated"


def test_teams_have_a_row_each_and_slos_without_exported_labels_still_count():
    now = int(time.time())

    def exported(name, team, phase, budget=None, age=30):
        labels = f'slo_namespace="shop",slo="{name}",pod="{age}"'
        for each in ("Compliant", "Violated", "Pending"):
            yield f'slo_phase{{{labels},phase="{each}"}}', [now - age], [int(each == phase)]
        if team:
            yield f'slo_labels{{{labels},label_team="{team}"}}', [now - age], [1]
        if budget is not None:
            yield f"slo_error_budget_remaining_ratio{{{labels}}}", [now - age], [budget]
            yield f"slo_compliant{{{labels}}}", [now - age], [int(budget > 0)]

    history = [
        *exported("cart", "pay", "Compliant", 0.5),
        *exported("bill", "pay", "Violated", -0.25),
        *exported("moved", "pay", "Compliant", 0.75, age=60),
        *exported("moved", "web", "Compliant", 0.75),
        *exported("new", "web", "Pending"),
        *exported("plain", None, "Compliant", 1),
    ]
    (panel,) = (panel for panel in BOARDS["overview"]["panels"] if panel["title"] == "Teams")
    with Prometheus(history=history) as prometheus:
        rows = rows_of(panel, lambda query: prometheus.query(filled(query, namespace=".*")))
        counts = {
            team: answer(prometheus, filled(panel_query("overview", "SLOs"), namespace=".*", team=team))
            for team in (".*", "pay", "nobody")
        }
    assert {row["Team"]: [row[c] for c in ("Least budget left", "SLOs", "Violated", "Unknown")] for row in rows} == {
        "pay": [-0.25, 2, 1, 0],
        "web": [0.75, 2, 0, 1],
        "(no team)": [1, 1, 0, 0],
    }
    assert counts == {".*": [5], "pay": [2], "nobody": [0]}


def test_links_lead_to_dashboards_that_exist():
    uids = {board["uid"] for board in BOARDS.values()}
    for board in BOARDS.values():
        assert set(re.findall(r"/d/([\w-]+)", json.dumps(board))) == uids - {board["uid"]}
