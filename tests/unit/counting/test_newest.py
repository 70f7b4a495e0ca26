"""Following the newest samples gives the buckets that the model gives for all of them, whatever came before."""

import os
import random
import re

import pytest

from slo_operator.backend import Series
from slo_operator.counting.counter_reader import CounterReader, SeriesProfile
from slo_operator.counting.fetched import FetchedSamples, NewestSamples
from slo_operator.counting.samples import SampleFetcher
from slo_operator.counting.steady import SteadyProcess
from slo_operator.counting.traces import GRID, surroundings
from slo_operator.ledger.past import Closed
from slo_operator.times import Span, parse_duration
from tests.support.slos import DAY, HOUR, objective, spec

START = 100 * DAY
RATIO = objective(spec("shop")).indicator.events.raw
LATENCY = {"latency": {"histogram": 'took_seconds{job="shop"}', "threshold": "1s"}}
RANGE = re.compile(r"(\w+)\{([^}]*)\}\[(.*?)\](?: offset (\w+))?")


class Samples:
    """A backend that has raw samples and their number, and nothing else. Times are in milliseconds."""

    def __init__(self, *, has_left_edge=False):
        self.series, self.has_left_edge, self.longest, self.fetched = {}, has_left_edge, 0, 0

    def add(self, labels, time, value):
        self.series.setdefault(tuple(labels.items()), {})[time] = value

    async def instant(self, query, at, **_):
        found = [series for selector in RANGE.findall(query) for series in self._select(*selector, at)]
        samples = sum(len(series.points) for series in found)
        if "count_over_time" in query:
            return [Series({}, [(at, samples)])]
        self.fetched += samples
        return found

    async def ranged(self, *_, **__):
        return []

    def _select(self, name, matchers, length, offset, at):
        self.longest = max(self.longest, parse_duration(length))
        end = round(1000 * (at - parse_duration(offset or "0s")))
        start = end - round(1000 * parse_duration(length)) - self.has_left_edge
        pods = re.search(r'instance=~"(.*?)"', matchers)
        for pairs, samples in self.series.items():
            labels = dict(pairs)
            points = [(time / 1000, value) for time, value in sorted(samples.items()) if start < time <= end]
            if points and labels["__name__"] == name and (not pods or labels["instance"] in pods[1].split("|")):
                yield Series(labels, points)


def calm(pods, end):
    """Sixty requests a minute to each."""
    backend = Samples()
    for pod in pods:
        labels = {"__name__": "requests_total", "job": "shop", "instance": pod, "code": "200"}
        for time in range(START + 7, end, 60):
            backend.add(labels, 1000 * time, time - START)
    return backend


async def evaluated(backend, indicator, now, newest):
    closed = Closed.at(now).slices
    reader = CounterReader(backend, indicator, (), now, SeriesProfile(recent_series=99), 0, {}, newest)
    spans = Span(closed, now), Span(closed - GRID, closed)
    with (newest or NewestSamples()).following(closed - GRID, now):
        return [read for span in spans async for _, read in reader._read_unscreened([span], surroundings(span, now), 0)]


async def test_after_hours_in_which_the_screen_was_enough_only_the_newest_samples_are_fetched():
    backend, newest, first, last = calm("ab", START + 5 * HOUR), NewestSamples(), START + HOUR, START + 4 * HOUR
    await evaluated(backend, RATIO, first, newest)
    for now in range(first + 60, last, 60):
        with newest.following(Closed.at(now).slices - GRID, now):
            pass
    assert [read.bucket.tally.total for read in await evaluated(backend, RATIO, last, newest)] == [600, 600]
    assert backend.longest < HOUR


async def test_a_replica_that_lacks_samples_that_were_counted_is_not_believed_the_second_time_either():
    span = Span(START, START + HOUR)
    full, short = (SampleFetcher(calm("abc", end), RATIO.counters, ()) for end in (span.end, span.end - GRID))
    kept = FetchedSamples(span, (), (await FetchedSamples.of_all(full, span, (), 0, 0)).steady)
    for _ in range(2):
        assert await kept.traces_of(short, [(("instance", "a"),)], span, 0) is None


def arrivals(rng, is_histogram):
    """Yield when each sample arrives, its labels, its time and its value."""
    interval = rng.choice([30_000, 60_000])
    for pod in "abcde":
        phase, jitter = rng.choice([0, 999, rng.randrange(interval)]), rng.choice([0, 700])
        first, last = rng.choice([0, 0, rng.randrange(1800, 3600)]), rng.choice([HOUR, HOUR, rng.randrange(2400, 3600)])
        respelt, values = rng.choice([HOUR, rng.randrange(1800, 3600)]), {"200": 0, "500": 0}
        for since in range(1000 * first + phase, 1000 * last, interval):
            time, lag = 1000 * START + since + rng.randint(0, jitter), rng.choice([0] * 30 + [1500] * 9 + [200_000])
            values = dict.fromkeys(values, 0) if rng.random() < 0.003 else values
            for code, rise in (("200", rng.randint(80, 120)), ("500", rng.random() < 0.05)):
                values[code] += rise
                labels = {"job": "shop", "instance": pod, "code": code}
                names = [{"__name__": "took_seconds_count" if is_histogram else "requests_total"}]
                if is_histogram:
                    names.append({"__name__": "took_seconds_bucket", "le": "1" if since < 1000 * respelt else "1.0"})
                yield from ((time + lag, labels | name, time, values[code]) for name in names if values[code])


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 4))))
async def test_through_jitter_either_left_edge_late_samples_and_respelt_buckets(monkeypatch, seed):
    rng, is_histogram = random.Random(seed), seed % 4 > 1
    indicator = objective(spec("", indicator=LATENCY)).indicator.events.raw if is_histogram else RATIO
    backend, newest, now, quick = Samples(has_left_edge=seed % 2), NewestSamples(), START + 2100, []
    waiting = sorted(arrivals(rng, is_histogram), key=lambda sample: -sample[0])
    while (now := now + rng.choice([0, 1, 20, 60, 60, 130])) < START + HOUR:
        while waiting and waiting[-1][0] <= 1000 * now:
            backend.add(*waiting.pop()[1:])
        backend.fetched = 0
        found = await evaluated(backend, indicator, now, newest)
        followed, backend.fetched = backend.fetched, 0
        with monkeypatch.context() as patch:
            patch.setattr(SteadyProcess, "extend", lambda *_, **__: False)
            assert found == await evaluated(backend, indicator, now, None), now - START
        quick.append(followed < backend.fetched / 3)
    assert sum(quick) > len(quick) / 4
