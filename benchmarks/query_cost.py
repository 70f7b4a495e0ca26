"""What one SLO over 200 series costs Prometheus in an hour, by its own query statistics, beside two baselines.

A is one sum(increase(x[30d])) each for errors and total every 150 s, as Pyrra does. B is sum_over_time and
count_over_time over 30 days of a recorded ratio every minute, as Sloth does. Samples are a minute apart.
"""

from __future__ import annotations

import asyncio
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlencode

from slo_operator.core.alerts import RuleSettings, rule_groups
from slo_operator.core.counting.series import Series
from slo_operator.core.promql import quote
from slo_operator.evaluation.evaluate import Surroundings, evaluate
from slo_operator.evaluation.window import WindowEvaluator
from slo_operator.sandbox import Prometheus, find_program
from slo_operator.sandbox.loopback import fetch
from tests.support.slos import DAY, HOUR, NOW, counter, objective, ratio, service, spec

PODS = 100
START, MEASURED_FROM = NOW - 31 * DAY, NOW - HOUR


@dataclass
class Metered:
    """A backend that adds up what Prometheus says each query took."""

    url: str
    queries: int = 0
    samples: int = 0
    seconds: float = 0

    async def instant(self, query: str, at: float, **_: bool) -> list[Series]:
        return self._ask("query", query=query, time=at)

    async def ranged(self, query: str, first: int, last: int, step: int, **_: bool) -> list[Series]:
        return self._ask("query_range", query=query, start=first, end=last, step=step)

    def _ask(self, path: str, **form: object) -> list[Series]:
        data = json.loads(fetch(f"{self.url}/api/v1/{path}", urlencode(form | {"stats": "all"}).encode()))["data"]
        self.queries += 1
        self.samples += data["stats"]["samples"]["totalQueryableSamples"]
        self.seconds += data["stats"]["timings"]["execTotalTime"]
        return [
            Series(found["metric"], [(time, float(value)) for time, value in found.get("values") or [found["value"]]])
            for found in data["result"]
        ]

    def show(self, what: str, baseline: Metered | None = None) -> None:
        fewer = f"{baseline.samples / self.samples:8.0f} times fewer than A" if baseline else ""
        print(f"{what:34}{self.queries:6} queries{self.samples:14,} samples{self.seconds:8.2f} s{fewer}", flush=True)


def history() -> Iterator[tuple[str, range, list[float]]]:
    for pod in range(PODS):
        yield from service("shop", 1999, 1, START + pod % 59 + 1, NOW + 60, labels=f',instance="pod-{pod}"')
    yield counter("recorded:error_ratio", 0, START + 1, NOW, first=0.0005)


async def repeated(url: str, queries: list[str], every: int) -> Metered:
    backend = Metered(url)
    for now in range(MEASURED_FROM, NOW, every):
        for query in queries:
            await backend.instant(query, now)
    return backend


async def accounting(url: str, window: str) -> tuple[Metered, Metered]:
    slo, accountant, backfill, steady = (
        objective(spec("shop", window=window)),
        WindowEvaluator(),
        Metered(url),
        Metered(url),
    )
    for now in range(MEASURED_FROM, NOW + 1, 60):
        outcome = await evaluate(slo, backfill if now == MEASURED_FROM else steady, now, Surroundings(), accountant)
        assert outcome.figures.budget.remaining_percent == 50
    return backfill, steady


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


async def main() -> None:
    with Prometheus(history=history()) as prometheus:
        url = prometheus.url
        a = await repeated(url, [f"sum(increase({side}[30d]))" for side in ratio("shop")["ratio"].values()], 150)
        a.show("Baseline A")
        b = await repeated(
            url, ["sum_over_time(recorded:error_ratio[30d]) / count_over_time(recorded:error_ratio[30d])"], 60
        )
        b.show("Baseline B", a)
        for window in ("90d", "30d"):
            backfill, steady = await accounting(url, window)
            backfill.show(f"Backfill, once, {window}")
            steady.show(f"Accounting, {window}", a)
        own = await rules(prometheus)
        own.show("Rules", a)
        both = Metered(url, own.queries + steady.queries, own.samples + steady.samples, own.seconds + steady.seconds)
        both.show("Rules and accounting", a)


if __name__ == "__main__":
    asyncio.run(main())
