"""Measures how late one namespace's evaluations are, while all queries of another namespace's SLOs time out."""

import argparse
import time
from itertools import pairwise

from slo_operator.demo.sandbox import ControlPlane, Prometheus
from tests.support.faulty_backend import FaultyBackend
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.slos import HOUR, service, spec
from tests.support.stage import new_namespace

INTERVAL, CALM = 5, 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hanging", type=int, default=200, help="SLOs whose queries time out")
    parser.add_argument("--seconds", type=int, default=90)
    options, now = parser.parse_args(), int(time.time())
    history = [one for n in range(CALM) for one in service(f"calm{n}", 1999, 1, now - 2 * HOUR, now + HOUR)]
    with ControlPlane() as cluster, Prometheus(history=history) as prometheus, FaultyBackend(prometheus.url) as backend:
        kube = Kube(cluster)
        calm, noisy = new_namespace(kube), new_namespace(kube)
        with Operator(cluster, backend.url, None, "--rules", "none") as operator, backend.hang("noisy") as hanging:
            for number in range(CALM):
                kube.apply_slo(
                    f"calm{number}", calm, spec(f"calm{number}", window="1h", evaluationInterval=f"{INTERVAL}s")
                )
                kube.wait_for_phase(f"calm{number}", calm, "Compliant")
            for number in range(options.hanging):
                kube.apply_slo(f"noisy{number}", noisy, spec(f"noisy{number}", window="1h", evaluationInterval="5s"))
            seen, end = {f"calm{number}": [] for number in range(CALM)}, time.time() + options.seconds
            asked = len(backend.requests)
            while time.time() < end:
                for request in backend.requests[asked : (asked := len(backend.requests))]:
                    for name, times in seen.items():
                        if f'"{name}"' in request.query and not (times and time.time() - times[-1] < 1):
                            times.append(time.time())
                time.sleep(0.05)
            failed = operator.metrics().value("slo_operator_reconciles_total", result="retry") or 0
    gaps = [
        later - earlier for times in seen.values() for earlier, later in pairwise([end - options.seconds, *times, end])
    ]
    print(f"{hanging.hits} queries hung, and {failed:.0f} reconciles failed by then.")
    print(f"{sum(map(len, seen.values()))} evaluations of {CALM * options.seconds // INTERVAL} due.")
    print(f"The latest came {max(gaps) - INTERVAL:.1f} s late.")


if __name__ == "__main__":
    main()
