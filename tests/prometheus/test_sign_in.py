"""Each way of signing in, against a service that checks it, lets it expire, and refuses."""

import json
import logging
import os
import sys
import time

import pytest
from click.testing import CliRunner

from slo_operator.cli import main
from slo_operator.demo.sandbox import Prometheus, free_port
from slo_operator.problems import BackendUnauthorized, BackendUnavailable
from slo_operator.prometheus import sign_in
from tests.support import clouds
from tests.support.promtool import slo
from tests.support.slos import HOUR, NOW, condition, datasource, ratio, service, spec, status_of

CLOUDS = [
    clouds.OAuth2,
    clouds.OAuth2InTheBody,
    clouds.Google,
    clouds.GoogleByDefault,
    clouds.GoogleFromAWS,
    clouds.Azure,
    clouds.AzureWithASecret,
    clouds.Amazon,
]


@pytest.fixture(scope="module")
def prometheus():
    with Prometheus(history=service("shop", 1999, 1, NOW - 3 * HOUR, NOW)) as server:
        yield server


@pytest.fixture(autouse=True)
def only_explicit_credentials(monkeypatch, tmp_path):
    """No SDK may look for a metadata service, or for this machine's credentials."""
    for name in [
        name for name in os.environ if name.startswith(("AWS_", "AZURE_", "GOOGLE_")) or "proxy" in name.lower()
    ]:
        monkeypatch.delenv(name)
    for name, value in {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true", "HOME": str(tmp_path)}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sign_in, "ASK_AT_MOST_EVERY", 0)


@pytest.fixture(params=CLOUDS, ids=lambda kind: kind.__name__)
def cloud(request, prometheus, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    with request.param(prometheus.url, tmp_path) as cloud:
        for name, value in cloud.env.items():
            monkeypatch.setenv(name, value)
        yield cloud
    logged = "".join(record.getMessage() for record in caplog.get_records("call"))
    assert not [secret for secret in (clouds.SECRET, *cloud.issued) if secret in logged]


def test_a_command_signs_in_once_and_gives_the_figures(cloud, tmp_path):
    (config := tmp_path / "config.yaml").write_text(json.dumps({"datasources": {"default": cloud.config}}))
    manifest = json.dumps(slo(window="1h", indicator=ratio("shop")))
    done = CliRunner().invoke(
        main, ["evaluate", "-", "--config", config, "--at", str(NOW), "-o", "json"], input=manifest
    )
    assert json.loads(done.stdout)["items"][0]["status"]["events"] == {"bad": 60, "total": 120_000}
    assert (len(cloud.issued), cloud.refused_queries) == (1, 0)


async def test_a_token_is_renewed_before_it_ends_and_after_it_is_revoked(cloud):
    cloud.lifetime = 3
    with datasource(**cloud.config) as backend:
        assert "requests_total" not in await backend.get("/api/v1/metadata", dict, metric="a b")
        (first_ends,) = cloud.issued.values()
        while len(cloud.issued) == 1:
            assert await backend.instant("requests_total", NOW)
        assert time.time() < first_ends
        assert cloud.refused_queries == 0
        cloud.issued.clear()
        assert await backend.instant("requests_total", NOW)


@pytest.mark.parametrize("cloud", [clouds.OAuth2], indirect=True)
async def test_a_token_serves_to_its_end_while_renewal_is_refused(cloud):
    cloud.lifetime = 2
    with datasource(**cloud.config) as backend:
        await backend.instant("vector(1)", NOW)
        cloud.refuses, (ends,) = True, cloud.issued.values()
        with pytest.raises(BackendUnauthorized, match="cannot sign in"):
            await query_until_it_fails(backend)
        assert time.time() > ends - 0.5


async def query_until_it_fails(backend):
    while True:
        await backend.instant("vector(1)", NOW)


async def test_a_refusal_is_in_the_status_without_the_secret(cloud):
    cloud.refuses = True
    status = await status_of(spec=spec("shop"), at=NOW, **cloud.config)
    assert (status["phase"], condition(status)["reason"]) == ("Error", "BackendUnauthorized")
    assert clouds.SECRET not in json.dumps(status)


async def test_a_wrong_amazon_key_is_refused(prometheus, tmp_path, monkeypatch):
    with clouds.Amazon(prometheus.url, tmp_path) as cloud:
        for name, value in (cloud.env | {"AWS_SECRET_ACCESS_KEY": "another"}).items():
            monkeypatch.setenv(name, value)
        with datasource(**cloud.config) as backend, pytest.raises(BackendUnauthorized):
            await backend.instant("vector(1)", NOW)


async def test_a_token_service_that_is_down_is_no_refusal(prometheus, tmp_path):
    cloud = clouds.OAuth2(prometheus.url, tmp_path)
    cloud.config["oauth2"]["tokenUrl"] = f"http://127.0.0.1:{free_port()}/token"
    with cloud, datasource(**cloud.config) as backend, pytest.raises(BackendUnavailable, match="token service"):
        await backend.instant("vector(1)", NOW)


@pytest.mark.parametrize(("method", "extra"), [("sigv4", "aws"), ("google", "google"), ("azure", "azure")])
def test_a_missing_extra_is_named_by_the_commands_that_need_it(method, extra, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, f"{sign_in.__name__}.{method}", None)
    (config := tmp_path / "config.yaml").write_text(
        f"datasources: {{default: {{url: 'http://127.0.0.1:1', {method}: }}}}"
    )
    done = CliRunner().invoke(main, ["evaluate", "-", "--config", config], input=json.dumps(slo()))
    assert (done.exit_code, f"datasources.default.{method}: needs the extra {extra}" in done.stderr) == (1, True)
    assert CliRunner().invoke(main, ["render", "-", "--config", config], input=json.dumps(slo())).exit_code == 0
