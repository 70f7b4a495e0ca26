"""A month of 24 customers of one service, and their true counts straight from the simulation."""

import random
from itertools import accumulate

from tests.support.slos import DAY, HOUR, ratio
from tests.support.stored import at

STEP = 900
NAMES = ["acme", '=cmd|"<b>&, Inc.', *(f"tenant-{number:02}x" for number in range(22))]
SLA = {
    "description": "The API answers",
    "target": 99.9,
    "window": "month",
    "timeZone": "Asia/Kolkata",
    "scrapeInterval": "15m",
    "absentAfter": "1h",
    "indicator": ratio("api"),
    "groupBy": ["customer"],
    "groups": {"judge": "Each", "targets": [{"match": {"customer": "tenant-00x"}, "target": 99.999}]},
    "credits": [{"below": 99.9, "percent": 10}, {"below": 99, "percent": 25}],
}
START, END = at("2025-10-31T18:00"), at("2025-12-01T12:00")
TIMES = range(START - 7, END, STEP)
OUTAGES = {
    "acme": (at("2025-11-12T09:00"), 6 * HOUR, 0.5),
    NAMES[1]: (at("2025-11-20T00:00"), DAY // 2, 1),
    "tenant-01x": (at("2025-11-08T03:00"), 2 * HOUR, 1),
}


def _increments(name):
    chance, (start, seconds, share) = random.Random(name), OUTAGES.get(name, (0, 0, 0))
    size = 1000 if name in OUTAGES else 3000 + 517 * NAMES.index(name)
    totals = [size + chance.randrange(size // 10) for _ in TIMES]
    shares = (share if start < time <= start + seconds else 0.00005 for time in TIMES)
    return [(int(total * own + chance.random()), total) for total, own in zip(totals, shares, strict=True)]


INCREMENTS = {name: _increments(name) for name in NAMES}


def history():
    for name, steps in INCREMENTS.items():
        label = name.replace('"', '\\"')
        for code, counts in ((500, (bad for bad, _ in steps)), (200, (total - bad for bad, total in steps))):
            yield f'requests_total{{job="api",customer="{label}",code="{code}"}}', TIMES, list(accumulate(counts))


def true_counts(name, counts):
    """`counts` says of the time of a scrape whether it does."""
    steps = [step for time, step in zip(TIMES, INCREMENTS[name], strict=True) if counts(time)]
    return sum(bad for bad, _ in steps), sum(total for _, total in steps)
