"""Credentials from a kubeconfig."""

import json

import pytest

from slo_operator.kube.credentials import load_credentials
from slo_operator.kube.objects import KubeError

API_VERSION = "client.authentication.k8s.io/v1"


def plugin(script):
    return {"exec": {"apiVersion": API_VERSION, "command": "sh", "args": ["-c", script]}}


@pytest.fixture(autouse=True)
def kubeconfig(tmp_path, monkeypatch):
    answer = json.dumps({"apiVersion": API_VERSION, "kind": "ExecCredential", "status": {"token": "granted"}})
    users = {
        "failing": plugin("echo 'run: cloud login' >&2; exit 1"),
        "working": plugin(f"echo '{answer}'"),
        "anonymous": {},
    }
    config = {
        "current-context": "anonymous",
        "clusters": [{"name": "local", "cluster": {"server": "http://127.0.0.1:8001"}}],
        "contexts": [{"name": name, "context": {"cluster": "local", "user": name}} for name in users],
        "users": [{"name": name, "user": user} for name, user in users.items()],
    }
    (tmp_path / "config").write_text(json.dumps(config))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))


async def test_a_failing_exec_plugin_is_named_and_its_words_are_logged(caplog):
    with pytest.raises(KubeError, match="kubeconfig's exec plugin gave no credentials"):
        await load_credentials("failing")
    assert "run: cloud login" in caplog.text


async def test_an_exec_plugin_gives_its_token():
    assert (await load_credentials("working")).authorization == "Bearer granted"


async def test_a_user_without_credentials_is_accepted_as_behind_kubectl_proxy():
    assert (await load_credentials()).authorization is None
