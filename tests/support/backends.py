"""The backends that the counting is tested on."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from slo_operator.demo.sandbox import Prometheus, VictoriaMetrics, free_port
from slo_operator.demo.sandbox.server import HOST, Server, answers, fetch
from tests.support.quirky_backend import QuirkyBackend

THANOS = shutil.which("thanos")
NO_THANOS = "needs thanos on PATH: neither conda-forge nor Debian 12 has it"


class Thanos(Server):
    """Thanos Query with a replica label, over a sidecar."""

    def __init__(self, prometheus):
        super().__init__()
        self._prometheus = prometheus

    def start(self):
        store, sidecar = (f"{HOST}:{free_port()}" for _ in range(2))
        beside = [f"--prometheus.url={self._prometheus.url}", f"--grpc-address={store}", f"--http-address={sidecar}"]
        self._spawn("sidecar", [THANOS, "sidecar", *beside]).wait_until(lambda: answers(f"http://{sidecar}/-/ready"))
        above = [f"--endpoint={store}", f"--grpc-address={HOST}:{free_port()}", f"--http-address={self.address}"]
        query = self._spawn("query", [THANOS, "query", "--query.replica-label=replica", *above])
        query.wait_until(lambda: answers(f"{self.url}/-/ready") and b"job" in fetch(f"{self.url}/api/v1/labels"))


@contextmanager
def thanos(history):
    with Prometheus(history=history, external_labels={"replica": "a"}) as prometheus, Thanos(prometheus) as query:
        yield query


@contextmanager
def with_quirks(history):
    with Prometheus(history=history) as prometheus, QuirkyBackend(prometheus.url) as proxy:
        yield proxy


def prometheus_version():
    if path := shutil.which("prometheus"):
        said = subprocess.run([path, "--version"], capture_output=True, text=True)
        return "".join(re.findall(r"version (\d)", said.stdout + said.stderr)[:1])
    return ""


# The sandbox takes the Prometheus on PATH if there is one, so putting version 3 there runs every test on it.
BACKENDS = [
    pytest.param(lambda history: Prometheus(history=history), id=f"prometheus{prometheus_version()}"),
    pytest.param(lambda history: VictoriaMetrics(history=history), id="victoria-metrics"),
    pytest.param(with_quirks, id="quirks"),
    pytest.param(thanos, id="thanos", marks=pytest.mark.skipif(not THANOS, reason=NO_THANOS)),
]
