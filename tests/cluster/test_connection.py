"""Reaching the API server as kubectl would."""

import pytest
import yaml

from slo_operator.demo.sandbox import free_port
from slo_operator.kube.credentials import proxy_for
from tests.support.operator import Operator
from tests.support.slos import spec

PROXY = "http://proxy.example:3128"


@pytest.mark.parametrize(
    ("server", "no_proxy", "expected"),
    [
        ("https://10.96.0.1:443", "localhost, 10.96.0.0/12", None),
        ("https://[fd00::1]:443", "fd00::/8", None),
        ("https://api.corp.example", ".corp.example", None),
        ("https://127.0.0.1:6443", "", None),
        ("https://10.200.0.1", "10.96.0.0/12,.corp.example", PROXY),
    ],
)
def test_no_proxy_takes_names_and_address_ranges(monkeypatch, server, no_proxy, expected):
    monkeypatch.setenv("https_proxy", PROXY)
    monkeypatch.setenv("no_proxy", no_proxy)
    assert proxy_for(server) == expected


def edited(cluster, folder, server=(), user=None):
    config = yaml.safe_load(cluster.kubeconfig.read_text())
    config["clusters"][0]["cluster"].update(server)
    config["users"][0]["user"] = user or config["users"][0]["user"]
    (folder / "kubeconfig").write_text(yaml.safe_dump(config))
    return folder / "kubeconfig"


def test_watches_and_writes_use_the_tls_server_name_and_pass_by_the_proxy(cluster, kube, namespace, steady, tmp_path):
    # The certificate is not for this spelling of the address.
    server = {"server": cluster.url.replace("127.0.0.1", "[::ffff:127.0.0.1]"), "tls-server-name": "kubernetes"}
    env = {"https_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": "::ffff:0:0/96"}
    with Operator(
        cluster, steady.url, namespace, "--rules", "none", kubeconfig=edited(cluster, tmp_path, server), env=env
    ):
        kube.apply_slo("shop", namespace, spec("healthy", window="1h"))
        kube.wait_for_phase("shop", namespace, "Compliant", timeout=15)
