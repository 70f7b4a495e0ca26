"""Seeded months of a quiet, a bursty or a busy service: stray errors, hiccups and a few major incidents."""

import math
import random
from dataclasses import dataclass
from itertools import accumulate

from slo_operator.times import DAY, MINUTE, Span

KINDS = ("quiet", "bursty", "busy")
TARGETS = {"quiet": 99, "bursty": 99.9, "busy": 99.9}
MONTH = 30 * DAY
_A_DAY = DAY // MINUTE


@dataclass(frozen=True)
class Month:
    span: Span
    bad: list
    total: list
    """Of each minute."""
    planted: list
    """The major incidents, each as its span and the percentage of the month's budget that it spent."""


def _poisson(rng, mean):
    if mean > 30:
        return max(0, round(rng.gauss(mean, math.sqrt(mean))))
    count, waited = 0, rng.expovariate(1)
    while waited < mean:
        count, waited = count + 1, waited + rng.expovariate(1)
    return count


def _traffic(kind, rng, size, minutes):
    """Nights have a ninth of the peak, and weekends 60 % of a weekday."""
    usual = size * {"quiet": 216 / _A_DAY, "bursty": 6, "busy": 12_000}[kind]
    means = [
        usual * (1 + 0.8 * math.sin(2 * math.pi * minute / _A_DAY)) * (0.6 if minute // _A_DAY % 7 > 4 else 1)
        for minute in range(minutes)
    ]
    for _ in range(4 * minutes // _A_DAY if kind == "bursty" else 0):
        start, height = rng.randrange(minutes), usual * rng.uniform(10, 40)
        for minute in range(start, min(minutes, start + rng.randint(10, 60))):
            means[minute] += height
    return [_poisson(rng, mean) for mean in means]


def months(kind, seed, start, count=2):
    """The traffic of each month is up to 15 % over or under the service's usual one. The first may have no incident."""
    rng, allowed, minutes = random.Random(f"{kind}/{seed}"), 1 - TARGETS[kind] / 100, MONTH // MINUTE
    size, usual = rng.uniform(1, 3), allowed * rng.uniform(0.1, 0.4)
    for number in range(count):
        begin, total = start + number * MONTH, _traffic(kind, rng, size * rng.uniform(0.85, 1.15), minutes)
        budget, bad = allowed * sum(total), [min(n, _poisson(rng, n * usual)) for n in total]

        def fail(first, length, events, bad=bad, total=total):
            """Fail so many more events, evenly over the traffic of these minutes or of as many as it takes."""
            while sum(total[first : first + length]) - sum(bad[first : first + length]) < events:
                length += 1
            good = list(accumulate(total[m] - bad[m] for m in range(first, first + length)))
            for minute, before, after in zip(range(first, first + length), [0, *good], good, strict=False):
                bad[minute] += events * after // good[-1] - events * before // good[-1]
            return length

        # A hiccup, such as a restart, spends up to 0.8 % of the budget in a minute, or in as few as its traffic allows.
        for _ in range(rng.randint(20, 40)):
            if events := int(budget * rng.uniform(0.001, 0.008) + rng.random()):
                fail(rng.randrange(minutes - _A_DAY), 1, events)
        planted = []
        for day in sorted(rng.sample(range(1, 28, 2), rng.randint(2 if number else 0, 4))):
            first, spent = day * _A_DAY + rng.randrange(_A_DAY), rng.choice([2, 2.2, 3, 5, 10])
            # One or two errors are not told from chance, whatever they spend.
            events = max(4, math.ceil(spent / 100 * budget))
            length = fail(first, rng.choice([2, 10, 30] if kind == "quiet" else [2, 10, 30, 90, 240]), events)
            span = Span(begin + first * MINUTE, begin + (first + length) * MINUTE)
            planted.append((span, 100 * sum(bad[first : first + length]) / budget))
        yield Month(Span(begin, begin + MONTH), bad, total, planted)


def series(job, own):
    """Return the counters of these months, scraped once a minute."""
    times = range(own[0].span.start, own[-1].span.end + 1, MINUTE)
    bad = [n for month in own for n in month.bad]
    good = [n - failed for n, failed in zip((n for month in own for n in month.total), bad, strict=True)]
    return [
        (f'http_requests_total{{namespace="shop",job="{job}",code="{code}"}}', times, [0, *accumulate(counts)])
        for code, counts in (("200", good), ("500", bad))
    ]
