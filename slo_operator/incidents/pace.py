"""Times the first minutes of a burn, scrape by scrape. The ledger's pieces and a rate's range are too long for that."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from slo_operator.budget import Piece, added, span_of
from slo_operator.counting.bucket import Bucket
from slo_operator.counting.counter_reader import FEW_SERIES
from slo_operator.counting.reader import BucketReader
from slo_operator.times import MINUTE, Span

YOUNG = 20 * MINUTE
FEWEST_BAD = 20
_SHORTEST_STEP = 5


class Beginning(NamedTuple):
    start: int
    steady: Span
    """The time after the start, less the steps that hold only a part of their events."""


async def read_steps(reader: BucketReader, since: int, scrape_interval: float) -> dict[Span, Bucket]:
    step = max(_SHORTEST_STEP, math.ceil(scrape_interval))
    run = Span(reader.now - math.ceil((reader.now - since) / step) * step, reader.now)
    # Raw samples, since no screen can tell of so short a step.
    raw = replace(reader, profile=replace(reader.profile, begun=None, recent_series=FEW_SERIES + 1))
    return dict(sorted((await raw.read(run, step, looks=0)).items()))


def beginning_of(steps: Sequence[Piece], limit: float, scrape_interval: float) -> Beginning | None:
    """`limit` is the error ratio below which a step is calm. None if there are too few bad events to go by."""
    over = list(accumulate(bad - limit * total for _, (bad, total) in reversed(steps)))
    if not over or max(over) <= 0:
        return None
    first, *rest = steps[len(steps) - 1 - over.index(max(over)) :]
    if added([first, *rest]).bad < FEWEST_BAD:
        return None
    # The newest events have not been scraped yet.
    usual = added(steps).total / len(steps)
    for _ in range(2):
        if rest and rest[-1].tally.total < 0.9 * usual:
            rest.pop()
    a_step = added(rest).bad / len(rest) if rest else 0
    filled = min(1, first.tally.bad / a_step) if a_step > 0 else 1
    # Events count when they are scraped, which is half an interval after they happen, on average.
    start = first.span.end - round(first.span.seconds * filled + scrape_interval / 2)
    return Beginning(start, span_of(rest if a_step > 0 else [first, *rest]))
