"""Rules for VictoriaMetrics, Google, a ruler's API, replicas, and a ruler that confines them to a namespace."""

import json
import re
from contextlib import contextmanager

import pytest
import yaml

from slo_operator.api import names
from slo_operator.demo.sandbox import ControlPlane, Prometheus
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.rule_kinds import install_rule_kind
from tests.support.ruler import Ruler
from tests.support.services import Google
from tests.support.slos import condition, spec
from tests.support.stage import staged
from tests.support.waiting import wait_for

SLO = spec("healthy", window="1h", scrapeInterval="2m")


@contextmanager
def configured(cluster, url, folder, *flags, **settings):
    (folder / "config.json").write_text(json.dumps({"datasources": {"default": settings}}))
    with staged(cluster, url, "--config", folder / "config.json", *flags) as stage:
        yield stage


def violation_in(groups):
    return next(rule["expr"] for rule in groups[0]["rules"] if rule.get("record") == "slo:violation_open:last")


@pytest.mark.parametrize("mode", ["vmrule", "gmp"])
def test_an_object_is_written_once_repaired_and_removed_and_no_other_is_adopted(cluster, steady, mode):
    kind = names.RULE_KINDS[mode]
    with staged(cluster, steady.url, "--rules", mode) as stage:

        def child(name="shop"):
            return stage.get(names.child_name(name), kind.name)

        stage.apply("shop", SLO)
        assert f"has no {kind.name}" in condition(stage.reaches("shop", "Compliant", "ChildFailed"), "Ready")["message"]
        install_rule_kind(stage.kube, kind)
        stage.reaches("shop", "Compliant", "NotLoaded")
        written = child()
        stage.operator.kill()
        stage.operator.start()
        stage.after_reconciles(2)
        assert stage.operator.metrics().value("slo_operator_writes_total", kind=kind.name) in (None, 0)
        stage.patch(names.child_name("shop"), {"spec": {"groups": []}}, kind.name)
        wait_for(lambda: child()["spec"] == written["spec"])

        manifest = {"apiVersion": kind.api_version, "kind": kind.name, "metadata": {"name": names.child_name("taken")}}
        theirs = stage.kube.apply(manifest, stage.namespace)
        stage.apply("taken", SLO)
        stage.reaches("taken", "Compliant", "ChildConflict")
        stage.clear()
        assert (child(), child("taken")) == (None, theirs)


def test_a_rulers_groups_are_written_repaired_and_removed_and_its_refusals_show(cluster, tmp_path):
    with Prometheus() as prometheus, Ruler(prometheus, "shop") as ruler:
        settings = {
            "headers": {"X-Scope-OrgID": "shop"},
            "rules": {"ruler": {"url": ruler.url, "namespace": "eu/slos"}},
        }
        with configured(cluster, prometheus.url, tmp_path, "--rules", "ruler", **settings) as stage:
            uid = stage.kube.get("Namespace", "kube-system", None)["metadata"]["uid"]

            def key(name):
                return "eu/slos", f"slo-operator:{stage.namespace}:{name}:fast:@{uid[:13]}"

            def refusal(name, reason="ChildFailed"):
                return condition(stage.reaches(name, "Pending", reason), "Ready")["message"]

            stage.operator.kill()
            theirs = {
                key(name): {"name": key(name)[1], "rules": [{"record": "a", "expr": "1"}]} for name in ("taken", "x")
            }
            ruler.groups |= theirs
            for name in ("kept", "vanishing", "taken"):
                stage.apply(name, SLO)
            stage.operator.start()
            assert "not written by the operator" in refusal("taken", "ChildConflict")
            stage.reaches("vanishing", "Pending", "Loaded")
            stage.reaches("kept", "Pending", "Loaded")

            ruler.most_groups = len(ruler.groups)
            stage.apply("one-more", SLO)
            assert "limit of 4 rule groups" in refusal("one-more")
            ruler.tenant = "another"
            stage.patch("one-more", {"spec": {"target": 99}})
            wait_for(lambda: "X-Scope-OrgID" in refusal("one-more"))
            ruler.tenant = "shop"
            for name in ("one-more", "taken"):
                stage.delete(name)

            stage.operator.kill()
            stage.patch("vanishing", {"metadata": {"finalizers": None}})
            stage.delete("vanishing")
            ruler.calls.clear()
            stage.operator.start()
            wait_for(lambda: key("vanishing") not in ruler.groups)
            stage.after_reconciles(2)
            assert "POST" not in {call.method for call in ruler.calls}

            written = ruler.groups[key("kept")]
            ruler.groups[key("kept")] = written | {"rules": written["rules"][1:]}
            ruler.most_groups = len(ruler.groups)
            wait_for(lambda: ruler.groups.get(key("kept")) == written)
            ruler.is_down = True
            stage.delete("kept")
            ruler.is_down = False
            wait_for(lambda: ruler.groups == theirs)


def test_two_clusters_keep_their_own_groups_in_one_ruler_and_an_earlier_releases_group_goes(cluster, steady, tmp_path):
    with Ruler(None, "shop") as ruler, ControlPlane() as other:
        settings = {"headers": {"X-Scope-OrgID": "shop"}, "rules": {"ruler": {"url": ruler.url}}}
        config = tmp_path / "us.json"
        config.write_text(json.dumps({"datasources": {"default": settings | {"matchers": {"cluster": "us"}}}}))

        def scopes():
            return sorted(str(group["rules"][0]["labels"].get("slo_scope")) for group in list(ruler.groups.values()))

        with configured(cluster, steady.url, tmp_path, matchers={"cluster": "eu"}, **settings) as stage:
            stage.operator.kill()
            name = f"slo-operator:{stage.namespace}:shop:fast"
            rule = {"record": "slo:rules:info", "expr": "vector(1)", "labels": {"slo_revision": "1"}}
            ruler.groups["slo-operator", name], ruler.most_groups = {"name": name, "rules": [rule]}, 1
            stage.apply("shop", SLO)
            stage.operator.start()
            wait_for(lambda: scopes() == ["cluster=eu"])

            ruler.most_groups, kube, ours = 70, Kube(other), dict(ruler.groups)
            kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": stage.namespace}})
            kube.apply_slo("shop", stage.namespace, SLO)
            with Operator(other, steady.url, stage.namespace, "--config", config):
                wait_for(lambda: scopes() == ["cluster=eu", "cluster=us"])
                kube.delete("slo", "shop", stage.namespace)
                wait_for(lambda: ruler.groups == ours)

            stage.operator.kill()
            stage.operator.flags += ["--cluster-name", "eu"]
            stage.operator.start()
            wait_for(lambda: [":fast:eu@" in name for _, name in list(ruler.groups)] == [True])
            stage.operator.kill()
            stage.operator.flags += ["--rules", "none"]
            stage.operator.start()
            wait_for(lambda: not ruler.groups)


def test_after_a_change_of_mode_the_old_rules_go_once_the_new_are_written(cluster, steady, tmp_path):
    with staged(cluster, steady.url, "--rules", "configmap") as stage:
        for name in ("shop", "invalid"):
            stage.apply(name, SLO)
            stage.reaches(name, "Compliant")
        stage.operator.kill()
        stage.patch("invalid", {"spec": {"indicator": {"ratio": {"total": "sum("}}}})
        stage.operator.flags += ["--rules", "directory", "--rules-dir", str(tmp_path)]
        stage.operator.start()
        wait_for(lambda: stage.get(names.child_name("shop"), "ConfigMap") is None)
        assert [path.name for path in tmp_path.iterdir()] == [f"slo-operator_{stage.namespace}_shop.yaml"]
        stage.reaches("invalid", "Error", "InvalidSpec")
        assert stage.get(names.child_name("invalid"), "ConfigMap")


def test_googles_one_config_map_is_not_filled_and_the_slos_without_room_say_what_to_do(cluster, steady):
    with staged(cluster, steady.url, "--rules", "gmp") as stage:
        install_rule_kind(stage.kube, names.GOOGLE_RULES)
        stage.apply("first", SLO | {"evaluationInterval": "1h"})
        wait_for(lambda: stage.kube.list("Rules", stage.namespace))
        for number in range(44):
            stage.apply(f"shop-{number}", spec("absent", evaluationInterval="1h"))

        def refusals():
            said = [condition(slo, "Ready") or {} for slo in stage.kube.list("slo", stage.namespace)]
            return [ready for ready in said if "compression to gzip" in ready.get("message", "")]

        wait_for(lambda: len(refusals()) + len(stage.kube.list("Rules", stage.namespace)) == 45, interval=0.5)
        assert refusals()
        assert 2**19 < Google.config_map_bytes(stage.kube.list("Rules", stage.namespace)) < 0.8 * 2**20


def test_each_replica_is_reloaded_and_a_query_layer_without_a_ruler_is_no_verdict(cluster, steady, tmp_path):
    folder = tmp_path / "rules"
    with Prometheus(rules_dir=folder) as one, Prometheus(rules_dir=folder) as two:
        rules = {"directory": str(folder), "reloadUrls": [one.url, f"{two.url}/-/reload"]}
        with configured(cluster, steady.url, tmp_path, rules=rules) as stage:
            stage.backend.answer("/api/v1/status/runtimeinfo", status=404)
            stage.apply("shop", SLO)
            assert (
                "statusUrl" in condition(stage.reaches("shop", "Compliant", "RulesUnknown"), "AlertsLoaded")["message"]
            )
            wait_for(lambda: all(replica.query("slo:recording_start:timestamp_seconds") for replica in (one, two)))
            assert "/-/reload" not in {request.path for request in stage.backend.requests}
            polls = [request.params for request in stage.backend.requests if request.path == "/api/v1/rules"]
            assert {params["exclude_alerts"] for params in polls} == {"true"}
            assert "slo_namespace" in polls[0]["match[]"]
        with configured(cluster, steady.url, tmp_path, rules=rules | {"statusUrl": two.url}) as stage:
            stage.apply("shop", SLO)
            stage.reaches("shop", "Compliant", "Loaded")


@pytest.mark.parametrize("is_told", [False, True])
def test_where_rules_are_confined_to_their_namespace_a_violation_alerts_or_the_slo_says_why_not(
    cluster, steady, tmp_path, is_told
):
    with Prometheus() as ruler:
        rules = {"statusUrl": ruler.url, "enforcedNamespace": is_told}
        with configured(cluster, steady.url, tmp_path, "--rules", "configmap", rules=rules) as stage:

            def load_confined():
                (text,) = stage.get(names.child_name("shop"), "ConfigMap")["data"].values()
                confined = re.sub(r"(?<=\w)\{(?=\w+=)", f'{{namespace="{stage.namespace}",', text)
                confined = re.sub(
                    r"(- record: .*\n.*\n    labels:)", rf"\1\n      namespace: {stage.namespace}", confined
                )
                (ruler.rules_dir / "confined.yaml").write_text(confined)
                ruler.reload()
                return yaml.safe_load(text)["groups"]

            stage.apply("shop", spec("failing", window="1h", scrapeInterval="2m"))
            stage.reaches("shop", "Violated")
            if not is_told:
                load_confined()
                loaded = condition(stage.reaches("shop", "Violated", "NamespaceEnforced"), "AlertsLoaded")
                assert (loaded["status"], "SLOViolated cannot fire" in loaded["message"]) == ("False", True)
                return
            wait_for(lambda: violation_in(load_confined()) == "vector(1)")
            wait_for(lambda: ruler.query('ALERTS{alertname="SLOViolated",alertstate="firing"}'))
            stage.reaches("shop", "Violated", "Loaded")
            stage.patch("shop", {"spec": {"target": 90}})
            wait_for(lambda: violation_in(load_confined()) == "vector(0)")
