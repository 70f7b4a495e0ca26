"""The operator as users run it: a process of its own."""

import json
import os
import sys

from prometheus_client.parser import text_string_to_metric_families

from slo_operator.demo.sandbox.server import Server, answers, fetch


class Metrics(list):
    """The samples of one scrape, each with `name`, `labels` and `value`."""

    def select(self, name, /, **labels):
        return [sample for sample in self if sample.name == name and labels.items() <= sample.labels.items()]

    def value(self, name, /, **labels):
        """The sum of the matching samples, or None when there are none."""
        found = self.select(name, **labels)
        return sum(sample.value for sample in found) if found else None


class Operator(Server):
    """`with Operator(cluster, prometheus.url, namespace, "--workers", "2") as operator`. `start` runs it again.

    A namespace of None watches all. With `wait=False`, starting does not wait for /readyz.
    """

    def __init__(self, cluster, prometheus_url, namespace, *flags, kubeconfig=None, env=None, wait=True):
        super().__init__()
        self.flags = [
            *(["--prometheus-url", prometheus_url] if prometheus_url else []),
            *(["--namespace", namespace] if namespace else []),
            *("--listen", self.address, "--log-format", "json"),
            *map(str, flags),
        ]
        self._env = {"KUBECONFIG": str(kubeconfig or cluster.kubeconfig), **(env or {})}
        self._wait = wait

    def __exit__(self, *exception):
        if self._processes and "PYTEST_VERSION" in os.environ:
            # pytest shows this when the test has failed.
            print(f"--- operator {self.address}", *self.output().splitlines()[-200:], sep="\n", file=sys.stderr)
        super().__exit__(*exception)

    def _prepare(self):
        (self.folder / "operator.log").touch()

    def start(self):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("SLO_OPERATOR_")}
        command = [sys.executable, "-m", "slo_operator", "run", *self.flags]
        self.process = self._spawn("operator", command, inherited | self._env)
        if self._wait:
            self.process.wait_until(self.is_ready, timeout=240)

    def is_ready(self):
        return answers(f"{self.url}/readyz")

    def is_healthy(self):
        return answers(f"{self.url}/healthz")

    def metrics(self):
        families = text_string_to_metric_families(fetch(f"{self.url}/metrics").decode())
        return Metrics(sample for family in families for sample in family.samples)

    def writes(self):
        """How many it has made of each kind but the Lease."""
        return [s.value for s in self.metrics().select("slo_operator_writes_total") if s.labels["kind"] != "Lease"]

    def output(self):
        """All that it has printed, over all its runs."""
        return (self.folder / "operator.log").read_text(errors="replace")

    def logs(self, **fields):
        """The JSON log records that have these fields, over all its runs."""
        whole_lines = self.output().split("\n")[:-1]
        records = (json.loads(line) for line in whole_lines if line.startswith("{") and line.endswith("}"))
        return [record for record in records if fields.items() <= record.items()]

    def signal(self, number):
        self.process.signal(number)

    def kill(self):
        return self.process.kill()

    def terminate(self, grace=20):
        return self.process.terminate(grace)
