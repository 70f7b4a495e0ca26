"""Two tenants share an operator and a confined datasource. One tries each way to the other's series and SLOs."""

import json
import re
import time

import pytest
import requests
import yaml
from click.testing import CliRunner

from slo_operator.api import names
from slo_operator.cli import main
from slo_operator.demo.sandbox import Prometheus
from slo_operator.promql import Matcher, Template
from tests.support.faulty_api_server import FaultyApiServer
from tests.support.faulty_backend import FaultyBackend
from tests.support.operator import Operator
from tests.support.slos import HOUR, condition, service
from tests.support.templates import template, workload
from tests.support.tenants import FROM_ELSEWHERE, reader_token
from tests.support.waiting import wait_for

OURS, THEIRS, WATCHERS = "tenant-a", "tenant-b", "tenant-watchers"
ANY_JOB = {"ratio": {"errors": 'requests_total{code="500"}', "total": "requests_total"}}
INCREASE = "sum(increase(requests_total%s[{{window}}]))"


@pytest.fixture(scope="module")
def backend():
    now = int(time.time())
    history = [
        *service("web", 990, 10, now - 2 * HOUR, now + HOUR, labels=f',namespace="{OURS}",pod="web-0"'),
        *service("web", 500, 500, now - 2 * HOUR, now + HOUR, labels=f',namespace="{THEIRS}",pod="secret-0"'),
    ]
    with Prometheus(history=history) as prometheus, FaultyBackend(prometheus.url) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def config(backend, tmp_path_factory):
    access = {"namespaces": ["tenant-*"], "confine": {"label": "namespace", "except": ["*-watchers"]}}
    datasources = {"default": {"url": backend.url, "access": access}, "other": {"url": backend.url, "access": access}}
    datasources["open"] = {"url": f"{backend.url}/nothing"}
    path = tmp_path_factory.mktemp("tenants") / "config.yaml"
    path.write_text(yaml.safe_dump({"datasources": datasources}))
    return path


@pytest.fixture(scope="module")
def operator(cluster, kube, config):
    for name in (OURS, THEIRS, WATCHERS):
        kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
    flags = "--config", config, "--ui", "--templates", "--rules", "configmap", "--namespace", f"{THEIRS},{WATCHERS}"
    with Operator(cluster, None, OURS, *flags) as running:
        for namespace, name in ((OURS, "own"), (THEIRS, "hidden")):
            kube.apply_slo(name, namespace, slo(indicator=ANY_JOB, target=90, evaluationInterval="1h"))
        kube.wait_for_phase("own", OURS, "Compliant")
        kube.wait_for_phase("hidden", THEIRS, "Violated")
        yield running
        for namespace in (OURS, THEIRS, WATCHERS):
            for item in kube.list("slo", namespace):
                kube.delete("slo", item["metadata"]["name"], namespace)
            wait_for(lambda namespace=namespace: not kube.list("slo", namespace))


def slo(**fields):
    return {"target": 99.99, "window": "1h", "evaluationInterval": "1h"} | fields


def selectors_of(query):
    return Template.parse(f"vector(0) and ({query})" if not query.endswith("]") else f"rate({query})").selectors()


def test_every_kind_reads_only_its_own_series_in_figures_rules_and_searches(operator, kube, backend, config):
    errors, total = INCREASE % '{code="500"}', INCREASE % ""
    kinds = {
        "ratio": {"indicator": ANY_JOB, "groupBy": ["pod"]},
        "expression": {"indicator": {"expression": {"errors": errors, "total": total}}},
        "query": {"metricQuery": f"1 - {errors} / {total}"},
        "subquery": {
            "metricQuery": 'avg_over_time((1 - sum(rate({code="500"}[5m])) / sum(rate({job="web"}[5m])))[1h:])'
        },
        "slices": {"indicator": {"timeSlices": {"query": 'sum(rate({code="500"}[5m])) < bool 1', "slice": "5m"}}},
    }
    backend.requests.clear()
    for name, fields in kinds.items():
        kube.apply_slo(name, OURS, slo(**fields))
    found = {name: wait_for(lambda name=name: evaluated(kube, name)) for name in kinds}
    assert {name: round(status["currentSLI"]) for name, status in found.items()} == dict.fromkeys(kinds, 99) | {
        "slices": 100
    }
    wait_for(lambda: "changes" in kube.get("slo", "ratio", OURS)["status"]["incident"])
    manifest = {"apiVersion": names.API_VERSION, "kind": names.SLO.name, "spec": slo(indicator=ANY_JOB)}
    manifest["metadata"] = {"name": "explained", "namespace": OURS}
    explained = CliRunner().invoke(main, ["explain", "-", "--config", str(config)], input=json.dumps(manifest))
    assert explained.exit_code == 0, explained.output

    rules = [text for item in kube.list("ConfigMap", OURS) for text in item["data"].values() if "groups:" in text]
    asked = [request.query for request in list(backend.requests) if request.query]
    asked += [rule["expr"] for text in rules for group in yaml.safe_load(text)["groups"] for rule in group["rules"]]
    read = {one for query in asked for one in selectors_of(query) if not one.name.startswith("slo")}
    assert {"requests_total", "kube_pod_container_info", ""} <= {one.name for one in read}
    # The other tenant's SLO has queries of its own, which never lack its matcher either.
    assert [one for one in read if not {Matcher("namespace", "=", n) for n in (OURS, THEIRS)} & {*one.matchers}] == []
    assert "secret" not in json.dumps(kube.list("slo", OURS)) + explained.output + "".join(rules)


def evaluated(kube, name, namespace=OURS):
    status = kube.get("slo", name, namespace).get("status", {})
    return "currentSLI" in status and status


FORBIDDEN = {
    "selector": {"indicator": {"boolGauge": {"metric": f'requests_total{{namespace="{THEIRS}"}}'}}},
    "pattern": {"metricQuery": 'sum(requests_total{namespace=~"tenant-.*"})'},
    "subquery": {"metricQuery": f'max_over_time(sum({{namespace!="{OURS}",job="web"}})[5m:])'},
    "info": {"metricQuery": "sum(info(requests_total))"},
    "posing-series": {"metricQuery": f'label_replace(vector(1), "namespace", "{THEIRS}", "", "")'},
    "posing-slo": {"metricQuery": 'count_values("slo_namespace", vector(1))'},
    "posing-alert": {"indicator": ANY_JOB, "alerting": {"page": {"labels": {"namespace": THEIRS}}}},
    "template": {"indicator": ANY_JOB, "alerting": {"annotations": {"x": '{{ print "}}" | query | first | value }}'}}},
    "member": {"indicator": {"composite": {"objectives": [{"name": "hidden", "namespace": THEIRS}]}}},
    "depends": {"indicator": ANY_JOB, "dependsOn": [{"name": "hidden", "namespace": THEIRS}]},
}


def test_asking_for_anything_else_is_forbidden_and_takes_the_rules_away(operator, kube):
    kube.apply_slo("no-depends", OURS, slo(indicator=ANY_JOB))
    wait_for(lambda: kube.get("ConfigMap", names.child_name("no-depends"), OURS))
    for name, fields in FORBIDDEN.items():
        kube.apply_slo(f"no-{name}", OURS, slo(**fields))
    for name in FORBIDDEN:
        refused = kube.wait_for_phase(f"no-{name}", OURS, "Error", "Forbidden")
        assert (condition(refused, "Ready")["status"], "currentSLI" in refused["status"]) == ("False", False)
        assert kube.get("ConfigMap", names.child_name(f"no-{name}"), OURS) is None


def test_an_slo_whose_rules_are_not_replaced_loses_those_from_before_confinement(cluster, kube, backend, config):
    kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": (namespace := "tenant-early")}})
    composite = {"window": "2h", "indicator": {"ratio": None, "composite": {"objectives": [{"name": "unwritable"}]}}}
    edits = {"suspended": ({"suspend": True}, "Pending", "Suspended"), "sum": (composite, "Error", "InvalidSpec")}

    def child(name):
        return kube.get("ConfigMap", names.child_name(name), namespace)

    with Operator(cluster, backend.url, namespace, "--rules", "configmap"):
        for name in ("unwritable", *edits):
            kube.apply_slo(name, namespace, slo(indicator=ANY_JOB, target=50))
            kube.wait_for_phase(name, namespace, "Compliant")
        for name, (edit, *outcome) in edits.items():
            kube.patch("slo", name, namespace, {"spec": edit})
            kube.wait_for_phase(name, namespace, *outcome)
    kube.patch("ConfigMap", names.child_name("unwritable"), namespace, {"immutable": True})
    assert all(map(child, edits))
    with Operator(cluster, None, namespace, "--config", config, "--rules", "configmap"):
        for name, (_, phase, _) in edits.items():
            withdrawn = kube.wait_for_phase(name, namespace, phase, "Withdrawn")
            assert (condition(withdrawn, "AlertsLoaded")["status"], child(name)) == ("False", None)
        wait_for(lambda: (found := child("unwritable")) and not found.get("immutable"))


def test_a_composite_has_no_member_in_another_namespace_and_an_excepted_namespace_reads_all(operator, kube):
    kube.apply_slo("sum", OURS, slo(indicator={"composite": {"objectives": [{"name": "hidden"}]}}))
    kube.wait_for_phase("sum", OURS, "Pending", "MemberUnknown")
    theirs = slo(indicator={"composite": {"objectives": [{"name": "hidden", "namespace": THEIRS}]}})
    kube.apply_slo("of-theirs", WATCHERS, theirs)
    assert wait_for(lambda: evaluated(kube, "of-theirs", WATCHERS))["currentSLI"] == pytest.approx(50, abs=0.1)
    # A datasource that is open to all is no way to the members of one that is not.
    kube.apply_slo("by-another-way", OURS, theirs | {"datasource": "open"})
    kube.wait_for_phase("by-another-way", OURS, "Pending", "MemberUnknown")
    kube.apply_slo("all", WATCHERS, slo(indicator=ANY_JOB))
    assert wait_for(lambda: evaluated(kube, "all", WATCHERS))["currentSLI"] == pytest.approx(74.5, abs=0.1)


def test_a_templates_slos_are_confined_to_the_namespace_of_their_workload(operator, kube):
    """A tenant writes the labels that fill the template in."""
    sides = {"errors": ',code="500"', "total": ""}
    ratio = {side: f'requests_total{{namespace="$(labels.reads)"{more}}}' for side, more in sides.items()}
    match = {"selector": {"matchLabels": {"tenant": "yes"}}}
    for name, reads in {"honest": OURS, "nosy": THEIRS}.items():
        kube.apply(workload(name, labels={"tenant": "yes", "reads": reads}), OURS)
    kube.apply(template("asks", match=match, **slo(indicator={"ratio": ratio})))
    kube.apply(template("any", match=match, **slo(indicator=ANY_JOB)))
    try:
        for name in ("honest-asks", "nosy-any"):
            assert kube.wait_for_phase(name, OURS, "Violated")["status"]["currentSLI"] == 99
        (fault,) = wait_for(lambda: kube.get(names.SLO_TEMPLATE.name, "asks").get("status", {}).get("faults"))
        assert (fault["name"], kube.get("slo", "nosy-asks", OURS)) == ("nosy", None)
        assert f'namespace="{THEIRS}"' in fault["message"]
    finally:
        for name in ("asks", "any"):
            kube.delete(names.SLO_TEMPLATE.name, name)


def ask(operator, path, token=None, **headers):
    with requests.Session() as session:
        session.trust_env = False
        session.mount("http://", FROM_ELSEWHERE)
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        return session.get(f"{operator.url}{path}", headers=headers)


GATE = "/api/v1/gate{}?namespace={}&name={}"


def test_without_a_token_there_is_only_the_gate_s_status_code(operator):
    for token in (None, "not-a-token"):
        for path in (
            "/",
            f"/slos/{OURS}/own",
            "/api/v1/slos",
            f"/api/v1/slos/{OURS}/own",
            GATE.format("", OURS, "own"),
        ):
            answer = ask(operator, path, token)
            assert (answer.status_code, "Compliant" in answer.text) == (401, False)
        checks = [ask(operator, GATE.format("/check", *key), token) for key in ((OURS, "own"), (THEIRS, "hidden"))]
        assert [(answer.status_code, answer.text) for answer in checks] == [(200, ""), (409, "")]


@pytest.mark.parametrize(
    ("headers", "status"), [({}, 200), ({"X-Forwarded-For": "10.0.0.1"}, 401), ({"Host": "a.b"}, 401)]
)
def test_a_port_forward_needs_no_token_but_what_is_passed_on_over_loopback_does(operator, headers, status):
    with requests.Session() as session:
        session.trust_env = False
        assert session.get(f"{operator.url}/api/v1/slos", headers=headers).status_code == status


def test_a_token_sees_its_namespace_and_a_hidden_slo_looks_like_none(operator, cluster, kube):
    token = reader_token(cluster, kube, OURS)
    listed = ask(operator, "/api/v1/slos", token).json()["items"]
    assert {item["metadata"]["namespace"] for item in listed} == {OURS}
    assert {item["metadata"]["namespace"] for item in ask(operator, "/api/v1/gate", token).json()["items"]} == {OURS}
    assert set(re.findall("(?:slos|namespace)/(tenant-[a-z]+)", ask(operator, "/", token).text)) == {OURS}
    paths = (
        "/slos/{}/{}",
        "/api/v1/slos/{}/{}",
        "/api/v1/slos/{}/{}/history",
        "/api/v1/slos?namespace={}&continue=a/{}",
    )
    for path in (*paths, GATE.format("", "{}", "{}"), GATE.format("/check", "{}", "{}")):
        hidden, absent = (
            ask(operator, path.format(*key), token) for key in ((THEIRS, "hidden"), ("tenant-c", "absent"))
        )
        same = absent.text.replace("tenant-c", THEIRS).replace("absent", "hidden")
        assert (hidden.status_code, hidden.text.partition("<footer")[0]) == (
            absent.status_code,
            same.partition("<footer")[0],
        )


def test_a_trusted_proxy_names_the_user_and_signing_in_fails_closed(operator, cluster, kube, config, tmp_path):
    reader_token(cluster, kube, OURS)
    flags = "--config", config, "--api", "--auth", "proxy", "--leader-elect", "--lease-name", "held"
    lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": "held"}}
    kube.apply(lease | {"spec": {"holderIdentity": "another", "leaseDurationSeconds": 3600}}, OURS)
    with (
        FaultyApiServer(cluster, tmp_path) as api_server,
        Operator(
            cluster, None, f"{OURS},{THEIRS}", *flags, "--lease-namespace", OURS, kubeconfig=api_server.kubeconfig
        ) as standby,
        requests.Session() as proxy,
    ):
        proxy.trust_env = False

        def as_user(name, groups=""):
            return proxy.get(
                f"{standby.url}/api/v1/slos", headers={"X-Forwarded-User": name, "X-Forwarded-Groups": groups}
            )

        assert {item["metadata"]["namespace"] for item in as_user("one", f"x, {OURS}-readers").json()["items"]} == {
            OURS
        }
        assert (as_user("two").json()["items"], as_user("").status_code) == ([], 401)
        assert (
            ask(
                standby, "/api/v1/slos", **{"X-Forwarded-User": "one", "X-Forwarded-Groups": "system:masters"}
            ).status_code
            == 401
        )
        with api_server.hanging():
            assert as_user("three", "system:masters").status_code == 503


def test_the_operator_does_not_start_with_credentials_that_are_for_nobody_in_particular(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(
        yaml.safe_dump({"datasources": {"mimir": {"url": "http://127.0.0.1:1", "headers": {"X-Api-Key": "k3y"}}}})
    )
    refused = CliRunner().invoke(main, ["run", "--config", str(config)])
    assert (refused.exit_code, "k3y" in refused.output) == (2, False)
    assert "datasources.mimir" in refused.output
    assert 'access: {namespaces: ["*"]}' in refused.output
