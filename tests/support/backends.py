"""The backends that the counting is tested on."""

import json
import math
import re
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from itertools import islice
from urllib.parse import urlencode

import pytest

from slo_operator.demo.sandbox import Prometheus, free_port
from slo_operator.demo.sandbox.monitoring import samples
from slo_operator.demo.sandbox.server import HOST, Server, answers, fetch
from tests.support.quirky_backend import QuirkyBackend

SAMPLES_PER_REQUEST = 200_000
THANOS = shutil.which("thanos")
NO_THANOS = "needs thanos on PATH: neither conda-forge nor Debian 12 has it"


class VictoriaMetrics(Server):
    def __init__(self, *, history=(), flags=()):
        super().__init__()
        self._unsent = samples(history)
        self._flags = flags

    def _prepare(self):
        (self.folder / "data").mkdir()

    def start(self):
        flags = {"storageDataPath": self.folder / "data", "httpListenAddr": self.address, "retentionPeriod": "10y"}
        # Its cache assumes that the past does not change, and importing history changes it.
        process = self._spawn_with_flags("victoria-metrics", flags, "-search.disableCache", *self._flags)
        process.wait_until(lambda: answers(f"{self.url}/health"))
        while batch := list(islice(self._unsent, SAMPLES_PER_REQUEST)):
            lines = (f"{series} {value} {round(time * 1000)}\n" for series, time, value in batch)
            fetch(f"{self.url}/api/v1/import/prometheus", "".join(lines).encode(), {"Content-Type": "text/plain"})
            # It stores no NaN.
            series, time, _ = next(sample for sample in reversed(batch) if not math.isnan(float(sample[2])))
            process.wait_until(partial(self._is_searchable, series, time))

    def _is_searchable(self, series, time):
        fetch(f"{self.url}/internal/force_flush")
        query = urlencode({"match[]": series, "start": int(time) - 1, "end": int(time) + 1})
        found = fetch(f"{self.url}/api/v1/export?{query}").splitlines()
        return any(round(time * 1000) in json.loads(line)["timestamps"] for line in found)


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
