"""SLOTemplates on a real API server, with the rights that the chart grants."""

import json
import os
import subprocess
import sys

import pytest

from slo_operator.api import names
from tests.support.chart import render
from tests.support.operator import Operator
from tests.support.slos import condition, spec
from tests.support.stage import Stage, new_namespace
from tests.support.templates import template, workload
from tests.support.waiting import wait_for

TARGET = f"{names.TARGET_ANNOTATION_PREFIX}t"
FLAGS = ("--rules", "none", "--templates")
KIND = names.SLO_TEMPLATE.name


@pytest.fixture(scope="module")
def served(cluster, kube, steady):
    namespace = new_namespace(kube)
    values = {"templates": {"enabled": True}, "namespaces": [namespace], "crds": {"install": False}}
    for manifest in render(values | {"rbac": {"aggregate": False}}, namespace=namespace):
        if "Role" in manifest["kind"] or manifest["kind"] == "ServiceAccount":
            kube.apply(manifest)
    kubeconfig = cluster.kubeconfig_for(namespace, "slo-operator")
    with Operator(cluster, steady.url, namespace, *FLAGS, kubeconfig=kubeconfig) as operator:
        yield Stage(kube, namespace, operator, None)


@pytest.fixture
def stage(served, kube):
    yield served
    kube.delete(KIND, "t")
    for kind in ("slo", *names.WORKLOAD_KINDS):
        for item in kube.list(kind, served.namespace):
            kube.delete(kind, item["metadata"]["name"], served.namespace)
    wait_for(lambda: not kube.list("slo", served.namespace), what="the SLOs to be gone")
    assert not served.operator.logs(level="error")


def counts(kube, matched, ready):
    def reached():
        found = kube.get(KIND, "t")
        status = found.get("status", {})
        assert status.get("observedGeneration") == found["metadata"]["generation"], status
        assert (status.get("matched"), status.get("ready")) == (matched, ready), status
        return status

    return wait_for(reached)


def targets(kube, namespace):
    return {slo["metadata"]["name"]: slo["spec"]["target"] for slo in kube.list("slo", namespace)}


def test_each_match_gets_its_slo_and_a_fault_harms_no_other(stage, kube):
    own = stage.apply("idle-t", spec("idle", target=90), labels={names.TEMPLATE_LABEL: "t"})
    team = {"tier": "web", "team": "shop"}
    for manifest in (
        workload("healthy", labels=team),
        workload("failing", labels=team, annotations={TARGET: "95"}),
        workload("stopped", labels=team, annotations={TARGET: "none"}),
        workload("idle", labels=team),
        workload("slow", labels={"tier": "web"}),
        workload("unselected"),
        template(
            "t", match={"selector": {"matchLabels": {"tier": "web"}}}, metadata={"labels": {"team": "$(labels.team)"}}
        ),
    ):
        kube.apply(manifest, stage.namespace)
    status = counts(kube, 5, 2)
    assert [(f["name"], f["reason"]) for f in status["faults"]] == [("idle", "NameTaken"), ("slow", "MissingLabel")]
    assert (status["optedOut"], condition(status, "Ready")["status"]) == (1, "False")
    assert targets(kube, stage.namespace) == {"healthy-t": 99.9, "failing-t": 95, "idle-t": 90}
    slo = stage.reaches("healthy-t", "Compliant")
    assert (slo["metadata"]["labels"]["team"], slo["status"]["currentSLI"]) == ("shop", pytest.approx(99.95, abs=0.001))

    stage.patch("slow", {"metadata": {"labels": team}}, "Service")
    stage.patch("failing", {"metadata": {"annotations": {TARGET: "none"}}}, "Service")
    wait_for(lambda: set(targets(kube, stage.namespace)) == {"healthy-t", "slow-t", "idle-t"})
    kube.delete(KIND, "t")
    wait_for(lambda: targets(kube, stage.namespace) == {"idle-t": 90})
    assert stage.get("idle-t")["metadata"]["uid"] == own["metadata"]["uid"]


def test_an_edit_reaches_every_slo_drift_is_repaired_and_a_mistake_changes_nothing(stage, kube):
    def apply(**fields):
        kube.apply(template("t", match={"kind": "Deployment"}, window="1h", **fields))

    for name in ("healthy", "slow"):
        kube.apply(workload(name, "Deployment"), stage.namespace)
    apply(metadata={"labels": {"old": "x"}}, description="old")
    counts(kube, 2, 2)
    stage.patch("slow-t", {"metadata": {"labels": {"theirs": "x"}}})
    apply(target=99)
    counts(kube, 2, 2)
    assert targets(kube, stage.namespace) == {"healthy-t": 99, "slow-t": 99}
    slow = stage.get("slow-t")
    assert slow["metadata"]["labels"] == {"theirs": "x", names.TEMPLATE_LABEL: "t"}
    assert "description" not in slow["spec"]

    stage.patch("healthy-t", {"spec": {"target": 50}})
    kube.delete("slo", "slow-t", stage.namespace)
    wait_for(lambda: (stage.get("slow-t") or slow)["metadata"]["uid"] != slow["metadata"]["uid"])
    wait_for(lambda: targets(kube, stage.namespace) == {"healthy-t": 99, "slow-t": 99})

    apply(service="$(nme)")
    ready = condition(counts(kube, None, None), "Ready")
    assert (ready["reason"], "spec.template.spec.service" in ready["message"]) == ("InvalidSpec", True)
    assert targets(kube, stage.namespace) == {"healthy-t": 99, "slow-t": 99}


def test_a_match_that_comes_back_keeps_its_history_and_so_does_a_backup(stage, kube, cluster):
    def pages():
        return {page["metadata"]["uid"] for page in stage.ledgers("healthy-t")}

    def label_namespace(value):
        kube.patch("Namespace", stage.namespace, None, {"metadata": {"labels": {"slos": value}}})

    kube.apply(workload("healthy"), stage.namespace)
    kube.apply(template("t", match={"namespaceSelector": {"matchLabels": {"slos": "on"}}}))
    assert condition(counts(kube, 0, 0), "Ready")["reason"] == "NoMatches"
    label_namespace("on")
    counts(kube, 1, 1)
    stage.reaches("healthy-t", "Compliant")
    history = wait_for(pages)

    kube.delete("Service", "healthy", stage.namespace)
    wait_for(lambda: stage.get("healthy-t") is None)
    kube.apply(workload("healthy"), stage.namespace)
    assert stage.reaches("healthy-t", "Compliant")["status"]["window"]["coverage"] == 100
    assert history <= pages()

    command, env = [sys.executable, "-m", "slo_operator", "backup", "-A"], {"KUBECONFIG": str(cluster.kubeconfig)}
    items = json.loads(subprocess.run(command, env=os.environ | env, capture_output=True, check=True).stdout)["items"]
    ours = [item for item in items if item["metadata"].get("namespace") in (None, stage.namespace)]
    assert {item["kind"] for item in ours} == {names.LEDGER.name, KIND}
    kube.delete(KIND, "t")
    wait_for(lambda: stage.get("healthy-t") is None)
    cluster.kubectl("create", "-f", "-", stdin=json.dumps(ours[-1]))
    counts(kube, 1, 1)
    label_namespace("off")
    wait_for(lambda: stage.get("healthy-t") is None)


def test_shards_add_up_hand_over_and_then_rest(stage, kube, cluster, steady, namespace):
    kube.apply(workload("idle", "StatefulSet", labels={"shard": "a"}), stage.namespace)
    for name, labels in {"healthy": {"shard": "a"}, "slow": {"shard": "b"}, "lost": {}}.items():
        kube.apply(workload(name, "StatefulSet", labels=labels), namespace)
    metadata = {"labels": {"shard": "$(labels.shard)"}}
    kube.apply(template("t", match={"kind": "StatefulSet"}, metadata=metadata, suspend=True))
    with Operator(cluster, steady.url, namespace, *FLAGS, "--selector", "shard=a") as first:
        counts(kube, 3, 2)
        assert list(targets(kube, namespace)) == ["healthy-t"]
        with Operator(cluster, steady.url, namespace, *FLAGS, "--selector", "shard in (b)") as second:
            assert [fault["name"] for fault in counts(kube, 4, 3)["faults"]] == ["lost"]
            uid = kube.get("slo", "healthy-t", namespace)["metadata"]["uid"]
            kube.patch("StatefulSet", "healthy", namespace, {"metadata": {"labels": {"shard": "b"}}})
            wait_for(lambda: sorted(share["ready"] for share in counts(kube, 4, 3)["shards"]) == [0, 1, 2])
            moved = kube.get("slo", "healthy-t", namespace)["metadata"]
            assert (moved["uid"], moved["labels"]["shard"]) == (uid, "b")
            assert all(o.metrics().value("slo_operator_writes_total", kind=KIND) <= 3 for o in (first, second))
            kube.delete(KIND, "t")
            wait_for(lambda: not targets(kube, namespace))
