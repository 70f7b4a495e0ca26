"""Applies the example SLOs, deploys a bad version, rolls it back, and follows what the operator makes of that."""

import contextlib
import math
import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from queue import Empty, SimpleQueue

from slo_operator.api import names
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.api.status import Phase
from slo_operator.demo.sandbox import ControlPlane, MissingProgramError, Prometheus, Series, find_program, is_available
from slo_operator.demo.sandbox.control_plane import Change, watch
from slo_operator.demo.sandbox.server import Server, answers
from slo_operator.demo.screen import Notification, Screen, alertmanager_paging, phase_trail
from slo_operator.demo.service import USUAL_ERROR_SHARE, Outage, SampleService, invent_past

SCRAPE_INTERVAL = "1s"
INCIDENTS = {
    "catalog": [
        Outage(days_ago=17, minutes=60, route="/search", error_share=0.5),
        Outage(days_ago=6, minutes=180, route="/reviews", error_share=0.25),
        Outage(days_ago=4, minutes=120, slow_share=0.6),
    ],
    "accounts": [Outage(days_ago=11, minutes=40, error_share=0.9)],
    # So that acme has missed last month too, whatever today's date is.
    "api": [Outage(days_ago=days, minutes=100, route="acme", error_share=0.5) for days in (5, 25, 45)],
}
CUSTOMERS = ("acme", "globex", "initech", "hooli", "umbrella")
CHECKOUT = ("default", "checkout-availability")
TIME_TO_READ = 4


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
            running.enter_context(SampleService("api", CUSTOMERS, rate=5, label="customer")),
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


def run_demo(screen: Screen, duration: float | None) -> None:
    with set_stage(screen.say, screen.notified) as stage, screen.live(), contextlib.suppress(_TimeIsUp):
        screen.list_places(stage.places)
        Story(stage, screen, math.inf if duration is None else duration).tell()


class _TimeIsUp(Exception):
    pass


class Story:
    def __init__(self, stage: Stage, screen: Screen, duration: float) -> None:
        self._stage, self._screen = stage, screen
        self._end = time.monotonic() + duration
        self._changes: SimpleQueue[Change] = SimpleQueue()
        self._slos: dict[tuple[str, str], ServiceLevelObjective] = {}
        self._phases: dict[tuple[str, str], list[Phase]] = defaultdict(list)
        self._causes: dict[tuple[str, str], list[object]] = {}

    def tell(self) -> None:
        stage, screen = self._stage, self._screen
        self._start_watching()
        # A counter seen only once could be of any age, so the first evaluation needs a few scrapes behind it.
        self._follow_until(lambda: stage.prometheus.query('count_over_time(up{job="checkout"}[1m]) > 3'))

        screen.say("Applying the example SLOs", style="bold")
        stage.cluster.kubectl("apply", "-f", "-", stdin=files(__package__).joinpath("objectives.yaml").read_text())
        self._follow_to(Phase.COMPLIANT)
        self._follow_for(TIME_TO_READ)
        self._follow_until(lambda: "Alertmanager" not in stage.places or stage.prometheus.can_notify())
        screen.show_table()

        screen.say("Deploying checkout 1.4.3, in which every request to /pay fails", style="bold")
        stage.checkout.deploy("1.4.3")
        stage.checkout.break_(1, "/pay")
        self._follow_to(Phase.VIOLATED)
        self._follow_until(lambda: self._causes.get(CHECKOUT))
        self._follow_until(lambda: "Alertmanager" not in stage.places or screen.has_paged)
        self._follow_for(TIME_TO_READ)
        screen.show_table()

        screen.say("Rolling checkout back. Its errors leave the window within a minute", style="bold")
        stage.checkout.deploy("1.4.2")
        stage.checkout.mend()
        self._follow_to(Phase.COMPLIANT)
        screen.show_table()

        screen.say(f"{CHECKOUT[1]} went ", phase_trail(self._phases[CHECKOUT]), style="bold")
        screen.say("The cluster is yours to try. Ctrl-C stops everything")
        self._follow_for(math.inf)

    def _follow_to(self, phase: Phase) -> None:
        self._follow_until(lambda: self._phases[CHECKOUT][-1:] == [phase])

    def _follow_for(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        self._follow_until(lambda: time.monotonic() >= until)

    def _follow_until(self, reached: Callable[[], object]) -> None:
        while True:
            self._stage.check_running()
            if reached():
                return
            if time.monotonic() >= self._end:
                self._screen.show_table()
                raise _TimeIsUp
            with contextlib.suppress(Empty):
                self._show(self._changes.get(timeout=0.2))

    def _show(self, change: Change) -> None:
        slo = ServiceLevelObjective.model_validate(change["object"])
        key = slo.metadata.namespace, slo.metadata.name
        self._slos[key] = slo
        if slo.status and slo.status.phase and self._phases[key][-1:] != [slo.status.phase]:
            self._phases[key].append(slo.status.phase)
            self._screen.phase_changed(slo, self._phases[key])
        incident = slo.status.incident if slo.status else None
        causes: list[object] = [cause.labels for cause in (incident and incident.causes) or ()]
        causes += (causes and incident and incident.changes) or ()
        if incident and causes and causes != self._causes.get(key):
            self._screen.found_causes(slo, incident)
        self._causes[key] = causes
        if change["type"] == "DELETED":
            del self._slos[key]
            self._phases.pop(key, None)
            self._screen.say(f"{slo.metadata.name}: deleted")
        self._screen.update_table(self._slos.values())

    def _start_watching(self) -> None:
        """A watch, because polling would miss the phases that last only a moment."""
        changes = watch(self._stage.cluster, f"/apis/{names.API_VERSION}/{names.SLO.plural}")

        def pass_on() -> None:
            for change in changes:
                self._changes.put(change)

        threading.Thread(target=pass_on, daemon=True).start()
