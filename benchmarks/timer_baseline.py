"""The baseline for CPU: one kopf timer per SLO that sends one small query and patches the status.

Its arguments are the Prometheus URL, the namespace, the interval, and the time to ask about if that is not now.
"""

from __future__ import annotations

import sys
import time
from typing import Any

import kopf
from prometheus_api_client import PrometheusConnect

from slo_operator.api import names
from slo_operator.times import format_time


def main(url: str, namespace: str, interval: str, at: str = "") -> None:
    prometheus = PrometheusConnect(url=url)

    @kopf.timer(names.GROUP, names.VERSION, names.SLO.plural, interval=float(interval))
    def evaluate(spec: kopf.Spec, patch: kopf.Patch, **_: Any) -> None:
        result = prometheus.custom_query(f"sum({spec['indicator']['ratio']['total']})", {"time": at} if at else {})
        patch.status["events"] = {"bad": 0, "total": float(result[0]["value"][1])}
        patch.status["lastEvaluationTime"] = format_time(time.time())
        print("evaluated", flush=True)

    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    kopf.run(settings=settings, standalone=True, namespaces=[namespace])


if __name__ == "__main__":
    main(*sys.argv[1:])
