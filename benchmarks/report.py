"""Times `report -A` of 300 SLOs on a real API server. With the path of another checkout, it runs that too, in turn."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import THIS_CHECKOUT, measure
from benchmarks.scale import create, original
from slo_operator.demo.sandbox import ControlPlane, Prometheus
from slo_operator.ledger.periods import Period
from tests.support.kube import Kube
from tests.support.slos import DAY, NOW, service, spec
from tests.support.stage import new_namespace

SLOS, DAYS = 300, 92


def main(other: str | None = None) -> None:
    checkouts = [THIS_CHECKOUT, Path(other)] if other else [THIS_CHECKOUT]
    with Prometheus(history=service("two", 1999, 1, NOW - DAYS * DAY, NOW, 300)) as prometheus:
        slo = original(prometheus, spec("two", window=f"{DAYS}d"), NOW)
    with ControlPlane() as cluster, tempfile.TemporaryDirectory() as bytecode:
        create(kube := Kube(cluster), new_namespace(kube), SLOS, [slo])
        os.environ["KUBECONFIG"] = str(cluster.kubeconfig)
        for output in ("markdown", "html", "json", "csv"):
            arguments = "report", "-A", "--period", str(Period.last_month(NOW - DAY)), "-o", output
            measure(f"report -A -o {output}, {SLOS} SLOs", checkouts, Path(bytecode), *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
