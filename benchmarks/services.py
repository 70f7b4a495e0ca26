"""The services whose query cost is measured. Each is scraped once a minute."""

from __future__ import annotations

import math
import random
import subprocess
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise

from slo_operator.demo.sandbox import Prometheus, Series, find_program
from tests.support import native_histograms as remote_write
from tests.support.slos import HOUR, counter, service

CALM_PODS, BUSY_PODS, ROUTES, HISTOGRAMS = 100, 12, 8, 50
# Requests a minute to a pod's busiest route.
RATES = {"200": 200, "404": 0.5, "500": 0.06}


def calm(start: int, end: int) -> Iterator[Series]:
    """Two series for each pod, which never change."""
    for pod in range(CALM_PODS):
        yield from service("shop", 1999, 1, start + pod % 59 + 1, end, labels=f',instance="pod-{pod}"')
    yield counter("recorded:error_ratio", 0, start + 1, end, first=0.0005)


def busy(start: int, end: int) -> Iterator[Series]:
    """Autoscaled: half of the pods last 10 to 24 hours, and half 1 to 7. A series begins with its first request."""
    rng = random.Random(1)
    for place in range(BUSY_PODS):
        born = start + place + 1
        while born < end:
            minutes = rng.randrange(600, 1440) if place % 2 else rng.randrange(60, 400)
            times = range(born, min(end, born + 60 * minutes), 60)
            for route in range(ROUTES):
                for code, rate in RATES.items():
                    values = list(accumulate(_requests(rng, rate / (route + 1)) for _ in times))
                    first = bisect_left(values, 1)
                    labels = f'job="shop",instance="pod-{place}-{born}",route="/{route}",code="{code}"'
                    yield f"requests_total{{{labels}}}", times[first:], values[first:]
            born += 60 * minutes


def _requests(rng: random.Random, rate: float) -> int:
    return max(0, round(rng.gauss(rate, math.sqrt(rate)))) if rate > 1 else int(rng.random() < rate)


@contextmanager
def compacted(history: Sequence[Series], now: int) -> Iterator[Prometheus]:
    """With blocks of the sizes that compaction leaves, since a selector pays for each block that it touches."""
    large, small = 54 * HOUR, 2 * HOUR
    first, fresh = min(times[0] for _, times, _ in history if times), (now - 12 * HOUR) // small * small
    edges = [*range(first // large * large, fresh, large), *range(fresh, now + 2 * small, small)]
    with Prometheus(flags=["--storage.tsdb.max-block-duration=2h"]) as prometheus:
        prometheus.stop()
        for start, end in pairwise(edges):
            lines = []
            for series, times, values in history:
                inside = slice(bisect_left(times, start), bisect_left(times, end))
                lines += (f"{series} {v} {t}\n" for t, v in zip(times[inside], values[inside], strict=True))
            if lines:
                (prometheus.folder / "block.txt").write_text("".join(lines) + "# EOF\n")
                backfill = [
                    "tsdb",
                    "create-blocks-from",
                    "--max-block-duration=54h",
                    "openmetrics",
                    "block.txt",
                    "data",
                ]
                subprocess.run(
                    [find_program("promtool"), *backfill], cwd=prometheus.folder, check=True, capture_output=True
                )
        prometheus.start()
        yield prometheus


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
