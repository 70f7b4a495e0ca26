"""`helm upgrade` on a real API server that serves no PrometheusRule, from the values of 7fe76bd's chart."""

import shutil

import pytest
import yaml

from slo_operator.api import names
from slo_operator.demo.sandbox import Prometheus
from tests.support.chart import CHART, CHECKOUT, HelmError, arguments_of, helm, manifests_in
from tests.support.operator import Operator
from tests.support.prometheus_rule import remove_prometheus_rule_crd
from tests.support.slos import HOUR, NOW, condition, service, spec
from tests.support.waiting import wait_for

RELEASED_VALUES = CHECKOUT / "tests/compat/7fe76bd/chart-values.yaml"


@pytest.fixture
def release(cluster, kube, namespace, tmp_path):
    """Runs a helm command on a release that has the earlier defaults, which is what `--reuse-values` keeps."""

    def run(*arguments, values=None):
        return helm(*arguments, f"--namespace={namespace}", f"--kubeconfig={cluster.kubeconfig}", values=values)

    remove_prometheus_rule_crd(kube)
    earlier = shutil.copytree(CHART, tmp_path / "earlier")
    shutil.copy(RELEASED_VALUES, earlier / "values.yaml")
    run("install", "slo-operator", earlier, values={"namespaces": [namespace], "rbac": {"aggregate": False}})
    yield run
    run("uninstall", "slo-operator")


def may_write_config_maps(kube, namespace, verb="create"):
    user = f"system:serviceaccount:{namespace}:slo-operator"
    asked = {"user": user, "resourceAttributes": {"namespace": namespace, "resource": "configmaps", "verb": verb}}
    review = kube.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": asked})
    return review["status"]["allowed"]


def test_auto_works_without_a_right_to_config_maps_and_keeps_it_only_where_rules_are_in_them(
    cluster, kube, namespace, release
):
    release("upgrade", "slo-operator", CHART, "--reuse-values")
    assert not may_write_config_maps(kube, namespace)
    flags = arguments_of(manifests_in(release("get", "manifest", "slo-operator")))[1:]
    flags = [flag for flag in flags if not flag.startswith(("--listen", "--prometheus-url"))]
    account = cluster.kubeconfig_for(namespace, "slo-operator")
    with (
        Prometheus(history=service("web", 1999, 1, NOW - 2 * HOUR, NOW + 2 * HOUR)) as prometheus,
        Operator(cluster, prometheus.url, None, *flags, "--lease-namespace", namespace, kubeconfig=account) as operator,
    ):
        kube.apply_slo("web", namespace, spec("web", window="1h"))
        alerts = condition(kube.wait_for_phase("web", namespace, "Compliant", "NoOutput"), "AlertsLoaded")
        assert (alerts["status"], "set rules.mode" in alerts["message"]) == ("False", True)
        assert not operator.logs(level="error")

    metadata = {"name": names.child_name("web"), "labels": {names.SLO_LABEL: "web"}}
    kube.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}, namespace)
    release("upgrade", "slo-operator", CHART)
    wait_for(lambda: may_write_config_maps(kube, namespace))


def test_with_credentials_an_upgrade_changes_nothing_until_the_printed_line_is_added(kube, namespace, release):
    def upgrade(**source):
        source |= {"url": "https://mimir", "bearerTokenFile": "/token"}
        release("upgrade", "slo-operator", CHART, "--reuse-values", values={"datasources": {"mimir": source}})

    def state():
        pod = kube.get("Deployment", "slo-operator", namespace)["spec"]
        return pod, kube.get("ConfigMap", "slo-operator", namespace), release("history", "slo-operator")

    before = state()
    with pytest.raises(HelmError, match=r"datasources\.mimir has credentials") as refusal:
        upgrade()
    assert state() == before
    upgrade(**yaml.safe_load(next(line for line in str(refusal.value).splitlines() if "access:" in line)))
    assert "confine" in kube.get("ConfigMap", "slo-operator", namespace)["data"]["config.yaml"]


def test_a_change_of_mode_leaves_the_right_to_remove_the_former_rules_until_the_next_upgrade(kube, namespace, release):
    def rights_after(mode):
        release("upgrade", "slo-operator", CHART, "--reuse-values", values={"rules": {"mode": mode}})
        return lambda: [verb for verb in ("create", "list", "delete") if may_write_config_maps(kube, namespace, verb)]

    for mode, expected in (("configmap", 3), ("vmrule", 2), ("vmrule", 0)):
        rights = rights_after(mode)
        wait_for(lambda rights=rights, expected=expected: rights() == ["create", "list", "delete"][3 - expected :])
