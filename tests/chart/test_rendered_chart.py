import json
import subprocess
from pathlib import PurePosixPath

import pytest
import yaml

from slo_operator.cli import main
from slo_operator.cli.run import command as run
from slo_operator.demo.sandbox import find_program
from slo_operator.prometheus.config import DatasourceConfig, load_config
from tests.support.chart import CHART, CHECKOUT, HelmError, arguments_of, helm, manifests_in, of_kind, pod_of, render

NO_CRDS = {"crds": {"install": False}}


def example(name):
    return yaml.safe_load((CHART / "examples" / f"{name}.yaml").read_text())


def options_of(manifests):
    """As the operator's own command line reads them."""
    subcommand, *arguments = arguments_of(manifests)
    assert subcommand == "run"
    return run.make_context("run", arguments, **main.context_settings).params


def granted(role):
    return {(resource, verb) for rule in role["rules"] for resource in rule["resources"] for verb in rule["verbs"]}


@pytest.fixture(scope="module")
def default():
    return render()


def test_workloads_are_readable_only_with_templates_and_labels_are_exported_only_if_named():
    def readable(manifests):
        roles = of_kind(manifests, "ClusterRole")
        return {"services", "deployments", "namespaces"} & {
            r for role in roles for rule in role["rules"] for r in rule["resources"]
        }

    plain, fleet = render(), render({"templates": {"enabled": True}, "exportLabels": ["team", "a.b/c"]})
    assert (len(readable(plain)), len(readable(fleet))) == (0, 3)
    assert set(arguments_of(fleet)) - set(arguments_of(plain)) == {"--templates", "--export-labels=team,a.b/c"}


def test_two_replicas_elect_a_leader_and_listen_on_the_probed_port(default):
    options, (container,) = options_of(default), pod_of(default)["spec"]["containers"]
    assert of_kind(default, "Deployment")[0]["spec"]["replicas"] == 2
    assert options["leader_elect"]
    assert options["listen"] == ("", container["ports"][0]["containerPort"])
    assert of_kind(default, "PodDisruptionBudget")


def test_what_needs_other_crds_or_affects_workloads_is_off_by_default(default):
    assert not {found["apiVersion"].partition("/")[0] for found in default} & {
        "monitoring.coreos.com",
        "grafana.integreatly.org",
        "admissionregistration.k8s.io",
    }
    assert "--ui" not in arguments_of(default)


def test_the_crds_are_the_projects_own_and_no_tool_prunes_them(default):
    originals = [yaml.safe_load(path.read_text()) for path in sorted(CHECKOUT.glob("crds/*.yaml"))]
    crds = of_kind(default, "CustomResourceDefinition")
    assert [crd["spec"] for crd in crds] == [crd["spec"] for crd in originals]
    for crd in crds:
        assert crd["metadata"]["annotations"] == {
            "helm.sh/resource-policy": "keep",
            "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
            "kustomize.toolkit.fluxcd.io/prune": "disabled",
        }


def test_values_reach_the_operators_options():
    values = {
        "namespaces": ["shop", "123"],
        "selector": "shard in (a, b)",
        "rules": {"mode": "configmap", "labels": {"release": "x", "tier": "1"}},
        "scrapeInterval": "1m",
        "grafanaUrl": "https://grafana.example.com/#a",
        "externalUrl": "https://slo.example.com",
        "ui": {"enabled": True},
    }
    wanted = {
        "namespaces": ("shop", "123"),
        "selector": "shard in (a, b)",
        "rules": "configmap",
        "rule_labels": {"release": "x", "tier": "1", "slo-operator.dev/rules": "true"},
        "scrape_interval": 60,
        "external_url": "https://slo.example.com",
        "grafana_url": "https://grafana.example.com/#a",
        "ui": True,
    }
    assert wanted.items() <= options_of(render(NO_CRDS | values)).items()


def test_listed_namespaces_get_roles_and_nothing_is_bound_cluster_wide():
    manifests = render(NO_CRDS | {"namespaces": ["shop", "123"]})
    assert not of_kind(manifests, "ClusterRoleBinding")
    bound = {binding["metadata"]["namespace"] for binding in of_kind(manifests, "RoleBinding")}
    assert bound == {"shop", "123", "slo-operator"}


@pytest.mark.parametrize(
    ("mode", "children"),
    [
        ("auto", {"prometheusrules"}),
        ("prometheusrule", {"prometheusrules"}),
        ("configmap", {"configmaps"}),
        ("none", set()),
    ],
)
def test_the_operator_may_write_only_the_children_of_its_rules_mode(mode, children):
    (role,) = of_kind(render(NO_CRDS | {"rules": {"mode": mode}, "rbac": {"aggregate": False}}), "ClusterRole")
    assert {resource for resource, verb in granted(role) if verb == "create"} == {
        "errorbudgetledgers",
        "events",
        *children,
    }


def test_editors_write_slos_but_neither_maintenance_nor_ledgers(default):
    label = "rbac.authorization.k8s.io/aggregate-to-edit"
    (role,) = (role for role in of_kind(default, "ClusterRole") if label in role["metadata"]["labels"])
    assert {resource for resource, _ in granted(role)} == {"servicelevelobjectives"}


def test_datasources_become_a_file_that_the_operator_accepts_with_its_secrets_mounted(default, tmp_path):
    manifests = render(NO_CRDS | example("datasources"))
    options, pod = options_of(manifests), pod_of(manifests)
    (config,) = of_kind(manifests, "ConfigMap")
    (tmp_path / "config.yaml").write_text(config["data"][options["config"].name])
    datasources = load_config(tmp_path / "config.yaml", options["prometheus_url"])
    volumes = {volume["name"]: volume for volume in pod["spec"]["volumes"]}
    mounted = {mount["mountPath"]: volumes[mount["name"]] for mount in pod["spec"]["containers"][0]["volumeMounts"]}

    assert set(datasources) == {"default", "long-term"}
    assert mounted[str(options["config"].parent)]["configMap"]["name"] == config["metadata"]["name"]
    token_folder = PurePosixPath(datasources["long-term"].bearer_token_file).parent
    assert mounted[str(token_folder)]["secret"]["secretName"] == "mimir"
    assert pod["metadata"]["annotations"] != pod_of(default)["metadata"]["annotations"], "a change must restart it"


def test_the_default_datasources_own_url_wins_over_the_charts_default():
    manifests = render(NO_CRDS | {"datasources": {"default": {"url": "http://thanos:9090"}}})
    assert options_of(manifests)["prometheus_url"] is None


def test_the_operator_is_scraped_by_a_service_monitor_where_that_kind_is_served_and_else_by_annotations():
    def scraped(values, *served):
        manifests = manifests_in(helm("template", "slo-operator", CHART, *served, values=NO_CRDS | values))
        monitors = [monitor["metadata"]["labels"].get("release") for monitor in of_kind(manifests, "ServiceMonitor")]
        return monitors, pod_of(manifests)["metadata"]["annotations"].get("prometheus.io/port")

    served = "--api-versions=monitoring.coreos.com/v1/ServiceMonitor"
    assert scraped({"rules": {"labels": {"release": "stack"}}}, served) == (["stack"], None)
    assert scraped({}) == scraped({"serviceMonitor": {"enabled": False}}, served) == ([], "8080")


def test_kube_prometheus_stack_picks_up_the_metrics_the_rules_and_the_dashboards():
    manifests = render(NO_CRDS | example("kube-prometheus-stack"))
    (monitor,), (rule,), (service,) = (of_kind(manifests, k) for k in ("ServiceMonitor", "PrometheusRule", "Service"))
    shipped = [json.loads(text) for found in of_kind(manifests, "ConfigMap") for text in found["data"].values()]

    for labels in (monitor["metadata"]["labels"], rule["metadata"]["labels"], options_of(manifests)["rule_labels"]):
        assert labels["release"] == "kube-prometheus-stack"
    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["spec"]["endpoints"] == [{"port": "http", "interval": "30s", "honorLabels": True}]
    assert rule["spec"] == yaml.safe_load((CHART / "files/operator-rules.yaml").read_text())
    assert shipped
    assert shipped == [json.loads(path.read_text()) for path in sorted(CHECKOUT.glob("dashboards/*.json"))]


def test_the_grafana_operator_gets_the_same_dashboards():
    manifests = render(NO_CRDS | {"dashboards": {"grafanaOperator": {"enabled": True}}})
    shipped = [json.loads(dashboard["spec"]["json"]) for dashboard in of_kind(manifests, "GrafanaDashboard")]
    assert shipped
    assert shipped == [json.loads(path.read_text()) for path in sorted(CHECKOUT.glob("dashboards/*.json"))]


@pytest.mark.parametrize(
    ("given", "labels"), [({}, {"dashboards": "grafana"}), ({"matchLabels": {"app": "mine"}}, {"app": "mine"})]
)
def test_a_selector_of_grafanas_replaces_the_default_one(given, labels):
    manifests = render(NO_CRDS | {"dashboards": {"grafanaOperator": {"enabled": True, "instanceSelector": given}}})
    assert of_kind(manifests, "GrafanaDashboard")[0]["spec"]["instanceSelector"] == {"matchLabels": labels}


def test_a_further_shard_shares_no_object_with_the_first(default):
    first, further = (
        {(found["kind"], found["metadata"]["name"]) for found in manifests}
        for manifests in (default, render(example("further-shard"), release="b"))
    )
    assert not first & further


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"replicaCount": 1}, "replicaCount"),
        ({"rules": {"mode": "crd"}}, "mode"),
        ({"rules": {"mode": "directory"}}, "rules.directory"),
        ({"namespaces": [""]}, "namespaces"),
        ({"prometheusUrl": ""}, "prometheusUrl"),
    ],
)
def test_a_mistake_in_the_values_is_refused_by_name(values, named):
    with pytest.raises(HelmError, match=named):
        render(NO_CRDS | values)


def kustomized(folder):
    command = [find_program("kubectl"), "kustomize", CHECKOUT / folder]
    return manifests_in(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def test_the_plain_manifests_are_the_chart_and_its_namespace(default):
    plain = kustomized("deploy/crds") + kustomized("deploy")
    assert sorted(found["kind"] for found in plain) == sorted(["Namespace", *(found["kind"] for found in default)])
    assert pod_of(plain)["spec"] == pod_of(default)["spec"]


def test_deleting_the_plain_manifests_takes_no_crd_and_no_namespace():
    kinds = {found["kind"] for found in kustomized("deploy")}
    assert "Deployment" in kinds
    assert not kinds & {"CustomResourceDefinition", "Namespace"}


@pytest.mark.parametrize(
    ("mode", "resources"),
    [("vmrule", {"vmrules"}), ("gmp", {"rules"}), ("ruler", set()), ("configmap", {"configmaps"})],
)
def test_each_way_to_deliver_rules_gets_its_own_rights_and_only_config_maps_the_sidecars_label(mode, resources):
    manifests = render({"rules": {"mode": mode}, "rbac": {"aggregate": False}})
    rules = [rule for role in of_kind(manifests, "ClusterRole") for rule in role["rules"]]
    others = [rule for rule in rules if "delete" in rule["verbs"] and rule["apiGroups"] != ["slo-operator.dev"]]
    assert {resource for rule in others for resource in rule["resources"]} == resources
    assert ("--rule-labels=slo-operator.dev/rules=true" in arguments_of(manifests)) == (mode == "configmap")


WITH_RULER = {"datasources": {"default": {"rules": {"ruler": {"url": "http://mimir"}}}}}


@pytest.mark.parametrize(
    ("values", "objects"),
    [
        ({}, []),
        ({"rules": {"mode": "gmp"}}, [("operatorconfigs", "config", "get")]),
        (WITH_RULER, [("namespaces", "kube-system", "get")]),
        (WITH_RULER | {"clusterName": "eu"}, []),
    ],
)
def test_beyond_its_namespaces_the_operator_may_get_only_the_object_that_its_rules_need(values, objects):
    manifests = render(NO_CRDS | {"namespaces": ["shop"], "rbac": {"aggregate": False}} | values)
    rules = [rule for role in of_kind(manifests, "ClusterRole") for rule in role["rules"]]
    assert [(*rule["resources"], *rule["resourceNames"], *rule["verbs"]) for rule in rules] == objects


def test_a_file_archive_is_on_its_claim():
    manifests = render({"clusterName": "eu", "archive": {"url": "file:///archive", "existingClaim": "record"}})
    pod = pod_of(manifests)["spec"]
    assert {"--archive=file:///archive", "--cluster-name=eu"} <= set(arguments_of(manifests))
    assert {"name": "archive", "mountPath": "/archive"} in pod["containers"][0]["volumeMounts"]
    assert {"name": "archive", "persistentVolumeClaim": {"claimName": "record"}} in pod["volumes"]


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"archive": {"url": "s3://record"}}, "needs clusterName"),
        ({"clusterName": "eu", "archive": {"url": "file:///archive"}}, "archive.existingClaim"),
        ({"clusterName": "eu", "archive": {"url": "record"}}, "archive.url"),
    ],
)
def test_an_archive_that_cannot_work_is_refused(values, named):
    with pytest.raises(HelmError, match=named):
        render(values)


CREDENTIALS = [
    {"bearerTokenFile": "/token"},
    {"google": {}},
    {"headers": {"X-Api-Key": "k"}},
    {"url": "https://me:k@mimir"},
    {"url": "https://mimir?access_token=k"},
    {"tls": {"certFile": "/c", "keyFile": "/k"}},
]


@pytest.mark.parametrize("source", CREDENTIALS)
def test_the_chart_and_the_operator_agree_on_what_needs_access_stated(source):
    source = {"url": "https://mimir", **source}
    assert DatasourceConfig.model_validate(source).has_credentials
    with pytest.raises(HelmError, match=r'(?s)datasources.mimir has credentials.*access: \{namespaces: \["\*"\]\}'):
        render({"datasources": {"mimir": source}})


def test_a_tenant_header_is_no_credential_and_stated_access_is_enough():
    open_to_all = {"url": "https://mimir?team=token", "headers": {"X-Scope-OrgID": "shop"}}
    assert not DatasourceConfig.model_validate(open_to_all).has_credentials
    stated = {"url": "https://mimir", "google": {}, "access": {"namespaces": ["*"]}}
    assert of_kind(render({"datasources": {"open": open_to_all, "stated": stated}}), "ConfigMap")


def test_only_scrapers_reach_the_port_and_only_the_page_brings_callers_and_reviews(default):
    def admitted(manifests):
        (policy,) = of_kind(manifests, "NetworkPolicy")
        return set(policy["spec"]["ingress"][0]["from"][0]["namespaceSelector"]["matchExpressions"][0]["values"])

    with_page = render({"ui": {"enabled": True}, "prometheusUrl": "http://query.thanos.svc.cluster.local:9090"})
    assert {"monitoring", "slo-operator"} <= admitted(default)
    assert {"thanos", "flagger-system"} <= admitted(with_page) - admitted(default)
    assert ["tokenreviews" in str(manifests) for manifests in (default, with_page)] == [False, True]
