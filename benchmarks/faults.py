"""Times how long the operator takes to work again after each kind of failure."""

from __future__ import annotations

import itertools
import signal
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from slo_operator.demo.sandbox import ControlPlane, Prometheus
from tests.support.faulty_api_server import FaultyApiServer
from tests.support.operator import Operator
from tests.support.slos import spec
from tests.support.stage import Stage, staged, steady_history
from tests.support.waiting import wait_for

FLAGS = ("--rules", "none", "--leader-elect", "--lease-namespace", "default")
_TARGETS = (round(99 + step / 100, 2) for step in itertools.count())


def timed(what: str, stage: Stage, fail: Callable[[], object]) -> None:
    """From the failure until an edit made right after it has been evaluated."""
    began = time.monotonic()
    fail()
    stage.patch("shop", {"spec": {"target": next(_TARGETS)}})
    assert stage.reaches("shop", "Compliant", timeout=120)["status"]["window"]["coverage"] == 100
    print(f"{what:48}{time.monotonic() - began:5.1f} s", flush=True)


def failovers(cluster: ControlPlane, stage: Stage) -> None:
    first = stage.operator
    with Operator(cluster, stage.backend.url, stage.namespace, *FLAGS) as second:
        timed("kill -9 of the leader", stage, first.kill)
        first.start()
        timed("SIGTERM to the leader", stage, second.terminate)
        second.start()
        written = first.writes()
        timed("SIGSTOP of the leader", stage, lambda: first.signal(signal.SIGSTOP))
        first.signal(signal.SIGCONT)
        wait_for(lambda: "is lost" in first.output())
        assert first.writes() == written
        print("  and when it wakes it writes nothing")
    wait_for(lambda: first.metrics().value("slo_operator_leader"))


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        ControlPlane() as cluster,
        Prometheus(history=steady_history()) as prometheus,
        FaultyApiServer(cluster, Path(folder)) as api,
        staged(cluster, prometheus.url, *FLAGS, kubeconfig=api.kubeconfig) as stage,
    ):
        stage.apply("shop", spec("healthy", evaluationInterval="1m"))
        stage.reaches("shop", "Compliant")
        failovers(cluster, stage)
        timed("409 and 429 from the API server", stage, lambda: api.refusals.extend([409, 429, 409, 429]))
        timed("410 Gone", stage, api.expire_watches)
        timed("a rotated token", stage, lambda: (api.rotate_token("second"), api.expire_watches()))
        timed("a watch that goes silent", stage, api.silence_watches)
        timed("an API server restart, its own start included", stage, cluster.restart_apiserver)
        timed("503 from the backend", stage, lambda: stage.backend.answer(status=503, times=1))
        timed("a backend that hangs", stage, lambda: stage.backend.hang(times=1))


if __name__ == "__main__":
    main()
