"""The chart on a real API server. No pod runs there, so the operator is a process with the pod's account and flags."""

import json
import shutil
import time
from contextlib import ExitStack
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from slo_operator.api import names
from slo_operator.demo.sandbox import ControlPlane, Prometheus
from tests.support.chart import CHART, CHECKOUT, arguments_of, helm, of_kind, pod_of, render
from tests.support.kube import ApiError, Kube
from tests.support.operator import Operator
from tests.support.prometheus_rule import install_prometheus_rule_crd
from tests.support.rule_kinds import install_rule_kind
from tests.support.ruler import Ruler
from tests.support.waiting import wait_for

SPEC = {"target": 99, "window": "1d", "indicator": {"ratio": {"errors": "failed_total", "total": "served_total"}}}
NOTHING_SHARED = {"crds": {"install": False}, "rbac": {"aggregate": False}}


@pytest.fixture(scope="module")
def cluster():
    """Its own, so that a release owns the CRDs."""
    with ControlPlane(crds=False) as control_plane:
        install_prometheus_rule_crd(Kube(control_plane))
        yield control_plane


@pytest.fixture(scope="module")
def kube(cluster):
    return Kube(cluster)


@pytest.fixture(scope="module")
def release(cluster, kube):
    """Runs a helm command on the release that owns the CRDs."""

    def run(verb, *arguments):
        return helm(verb, "slo-operator", *arguments, "--namespace=slo-operator", f"--kubeconfig={cluster.kubeconfig}")

    run("install", CHART, "--create-namespace")
    return run


@pytest.fixture(scope="module")
def prometheus():
    times = range(int(time.time()) - 4 * 3600, int(time.time()), 60)
    history = [("served_total", times, range(0, 1000 * len(times), 1000)), ("failed_total", times, range(len(times)))]
    with Prometheus(history=history) as server:
        yield server


def test_the_chart_and_its_pod_pass_a_dry_run_in_a_restricted_namespace(kube, namespace):
    kube.patch(
        "Namespace", namespace, None, {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}
    )
    values = {
        "secrets": ["token"],
        "datasources": {"default": {"url": "http://prometheus:9090"}},
        "freeze": {"enabled": True},
        "prometheusRule": {"enabled": True},
        "dashboards": {"sidecar": {"enabled": True}},
    }
    manifests = render(values, namespace=namespace)
    for manifest in manifests:
        kube.apply(manifest, dry_run=True)
    # The level is enforced on Pods alone.
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "operator"}, "spec": pod_of(manifests)["spec"]}
    kube.apply(pod, namespace, dry_run=True)
    del pod["spec"]["securityContext"]
    with pytest.raises(ApiError, match="violates PodSecurity"):
        kube.apply(pod, namespace, dry_run=True)


@pytest.mark.usefixtures("release")
@pytest.mark.parametrize("folder", ["deploy/crds", "deploy", "deploy/freeze"])
def test_the_plain_manifests_pass_a_dry_run(cluster, folder):
    assert "(server dry run)" in cluster.kubectl("apply", "-k", str(CHECKOUT / folder), "--dry-run=server")


@pytest.mark.usefixtures("release")
@pytest.mark.parametrize(
    ("scope", "mode", "child"), [("cluster", "auto", "PrometheusRule"), ("listed", "configmap", "ConfigMap")]
)
def test_the_charts_rights_are_enough_for_an_slos_whole_life(cluster, kube, prometheus, namespace, scope, mode, child):
    home = f"{namespace}-operator"
    values = NOTHING_SHARED | {"prometheusUrl": prometheus.url, "rules": {"mode": mode}}
    values |= {"namespaces": [namespace]} if scope == "listed" else {"selector": f"shard={namespace}"}
    kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": home}})
    manifests = render(values, namespace=home)
    for manifest in manifests:
        kube.apply(manifest)
    kubeconfig = cluster.kubeconfig_for(home, pod_of(manifests)["spec"]["serviceAccountName"])
    config = json.loads(kubeconfig.read_text())
    config["contexts"][0]["context"]["namespace"] = home
    kubeconfig.write_text(json.dumps(config))
    flags = [flag for flag in arguments_of(manifests)[1:] if not flag.startswith("--listen")]
    labels = {"shard": namespace}

    def ledgers():
        return kube.list(names.LEDGER.name, namespace)

    def rules():
        return kube.get(child, names.child_name("web"), namespace)

    with Operator(cluster, None, None, *flags, kubeconfig=kubeconfig) as operator:
        kube.apply_slo("web", namespace, SPEC, labels=labels)
        slo = kube.wait_for_phase("web", namespace, "Compliant", "Accepted")
        wait_for(ledgers)
        wait_for(lambda: kube.events(slo), what="an Event")
        first_rules = wait_for(rules)

        kube.apply_slo("web", namespace, SPEC | {"target": 99.99, "deletionPolicy": "Retain"}, labels=labels)
        kube.wait_for_phase("web", namespace, "Violated", "Accepted")
        assert rules()["metadata"]["resourceVersion"] != first_rules["metadata"]["resourceVersion"]
        wait_for(lambda: not any(page["metadata"].get("ownerReferences") for page in ledgers()), what="ownerless pages")

        kube.apply_slo("web", namespace, SPEC | {"deletionPolicy": "Delete"}, labels=labels)
        wait_for(lambda: all(page["metadata"].get("ownerReferences") for page in ledgers()), what="owned pages")
        kube.delete("slo", "web", namespace)
        wait_for(lambda: not (kube.get("slo", "web", namespace) or ledgers() or rules()), what="all to be gone")
        assert operator.terminate() == 0
        assert "forbidden" not in operator.output().lower()
    (lease,) = kube.list("Lease", home)
    assert not lease["spec"].get("holderIdentity")

    account = Kube(cluster, config["users"][0]["user"]["token"])
    out_of_reach = [f"/api/v1/namespaces/{namespace}/secrets"]
    out_of_reach += [f"/apis/{names.API_VERSION}/namespaces/default/{names.SLO.plural}"] * (scope == "listed")
    out_of_reach += [f"/api/v1/namespaces/{namespace}/configmaps"] * (mode == "auto")
    for path in out_of_reach:
        with pytest.raises(ApiError, match="403"):
            account.request("GET", path)


@pytest.mark.usefixtures("release")
@pytest.mark.parametrize("mode", ["prometheusrule", "vmrule", "gmp", "directory", "ruler", "none"])
def test_the_charts_rights_are_enough_in_each_other_rule_mode(cluster, kube, prometheus, namespace, mode, tmp_path):
    if (kind := names.RULE_KINDS.get(mode)) and mode != "prometheusrule":
        install_rule_kind(kube, kind)
    values = NOTHING_SHARED | {"prometheusUrl": prometheus.url, "namespaces": [namespace], "api": {"enabled": True}}
    values["rules"] = {"mode": mode, "directory": str(tmp_path / "rules") if mode == "directory" else ""}
    manifests = render(values, namespace=namespace)
    for manifest in manifests:
        kube.apply(manifest)
    kubeconfig = cluster.kubeconfig_for(namespace, pod_of(manifests)["spec"]["serviceAccountName"])
    flags = [flag for flag in arguments_of(manifests)[1:] if not flag.startswith("--listen")]
    (tmp_path / "rules").mkdir()
    with ExitStack() as running:
        if mode == "ruler":
            ruler = running.enter_context(Ruler(None, None))
            config = {"datasources": {"default": {"rules": {"ruler": {"url": ruler.url}}}}}
            (tmp_path / "config.yaml").write_text(json.dumps(config))
            flags += ["--config", tmp_path / "config.yaml"]
        operator = running.enter_context(
            Operator(cluster, None, None, *flags, "--lease-namespace", namespace, kubeconfig=kubeconfig)
        )
        kube.apply_slo("web", namespace, SPEC)
        kube.wait_for_phase("web", namespace, "Compliant")
        assert mode != "ruler" or wait_for(lambda: ruler.groups)
        assert kind is None or kube.get(kind.name, names.child_name("web"), namespace)
        asked = Request(f"{operator.url}/api/v1/slos", headers={"Authorization": f"Bearer {cluster.token}"})
        assert len(json.load(build_opener(ProxyHandler({})).open(asked))["items"]) == 1
        kube.delete("slo", "web", namespace)
        wait_for(lambda: not kube.get("slo", "web", namespace))
        assert "forbidden" not in operator.output().lower()


@pytest.mark.usefixtures("release")
def test_the_built_in_roles_gain_slos_and_only_admin_gains_maintenance(kube):
    def may(role, verb):
        rules = kube.get("ClusterRole", role).get("rules") or ()
        ours = (rule for rule in rules if rule["apiGroups"] == [names.GROUP] and verb in rule["verbs"])
        return {resource for rule in ours for resource in rule["resources"]}

    wait_for(lambda: may("admin", "create") == {names.SLO.plural, names.MAINTENANCE_WINDOW.plural}, what="aggregation")
    assert may("edit", "create") == {names.SLO.plural}
    assert names.LEDGER.plural in may("view", "list")
    assert not may("view", "create")


def test_an_upgrade_upgrades_the_crds_and_a_rollback_and_an_uninstall_keep_slos_and_ledgers(
    kube, release, namespace, tmp_path
):
    kube.apply_slo("kept", namespace, SPEC)
    page = {"apiVersion": names.API_VERSION, "kind": names.LEDGER.name, "metadata": {"name": "kept"}}
    kube.apply(page | {"spec": {"format": 1}}, namespace)
    newer = shutil.copytree(CHART, tmp_path / "newer")
    crd_file = newer / f"files/crds/{names.SLO.plural}.yaml"
    crd_file.write_text(crd_file.read_text().replace("name: Burn-Rate", "name: Newer-Column"))

    release("upgrade", newer)
    assert "Newer-Column" in json.dumps(kube.get("crd", f"{names.SLO.plural}.{names.GROUP}")["spec"])
    stored = {"format": 1, "payload": "counts", "ofALaterRelease": "kept"}
    kube.apply(page | {"spec": stored}, namespace)

    release("rollback")
    assert "Newer-Column" not in json.dumps(kube.get("crd", f"{names.SLO.plural}.{names.GROUP}")["spec"])
    release("uninstall")
    assert kube.get("Deployment", "slo-operator", "slo-operator") is None
    for crd in of_kind(render(), "CustomResourceDefinition"):
        assert "deletionTimestamp" not in kube.get("crd", crd["metadata"]["name"])["metadata"]
    assert kube.get("slo", "kept", namespace)
    assert kube.get(names.LEDGER.name, "kept", namespace)["spec"] == stored
    release("install", CHART)


def test_deleting_the_plain_manifests_keeps_even_a_ledger_in_the_operators_namespace(cluster, kube, release):
    release("uninstall")
    for folder in ("deploy/crds", "deploy"):
        cluster.kubectl("apply", "--server-side", "--force-conflicts", "-k", str(CHECKOUT / folder))
    page = {"apiVersion": names.API_VERSION, "kind": names.LEDGER.name, "metadata": {"name": "kept"}}
    kube.apply(page | {"spec": {"format": 1}}, "slo-operator")

    cluster.kubectl("delete", "-k", str(CHECKOUT / "deploy"))
    assert kube.get("Deployment", "slo-operator", "slo-operator") is None
    holders = kube.get("Namespace", "slo-operator"), kube.get("crd", f"{names.LEDGER.plural}.{names.GROUP}")
    for kept in (*holders, kube.get(names.LEDGER.name, "kept", "slo-operator")):
        assert "deletionTimestamp" not in kept["metadata"]
    release("install", CHART)
