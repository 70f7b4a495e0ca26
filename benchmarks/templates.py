"""Times one template over 500 Services: all their SLOs, a new Service's, an edit, and the template's deletion."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable

import psutil

from slo_operator.api import names
from slo_operator.demo.sandbox import ControlPlane, Prometheus
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.slos import DAY, HOUR, NOW, service, spec
from tests.support.templates import template, workload
from tests.support.waiting import wait_for

SERVICES, LATER = 500, 9


def seconds_until(condition: Callable[[], object], began: float, interval: float = 0.5) -> float:
    wait_for(condition, 900, interval=interval)
    return time.monotonic() - began


def main() -> None:
    jobs = [f"service-{number}" for number in range(SERVICES + LATER)]
    history = (series for job in jobs for series in service(job, 1999, 1, NOW - DAY - HOUR, NOW + 2 * HOUR, step=120))
    with (
        ControlPlane() as cluster,
        Prometheus(history=history) as prometheus,
        Operator(cluster, prometheus.url, None, "--templates") as operator,
    ):
        kube = Kube(cluster)

        def is_ready(count: int) -> bool:
            found = kube.get(names.SLO_TEMPLATE.name, "web")
            status = found.get("status", {})
            return (status.get("observedGeneration"), status.get("ready")) == (found["metadata"]["generation"], count)

        def are_compliant() -> bool:
            return operator.metrics().value("slo_phase", phase="Compliant") == SERVICES + 1

        def apply(**fields: float) -> None:
            kube.apply(template("web", match={"selector": {"matchLabels": {"tier": "web"}}}, window="1d", **fields))

        kube.apply_slo("own", "default", spec(jobs[0], window="1d", evaluationInterval="1m"))
        for job in jobs[:SERVICES]:
            kube.apply(workload(job, labels={"tier": "web"}))
        began = time.monotonic()
        apply()
        print(f"{SERVICES} SLOs exist after {seconds_until(lambda: is_ready(SERVICES), began):.1f} s")
        print(f"All are Compliant after {seconds_until(are_compliant, began, 2):.1f} s")

        made, evaluated = [], []
        for job in jobs[SERVICES:]:
            began = time.monotonic()
            kube.apply(workload(job, labels={"tier": "web"}))
            made.append(seconds_until(lambda job=job: kube.get("slo", f"{job}-web", "default"), began, 0.02))
            kube.wait_for_phase(f"{job}-web", "default", "Compliant")
            evaluated.append(time.monotonic() - began)
        for what, seconds in (("exists", made), ("is Compliant", evaluated)):
            print(f"A new Service's SLO {what}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")

        began = time.monotonic()
        apply(target=99)
        print(f"An edit has reached all after {seconds_until(lambda: is_ready(len(jobs)), began):.1f} s")
        print(f"Resident: {psutil.Process(operator.process.pid).memory_info().rss / 1e6:.0f} MB")
        began = time.monotonic()
        kube.delete(names.SLO_TEMPLATE.name, "web")
        print(f"All are gone after {seconds_until(lambda: len(kube.list('slo', 'default')) == 1, began, 2):.1f} s")
        assert kube.get("slo", "own", "default")


if __name__ == "__main__":
    main()
