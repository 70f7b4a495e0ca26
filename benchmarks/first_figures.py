"""Times a new SLO from `kubectl apply` to its first figures over 30 days, and weighs the idle operator."""

from __future__ import annotations

import json
import statistics
import time

import psutil

from slo_operator.api import names
from slo_operator.demo.sandbox import ControlPlane, Prometheus
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.slos import DAY, HOUR, NOW, service, spec

RUNS = 9
PODS = 3


def main() -> None:
    pods = (f',instance="pod-{pod}"' for pod in range(PODS))
    history = [
        series for pod in pods for series in service("shop", 1999, 1, NOW - 31 * DAY, NOW + 2 * HOUR, labels=pod)
    ]
    with (
        ControlPlane() as cluster,
        Prometheus(history=history) as prometheus,
        Operator(cluster, prometheus.url, None) as operator,
    ):
        kube, process, seconds = Kube(cluster), psutil.Process(operator.process.pid), []
        print(f"Resident with no SLO: {process.memory_info().rss / 1e6:.0f} MB")
        for run in range(RUNS):
            manifest = {"apiVersion": names.API_VERSION, "kind": names.SLO.name, "metadata": {"name": f"shop-{run}"}}
            cluster.kubectl(
                "apply", "-f", "-", stdin=json.dumps(manifest | {"spec": spec("shop", evaluationInterval="1m")})
            )
            applied = time.monotonic()
            status = kube.wait_for_phase(f"shop-{run}", "default", "Compliant")["status"]
            seconds.append(time.monotonic() - applied)
            assert status["window"]["coverage"] == 100
        print(f"First figures: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")
        print(f"Resident with {RUNS} SLOs: {process.memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
