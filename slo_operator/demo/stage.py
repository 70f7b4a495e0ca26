"""Starts everything that the demo needs, and stops it again."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from slo_operator.demo.sandbox import ControlPlane, MissingProgramError, Prometheus, Series, find_program, is_available
from slo_operator.demo.sandbox.server import Server, answers
from slo_operator.demo.screen import Notification, alertmanager_paging
from slo_operator.demo.service import USUAL_ERROR_SHARE, Outage, SampleService, invent_past

SCRAPE_INTERVAL = "1s"
INCIDENTS = {
    "catalog": [
        Outage(days_ago=17, minutes=60, route="/search", error_share=0.5),
        Outage(days_ago=6, minutes=180, route="/reviews", error_share=0.25),
        Outage(days_ago=4, minutes=120, slow_share=0.6),
    ],
    "accounts": [Outage(days_ago=11, minutes=40, error_share=0.9)],
}


class OperatorProcess(Server):
    """The operator, run as a user would run it."""

    def __init__(self, kubeconfig: Path, prometheus: Prometheus) -> None:
        super().__init__()
        self._kubeconfig = kubeconfig
        self._prometheus = prometheus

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


@dataclass(frozen=True)
class Stage:
    cluster: ControlPlane
    prometheus: Prometheus
    operator: OperatorProcess
    checkout: SampleService
    places: dict[str, str]
    """Where the user can look, by name."""

    def check_running(self) -> None:
        for server in (self.cluster, self.prometheus, self.operator):
            server.check_running()


@contextmanager
def set_stage(say: Callable[[str], None], notify: Callable[[Notification], None]) -> Iterator[Stage]:
    with ExitStack() as running:
        checkout = running.enter_context(SampleService("checkout"))
        others = [
            running.enter_context(SampleService("catalog", ("/search", "/product", "/reviews"), rate=15)),
            running.enter_context(SampleService("accounts", ("/login",), rate=5)),
        ]
        for service in others:
            service.break_(USUAL_ERROR_SHARE)
        targets = {service.job: service.address for service in (checkout, *others)}

        try:
            alertmanager = running.enter_context(alertmanager_paging(notify))
        except MissingProgramError as missing:
            alertmanager = None
            say(f"Going on without notifications: {missing}")

        find_program("prometheus")
        history: list[Series] = []
        if is_available("promtool"):
            say("Starting Prometheus with a month of invented history")
            now = int(time.time())
            history = [series for service in others for series in invent_past(service, INCIDENTS[service.job], now)]
        else:
            say("Starting Prometheus, without history because there is no promtool")
        prometheus = running.enter_context(
            Prometheus(
                targets=targets,
                scrape_interval=SCRAPE_INTERVAL,
                alertmanager=alertmanager.address if alertmanager else None,
                history=history,
            )
        )

        say("Starting etcd, the Kubernetes API server and its garbage collector")
        cluster = running.enter_context(ControlPlane())

        say("Starting the operator")
        operator = running.enter_context(OperatorProcess(cluster.kubeconfig, prometheus))
        # SLOViolated is an alert on the operator's own metrics.
        prometheus.set_targets(targets | {"slo-operator": operator.address})

        places = {
            "Try kubectl": f"export KUBECONFIG={cluster.kubeconfig}",
            "": f"{find_program('kubectl')} get slo",
            "Status page": f"{operator.url}/",
            "Metrics": f"{operator.url}/metrics",
            "Operator log": str(operator.folder / "operator.log"),
            "Prometheus": prometheus.url,
            **({"Alertmanager": alertmanager.url} if alertmanager else {}),
        }
        yield Stage(cluster, prometheus, operator, checkout, places)
