"""The services of the mixed fleet, and their SLOs. Each is scraped once a minute."""

from __future__ import annotations

import math
import random
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import accumulate
from operator import add
from typing import Any, NamedTuple

from slo_operator.demo.sandbox import Prometheus, Series
from tests.support import native_histograms as remote_write
from tests.support.slos import DAY, HOUR, ratio, spec

SCRAPE_EVERY, HISTOGRAMS = 60, 50
# Requests a minute to a pod's busiest route.
RATES = {"200": 200, "404": 0.5, "500": 0.06}
# The share of requests that fall in each bucket, and in none below it.
BUCKETS = {"0.1": 0.9, "0.25": 0.097, "1": 0.0027, "+Inf": 0.0003}

Spec = dict[str, Any]


def quiet(job: str, start: int, end: int) -> Iterator[Series]:
    """Two pods that are replaced about once a week, with a few requests a minute."""
    rng = random.Random(job)
    for pod, times in _pods(rng, job, [(5 * DAY, 9 * DAY)] * 2, start, end):
        for code, rate in {"200": 5, "404": 0.05, "500": 0.002}.items():
            yield _from_first_use(f'requests_total{{{pod},code="{code}"}}', times, _counts(rng, rate, times))


def busy(job: str, start: int, end: int, pods: int = 12) -> Iterator[Series]:
    """Autoscaled: half of the pods last 10 to 24 hours, and half 1 to 7. Eight routes, and three codes."""
    rng = random.Random(job)
    for pod, times in _pods(rng, job, [(HOUR, 7 * HOUR), (10 * HOUR, DAY)] * (pods // 2), start, end):
        for route in range(8):
            for code, rate in RATES.items():
                name = f'requests_total{{{pod},route="/{route}",code="{code}"}}'
                yield _from_first_use(name, times, _counts(rng, rate / (route + 1), times))


def histogram(job: str, start: int, end: int) -> Iterator[Series]:
    """Four pods that last one to three days, with three routes, two codes and four buckets."""
    rng = random.Random(job)
    for pod, times in _pods(rng, job, [(DAY, 3 * DAY)] * 4, start, end):
        for route in range(3):
            for code in ("200", "500"):
                labels, rate = f'{pod},route="/{route}",code="{code}"', RATES[code] / (route + 1)
                own = (_counts(rng, rate * share, times) for share in BUCKETS.values())
                buckets = list(accumulate(own, lambda lower, more: array("q", map(add, lower, more))))
                first = bisect_left(buckets[-1], 1)
                yield f"duration_seconds_count{{{labels}}}", times[first:], buckets[-1][first:]
                for boundary, values in zip(BUCKETS, buckets, strict=True):
                    yield f'duration_seconds_bucket{{{labels},le="{boundary}"}}', times[first:], values[first:]


def grouped(job: str, start: int, end: int) -> Iterator[Series]:
    """Three pods that last one to three days, with ten routes and two codes."""
    rng = random.Random(job)
    for pod, times in _pods(rng, job, [(DAY, 3 * DAY)] * 3, start, end):
        for route in range(10):
            for code in ("200", "500"):
                name = f'requests_total{{{pod},route="/{route}",code="{code}"}}'
                yield _from_first_use(name, times, _counts(rng, RATES[code] / (route + 1), times))


def availability(job: str, **fields: object) -> dict[str, Spec]:
    return {job: spec(job, evaluationInterval="1m", **fields)}


def by_route(job: str) -> dict[str, Spec]:
    return availability(job, groupBy=["route"])


def availability_and_latencies(job: str) -> dict[str, Spec]:
    slos = availability(job, indicator=ratio(job, "duration_seconds_count"))
    for threshold, target in (("250ms", 99), ("1s", 99.9)):
        latency = {"histogram": f'duration_seconds{{job="{job}"}}', "threshold": threshold}
        slos[f"{job}-{threshold}"] = slos[job] | {"target": target, "indicator": {"latency": latency}}
    return slos


def copy_of(slo: Spec, number: int) -> Spec:
    """It reads the same series, by selectors of its own."""
    ((kind, fields),) = slo["indicator"].items()
    return slo | {
        "indicator": {kind: {name: text.replace("}", f',copy!="{number}"}}') for name, text in fields.items()}}
    }


class Kind(NamedTuple):
    services: int
    series: Callable[[str, int, int], Iterator[Series]]
    slos: Callable[[str], dict[str, Spec]]
    """Of one service, by name."""


# Ten SLOs.
FLEET = {
    "quiet": Kind(5, quiet, availability),
    "busy": Kind(1, busy, availability),
    "histogram": Kind(1, histogram, availability_and_latencies),
    "grouped": Kind(1, grouped, by_route),
}


def jobs_of(kind: str) -> list[str]:
    return [f"{kind}-{number}" for number in range(FLEET[kind].services)]


def slos_of(kind: str) -> dict[str, Spec]:
    return {name: slo for job in jobs_of(kind) for name, slo in FLEET[kind].slos(job).items()}


def fleet_series(start: int, end: int) -> list[Series]:
    return [one for kind, own in FLEET.items() for job in jobs_of(kind) for one in own.series(job, start, end)]


def _pods(
    rng: random.Random, job: str, lifetimes: Sequence[tuple[int, int]], start: int, end: int
) -> Iterator[tuple[str, range]]:
    """Each pod's labels and scrapes. One follows another in each place."""
    for place, lifetime in enumerate(lifetimes):
        born = start + place * 5 % 59 + 1
        while born < end:
            ended = born + rng.randrange(*lifetime, SCRAPE_EVERY)
            yield f'job="{job}",instance="pod-{place}-{born}"', range(born, min(end, ended), SCRAPE_EVERY)
            born = ended


def _counts(rng: random.Random, rate: float, times: range) -> Sequence[int]:
    return array("q", accumulate(rng.choices(_draws(rate), k=len(times))))


@cache
def _draws(rate: float) -> list[int]:
    """Requests in a minute. Choosing among these is ten times quicker than drawing each."""
    rng = random.Random(rate)
    if rate > 1:
        return [max(0, round(rng.gauss(rate, math.sqrt(rate)))) for _ in range(2000)]
    return [1] + [0] * round(1 / rate - 1)


def _from_first_use(name: str, times: range, values: Sequence[int]) -> Series:
    """Client libraries make a series at its first request."""
    first = bisect_left(values, 1)
    return name, times[first:], values[first:]


@contextmanager
def native_histograms(start: int, end: int) -> Iterator[Prometheus]:
    flags = ["--storage.tsdb.min-block-duration=100h"]
    with Prometheus(remote_write=True, native_histograms=True, flags=flags) as prometheus:
        for hour in range(start, end, HOUR):
            for number in range(HISTOGRAMS):
                minutes = range((hour - start) // 60 + 1, (hour - start) // 60 + 61)
                samples = [(start + 60 * minute - 30, 1999 * minute, minute) for minute in minutes]
                remote_write.send(prometheus, remote_write.written({b"instance": b"pod-%d" % number}, samples))
        yield prometheus
