"""Times the status page's list with 5,000 SLOs, from the request to the HTML. Exits 1 if the goal is missed."""

from __future__ import annotations

import asyncio
import statistics
import sys
import time
from typing import Any, cast

from aiohttp.test_utils import make_mocked_request

from slo_operator.controller.cache import ClusterCache
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Raw
from slo_operator.settings import AuthSettings
from slo_operator.times import format_time
from slo_operator.web.clusters import WatchedCluster
from slo_operator.web.live_view import LiveView
from slo_operator.web.pages import routes
from slo_operator.web.sign_in import Access

SLOS = 5000
RUNS = 9
GOAL = 0.25


def stored_slo(index: int) -> Raw:
    name, remaining = f"service-{index}", index * 37 % 110 - 10
    metadata = {"name": name, "namespace": f"team-{index % 200}", "uid": name, "resourceVersion": "1", "generation": 1}
    ratio = {"errors": f'requests_total{{job="{name}",code=~"5.."}}', "total": f'requests_total{{job="{name}"}}'}
    spec = {"description": f"{name} answers.", "target": 99, "window": "30d", "indicator": {"ratio": ratio}}
    status = {
        "phase": "Compliant" if remaining >= 0 else "Violated",
        "observedGeneration": 1,
        "target": 99,
        "currentSLI": 99 + remaining / 100,
        "errorBudget": {"remaining": remaining},
        "validUntil": format_time(time.time() + 900),
    }
    return {"metadata": metadata, "spec": spec, "status": status}


async def main() -> bool:
    store = ClusterCache("")
    for index in range(SLOS):
        store.slos.on_event("ADDED", stored_slo(index))
    # The list never asks the API server.
    listing: Any = routes([WatchedCluster(LiveView(store, cast(Kube, None)))], Access(settings=AuthSettings("none")))[
        0
    ].handler
    medians = []
    for path in ("/", "/?q=service-4", "/?phase=Compliant&page=40"):
        seconds = []
        for _ in range(RUNS):
            request, began = make_mocked_request("GET", path), time.perf_counter()
            await listing(request)
            seconds.append(time.perf_counter() - began)
        medians.append(statistics.median(seconds))
        print(f"{path:28} {medians[-1] * 1000:4.0f} ms, at most {max(seconds) * 1000:.0f}")
    return max(medians) < GOAL


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main()) else 1)
