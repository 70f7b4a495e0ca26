"""Wherever a steady process gives a count, the model gives the same one and has nothing to add."""

import os
import random

import pytest

from slo_operator.backend import numbers_of
from slo_operator.counting.model import SpanSamples, count_events
from slo_operator.counting.steady import SteadyCounts, SteadyProcess, series_key
from slo_operator.counting.traces import GRID, Trace, identify, surroundings
from slo_operator.indicators.counters import Side
from slo_operator.times import Span
from tests.support.slos import HOUR, objective, spec

COUNTERS = objective(spec("shop")).indicator.counters
EDGES = range(0, 2 * HOUR, GRID)


def process(rng):
    """Each oddity is near the limit of what the model lets pass."""
    interval, odd = rng.choice([15, 60, 140, 290]), rng.choice([0, 0.003, 0.03])
    times = [rng.choice([1, rng.randrange(1500, HOUR)])]
    while times[-1] < rng.choice([HOUR + 900] * 200 + [0]):
        times.append(times[-1] + interval * (rng.choice([0.4, 1.8, 2, 3, 9]) if rng.random() < odd else 1))
    for number in range(rng.randint(1, 4)):
        first = rng.choice([0, rng.randrange(len(times))]) if number else 0
        value, rate, points = rng.choice([1, 4, 9, 12, 70, 200, 1200, 5000]), rng.choice([0, 3, 14, 45, 300]), []
        for time in times[first : len(times) - (rng.random() < odd)]:
            points += [] if points and rng.random() < odd / 5 else [(time, value)]
            is_odd = rng.random() < (0.2 if len(points) < 3 else odd)
            value += rng.choice([-2, 49, 55, -rate // 2, 4 * rate, 7 * rate, -value]) if is_odd else 0
            value += round(rate * rng.uniform(0.5, 1.5))
        labels = {"job": "shop", "instance": "a", "route": str(number), "code": rng.choice(["200", "500"])}
        yield Trace.of(identify(COUNTERS, 0, labels, ["route"]), points)


def until(traces, start, end):
    return [cut for trace in traces if (cut := trace.between(start, end)).times]


def extended(steady, traces, since, now):
    own = {series_key(trace.id.side is Side.PART, trace.id.labels): trace for trace in until(traces, since, now)}
    known = {key: numbers_of(own.pop(key).points) for key in steady.keys if key in own}
    return steady.extend(known, [*own.values()], since, EDGES, is_paired=False)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 3))))
def test_its_counts_are_the_models(seed):
    rng, compared = random.Random(seed), 0
    for _ in range(60):
        traces, steady, now = [trace for trace in process(rng) if trace.times], None, 1800
        while (now := (before := now) + rng.choice([20, 60, 200, 400])) < HOUR + 900:
            if not (steady and steady.times and extended(steady, traces, before - rng.choice([0, 100]), now)):
                so_far = until(traces, 0, now)
                steady = SteadyProcess.of(so_far, EDGES, is_paired=False) if so_far else None
            closed = (now - GRID) // GRID * GRID
            for span in (Span(closed, now), Span(closed - GRID, closed)) if steady else ():
                counts, around = SteadyCounts(), surroundings(span, now)
                if steady.count(span, around, now, counts):
                    own, compared = until(traces, *around), compared + 1
                    found = count_events(SpanSamples(span, now, own, part_is_good=False))
                    assert dict(counts.events) == {(id.side, id.group): n for id, n in found.events.items()}
                    assert not found.unexplained
                    assert counts.samples == sum(trace.count(*span) for trace in own)
                    assert (found.quality, found.is_settled, found.leapt, found.were_away) == (None, True, set(), set())
            if steady:
                steady.forget_until(closed - 5 * GRID)
    assert compared > 500
