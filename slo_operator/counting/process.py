"""One process's series, and the question behind every reading: could it have served that many events in that time?"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import sub
from typing import NamedTuple

from slo_operator.counting.bucket import Cause
from slo_operator.counting.traces import SeriesID, Trace, distinct_times
from slo_operator.indicators.counters import Side
from slo_operator.times import MINUTE

# A scrape may bring this many times the events of those around it, and this many more, and still be believed.
SURGE, HANDFUL = 4, 10
# Where the pace says nothing, as on an idle process, a value up to this size may well be new events.
LIKELY_NEW = 10_000
# How many scrapes to each side tell the pace.
NEIGHBOURS = 5


class Step(NamedTuple):
    """From one sample of a series to the next."""

    trace: Trace
    at: int
    """The index of the later sample."""
    since: float
    before: float
    time: float
    after: float

    @classmethod
    def of(cls, trace: Trace, at: int) -> Step:
        return cls(trace, at, trace.times[at - 1], trace.values[at - 1], trace.times[at], trace.values[at])

    @property
    def rise(self) -> float:
        return self.after - self.before

    @property
    def is_slight(self) -> bool:
        """However long a gap was, no restart lands this close to the old value."""
        return -self.rise < self.before / 1000

    @property
    def is_fall(self) -> bool:
        """A slight dip that the next sample makes up for came from another replica, and its difference stands."""
        if self.rise >= 0:
            return False
        following = self.neighbour(1)
        return not self.is_slight or (following is not None and following.after < self.before)

    def neighbour(self, distance: int) -> Step | None:
        at = self.at + distance
        return Step.of(self.trace, at) if 0 < at < len(self.trace.times) else None


class Judgement(NamedTuple):
    """What some samples were taken to mean, where that is not simply their difference."""

    series: SeriesID
    time: float
    extra: float = 0
    """Events to add to the difference between the samples."""
    repair: Cause | None = None
    doubt: Cause | None = None
    fewer: float = 0
    more: float = 0
    """How far off it is under the other readings."""


def size(amounts: Iterable[tuple[Trace, float]]) -> float:
    """The part may or may not be among the total's series, so take the larger side."""
    total = part = 0.0
    for trace, amount in amounts:
        total += amount * (trace.id.side is not Side.PART)
        part += amount * (trace.id.side is not Side.TOTAL)
    return max(total, part)


@dataclass(frozen=True)
class ScrapedProcess:
    traces: Sequence[Trace]

    @cached_property
    def interval(self) -> float:
        return max(self.traces, key=lambda trace: len(trace.times)).interval or MINUTE

    @cached_property
    def scrapes(self) -> Sequence[float]:
        return sorted(set().union(*distinct_times(self.traces)))

    @cached_property
    def first_seen(self) -> float:
        return min(trace.times[0] for trace in self.traces)

    @cached_property
    def rate(self) -> float:
        """Events a second, while it was watched."""
        steps = (Step.of(trace, at) for trace in self.traces for at in range(1, len(trace.times)))
        seconds = self.scrapes[-1] - self.scrapes[0]
        return size((step.trace, max(0, step.rise)) for step in steps) / seconds if seconds else 0

    def falls(self) -> Iterator[Step]:
        for trace in self.traces:
            if trace.has_fallen:
                values = trace.values
                lower = (Step.of(trace, at) for at in range(1, len(values)) if values[at] < values[at - 1])
                yield from (step for step in lower if step.is_fall)

    def returns(self) -> Iterator[Step]:
        """The steps across time in which a series was missing while others of the process were scraped."""
        for trace in self.traces:
            times = trace.times
            if len(times) < bisect_right(self.scrapes, times[-1]) - bisect_left(self.scrapes, times[0]):
                # It may simply be scraped less often than the others.
                interval = max(self.interval, trace.interval if len(times) > NEIGHBOURS else 0)
                long = (at for at in range(1, len(times)) if times[at] - times[at - 1] > 1.5 * interval)
                yield from (step for at in long if self.missed(step := Step.of(trace, at)))

    def missed(self, step: Step) -> int:
        """How many scrapes of the process lacked the series during this step."""
        start, end = step.since + self.interval / 2, step.time - self.interval / 2
        scrapes = bisect_right(self.scrapes, end) - bisect_right(self.scrapes, start)
        return max(0, scrapes - step.trace.count(start, end)) if start < end else 0

    def steps_at(self, time: float) -> list[Step]:
        """Each series' step to the scrape at this time, if it was in it."""
        return [step for step in self.steps_across(time) if step.time < time + self.interval / 2]

    def steps_across(self, time: float) -> list[Step]:
        """Each series' step to its first sample from that scrape on."""
        found = ((trace, self._index_of_scrape(trace, time)) for trace in self.traces)
        return [Step.of(trace, at) for trace, at in found if 0 < at < len(trace.times)]

    def _index_of_scrape(self, trace: Trace, time: float) -> int:
        """Where scrapes have become more frequent, several lie within half an interval. The nearest is meant."""
        at, times = trace.index_at(time - self.interval / 2), trace.times
        while at + 1 < len(times) and abs(times[at + 1] - time) < abs(times[at] - time):
            at += 1
        return at

    def scrape_after(self, time: float) -> float:
        return self.scrapes[min(bisect_left(self.scrapes, time + self.interval / 2), len(self.scrapes) - 1)]

    def scrape_before(self, time: float) -> float | None:
        index = bisect_left(self.scrapes, time - self.interval / 2)
        return self.scrapes[index - 1] if index else None

    def intervals_in(self, seconds: float) -> float:
        return max(1, seconds / self.interval)

    def peak(self, time: float, traces: Iterable[Trace] | None = None) -> float:
        """The most events in one scrape interval around this time, of these series or of all."""
        return size((trace, max(self._rises(trace, time), default=0)) for trace in traces or self.traces)

    @cached_property
    def busiest(self) -> float:
        """The most events in any one scrape interval. A worker that runs in batches is idle around most scrapes."""
        return size((trace, max(map(sub, trace.values[1:], trace.values), default=0)) for trace in self.traces)

    def usual(self, time: float) -> float:
        """The events in a typical scrape interval around this time. A few glitches do not move it."""
        rises = ((trace, sorted(self._rises(trace, time))) for trace in self.traces)
        return size((trace, own[(len(own) - 1) // 2]) for trace, own in rises if own)

    def could_serve(self, events: float, pace: float, seconds: float = 0) -> bool:
        return events <= SURGE * pace * self.intervals_in(seconds) + HANDFUL

    def _rises(self, trace: Trace, time: float) -> list[float]:
        at, times, values = trace.index_at(time - self.interval / 2), trace.times, trace.values
        near = range(max(1, at - NEIGHBOURS), min(len(times), at + NEIGHBOURS + 1))
        return [
            (values[i] - values[i - 1]) / self.intervals_in(times[i] - times[i - 1])
            for i in near
            if values[i] >= values[i - 1]
        ]
