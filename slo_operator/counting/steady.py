"""A process whose series are all in each of its scrapes, as a few numbers for each series.

They show in which spans the model would find nothing to judge, and what it would count there. So each test here must
be at least as strict as the model's. Samples are looked at once, and can be added as they come.
"""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice, pairwise, repeat, zip_longest
from operator import sub
from typing import NamedTuple

from slo_operator.counting.bucket import Group
from slo_operator.counting.process import HANDFUL, NEIGHBOURS, SURGE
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


@dataclass(slots=True)
class _Start:
    """A process's first scrape."""

    size: float
    least_rises: list[float]
    """Of each series of the total, in the few scrapes that follow."""

    def is_plainly_new(self, scrapes: Sequence[float]) -> bool:
        """Whether five minutes at its slowest would have brought those events."""
        if not (steps := [later - earlier for earlier, later in pairwise(scrapes)]):
            return False
        return self.size < sum(self.least_rises) * min(steps) / max(steps) * GRID / max(steps)


class SteadyProcess:
    """The series are in the order of their first samples."""

    __slots__ = (
        "_at_edges",
        "_born",
        "_last",
        "_rises",
        "_served",
        "_shares",
        "_start",
        "_unusual",
        "job",
        "keys",
        "times",
    )

    def __init__(self, series: SeriesID) -> None:
        self.job = hash((series.job, series.scrape))
        self.keys = array("q")
        self.times, self._born, self._last, self._rises = (array("d") for _ in range(4))
        self._served = array("d")
        """The events of each of the last few scrapes, newest first."""
        self._shares: list[Share] = []
        self._start: _Start | None = None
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
        self,
        known: Mapping[int, list[float]],
        new: Sequence[Trace],
        since: int,
        edges: Sequence[int],
        *,
        is_paired: bool,
    ) -> bool:
        """Add all samples after `since`. Those of known series come by key, as times and values by turns.

        After False it is of no more use: they do not go on from the earlier ones.
        """
        if not known and self.keys:
            return not new and self.times[-1] <= since
        new = sorted(new, key=lambda trace: (trace.times[:1], trace.id.side is Side.PART))
        if len(known) != len(self.keys) or not self._may_join(new, is_paired=is_paired):
            return False
        scrapes = known[self.keys[0]][::2] if known else new[0].times
        seen = self.times[min(bisect_right(self.times, since), bisect_left(self.times, scrapes[0])) :]
        if scrapes[: len(seen)] != seen.tolist():
            return False
        fresh = scrapes[len(seen) :]
        columns = self._continued(known, scrapes, len(fresh))
        if columns is None or any(trace.times != fresh[-len(trace.times) :] for trace in new):
            return False
        if not fresh:
            return True
        columns += (trace.values for trace in new)
        is_first = not self.times
        self.times.fromlist(fresh)
        self._admit(new, is_first=is_first)
        self._note_edges(columns, edges, len(fresh))
        self._note_gaps()
        return self._note_rises(columns, len(fresh))

    def count(self, span: Span, around: Span, now: int, counts: SteadyCounts) -> bool:
        """Add to the counts. False if the model has to read its samples."""
        times = self.times
        if not (scrapes := times[bisect_right(times, around.start) : bisect_right(times, around.end)]):
            return True
        if any(start <= span.end and end > span.start for start, end in self._unusual):
            return False
        if now - span.end < GRID and span.start < times[-1] <= span.end and self._ends_steeply():
            return False
        if self._start and span.start < self._born[0] <= span.end and not self._start.is_plainly_new(scrapes):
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
        self._start = self._start if self._born[0] > time + LOOKBEHIND else None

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
        self, known: Mapping[int, list[float]], scrapes: list[float], fresh: int
    ) -> list[list[float]] | None:
        """Each series' values from its last known one on. None if one lacks a scrape, or had another value."""
        each, older = list(map(known.__getitem__, self.keys)), bisect_right(self._born, scrapes[0])
        expected = [scrapes] * older + [scrapes[bisect_left(scrapes, born) :] for born in self._born[older:]]
        if [numbers[::2] for numbers in each] != expected:
            return None
        if fresh == len(scrapes):
            return [[last, *numbers[1::2]] for last, numbers in zip(self._last, each, strict=True)]
        columns = [numbers[-2 * fresh - 1 :: 2] for numbers in each]
        return columns if [values[0] for values in columns] == self._last.tolist() else None

    def _admit(self, new: Sequence[Trace], *, is_first: bool) -> None:
        """A few events that join a running process are plainly new. More are left to the model."""
        totals, parts = defaultdict[float, float](float), defaultdict[float, float](float)
        total, part = Side.TOTAL, Side.PART
        for trace in new:
            series, time, value = trace.id, trace.times[0], trace.values[0]
            self.keys.append(series_key(series.side is part, series.labels))
            self._shares.append(_share(series.side, series.group))
            self._born.append(time)
            self._rises.append(0)
            totals[time] += math.inf if value < 0 or series.lacks_first_sample else value * (series.side is not part)
            parts[time] += value * (series.side is not total)
        sizes = {time: max(size, parts[time]) for time, size in totals.items()}
        if is_first:
            first = self._shares[: bisect_right(self._born, self._born[0])]
            self._start = _Start(sizes.pop(self._born[0]), [math.inf for share in first if share.side is not part])
        self._mark((time, time) for time, size in sizes.items() if size > HANDFUL)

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

    def _note_rises(self, columns: Sequence[list[float]], fresh: int) -> bool:
        """False if a value is not finite."""
        each = [list(map(sub, values[1:], values)) for values in columns]
        if not math.isfinite(sum(map(sum, each))):
            return False
        times, part = self.times, Side.PART
        if min(chain.from_iterable(each), default=0) < 0:
            falls = {time for own in each for time, rise in zip(times[::-1], own[::-1], strict=False) if rise < 0}
            self._mark(_seen_from(time, time) for time in falls)
        self._mark((time, time) for time in self._leaps(each, fresh))
        self._last = array("d", [values[-1] for values in columns])
        self._rises = array("d", [rises[-1] if rises else 0 for rises in each])
        totals = [own for own, share in zip(each, self._shares, strict=True) if share.side is not part]
        if self._start and (left := NEIGHBOURS - (len(times) - 1 - len(totals[0]))) > 0:
            pairs = zip(self._start.least_rises, totals, strict=False)
            self._start.least_rises = [min([least, *own[:left]]) for least, own in pairs]
        kept = len(times) - bisect_left(times, times[max(0, len(times) - 2)] - GRID) - 1
        served = array("d", map(sum, islice(zip_longest(*map(reversed, totals), fillvalue=0), kept)))
        self._served = (served + self._served)[:kept]
        return True

    def _leaps(self, each: Sequence[list[float]], fresh: int) -> Iterator[float]:
        """The scrapes that brought a series far more than the one before. Its first rise goes by the one after."""
        times = self.times
        young = bisect_left(self._born, times[max(0, len(times) - fresh - 2)])
        for place, (own, previous) in enumerate(zip(each, self._rises, strict=True)):
            if not own or max(previous, most := max(own)) <= LEAST_LEAP:
                continue
            if place < young:
                rises = [previous, *own]
            else:
                second = bisect_right(times, self._born[place])
                rises = [previous, *own] if len(times) - second > len(own) else own
                if len(rises) > 1 and rises[0] > max(LEAST_LEAP, SURGE * rises[1]):
                    yield times[second]
            if most > SURGE * min(rises):
                steps = zip(times[len(times) - len(rises) + 1 :], rises[1:], rises, strict=False)
                yield from (time for time, rise, before in steps if rise > LEAST_LEAP and rise > SURGE * before)

    def _ends_steeply(self) -> bool:
        """Whether the newest scrape may have brought more than the five minutes before it."""
        is_old_enough = len(self.times) > 1 and self.times[-2] - self._born[0] >= GRID
        return is_old_enough and max(self._rises) > 0.999 * sum(self._served[1:]) + 5 * HANDFUL

    def _mark(self, stretches: Iterable[tuple[float, float]]) -> None:
        if found := set(stretches):
            self._unusual = tuple(found.union(self._unusual))


def _seen_from(start: float, end: float) -> tuple[float, float]:
    """The time of the spans whose surroundings may have some of this."""
    return start - LOOKAHEAD, end + LOOKBEHIND + GRID
