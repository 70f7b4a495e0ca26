"""The chart's admission policy on a real API server. The tests write the status that the operator would."""

import json
import secrets
import subprocess
from contextlib import suppress

import pytest

from slo_operator.api import names
from slo_operator.demo.sandbox import ControlPlane, Prometheus, SandboxError, find_program
from tests.support.chart import render
from tests.support.kube import ApiError, Kube
from tests.support.operator import Operator
from tests.support.waiting import wait_for

OVERRIDE = names.OVERRIDE_FREEZE_ANNOTATION
SPEC = {
    "target": 99,
    "metricQuery": "vector(0.991)",
    "policy": {"freeze": {"below": 20, "selector": {"matchLabels": {"app": "web"}}}},
}


def install_policy(kube, values, release="slo-operator"):
    for manifest in render(values | {"crds": {"install": False}}, release=release):
        if manifest["kind"].startswith("ValidatingAdmissionPolicy"):
            kube.apply(manifest)


@pytest.fixture(scope="module")
def cluster():
    """Its own, since it is restarted and loses a CRD."""
    with ControlPlane() as control_plane:
        yield control_plane


@pytest.fixture(scope="module")
def kube(cluster):
    kube = Kube(cluster)
    install_policy(kube, {"freeze": {"enabled": True}})
    return kube


def template(image, app="web"):
    return {"metadata": {"labels": {"app": app}}, "spec": {"containers": [{"name": "main", "image": image}]}}


class Workload:
    def __init__(self, kube, namespace, kind="Deployment", name="web", api_version="apps/v1", **metadata):
        self.kube, self.kind, self.name, self.namespace = kube, kind, name, namespace
        spec = {"selector": {"matchLabels": {"app": "web"}}, "template": template("web:1")}
        metadata = {"name": name, "labels": {"app": "web"}} | metadata
        self.created = kube.apply(
            {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}, namespace
        )

    def refusal(self, **metadata):
        """Try a rollout. Return why it was refused, or None."""
        patch = {"metadata": metadata, "spec": {"template": template(f"web:{secrets.token_hex(4)}")}}
        try:
            self.kube.patch(self.kind, self.name, self.namespace, patch)
        except ApiError as error:
            if "Rollouts are frozen" not in error.message:
                raise
            return error.message
        return None

    def wait_until_thawed(self):
        wait_for(lambda: self.refusal() is None, what="a rollout to be accepted")


def freeze(kube, namespace, spec=SPEC, budget=None, **metadata):
    kube.apply_slo("availability", namespace, spec, **metadata)
    status = {"policy": {"frozen": True}, "errorBudget": budget}
    kube.patch("slo", "availability", namespace, {"status": status}, subresource="status")


@pytest.fixture
def web(kube, namespace):
    """A Deployment under a freeze."""
    workload = Workload(kube, namespace)
    freeze(kube, namespace, budget={"remaining": -12.5}, finalizers=[names.FINALIZER])
    wait_for(workload.refusal, 60, interval=0.2)
    return workload


def test_the_refusal_names_the_slo_its_budget_and_the_way_through(web):
    refusal = web.refusal()
    assert "SLO availability has -12.5% of its error budget left, and freezes below 20%" in refusal
    assert OVERRIDE in refusal


def test_an_override_warns_with_its_reason_and_other_changes_do_not(cluster, web):
    def warnings(patch, *flags):
        command = [
            find_program("kubectl"),
            f"--kubeconfig={cluster.kubeconfig}",
            "-n",
            web.namespace,
            "patch",
            "deployment",
            "web",
            *flags,
        ]
        return subprocess.run([*command, "-p", json.dumps(patch)], capture_output=True, text=True, check=True).stderr

    fix = {"metadata": {"annotations": {OVERRIDE: "INC-42"}}, "spec": {"template": template("web:2")}}
    # The API server takes up the policy that warns apart from the one that refuses.
    wait_for(lambda: warnings(fix, "--dry-run=server"), what="the warning")
    assert "overrides the freeze of SLO availability: INC-42" in warnings(fix)
    assert warnings({"spec": {"replicas": 3}}) == ""


def test_an_argo_rollout_is_frozen_too(kube, web):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {"group": "argoproj.io", "scope": "Namespaced", "names": {"kind": "Rollout", "plural": "rollouts"}}
    spec["versions"] = [{"name": "v1alpha1", "served": True, "storage": True, "schema": schema}]
    kube.apply(
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "rollouts.argoproj.io"},
            "spec": spec,
        }
    )
    rollout = Workload(kube, web.namespace, "Rollout", api_version="argoproj.io/v1alpha1")
    assert "SLO availability" in rollout.refusal()
    assert kube.patch("Rollout", "web", web.namespace, {"spec": {"replicas": 3}})["spec"]["replicas"] == 3
    assert rollout.refusal(annotations={OVERRIDE: "INC-42"}) is None


@pytest.mark.parametrize("kind", ["StatefulSet", "DaemonSet"])
def test_the_other_workload_kinds_are_frozen_too(web, kube, namespace, kind):
    assert Workload(kube, namespace, kind).refusal()


def test_only_a_reason_that_is_new_in_this_request_lets_a_rollout_through(web):
    assert web.refusal(annotations={OVERRIDE: "fixes the outage"}) is None
    assert web.refusal()
    assert web.refusal(annotations={OVERRIDE: "fixes the outage"})
    assert web.refusal(annotations={OVERRIDE: " "})
    assert web.refusal(annotations={OVERRIDE: None})
    assert web.refusal(annotations={OVERRIDE: "fixes it properly"}) is None


def test_dropping_the_selected_label_in_a_rollout_is_no_way_through(web):
    assert web.refusal(labels={"app": None})


def test_a_restart_is_a_rollout(web, cluster, namespace):
    with pytest.raises(SandboxError, match="Rollouts are frozen"):
        cluster.kubectl("rollout", "restart", "deployment/web", "-n", namespace)


def test_scaling_and_metadata_are_never_frozen(web, cluster, kube, namespace):
    cluster.kubectl("scale", "deployment/web", "--replicas=3", "-n", namespace)
    changed = kube.patch("Deployment", "web", namespace, {"metadata": {"labels": {"a": "b"}}, "spec": {"replicas": 5}})
    assert changed["spec"]["replicas"] == 5


def test_other_workloads_and_other_namespaces_are_not_affected(web, kube, namespace):
    assert Workload(kube, namespace, name="other", labels={"app": "other"}).refusal() is None
    assert Workload(kube, namespace, name="unlabelled", labels={}).refusal() is None
    assert Workload(kube, "default", name=namespace).refusal() is None


def test_an_empty_selector_freezes_every_workload_also_with_no_budget_figure(kube, namespace):
    freeze(kube, namespace, SPEC | {"policy": {"freeze": {"below": 0.5, "selector": {"matchLabels": {}}}}})
    assert "has too little" in wait_for(Workload(kube, namespace, labels={}).refusal, 60)


def test_the_documented_rollback_passes_a_freeze(web, cluster, kube, namespace):
    owner = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": web.created["metadata"]["uid"]}
    for revision in ("1", "2"):
        # No Deployment controller runs here to leave these behind.
        metadata = {
            "name": f"web-{revision}",
            "labels": {"app": "web"},
            "annotations": {"deployment.kubernetes.io/revision": revision},
            "ownerReferences": [owner | {"controller": True}],
        }
        spec = {"selector": {"matchLabels": {"app": "web"}}, "template": template(f"web:revision-{revision}")}
        kube.apply({"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": metadata, "spec": spec}, namespace)
    undo = ("rollout", "undo", "deployment/web", "-n", namespace)
    with pytest.raises(SandboxError, match="Rollouts are frozen"):
        cluster.kubectl(*undo)

    cluster.kubectl("annotate", "replicaset/web-1", "--overwrite", f"{OVERRIDE}=roll back", "-n", namespace)
    cluster.kubectl(*undo)
    (container,) = kube.get("Deployment", "web", namespace)["spec"]["template"]["spec"]["containers"]
    assert container["image"] == "web:revision-1"
    assert web.refusal()


@pytest.mark.parametrize("change", [{"suspend": True}, {"policy": None}, None], ids=["suspended", "edited", "deleted"])
def test_a_freeze_can_be_ended_while_no_operator_runs(web, kube, namespace, change):
    if change:
        kube.patch("slo", "availability", namespace, {"spec": change})
    else:
        kube.delete("slo", "availability", namespace)
    web.wait_until_thawed()
    assert kube.get("slo", "availability", namespace)["status"]["policy"]["frozen"]


def test_the_operator_freezes_a_low_budget_and_thaws_it_after_recovery(cluster, kube, namespace):
    workload = Workload(kube, namespace)
    with Prometheus() as prometheus, Operator(cluster, prometheus.url, namespace, "--rules", "none"):
        kube.apply_slo("availability", namespace, SPEC)
        assert "has 10% of its error budget" in wait_for(workload.refusal, 60)
        kube.apply_slo("availability", namespace, SPEC | {"metricQuery": "vector(0.999)"})
        workload.wait_until_thawed()


def test_warn_only_warns_and_lets_the_rollout_through(web, cluster, kube, namespace):
    def warning():
        patch = json.dumps({"spec": {"template": template(f"web:{secrets.token_hex(4)}")}})
        command = [find_program("kubectl"), "patch", "deployment/web", "-n", namespace, "-p", patch]
        own = [f"--kubeconfig={cluster.kubeconfig}", f"--cache-dir={cluster.folder / 'kubectl-cache'}"]
        done = subprocess.run([*command, *own], capture_output=True, text=True)
        return done.returncode == 0 and done.stderr

    install_policy(kube, {"freeze": {"enabled": True, "warnOnly": True}})
    try:
        assert "Rollouts are frozen: SLO availability" in wait_for(warning)
    finally:
        install_policy(kube, {"freeze": {"enabled": True}})


def test_neither_a_restart_of_the_api_server_nor_the_loss_of_the_crd_blocks_a_rollout(web, cluster, kube, namespace):
    other = Workload(kube, namespace, name="other", labels={})
    cluster.restart_apiserver()
    assert other.refusal() is None

    for slo in kube.list("slo"):
        kube.patch("slo", slo["metadata"]["name"], slo["metadata"]["namespace"], {"metadata": {"finalizers": None}})
    cluster.kubectl("delete", "crd", f"{names.SLO.plural}.{names.GROUP}")
    try:
        web.wait_until_thawed()
        cluster.restart_apiserver()
        assert web.refusal() is None
    finally:
        cluster.install_crds()


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_a_workload_can_go_back_to_a_revision_from_before_the_freeze_and_to_nothing_newer(
    cluster, kube, namespace, kind
):
    Workload(kube, namespace, kind)

    def change(image, timeout, **metadata):
        """Keep the revision, as its controller would."""
        env = [{"name": "TIMEOUT", "value": timeout}, {"name": "SECRET", "value": 'hunter2 "é"\n<&>'}]
        container = {"name": "main", "image": image, "env": env, "ports": [{"containerPort": 8080}], "stdin": True}
        patch = {"metadata": metadata, "spec": {"template": {"spec": {"containers": [container]}}}}
        now = kube.patch(kind, "web", namespace, patch)
        number, own = now["metadata"]["generation"], now["spec"]["template"]
        owner = {
            "apiVersion": "apps/v1",
            "kind": kind,
            "name": "web",
            "uid": now["metadata"]["uid"],
            "controller": True,
        }
        metadata = {"name": f"web-{number}", "labels": {"app": "web"}, "ownerReferences": [owner]}
        body = {"kind": "ControllerRevision", "revision": number}
        body["data"] = {"spec": {"template": own | {"$patch": "replace"}}}
        if kind == "Deployment":
            own["metadata"]["labels"]["pod-template-hash"] = str(number)
            metadata["annotations"] = {"deployment.kubernetes.io/revision": str(number)}
            body = {"kind": "ReplicaSet", "spec": {"selector": now["spec"]["selector"], "template": own}}
        kube.apply({"apiVersion": "apps/v1", "metadata": metadata, **body}, namespace)

    def is_accepted(*command):
        with suppress(SandboxError):
            return cluster.kubectl(*command, "--dry-run=server")

    def before_freeze():
        return kube.get("slo", "availability", namespace).get("status", {}).get("beforeFreeze")

    change("web:1.2", "5s")
    change("web:1.3", "5s")
    with Prometheus() as prometheus, Operator(cluster, prometheus.url, namespace, "--rules", "none"):
        kube.apply_slo(
            "availability", namespace, {"target": 99, "metricQuery": "vector(0.5)", "policy": SPEC["policy"]}
        )
        assert "hunter2" not in str(wait_for(before_freeze))
    undo = "rollout", "undo", f"{kind}/web", "-n", namespace
    wait_for(
        lambda: not is_accepted("set", "image", f"{kind}/web", "main=web:2.1", "-n", namespace) and is_accepted(*undo)
    )
    with pytest.raises(ApiError, match="Rollouts are frozen"):
        change("web:1.2", "6s")
    cluster.kubectl(*undo)
    assert kube.get(kind, "web", namespace)["spec"]["template"]["spec"]["containers"][0]["image"] == "web:1.2"

    change("web:1.4", "5s", annotations={"slo-operator.dev/override-freeze": "a fix"})
    change("web:1.3", "5s")
    with pytest.raises(ApiError, match="Rollouts are frozen"):
        change("web:1.4", "5s")
