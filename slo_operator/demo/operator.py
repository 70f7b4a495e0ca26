"""The operator, run as a user would run it."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from slo_operator.sandbox import Prometheus
from slo_operator.sandbox.loopback import answers
from slo_operator.sandbox.server import Server

SCRAPE_INTERVAL = "1s"


class OperatorProcess(Server):
    def __init__(self, kubeconfig: Path, prometheus: Prometheus) -> None:
        super().__init__()
        self._kubeconfig = kubeconfig
        self._prometheus = prometheus

    @property
    def log_file(self) -> Path:
        return self.folder / "operator.log"

    def start(self) -> None:
        command = [
            *(sys.executable, "-m", "slo_operator", "run"),
            *("--prometheus-url", self._prometheus.url),
            *("--listen", self.address),
            *("--rules", "directory", "--rules-dir", str(self._prometheus.rules_dir)),
            "--ui",
            *("--scrape-interval", SCRAPE_INTERVAL),
        ]
        # Settings meant for a real cluster must not reach this one, nor lead it there.
        ignored = ("SLO_OPERATOR_", "KUBERNETES_")
        env = {name: value for name, value in os.environ.items() if not name.startswith(ignored)}
        env |= {"KUBECONFIG": str(self._kubeconfig), "NO_PROXY": "*", "no_proxy": "*"}
        self._spawn("operator", command, env).wait_until(lambda: answers(f"{self.url}/readyz"))
