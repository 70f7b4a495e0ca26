"""TLS, client certificates and basic auth, against Prometheus's own web configuration."""

import bcrypt
import pytest

from slo_operator.demo.sandbox import Prometheus
from slo_operator.problems import BackendUnauthorized, BackendUnavailable, Problem
from tests.support.certificates import self_signed
from tests.support.slos import datasource


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A Prometheus that wants all three, and the settings that satisfy it."""
    folder = tmp_path_factory.mktemp("tls")
    (server_cert, server_key), (client_cert, client_key) = self_signed(folder, "server"), self_signed(folder, "client")
    (folder / "password").write_text("open sesame")
    tls = {"cert_file": server_cert, "key_file": server_key, "client_ca_file": client_cert}
    web_config = {
        "tls_server_config": tls | {"client_auth_type": "RequireAndVerifyClientCert"},
        "basic_auth_users": {"slo": bcrypt.hashpw(b"open sesame", bcrypt.gensalt(4)).decode()},
    }
    settings = {
        "tls": {"caFile": server_cert, "certFile": client_cert, "keyFile": client_key},
        "basicAuth": {"username": "slo", "passwordFile": str(folder / "password")},
    }
    with Prometheus(web_config=web_config) as prometheus:
        yield prometheus.url, settings


async def ask(url, settings):
    with datasource(url, **settings) as backend:
        return (await backend.instant("vector(7)", 1000))[0].value


async def test_the_right_settings_get_an_answer(guarded):
    assert await ask(*guarded) == 7


async def test_a_wrong_user_is_unauthorized(guarded):
    url, settings = guarded
    with pytest.raises(BackendUnauthorized):
        await ask(url, settings | {"basicAuth": settings["basicAuth"] | {"username": "other"}})


async def test_an_unknown_server_certificate_is_refused(guarded):
    url, settings = guarded
    with pytest.raises(BackendUnavailable, match="TLS handshake"):
        await ask(url, settings | {"tls": settings["tls"] | {"caFile": None}})


async def test_without_a_client_certificate_there_is_no_answer(guarded):
    url, settings = guarded
    # In TLS 1.3 the server's alert races with its closing the connection.
    with pytest.raises(Problem, match=r"client certificate|cannot be reached|TLS handshake"):
        await ask(url, settings | {"tls": {"caFile": settings["tls"]["caFile"]}})
