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


def evaluations(operator, namespace, seconds):
    """Return the times at which each SLO of the namespace had new figures, with the start and the end."""
    began, last, seen = time.time(), {}, {}
    while time.time() < began + seconds:
        for sample in operator.metrics().select("slo_last_evaluation_timestamp_seconds", slo_namespace=namespace):
            name = sample.labels["slo"]
            if last.get(name) != sample.value:
                last[name] = sample.value
                seen.setdefault(name, []).append(time.time())
        time.sleep(0.25)
    return [[*times, time.time()] for times in seen.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hanging", type=int, default=200, help="SLOs whose queries time out")
    parser.add_argument("--seconds", type=int, default=120)
    options, now = parser.parse_args(), int(time.time())
    history = [one for n in range(CALM) for one in service(f"calm{n}", 1999, 1, now - 2 * HOUR, now + HOUR)]
    with ControlPlane() as cluster, Prometheus(history=history) as prometheus, FaultyBackend(prometheus.url) as backend:
        kube = Kube(cluster)
        calm, noisy = new_namespace(kube), new_namespace(kube)
        with Operator(cluster, backend.url, None, "--rules", "none") as operator, backend.hang("noisy") as hanging:
            for name in (f"calm{number}" for number in range(CALM)):
                kube.apply_slo(name, calm, spec(name, window="1h", evaluationInterval=f"{INTERVAL}s"))
                kube.wait_for_phase(name, calm, "Compliant")
            for name in (f"noisy{number}" for number in range(options.hanging)):
                kube.apply_slo(name, noisy, spec(name, window="1h", evaluationInterval=f"{INTERVAL}s"))
            seen = evaluations(operator, calm, options.seconds)
            failed = operator.metrics().value("slo_operator_reconciles_total", result="retry") or 0
    assert len(seen) == CALM
    print(f"{hanging.hits} queries hung, and {failed:.0f} reconciles failed by then.")
    print(f"{sum(len(times) - 2 for times in seen)} evaluations of {CALM * options.seconds // INTERVAL} due.")
    longest = max(later - earlier for times in seen for earlier, later in pairwise(times))
    print(f"The longest time between two was {longest:.1f} s, at an interval of {INTERVAL} s.")


if __name__ == "__main__":
    main()
