"""Times `suggest` on a week of forty services among 50,000 other series, and checks its SLOs in a cluster."""

from __future__ import annotations

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import chain, cycle

import psutil
import yaml

from slo_operator.demo.sandbox import ControlPlane, Prometheus, Series
from tests.support.backends import prometheus_version
from tests.support.fleet import REPORTERS, SimulatedService, lookalikes, series
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.slos import DAY, HOUR

SERVICES, OTHER_SERIES, OTHER_METRICS = 40, 50_000, 500
NAMESPACES = ("shop", "billing", "search")
# The series run on past the present, so that they are live however long the backfill takes.
END = int(time.time()) // HOUR * HOUR + 2 * HOUR + 7
TIMES = range(END - 7 * DAY - 2 * HOUR, END, 60)


def fleet() -> list[SimulatedService]:
    kinds = [[name] for name in REPORTERS if "dotted" not in name or prometheus_version() == "3"]
    kinds += [["probe"], ["nginx", "istio"], ["traefik", "client"]]
    services = []
    for number, reporters, ratio in zip(range(SERVICES), cycle(kinds), cycle((0.00002, 0.0002, 0.0005, 0.002, 0.005))):
        outages = [range(END - 3 * DAY, END - 3 * DAY + 1200)] * (number % 3 == 0)
        ratio /= 300 if reporters == ["probe"] else 1
        services.append(
            SimulatedService(NAMESPACES[number % 3], f"app-{number // 2}", reporters, TIMES, ratio, outages)
        )
    return services


def other_series() -> Iterator[Series]:
    """Sparse: a sample every twelve hours, and every five minutes around the present."""
    times = [*range(TIMES[0], END - 3 * HOUR, 12 * HOUR), *range(END - 2 * HOUR, END, 300)]
    shapes = ("container_thing{}_total", "kube_thing{}_info", "node_thing{}_bytes", "app_thing{}_total", "app_level{}")
    for number in range(OTHER_SERIES):
        metric = number % OTHER_METRICS
        name = shapes[metric % len(shapes)].format(metric)
        labels = {"namespace": NAMESPACES[number % 3], "job": f"other-{number % 7}", "pod": f"pod-{number}"}
        yield series(name, **labels, **({"status": "running"} if metric % 4 == 0 else {})), times, range(len(times))


def main() -> None:
    services = fleet()
    history = chain(*(service.history() for service in services), lookalikes(TIMES), other_series())
    with Prometheus(history=history) as prometheus:
        (server,) = (child for child in psutil.Process().children(recursive=True) if child.name() == "prometheus")
        command = [sys.executable, "-m", "slo_operator", "suggest", "--prometheus-url", prometheus.url]
        began, cpu = time.monotonic(), sum(server.cpu_times()[:2])
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        print(f"suggest: {time.monotonic() - began:.1f} s, and {sum(server.cpu_times()[:2]) - cpu:.1f} s of server CPU")
        found = {}
        for text in output.split("\n---\n"):
            slo = yaml.safe_load(text)
            kind = "slow" if "latency" in slo["spec"]["indicator"] else "failed"
            found[slo["metadata"]["namespace"], slo["spec"]["service"], kind] = slo["metadata"]["name"], text
        expected = {
            (s.namespace, s.name, kind): s for s in services for kind in ("failed", "slow")[: 1 + s.has_latency]
        }
        assert found.keys() == expected.keys(), found.keys() ^ expected.keys()
        paging = sum(not re.search("paged: 0 ", text) for _, text in found.values())
        print(f"{len(found)} SLOs for {len(services)} services, of which {paging} would have paged")

        with ControlPlane() as cluster, Operator(cluster, prometheus.url, None, "--rules", "none"):
            for namespace in NAMESPACES:
                cluster.kubectl("create", "namespace", namespace)
            cluster.kubectl("apply", "-f", "-", stdin=output)
            kube, errors = Kube(cluster), []
            for key, (name, text) in found.items():
                status = kube.wait_for_phase(name, key[0], "Compliant", timeout=300)["status"]
                bad, total = expected[key].truth(key[2], 0, time.time())
                attained = float(re.findall(r"Attained: ([\d.]+)%", text)[0])
                errors += [abs(sli - 100 * (1 - bad / total)) for sli in (status["currentSLI"], attained)]
            print(f"All Compliant. The evidence and the status are within {max(errors):.4f} points of the true SLI")


if __name__ == "__main__":
    main()
