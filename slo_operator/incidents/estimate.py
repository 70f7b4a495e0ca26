"""Estimates how many events a stretch of days has, for the budget of a service too large to count just for that."""

import asyncio
import math
from collections.abc import AsyncIterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from slo_operator.backend import Backend, in_pieces, steps_in
from slo_operator.indicators.base import EventIndicator
from slo_operator.times import DAY, MINUTE, Span

SHORTEST_SAMPLED = 2 * DAY
FEWEST_SERIES = 200
FEW_LOOKS, MANY_LOOKS = 16, 720
LOOK_SECONDS = 20 * MINUTE
_STRIDE = 7


class Estimate(NamedTuple):
    events: float
    standard_error: float


async def estimates(
    backend: Backend, indicator: EventIndicator, span: Span, scrape_interval: float
) -> AsyncIterator[Estimate]:
    """Ever better and dearer ones. None at all where counting is about as cheap."""
    if span.seconds < SHORTEST_SAMPLED or not indicator.raw:
        return
    counted = await backend.instant(indicator.presence(LOOK_SECONDS), span.end)
    if sum(series.value for series in counted) < FEWEST_SERIES:
        return
    seconds = max(LOOK_SECONDS, math.ceil(4 * scrape_interval))
    query = f"{indicator.counts(seconds, (), scrape_interval).total} / {seconds}"

    # One look at each time of day, on days spread over the span. In this order only the days make neighbours differ.
    days = span.seconds // DAY
    times = [
        span.end - (n * _STRIDE % FEW_LOOKS * days // FEW_LOOKS) * DAY - n * DAY // FEW_LOOKS for n in range(FEW_LOOKS)
    ]
    answers = await asyncio.gather(*(backend.instant(query, time) for time in times))
    yield _estimate([sum(series.value for series in answer) for answer in answers], span)

    # A range query makes the backend decode every sample, however few it uses.
    step = max(seconds, span.seconds // MANY_LOOKS // (10 * MINUTE) * 10 * MINUTE + 7 * MINUTE)
    looks = steps_in(span, step)
    rates = {int(time): rate for series in await in_pieces(backend, query, looks) for time, rate in series.points}
    yield _estimate([rates.get(time, 0) for time in looks], span)


def _estimate(rates: Sequence[float], span: Span) -> Estimate:
    """Differences of a high order cancel the daily wave, which even looks follow well, and leave the noise."""
    rough = rates
    for _ in range(4):
        rough = [later - earlier for earlier, later in pairwise(rough)]
    noise = math.sqrt(sum(value**2 for value in rough) / len(rough) / math.comb(8, 4))
    return Estimate(sum(rates) / len(rates) * span.seconds, noise / math.sqrt(len(rates)) * span.seconds)
