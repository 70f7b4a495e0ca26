"""How many events a window has, where only a part of it is counted exactly. A budget needs that to a percent."""

from __future__ import annotations

import math
from itertools import pairwise

from slo_operator.api.durations import DAY, MINUTE
from slo_operator.core.indicators.base import EventIndicator
from slo_operator.core.spans import Span
from slo_operator.evaluation.backend import Backend
from slo_operator.evaluation.explain.timing import event_sampler

SHORTEST_SAMPLED = 2 * DAY
FEWEST_SERIES = 200
SAMPLES = 240
SAMPLE_SECONDS = 10 * MINUTE


async def sampled_total(
    backend: Backend, indicator: EventIndicator, span: Span, scrape_interval: float
) -> tuple[float, float] | None:
    """An estimate from short looks at even distances, and its standard error. None if counting is about as cheap."""
    if (
        span.seconds < SHORTEST_SAMPLED
        or not indicator.raw
        or not (counts := indicator.counts_by_series(SAMPLE_SECONDS))
    ):
        return None
    if sum(series.value for series in await backend.instant(f"count({counts.present})", span.end)) < FEWEST_SERIES:
        return None
    # The step is no multiple of an hour or a day, so that the looks fall on all phases of the traffic's rhythms.
    step = max(47 * MINUTE, span.seconds // SAMPLES // (10 * MINUTE) * 10 * MINUTE + 7 * MINUTE)
    times = range(span.start + (span.seconds % step + step) // 2, span.end + 1, step)
    seconds = max(SAMPLE_SECONDS, math.ceil(4 * scrape_interval))
    sampled = await event_sampler(backend, indicator, scrape_interval, totals_only=True)(times, seconds)
    rates = [sampled[time].total / seconds if time in sampled else 0 for time in times]
    if not any(rates):
        return None
    # Differences of a high order cancel the daily wave, which even looks follow well, and leave the noise.
    rough = rates
    for _ in range(4):
        rough = [later - earlier for earlier, later in pairwise(rough)]
    noise = math.sqrt(sum(value**2 for value in rough) / len(rough) / math.comb(8, 4))
    return sum(rates) / len(rates) * span.seconds, noise / math.sqrt(len(rates)) * span.seconds
