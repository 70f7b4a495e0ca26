import json
import re

import pytest
import yaml

from slo_operator.alerts.rules import loaded_revision
from slo_operator.demo.sandbox import Prometheus
from slo_operator.demo.sandbox.server import fetch
from slo_operator.times import parse_duration
from tests.support.promtool import accepts, planned, render, run_command, slo
from tests.support.waiting import wait_for


def groups(*manifests):
    return yaml.safe_load(render(*manifests))["groups"]


def rules_of(kind, *manifests):
    return [rule for group in groups(*manifests) for rule in group["rules"] if kind in rule]


@pytest.mark.parametrize("window", ["1m", "12h", "quarter"])
def test_no_range_is_shorter_than_four_scrapes(window):
    latency = {"latency": {"histogram": "duration_seconds", "threshold": "1s"}}
    slos = slo(window=window, absentAfter="1s"), slo("latency", window=window, indicator=latency)
    rules = render(*slos, planned(1, 2), flags=["--scrape-interval", "1m"])
    assert accepts(rules)
    assert min(map(parse_duration, re.findall(r"\[(\d\w+)[]:]", rules))) == 240


def test_a_target_as_a_percentage_and_as_a_ratio_give_the_same_rules():
    assert render(slo(target=99.99)) == render(slo(target=0.9999))
    assert ")/0.0001\n" in render(slo(target=99.99))


def test_groups_fit_a_ruler_and_have_names_of_their_own():
    found = groups(slo("b-c", "a"), slo("c", "a-b"), slo("d", alerting={"minEvents": 5}), planned(1, 2))
    assert len({group["name"] for group in found}) == len(found)
    assert max(len(group["rules"]) for group in found) <= 20


def test_editing_service_target_or_team_changes_no_recording():
    edited = slo(service="web", target=99, alerting={"labels": {"team": "pay"}})
    assert rules_of("record", slo()) == rules_of("record", edited)


def test_an_alerts_own_switch_wins_over_the_shared_one():
    alerts = rules_of("alert", slo(alerting={"enabled": False, "absent": {"enabled": True}}))
    assert [rule["alert"] for rule in alerts] == ["SLOMetricAbsent"]


@pytest.mark.parametrize(
    ("alerting", "field"),
    [
        ({"annotations": {"summary": "{{ $labels.route }"}}, "spec.alerting.annotations.summary"),
        ({"page": {"labels": {"team": "{{ team }}"}}}, "spec.alerting.page.labels.team"),
        ({"labels": {"slo": "other"}}, "spec.alerting.labels.slo"),
        ({"ticket": {"annotations": {"run-book": "x"}}}, "spec.alerting.ticket.annotations.run-book"),
        ({"name": "two\nlines"}, "spec.alerting.name"),
    ],
)
def test_what_prometheus_would_refuse_is_named_and_no_rules_are_printed(alerting, field):
    result = run_command("render", [slo("sound"), slo(alerting=alerting)])
    assert (result.exit_code, result.stdout) == (1, "")
    assert field in result.stderr


def test_a_prometheus_rule_gets_the_slos_labels_but_not_those_of_gitops_tools():
    tracking = ["app.kubernetes.io/instance", "kustomize.toolkit.fluxcd.io/name", "helm.sh/chart", "kapp.k14s.io/app"]
    labels = dict.fromkeys([*tracking, "app.kubernetes.io/managed-by", "team", "release"], "x")
    child = yaml.safe_load(render(slo(labels=labels), flags=["-o", "prometheusrule", "--rule-labels", "release=stack"]))
    assert child["metadata"] == {
        "name": "slo-operator-api",
        "namespace": "shop",
        "labels": {
            "team": "x",
            "release": "stack",
            "app.kubernetes.io/managed-by": "slo-operator",
            "slo-operator.dev/slo": "api",
        },
    }
    assert child["spec"]["groups"] == groups(slo())


def test_prometheus_runs_the_rules_and_shows_which_revision_it_has(tmp_path):
    native = {"latency": {"histogram": "duration_seconds", "threshold": "1s", "native": True}}
    slos = slo(window="1m"), slo("native", window="1m", indicator=native, alerting={"enabled": False})
    (tmp_path / "rules.yaml").write_text(render(*slos))

    def evaluated():
        loaded = json.loads(fetch(f"{prometheus.url}/api/v1/rules"))["data"]["groups"]
        return all(rule["health"] == "ok" for group in loaded for rule in group["rules"]) and loaded

    with Prometheus(rules_dir=tmp_path) as prometheus:
        revisions = {group["name"]: loaded_revision(group) for group in wait_for(evaluated)}
    assert revisions == {group["name"]: loaded_revision(group) for group in groups(*slos)}
    assert len({*revisions.values(), None, loaded_revision(groups(slo(window="1m", service="web"))[0])}) == 4
