"""Raw samples of counters."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import gt, sub

from slo_operator.api.durations import MINUTE
from slo_operator.core.counting.counters import Counters, Side
from slo_operator.core.counting.series import Series
from slo_operator.core.counting.targets import Labels, SeriesID, identify
from slo_operator.core.spans import Span, round_down

# A span is read with this much around it and no more, so that its count is the same whatever else was fetched.
LOOKBEHIND = 20 * MINUTE
LOOKAHEAD = 10 * MINUTE
GRID = 5 * MINUTE

Point = tuple[float, float]


def surroundings(span: Span, now: int) -> Span:
    return Span(round_down(span.start - LOOKBEHIND, GRID), min(span.end + LOOKAHEAD, now))


@dataclass(frozen=True, slots=True, eq=False)
class Trace:
    """One series' finite samples, oldest first."""

    id: SeriesID
    times: Sequence[float]
    values: Sequence[float]
    blanks: Sequence[float] = ()
    """When it was scraped as NaN or infinite. That is no sample, but shows that the series was there."""

    @classmethod
    def of(cls, series: SeriesID, points: Sequence[Point]) -> Trace:
        times, values = array("d", [point[0] for point in points]), array("d", [point[1] for point in points])
        if math.isfinite(sum(values)):
            return cls(series, times, values)
        finite = [point for point in points if math.isfinite(point[1])]
        blanks = [time for time, value in points if not math.isfinite(value)]
        return cls(series, array("d", [p[0] for p in finite]), array("d", [p[1] for p in finite]), blanks)

    @property
    def points(self) -> list[Point]:
        return list(zip(self.times, self.values, strict=True))

    @property
    def has_fallen(self) -> bool:
        return any(map(gt, self.values, self.values[1:]))

    @property
    def interval(self) -> float:
        """The usual time between two samples. 0 with only one."""
        steps = sorted(map(sub, self.times[1:], self.times))
        return steps[(len(steps) - 1) // 2] if steps else 0

    def between(self, start: float, end: float) -> Trace:
        first, last = bisect_right(self.times, start), bisect_right(self.times, end)
        return Trace(self.id, self.times[first:last], self.values[first:last], self.blanks)

    def count(self, start: float, end: float) -> int:
        """As count_over_time() does."""
        return sum(bisect_right(times, end) - bisect_right(times, start) for times in (self.times, self.blanks))

    def index_at(self, time: float) -> int:
        """Of the first sample at or after it."""
        return bisect_left(self.times, time)

    def joined(self, other: Trace) -> Trace:
        """With the other's samples too. Of two at one time, its own stands."""
        if self.times and other.times and self.times[-1] < other.times[0]:
            both = Trace(self.id, *(array("d", [*a, *b]) for a, b in zip(self._columns, other._columns, strict=True)))
        else:
            both = Trace.of(self.id, sorted(dict(other.points + self.points).items()))
        return replace(both, blanks=sorted({*self.blanks, *other.blanks}))

    def without(self, indexes: range) -> Trace:
        times, values = (array("d", [*column[: indexes.start], *column[indexes.stop :]]) for column in self._columns)
        return Trace(self.id, times, values, sorted([*self.blanks, *self.times[indexes.start : indexes.stop]]))

    @property
    def _columns(self) -> tuple[Sequence[float], Sequence[float]]:
        return self.times, self.values


def traces_of(counters: Counters, source: int, answer: Iterable[Series], group_by: Collection[str]) -> list[Trace]:
    return [Trace.of(identify(counters, source, labels, group_by), points) for labels, points in answer]


def gathered(pieces: Iterable[Trace]) -> list[Trace]:
    """One trace for each series, from answers about different times. Their order is the same on any backend."""
    traces: dict[tuple[Side, Labels], Trace] = {}
    for piece in pieces:
        key = piece.id.side, piece.id.labels
        traces[key] = traces[key].joined(piece) if key in traces else piece
    return [trace for trace in sorted(traces.values(), key=lambda trace: trace.id.labels) if trace.times]


def paired(traces: Sequence[Trace]) -> Iterator[Trace]:
    """A histogram's count and bucket, each while the other is there: without its bucket, nothing is known as slow."""
    by_key = {(trace.id.side, trace.id.labels): trace for trace in traces}
    for trace in traces:
        if other := by_key.get((Side.BOTH ^ trace.id.side, trace.id.labels)):
            if (trace.times[0], trace.times[-1]) == (other.times[0], other.times[-1]):
                yield trace
                continue
            slack = (trace.interval or MINUTE) / 2
            if (common := trace.between(other.times[0] - slack, other.times[-1] + slack)).times:
                yield common


def gaps(traces: Collection[Trace], during: Span) -> list[Span]:
    """The stretches in which none of them was scraped. One missed scrape is no gap."""
    if not traces:
        return [during]
    longest = 2.5 * (max(traces, key=lambda trace: len(trace.times)).interval or MINUTE)
    times = [during.start, *sorted(set().union(*distinct_times(traces))), during.end]
    return [Span(math.ceil(a), math.ceil(b) - (b < during.end)) for a, b in pairwise(times) if b - a > longest]


def distinct_times(traces: Iterable[Trace]) -> Iterable[Sequence[float]]:
    """The series of one scrape share their times, so most need not be looked at."""
    return {(trace.times[0], trace.times[-1], len(trace.times)): trace.times for trace in traces}.values()
