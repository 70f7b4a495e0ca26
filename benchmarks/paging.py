"""Pages by the operator's verdict beside those of the raw rule: `outage` times them, and `dirty` counts false ones."""

from __future__ import annotations

import asyncio
import json
import math
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from http import HTTPStatus
from itertools import accumulate
from pathlib import Path

from slo_operator.demo.sandbox import ControlPlane, Prometheus
from slo_operator.demo.sandbox.monitoring import Series
from slo_operator.demo.sandbox.server import fetch
from slo_operator.demo.service import serving
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.ledger.filling import LedgerFiller
from tests.support.promtool import PAGE, firings, render, slo
from tests.support.slos import HOUR, NOW, condition, datasource, objective, ratio, spec
from tests.support.stage import staged
from tests.support.waiting import wait_for

OUTAGES, RATE, AGE = 12, 20, 8 * HOUR
KINDS = ("Burning", "verdict", "same group", "alone")
SCRAPE, SCRAPES, FAULT = 30, 480, 360
TIMES = range(NOW - HOUR - SCRAPES * SCRAPE + 7, NOW - HOUR, SCRAPE)


def outage() -> None:
    """Total outages begin five seconds apart. Each has an SLO in the operator, and one that is only rendered."""
    born, jobs = int(time.time()) - AGE, [f"shop-{number}" for number in range(OUTAGES)]
    broken_at = dict.fromkeys(jobs, math.inf)

    def name(job: str, code: int) -> str:
        return f'requests_total{{job="{job}",instance="a",code="{code}"}}'

    def answer(*_: object) -> tuple[HTTPStatus, bytes]:
        now, lines = time.time(), []
        for job in jobs:
            lines.append(f"{name(job, 200)} {int(RATE * (min(now, broken_at[job]) - born))}\n")
            lines.append(f"{name(job, 500)} {int(RATE * max(0, now - broken_at[job]))}\n")
        return HTTPStatus.OK, "".join(lines).encode()

    times = range(born, born + AGE, 15)
    history = [
        (name(job, code), times, [rate * (t - born) for t in times])
        for job in jobs
        for code, rate in ((200, RATE), (500, 0))
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(answer) as services,
        ControlPlane() as cluster,
        Prometheus(
            history=history, rules_dir=Path(folder), scrape_interval="15s", evaluation_interval="30s"
        ) as prometheus,
        staged(cluster, prometheus.url, "--rules", "directory", "--rules-dir", folder) as stage,
    ):
        Path(folder, "raw.yaml").write_text(render(*(slo(job, "raw", indicator=ratio(job)) for job in jobs)))
        prometheus.set_targets({"services": services, "slo-operator": stage.operator.address})
        for job in jobs:
            stage.apply(job, spec(job, evaluationInterval="1m"))
        fresh = f"count(slo:verdict_until:timestamp_seconds > time()) == {2 * OUTAGES}"
        wait_for(lambda: prometheus.query(fresh), 180, "the verdicts", interval=1)
        broken_at |= {job: time.time() + 5 * number for number, job in enumerate(jobs)}
        # Prometheus runs each group at a moment of its own, so the raw rule is also read off the operator's group.
        raw = " and ignoring(slo_range) ".join(f'slo:errors:ratio{{slo_range="{r}"}} > 0.0144' for r in ("1h", "5m"))
        paged: dict[tuple[str, str], float] = {}
        burning = []

        def have_all_paged() -> bool:
            for alert in json.loads(fetch(f"{prometheus.url}/api/v1/alerts"))["data"]["alerts"]:
                labels = alert["labels"]
                key = labels["slo"], "alone" if labels["slo_namespace"] == "raw" else "verdict"
                if labels["alertname"] == PAGE and key not in paged:
                    paged[key] = time.time() - broken_at[key[0]]
                    if key[1] == "verdict":
                        burning.append(condition(stage.get(key[0]), "Burning")["status"] == "True")
            for one in stage.kube.list("slo", stage.namespace):
                if condition(one, "Burning")["status"] == "True":
                    paged.setdefault((job := one["metadata"]["name"], "Burning"), time.time() - broken_at[job])
            for found in prometheus.query(raw):
                if (labels := found["metric"])["slo_namespace"] != "raw":
                    paged.setdefault((labels["slo"], "same group"), time.time() - broken_at[labels["slo"]])
            return len(paged) == len(KINDS) * OUTAGES

        wait_for(have_all_paged, 300, interval=0.5)
    for kind in KINDS:
        seconds = [paged[job, kind] for job in jobs]
        print(
            f"{kind:12} mean {sum(seconds) / OUTAGES:4.0f} s, from {min(seconds):.0f} to {max(seconds):.0f} s:",
            *map(round, seconds),
        )
    later = sum(paged[job, "verdict"] > paged[job, "same group"] + 1 for job in jobs)
    print(f"later than the raw rule at the same moments: {later} of {OUTAGES}")
    print(f"Burning when the page fired: {sum(burning)} of {OUTAGES}")


Samples = list[float | None]


def dirty_counters() -> Iterator[tuple[str, dict[str, Samples]]]:
    """Four hours of a healthy service, by the labels of each series. Most faults come after three."""
    rng, scrapes = random.Random(1), range(SCRAPES)
    good: Samples = [2e7 + 300 * n for n in scrapes]
    bad: Samples = [40_000 + n // 10 for n in scrapes]

    def pair(goods: Samples, bads: Samples, more: str = "") -> dict[str, Samples]:
        return {f'code="200"{more}': goods, f'code="500"{more}': bads}

    def at(samples: Samples, factor: float, when: range = range(FAULT, FAULT + 1)) -> Samples:
        return [value * factor if n in when and value else value for n, value in enumerate(samples)]

    def restarted(samples: list) -> Samples:
        return [*samples[:FAULT], math.nan, *(value - samples[FAULT] for value in samples[FAULT + 1 :])]

    def less(samples: list, lost: int) -> Samples:
        return [value - lost * (n >= FAULT) for n, value in enumerate(samples)]

    def of_workers(rate: float, asked: list[int]) -> Samples:
        each = [list(accumulate(int(share * rate + rng.random()) for _ in scrapes)) for share in (0.4, 0.3, 0.2, 0.1)]
        return [each[worker][n] for n, worker in enumerate(asked)]

    yield "NaN at a restart", pair(restarted(good), restarted(bad))
    yield "a sum loses a pod", pair(less(good, 120_000), less(bad, 3000))
    yield "one high sample, good", pair(at(good, 2), bad)
    yield "one high sample, errors", pair(good, at(bad, 2))
    yield "three high samples, errors", pair(good, at(bad, 1.1, range(FAULT, FAULT + 3)))
    yield "one zero sample", pair(good, at(bad, 0))
    yield "errors blink", pair(good, at(bad, 0, range(FAULT, SCRAPES, 8)))
    yield "errors expire", pair(good, [5 if 20 <= n % 80 < 30 else None for n in scrapes])
    quiet: tuple[Samples, Samples] = [4000 + 3 * n for n in scrapes], [600] * SCRAPES
    second = ([None] * FAULT + samples[FAULT:] for samples in quiet)
    yield "scraped twice", pair(*quiet, ',service="main"') | pair(next(second), next(second), ',service="headless"')
    asked = [rng.randrange(4) for _ in scrapes]
    yield "workers share an address", pair(of_workers(300, asked), of_workers(0.15, asked))
    yield "deltas", pair([rng.randint(2900, 3100) for _ in scrapes], [rng.randint(0, 3) for _ in scrapes])


async def minutes_paged_by_verdict(url: str, job: str) -> tuple[int, int]:
    """Evaluate after each scrape of the last 80 minutes. Also return the minutes that were left to the raw rule."""
    shop, context, filler, paged, left = objective(spec(job)), EvaluationContext(), LedgerFiller(), 0, 0
    with datasource(url) as backend:
        for now in TIMES[FAULT - 40 :]:
            verdict = (await evaluate_objective(shop, backend, now + 1, context, filler)).verdict
            paged += bool(verdict and any(alert.is_fast for alert in verdict.firing))
            left += not verdict or verdict.is_page_imminent
    return math.ceil(paged * SCRAPE / 60), math.ceil(left * SCRAPE / 60)


def dirty() -> None:
    cases = {
        (what, job := f"case-{number}"): {
            f'requests_total{{job="{job}",instance="a",{own}}}': s for own, s in series.items()
        }
        for number, (what, series) in enumerate(dirty_counters())
    }
    history: list[Series] = []
    for name, samples in (one for series in cases.values() for one in series.items()):
        shown = [(at, value) for at, value in zip(TIMES, samples, strict=True) if value is not None]
        history.append((name, [at for at, _ in shown], [value for _, value in shown]))
    print(f"{'minutes with a page':28}{'raw rule':>10}{'verdict':>10}{'left to the raw rule':>22}")
    with Prometheus(history=history) as prometheus:
        for (what, job), series in cases.items():
            spelt = {
                name: ["_" if v is None else "NaN" if math.isnan(v) else v for v in s] for name, s in series.items()
            }
            pages = firings(render(slo(indicator=ratio(job))), spelt, step=SCRAPE).named(PAGE)
            raw = sum(minute >= (FAULT - 40) * SCRAPE / 60 for page in pages for minute in page.minutes)
            paged, left = asyncio.run(minutes_paged_by_verdict(prometheus.url, job))
            print(f"{what:28}{raw:10}{paged:10}{left:22}", flush=True)


if __name__ == "__main__":
    {"outage": outage, "dirty": dirty}[sys.argv[1]]()
