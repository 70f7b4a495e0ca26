"""An invented month for the sample services, so that long windows have something to show."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from slo_operator.api.durations import DAY, MINUTE
from slo_operator.demo.service import LATENCY_BUCKETS, SampleService
from slo_operator.sandbox import Series

STEP = 2 * MINUTE
LENGTH = 32 * DAY
USUAL_ERROR_SHARE = 0.0001
USUAL_SHARE_IN_BUCKET = dict(zip(LATENCY_BUCKETS, (0.27, 0.67, 0.997, 0.9998, 1), strict=True))
SLOW_SECONDS = 0.5


@dataclass(frozen=True)
class Outage:
    days_ago: float
    minutes: int
    route: str | None = None
    error_share: float = 0
    slow_share: float = 0

    def covers(self, age: float) -> bool:
        return 0 <= self.days_ago * DAY - age < self.minutes * MINUTE


def invent_past(service: SampleService, incidents: Sequence[Outage], now: int) -> Iterator[Series]:
    """The service's own series up to now. The live ones go on from zero, as after a restart."""
    chance = random.Random(service.job)
    times = range(now - LENGTH, now + 1, STEP)
    identity = f'job="{service.job}",instance="{service.address}"'
    ongoing = [[incident for incident in incidents if incident.covers(now - time)] for time in times]
    # A daily wave that passes through the live rate now.
    usual = service.rate / len(service.routes) * STEP
    per_route = [round(usual * (1 + 0.4 * math.sin(math.tau * (time - now) / DAY))) for time in times]

    def counter(name: str, labels: str, increments: Iterable[float]) -> Series:
        return f"{name}{{{identity}{labels}}}", times, accumulate(increments)

    for route in service.routes:
        shares = (USUAL_ERROR_SHARE + sum(i.error_share for i in step if i.route in (None, route)) for step in ongoing)
        errors = [int(count * share + chance.random()) for count, share in zip(per_route, shares, strict=True)]
        good = (count - failed for count, failed in zip(per_route, errors, strict=True))
        yield counter("http_requests_total", f',route="{route}",code="200"', good)
        yield counter("http_requests_total", f',route="{route}",code="500"', errors)

    totals = [count * len(service.routes) for count in per_route]
    prompt = [total * (1 - sum(i.slow_share for i in step)) for total, step in zip(totals, ongoing, strict=True)]
    for bound, share in USUAL_SHARE_IN_BUCKET.items():
        counts = [round(count * share) for count in (prompt if bound < SLOW_SECONDS else totals)]
        yield counter("http_request_duration_seconds_bucket", f',le="{bound}"', counts)
    yield counter("http_request_duration_seconds_bucket", ',le="+Inf"', totals)
    yield counter("http_request_duration_seconds_count", "", totals)
