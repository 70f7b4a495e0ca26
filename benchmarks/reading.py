"""What reading costs this process: a backfill, and then an hour of evaluations a minute apart, with no cluster."""

import argparse
import asyncio
import time
import tracemalloc
from collections.abc import Mapping

from benchmarks import services
from benchmarks.history import END, fleet_prometheus
from benchmarks.metering import Meter
from slo_operator.demo.sandbox import Prometheus
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.ledger.filling import LedgerFiller
from slo_operator.memory import tune_memory
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.datasource import Datasource
from slo_operator.times import DAY, HOUR, MINUTE
from tests.support.slos import objective, spec

BEGIN = END - HOUR - 20 * MINUTE + 17


async def measure(prometheus: Prometheus, slos: Mapping[str, services.Spec], *, weigh: bool = False) -> None:
    requests, meter = [], Meter(prometheus)
    backend = Datasource("default", DatasourceConfig(url=prometheus.url), lambda *query: requests.append(query))
    for name, slo in slos.items():
        compiled, filler, context = objective(slo), LedgerFiller(), EvaluationContext()
        for what, times in (("backfill", [BEGIN]), ("an evaluation", range(BEGIN + MINUTE, BEGIN + HOUR + 1, MINUTE))):
            requests.clear()
            ours, theirs = time.process_time(), meter.cpu_seconds()
            for now in times:
                outcome = await evaluate_objective(compiled, backend, now, context, filler)
                assert outcome.figures.reliability.quality is None, outcome
            ours, theirs = (1000 * s / len(times) for s in (time.process_time() - ours, meter.cpu_seconds() - theirs))
            print(f"{name:18}{what:14}{ours:9.1f} ms here{theirs:9.1f} ms in Prometheus", end="")
            print(f"{len(requests) / len(times):7.1f} requests", flush=True)
        if weigh:
            filler = LedgerFiller()
            tracemalloc.start()
            await evaluate_objective(compiled, backend, BEGIN, context, filler)
            held, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            print(
                f"{name:18}{filler.profile.recent_series} series: {held / 1e3:.0f} KB held, {peak / 1e6:.0f} MB at most"
            )
    backend.close()


def fleet() -> None:
    with fleet_prometheus() as prometheus:
        slos = (own.slos(services.jobs_of(kind)[0]) for kind, own in services.FLEET.items())
        asyncio.run(measure(prometheus, {name: slo for own in slos for name, slo in own.items()}))


def growth() -> None:
    """The busy service, and one with ten times its pods."""
    sizes = {f"{pods}-pods": pods for pods in (12, 120)}
    history = (series for job, pods in sizes.items() for series in services.busy(job, END - DAY, END, pods))
    with Prometheus(history=history) as prometheus:
        asyncio.run(measure(prometheus, {job: spec(job, window="5d") for job in sizes}, weigh=True))


def native() -> None:
    indicator = {"latency": {"histogram": "duration_seconds", "threshold": "1s", "native": True}}
    with services.native_histograms(END - 3 * DAY - 3 * HOUR, END) as prometheus:
        asyncio.run(measure(prometheus, {"native": spec("", window="3d", indicator=indicator)}))


if __name__ == "__main__":
    runs = {run.__name__: run for run in (fleet, growth, native)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("services", choices=runs)
    tune_memory()
    runs[parser.parse_args().services]()
