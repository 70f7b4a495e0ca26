"""Several datasources in one operator, and their secrets."""

import json

import pytest
import yaml

from slo_operator.api import names
from tests.support.faulty_backend import FaultyBackend
from tests.support.slos import condition, spec
from tests.support.stage import staged
from tests.support.waiting import wait_for

SECRETS = ("url-password", "url-parameter", "header-value", "bearer-value", "body-secret")


@pytest.fixture(scope="module")
def remote(steady):
    with FaultyBackend(steady.url) as backend:
        yield backend


@pytest.fixture(scope="module")
def stage(cluster, steady, remote, tmp_path_factory):
    folder = tmp_path_factory.mktemp("config")
    (folder / "token").write_text("bearer-value\n")
    datasources = {
        "remote": {
            "url": remote.url.replace("//", "//user:url-password@") + "?key=url-parameter",
            "headers": {"X-Scope-OrgID": "header-value"},
            "bearerTokenFile": str(folder / "token"),
            "maxConcurrency": 2,
            "access": {"namespaces": ["test-*"]},
        },
        "private": {"url": steady.url, "namespaces": ["elsewhere"]},
        "scoped": {"url": steady.url, "matchers": {"job": "failing"}, "rules": {"labels": {"ruler": "scoped"}}},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump({"datasources": datasources}))
    flags = ("--config", folder / "config.yaml", "--workers", 2, "--log-level", "debug", "--rule-labels", "ruler=main")
    with staged(cluster, steady.url, *flags, "--rules", "configmap") as stage:
        yield stage


def rules_of(stage, name):
    return stage.get(names.child_name(name), "ConfigMap")


def test_a_namespace_cannot_use_a_datasource_that_is_not_for_it(stage):
    stage.apply("nosy", spec("healthy", datasource="private"))
    assert (
        "Use one of: remote, scoped, default"
        in condition(stage.reaches("nosy", "Error", "UnknownDatasource"))["message"]
    )


def test_matchers_narrow_every_selector_and_rules_go_only_to_their_own_ruler(stage):
    everything = {"ratio": {"errors": 'requests_total{code="500"}', "total": "requests_total"}}
    stage.apply("scoped", spec("", window="1h", indicator=everything, datasource="scoped"))
    stage.apply("homeless", spec("healthy", window="1h", datasource="remote"))
    assert stage.reaches("scoped", "Violated")["status"]["currentSLI"] == 99
    assert rules_of(stage, "scoped")["metadata"]["labels"]["ruler"] == "scoped"
    stage.reaches("homeless", "Compliant")
    homeless = rules_of(stage, "homeless")
    (text,) = homeless["data"].values()
    assert homeless["metadata"]["labels"]["ruler"] == "main"
    assert ("slo_verdict_burn_rate" in text, "requests_total" in text) == (True, False)


def test_a_datasource_that_hangs_slows_no_other(stage, remote):
    with remote.hang() as hanging:
        for number in range(8):
            stage.apply(f"stuck-{number}", spec("healthy", window="1h", datasource="remote"))
        wait_for(lambda: hanging.hits >= 2)
        stage.apply("free", spec("healthy", window="1h"))
        stage.reaches("free", "Compliant", timeout=10)
        assert hanging.hits == 2
        stage.clear()


def test_no_secret_reaches_a_log_a_status_an_event_or_a_metric(stage, remote):
    echo = {"status": "error", "errorType": "bad_data", "error": f"parse error: {' '.join(SECRETS)}"}
    stage.apply("leaky", spec("healthy", window="1h", datasource="remote"))
    seen = []
    for status, reason in [(400, "QueryFailed"), (403, "BackendUnauthorized"), (500, "BackendUnavailable")]:
        with remote.answer(status=status, body=echo):
            stage.annotate("leaky", "reconcile", str(status))
            slo = stage.reaches("leaky", "Error", reason)
        seen += [slo, stage.kube.events(slo), stage.operator.metrics()]
    request = remote.requests[-1]
    assert (request.headers["Authorization"], request.params["key"]) == ("Bearer bearer-value", "url-parameter")
    everything = json.dumps(seen) + stage.operator.output()
    assert [secret for secret in SECRETS if secret in everything] == []
