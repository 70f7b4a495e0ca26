"""Rules are written, repaired and removed, and what is not ours is left alone."""

import pytest

from slo_operator.api import names
from slo_operator.demo.sandbox import Prometheus
from tests.support.prometheus_rule import install_prometheus_rule_crd, remove_prometheus_rule_crd
from tests.support.slos import condition, spec
from tests.support.stage import staged
from tests.support.waiting import wait_for

SLO = spec("healthy", window="1h", scrapeInterval="2m")


@pytest.fixture(scope="module")
def shared_stage(cluster, kube, steady):
    remove_prometheus_rule_crd(kube)
    with staged(cluster, steady.url, "--rule-labels", "release=monitoring") as stage:
        yield stage


def child(stage, name, kind="ConfigMap"):
    return stage.get(names.child_name(name), kind)


def test_a_child_gets_the_labels_but_no_tracking_ones_and_is_then_left_alone(stage):
    slo = stage.apply("shop", SLO, labels={"team": "payments", "app.kubernetes.io/instance": "shop"})
    loaded = condition(stage.reaches("shop", "Compliant", "NotLoaded"), "AlertsLoaded")
    assert (loaded["status"], "rule_files" in loaded["message"]) == ("False", True)
    written = child(stage, "shop")
    assert written["metadata"]["labels"] == {"team": "payments", "release": "monitoring", **names.child_labels("shop")}
    assert written["metadata"]["ownerReferences"][0]["uid"] == slo["metadata"]["uid"]
    stage.operator.kill()
    stage.operator.start()
    stage.after_reconciles(2)
    stage.patch("shop", {"spec": {"indicator": {"ratio": {"total": "sum("}}}})
    stage.reaches("shop", "Error", "InvalidSpec")
    assert child(stage, "shop") == written
    stage.delete("shop")
    assert child(stage, "shop") is None


def test_an_edited_or_deleted_child_is_repaired_until_another_writer_insists(stage):
    stage.apply("shop", SLO | {"evaluationInterval": "1h"})
    stage.reaches("shop", "Compliant")
    data = child(stage, "shop")["data"]

    def is_repaired():
        return (child(stage, "shop") or {}).get("data") == data

    stage.kube.delete("ConfigMap", names.child_name("shop"), stage.namespace)
    wait_for(is_repaired, timeout=10)
    for _ in range(5):
        stage.patch(names.child_name("shop"), {"data": dict.fromkeys([*data, "more.yaml"], "groups: []")}, "ConfigMap")
        wait_for(is_repaired, timeout=10)
    assert "Another writer" in condition(stage.reaches("shop", "Compliant", "ChildConflict"), "Ready")["message"]


def test_a_child_of_the_same_name_that_is_not_ours_is_reported_and_never_touched(stage):
    metadata = {"name": names.child_name("taken"), "labels": names.child_labels("taken")}
    theirs = stage.kube.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}, stage.namespace)
    stage.apply("taken", SLO)
    slo = stage.reaches("taken", "Compliant", "ChildConflict")
    assert (condition(slo, "Ready")["status"], condition(slo)["status"]) == ("False", "True")
    stage.delete("taken")
    assert child(stage, "taken") == theirs

    stage.apply("taken", SLO)
    stage.reaches("taken", "Compliant", "ChildConflict")
    stage.kube.delete("ConfigMap", metadata["name"], stage.namespace)
    stage.reaches("taken", "Compliant", "Accepted")


UNPARSABLE = {"status": 400, "body": {"status": "error", "error": "1:1: parse error: unknown function"}}


def test_rules_whose_query_has_been_answered_stay_when_the_backend_cannot_parse_it(stage):
    stage.apply("shop", SLO)
    stage.reaches("shop", "Compliant")
    written = child(stage, "shop")
    with stage.backend.answer("requests_total", **UNPARSABLE):
        stage.reaches("shop", "Error", "QueryFailed")
        stage.after_reconciles(2)
        assert child(stage, "shop") == written

        stage.patch("shop", {"spec": {"target": 99}})
        stage.reaches("shop", "Error", "Unparsable")
        assert child(stage, "shop") is None
    stage.reaches("shop", "Compliant", "NotLoaded")
    assert child(stage, "shop")["data"] != written["data"]


def test_a_withdrawal_that_fails_is_reported_and_tried_again(cluster, tmp_path):
    with (
        Prometheus() as prometheus,
        staged(cluster, prometheus.url, "--rules", "directory", "--rules-dir", tmp_path) as stage,
    ):
        file = tmp_path / f"slo-operator_{stage.namespace}_shop.yaml"
        with stage.backend.answer("requests_total", **UNPARSABLE) as refusal:
            refusal.hangs = True
            stage.apply("shop", SLO)
            wait_for(lambda: refusal.hits and file.exists())
            # A folder in the file's place cannot be unlinked, even by root.
            file.unlink()
            file.mkdir()
            stage.backend.answer("requests_total", **UNPARSABLE)
        assert condition(stage.reaches("shop", "Error", "ChildFailed"), "AlertsLoaded")["reason"] == "NotWritten"
        file.rmdir()
        file.write_text("groups: []\n")
        stage.reaches("shop", "Error", "Unparsable")
        assert not file.exists()


def test_auto_moves_to_prometheus_rules_when_their_crd_is_installed(stage):
    stage.apply("shop", SLO | {"evaluationInterval": "1h"})
    stage.reaches("shop", "Compliant")
    install_prometheus_rule_crd(stage.kube)
    groups = wait_for(lambda: child(stage, "shop", "PrometheusRule"))["spec"]["groups"]
    wait_for(lambda: child(stage, "shop") is None)
    stage.patch(names.child_name("shop"), {"spec": {"groups": []}}, "PrometheusRule")
    wait_for(lambda: child(stage, "shop", "PrometheusRule")["spec"]["groups"] == groups, timeout=10)


def test_files_are_loaded_repaired_and_swept_and_no_other_file_is_touched(cluster, tmp_path):
    with (
        Prometheus(rules_dir=tmp_path) as prometheus,
        staged(cluster, prometheus.url, "--rules", "directory", "--rules-dir", tmp_path) as stage,
    ):

        def file_of(name):
            return tmp_path / f"slo-operator_{stage.namespace}_{name}.yaml"

        others = [tmp_path / "team.yaml", file_of("taken"), file_of("lookalike")]
        for path in others:
            path.write_text("groups: []\n")
        file_of("blocked").mkdir()
        for name in ("kept", "vanishing", "taken", "blocked"):
            stage.apply(name, SLO)
        stage.reaches("blocked", "Pending", "ChildFailed")
        file_of("blocked").rmdir()
        stage.reaches("taken", "Pending", "ChildConflict")
        stage.reaches("kept", "Pending", "Loaded")

        text = file_of("kept").read_text()
        file_of("kept").write_text("groups: []\n")
        wait_for(lambda: file_of("kept").read_text() == text, timeout=10)
        with stage.backend.answer("/-/reload", status=403):
            stage.patch("kept", {"spec": {"target": 99}})
            stage.reaches("kept", "Pending", "Outdated")
        stage.reaches("kept", "Pending", "Loaded")

        # Valid PromQL, but experimental, or too new for this Prometheus.
        stage.apply("modern", {"target": 99, "metricQuery": "avg(mad_over_time(up[{{window}}]))"})
        stage.reaches("modern", "Error", "Unparsable")
        assert not file_of("modern").exists()
        stage.patch("modern", {"spec": {"metricQuery": "avg(avg_over_time(up[{{window}}]))"}})
        stage.reaches("modern", "Pending", "Loaded")

        stage.delete("taken")
        stage.operator.kill()
        stage.patch("vanishing", {"metadata": {"finalizers": None}})
        stage.delete("vanishing")
        stage.operator.start()
        wait_for(lambda: not file_of("vanishing").exists())
        assert file_of("kept").exists()
        assert [path.read_text() for path in others] == ["groups: []\n"] * 3


def test_a_composite_that_turns_invalid_keeps_its_rules(stage):
    stage.apply("member", SLO)
    stage.apply("whole", SLO | {"indicator": {"composite": {"objectives": [{"name": "member"}]}}})
    stage.reaches("whole", "Compliant")
    before = [child(stage, "whole", kind) for kind in ("ConfigMap", "PrometheusRule")]
    stage.patch("whole", {"spec": {"window": "7d"}})
    stage.reaches("whole", "Error", "InvalidSpec")
    assert [child(stage, "whole", kind) for kind in ("ConfigMap", "PrometheusRule")] == before != [None, None]


def test_a_composite_that_is_invalid_from_the_start_gets_no_rules_though_it_runs_before_its_member(stage):
    stage.operator.terminate()
    stage.apply("a-whole", SLO | {"window": "7d", "indicator": {"composite": {"objectives": [{"name": "z-member"}]}}})
    stage.apply("z-member", SLO)
    stage.operator.start()
    stage.reaches("a-whole", "Error", "InvalidSpec")
    assert [child(stage, "a-whole", kind) for kind in ("ConfigMap", "PrometheusRule")] == [None, None]
