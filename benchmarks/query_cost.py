"""What one SLO costs Prometheus in an hour, by its own query statistics, beside two baselines.

A is one sum(increase(x[30d])) each for errors and total every 150 s, as Pyrra does. B is sum_over_time and
count_over_time over 30 days of a recorded ratio every minute, as Sloth does. Samples are a minute apart.
"""

from __future__ import annotations

import argparse
import asyncio
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlencode

import orjson
import psutil

from benchmarks import services
from slo_operator.alerts.groups import rule_groups
from slo_operator.alerts.rules import RuleSettings
from slo_operator.backend import Series
from slo_operator.demo.sandbox import Prometheus, find_program
from slo_operator.demo.sandbox.server import fetch
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.ledger.filling import LedgerFiller
from slo_operator.memory import tune_memory
from slo_operator.promql import quote
from tests.support.slos import DAY, HOUR, NOW, objective, ratio, spec

START, MEASURED_FROM = NOW - 31 * DAY, NOW - HOUR


@dataclass
class Metered:
    """A backend that adds up what Prometheus says each query took."""

    url: str
    queries: int = 0
    samples: int = 0
    seconds: float = 0
    """In the query engine."""
    size: int = 0

    async def instant(self, query: str, at: float, **_: bool) -> list[Series]:
        return self._ask("query", query=query, time=at)

    async def ranged(self, query: str, first: int, last: int, step: int, **_: bool) -> list[Series]:
        return self._ask("query_range", query=query, start=first, end=last, step=step)

    def _ask(self, path: str, **form: object) -> list[Series]:
        body = fetch(f"{self.url}/api/v1/{path}", urlencode(form | {"stats": "all"}).encode())
        data = orjson.loads(body)["data"]
        self.size += len(body)
        self.queries += 1
        self.samples += data["stats"]["samples"]["totalQueryableSamples"]
        self.seconds += data["stats"]["timings"]["execTotalTime"]
        return [
            Series(found["metric"], [(time, float(value)) for time, value in found.get("values") or [found["value"]]])
            for found in data["result"]
        ]

    def show(self, what: str, baseline: Metered | None = None) -> None:
        line = (
            f"{what:28}{self.queries:6} queries{self.samples:13,} samples{self.size / 1e6:7.1f} MB{self.seconds:7.2f} s"
        )
        if baseline:
            line += f"; A takes {baseline.samples / self.samples:.0f} times the samples"
            line += f" and {baseline.seconds / self.seconds:.1f} times the time"
        print(line, flush=True)


@contextmanager
def cpu_of(prometheus: Prometheus) -> Iterator[None]:
    """The engine's statistics leave out the writing of the answer."""
    (server,) = (child for child in psutil.Process().children() if prometheus.address in " ".join(child.cmdline()))
    theirs, ours = sum(server.cpu_times()[:2]), time.process_time()
    yield
    print(f"  CPU: {sum(server.cpu_times()[:2]) - theirs:.2f} s in Prometheus, {time.process_time() - ours:.2f} s here")


async def repeated(url: str, queries: list[str], every: int) -> Metered:
    backend = Metered(url)
    for now in range(MEASURED_FROM, NOW, every):
        for query in queries:
            await backend.instant(query, now)
    return backend


async def accounting(prometheus: Prometheus, slo: dict, baseline: Metered | None) -> Metered:
    compiled, filler = objective(slo), LedgerFiller()
    backfill, steady = Metered(prometheus.url), Metered(prometheus.url)
    for what, backend, times in (
        ("The backfill, once", backfill, [MEASURED_FROM]),
        ("An hour's accounting", steady, range(MEASURED_FROM + 60, NOW + 1, 60)),
    ):
        with cpu_of(prometheus):
            for now in times:
                outcome = await evaluate_objective(compiled, backend, now, EvaluationContext(), filler)
                assert outcome.figures.reliability.quality is None, outcome
            backend.show(what, baseline)
    return steady


async def rules(prometheus: Prometheus) -> Metered:
    """Each rule is first run over the past and its result stored, so that the later ones have their input to read."""
    groups = rule_groups(objective(spec("shop")), RuleSettings(scrape_interval=60))
    wired = [rule for group in groups for rule in group.to_wire()["rules"]]
    for rule in (rule for rule in wired if "record" in rule):
        is_read_over_days = any(f"{rule['record']}{{" in other["expr"] and "[3d]" in other["expr"] for other in wired)
        first = NOW - (3 * DAY + HOUR if is_read_over_days else HOUR + 300)
        store(prometheus, rule, await Metered(prometheus.url).ranged(rule["expr"], first, NOW, 60))
    return await repeated(prometheus.url, [rule["expr"] for rule in wired], 60)


def store(prometheus: Prometheus, rule: dict, answer: list[Series]) -> None:
    lines = []
    for labels, points in answer:
        pairs = ",".join(
            f"{name}={quote(value)}" for name, value in (labels | rule["labels"]).items() if name != "__name__"
        )
        lines += [f"{rule['record']}{{{pairs}}} {value} {time}\n" for time, value in points]
    if lines:
        (prometheus.folder / "recorded.txt").write_text("".join(lines) + "# EOF\n")
        backfill = ["tsdb", "create-blocks-from", "--max-block-duration=10000h", "openmetrics", "recorded.txt", "data"]
        prometheus.stop()
        subprocess.run([find_program("promtool"), *backfill], cwd=prometheus.folder, check=True, capture_output=True)
        prometheus.start()


async def baseline_a(prometheus: Prometheus) -> Metered:
    with cpu_of(prometheus):
        sides = ratio("shop")["ratio"].values()
        a = await repeated(prometheus.url, [f"sum(increase({side}[30d]))" for side in sides], 150)
        a.show("Baseline A")
    return a


async def busy() -> None:
    with services.compacted(list(services.busy(START, NOW + 60)), NOW) as prometheus:
        await accounting(prometheus, spec("shop"), await baseline_a(prometheus))


async def calm() -> None:
    with Prometheus(history=services.calm(START, NOW + 60)) as prometheus:
        a = await baseline_a(prometheus)
        mean = "sum_over_time(recorded:error_ratio[30d]) / count_over_time(recorded:error_ratio[30d])"
        (await repeated(prometheus.url, [mean], 60)).show("Baseline B", a)
        steady, own = await accounting(prometheus, spec("shop"), a), await rules(prometheus)
        own.show("Rules", a)
        both = (getattr(own, name) + getattr(steady, name) for name in ("queries", "samples", "seconds", "size"))
        Metered(prometheus.url, *both).show("Rules and accounting", a)


async def native() -> None:
    indicator = {"latency": {"histogram": "duration_seconds", "threshold": "1s", "native": True}}
    with services.native_histograms(NOW - 3 * DAY - 2 * HOUR, NOW + 60) as prometheus:
        await accounting(prometheus, spec("", window="3d", indicator=indicator), None)


if __name__ == "__main__":
    runs = {run.__name__: run for run in (busy, calm, native)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("service", choices=runs)
    tune_memory()
    asyncio.run(runs[parser.parse_args().service]())
