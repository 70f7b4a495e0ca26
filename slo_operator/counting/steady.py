"""A process whose series are all in each of its scrapes, as a few numbers for each series.

They show in which spans the model would find nothing to judge, and what it would count there. So each test here must
be at least as strict as the model's. Samples are looked at once, and can be added as they come.
"""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, compress, pairwise, repeat, zip_longest
from operator import sub
from typing import NamedTuple

from slo_operator.backend import Points
from slo_operator.counting.bucket import Group
from slo_operator.counting.process import HANDFUL, SURGE
from slo_operator.counting.repairs import LEAST_LEAP
from slo_operator.counting.traces import GRID, LOOKAHEAD, LOOKBEHIND, SeriesID, Trace
from slo_operator.indicators.counters import Side
from slo_operator.times import Span

# With steps between scrapes that differ by less than this factor, none is a gap, and no two scrapes are taken for one.
EVEN = 1.9


class Share(NamedTuple):
    """What a series' events count towards."""

    side: Side
    group: Group


_share = lru_cache(1024)(Share)


def series_key(is_part: bool, labels: Iterable[tuple[str, str]]) -> int:
    """It stands in for the labels, which would take ten times the memory of all else that is kept."""
    return hash((is_part, frozenset(labels)))


@dataclass(slots=True)
class SteadyCounts:
    """What the processes that need no judgement have in one span."""

    events: list[tuple[Share, float]] = field(default_factory=list)
    """One for each series."""
    samples: int = 0
    unchanged: int = 0
    """The series of the processes that gained none."""
    scrapes: list[Sequence[float]] = field(default_factory=list)
    """Of each process, in the span's surroundings."""


class SteadyProcess:
    """The series are in the order of their first samples."""

    __slots__ = ("_at_edges", "_born", "_last", "_rises", "_served", "_shares", "_unusual", "job", "keys", "times")

    def __init__(self, series: SeriesID) -> None:
        self.job = hash((series.job, series.scrape))
        self.keys = array("q")
        self.times, self._born, self._last, self._rises = (array("d") for _ in range(4))
        self._served = array("d")
        """The events of each of the last few scrapes, newest first."""
        self._shares: list[Share] = []
        self._at_edges: dict[int, array[float]] = {}
        """Each series' last value up to these times. Those that came later have none."""
        self._unusual: tuple[tuple[float, float], ...] = ()
        """The model may have something to say about a span that touches one of these stretches."""

    @classmethod
    def of(cls, traces: Sequence[Trace], edges: Sequence[int], *, is_paired: bool) -> SteadyProcess | None:
        """The traces are those of one target. Spans can be counted between the edges, and from one to the end."""
        process = cls(traces[0].id)
        return process if process.extend({}, traces, 0, edges, is_paired=is_paired) else None

    def extend(
        self, known: Mapping[int, Points], new: Sequence[Trace], since: int, edges: Sequence[int], *, is_paired: bool
    ) -> bool:
        """Add all samples after `since`. After False it is of no more use: they do not go on from the earlier ones."""
        if not known and self.keys:
            return not new and self.times[-1] <= since
        new = sorted(new, key=lambda trace: (trace.times[:1], trace.id.side is Side.PART))
        if len(known) != len(self.keys) or not self._may_join(new, is_paired=is_paired):
            return False
        scrapes = known[self.keys[0]].times if known else array("d", new[0].times)
        seen = self.times[min(bisect_right(self.times, since), bisect_left(self.times, scrapes[0])) :]
        if scrapes[: len(seen)] != seen:
            return False
        fresh = scrapes[len(seen) :]
        columns = self._continued(known, scrapes, len(fresh))
        if columns is None or any(trace.times != fresh[-len(trace.times) :] for trace in new):
            return False
        if not fresh:
            return True
        columns += (trace.values for trace in new)
        is_first = not self.times
        self.times += fresh
        self._admit(new, is_first=is_first)
        self._note_edges(columns, edges, len(fresh))
        self._note_gaps()
        return self._note_rises(columns)

    def count(self, span: Span, around: Span, now: int, counts: SteadyCounts) -> bool:
        """Add to the counts. False if the model has to read its samples."""
        times = self.times
        if not (scrapes := times[bisect_right(times, around.start) : bisect_right(times, around.end)]):
            return True
        if any(start <= span.end and end > span.start for start, end in self._unusual):
            return False
        if now - span.end < GRID and span.start < times[-1] <= span.end and self._ends_steeply():
            return False
        before, after = (self._values_at(edge) for edge in span)
        if before is None or after is None:
            return False
        series = bisect_right(self._born, around.end)
        events = chain(map(sub, after, before), after[len(before) :], repeat(0.0))
        counts.events += zip(self._shares[:series], events, strict=False)
        counts.samples += self.samples(span)
        counts.unchanged += series * (len(before) == len(after))
        counts.scrapes.append(scrapes)
        return True

    def samples(self, span: Span) -> int:
        times, born = self.times, self._born
        first, last = bisect_right(times, span.start), bisect_right(times, span.end)
        older, series = bisect_right(born, span.start), bisect_right(born, span.end)
        return older * (last - first) + sum(last - bisect_left(times, time) for time in born[older:series])

    def forget_until(self, time: int) -> None:
        del self.times[: bisect_right(self.times, time)]
        self._at_edges = {edge: values for edge, values in self._at_edges.items() if edge >= time + LOOKBEHIND}
        self._unusual = tuple(stretch for stretch in self._unusual if stretch[1] > time + LOOKBEHIND)

    def _values_at(self, edge: int) -> Sequence[float] | None:
        return self._last if edge >= self.times[-1] else () if edge < self._born[0] else self._at_edges.get(edge)

    def _may_join(self, new: Sequence[Trace], *, is_paired: bool) -> bool:
        if any(trace.blanks or hash((trace.id.job, trace.id.scrape)) != self.job for trace in new):
            return False
        if len({(trace.id.side, trace.id.labels) for trace in new}) < len(new):
            return False
        if is_paired and new:
            counts, buckets = (
                {(t.id.labels, t.times[0]) for t in new if t.id.side is side} for side in (Side.TOTAL, Side.PART)
            )
            return counts == buckets
        # Coverage goes by the total's scrapes.
        return bool(self.keys) or new[0].id.side is not Side.PART

    def _continued(
        self, known: Mapping[int, Points], scrapes: Sequence[float], fresh: int
    ) -> list[Sequence[float]] | None:
        """Each series' values from its last known one on. None if one lacks a scrape, or had another value."""
        columns: list[Sequence[float]] = []
        first, overlaps = scrapes[0], fresh < len(scrapes)
        for key, born, last in zip(self.keys, self._born, self._last, strict=True):
            points = known[key]
            if points.times != (scrapes if born <= first else scrapes[bisect_left(scrapes, born) :]):
                return None
            columns.append(values := points.values[-fresh - 1 :] if overlaps else [last, *points.values])
            if values[0] != last:
                return None
        return columns

    def _admit(self, new: Sequence[Trace], *, is_first: bool) -> None:
        """A few events that join a running process are plainly new. Any other birth is left to the model."""
        sizes: dict[tuple[float, Side], float] = {}
        for trace in new:
            series, time, value = trace.id, trace.times[0], trace.values[0]
            self.keys.append(series_key(series.side is Side.PART, series.labels))
            self._shares.append(_share(series.side, series.group))
            self._born.append(time)
            self._rises.append(0)
            if not (is_first and time == self.times[0]):
                for side in series.side:
                    sizes[time, side] = sizes.get((time, side), 0) + (
                        math.inf if value < 0 or series.lacks_first_sample else value
                    )
        self._mark((time, time) for (time, _), size in sizes.items() if not size <= HANDFUL)
        if is_first:
            self._mark([(self.times[0], self.times[0])])

    def _note_edges(self, columns: Sequence[Sequence[float]], edges: Sequence[int], fresh: int) -> None:
        times = self.times
        since = times[max(0, len(times) - fresh - 1)]
        for edge in edges[bisect_left(edges, since) : bisect_left(edges, times[-1])]:
            back = bisect_right(times, edge) - 1 - len(times)
            self._at_edges[edge] = array("d", [values[back] for values in columns[: bisect_right(self._born, edge)]])

    def _note_gaps(self) -> None:
        steps = list(map(sub, self.times[1:], self.times))
        if steps and max(steps) > (longest := min(GRID, EVEN * min(steps))):
            self._mark(_seen_from(start, end) for start, end in pairwise(self.times) if end - start > longest)

    def _note_rises(self, columns: Sequence[Sequence[float]]) -> bool:
        """Mark the falls, and what may be leaps. False if a value is not finite."""
        times, falls, leaps = self.times, set[float](), set[float]()
        each = [list(map(sub, values[1:], values)) for values in columns]
        if not math.isfinite(sum(map(sum, each))):
            return False
        for rises, previous in zip(each, self._rises, strict=True):
            if not rises:
                continue
            if (least := min(rises)) < 0:
                falls.update(compress(times[-len(rises) :], (rise < 0 for rise in rises)))
            if (most := max(rises)) > LEAST_LEAP and (most > SURGE * least or rises[0] > SURGE * previous):
                steps = zip(times[-len(rises) :], rises, [previous, *rises], strict=False)
                leaps.update([time for time, rise, before in steps if rise > LEAST_LEAP and rise > SURGE * before])
        self._mark([*(_seen_from(time, time) for time in falls), *((time, time) for time in leaps)])
        self._last = array("d", [values[-1] for values in columns])
        self._rises = array("d", [rises[-1] if rises else 0 for rises in each])
        kept, part = len(times) - bisect_left(times, times[max(0, len(times) - 2)] - GRID) - 1, Side.PART
        totals = (own[: -kept - 1 : -1] for own, share in zip(each, self._shares, strict=True) if share[0] is not part)
        served = array("d", map(sum, zip_longest(*totals, fillvalue=0)))
        self._served = (served + self._served)[:kept]
        return True

    def _ends_steeply(self) -> bool:
        """Whether the newest scrape may have brought more than the five minutes before it."""
        return max(self._rises) > 0.999 * sum(self._served[1:]) + 5 * HANDFUL

    def _mark(self, stretches: Iterable[tuple[float, float]]) -> None:
        if found := set(stretches):
            self._unusual = tuple(found.union(self._unusual))


def _seen_from(start: float, end: float) -> tuple[float, float]:
    """The time of the spans whose surroundings may have some of this."""
    return start - LOOKAHEAD, end + LOOKBEHIND + GRID
