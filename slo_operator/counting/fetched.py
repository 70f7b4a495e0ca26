"""The samples of an SLO in a stretch of time, and how those of the newest minutes are kept up between evaluations."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from slo_operator.backend import Series, computed, numbers_of
from slo_operator.counting.samples import SampleFetcher
from slo_operator.counting.steady import SteadyCounts, SteadyProcess, series_key
from slo_operator.counting.traces import GRID, LOOKBEHIND, Labels, Trace, gaps, identify, scrapes_of_totals
from slo_operator.problems import QueryTooLarge
from slo_operator.times import MINUTE, Span, round_up

# A process that has not been heard of for this long is not expected to have samples on their way.
LATEST = 3 * MINUTE
LONGEST_PAUSE = 15 * MINUTE


@dataclass(slots=True)
class FetchedSamples:
    span: Span
    edges: Sequence[int]
    """Where the spans that are to be counted begin and end."""
    steady: dict[Labels, SteadyProcess] = field(default_factory=dict)
    traces: dict[Labels, list[Trace]] = field(default_factory=dict)
    """Of every target that is not steady, and of any other that has been fetched."""

    @classmethod
    async def of_all(
        cls, fetcher: SampleFetcher, span: Span, edges: Sequence[int], expected: float, looks: int
    ) -> FetchedSamples:
        fetched = cls(span, edges)
        await fetched.add(fetcher, await fetcher.of_all(span, expected, looks))
        return fetched

    @property
    def targets(self) -> set[Labels]:
        return self.steady.keys() | self.traces.keys()

    async def add(self, fetcher: SampleFetcher, traces: Sequence[Trace]) -> None:
        """They are all that their targets have."""

        def summarise() -> None:
            by_target = defaultdict(list)
            for trace in traces:
                by_target[trace.id.target].append(trace)
            self.traces |= by_target
            # A derived counter's samples are worked out anew in each query, and are shared between its sides.
            for target in () if fetcher.counters.total.derive else sorted(by_target.keys() - self.steady.keys()):
                if process := SteadyProcess.of(by_target[target], self.edges, is_paired=fetcher.is_paired):
                    self.steady[target] = process

        await computed(len(traces), summarise)

    def count(self, span: Span, around: Span, now: int) -> tuple[SteadyCounts, set[Labels]]:
        """Return the counts that need no model, and the targets that do."""
        counts = SteadyCounts()
        unusual = {target for target, process in self.steady.items() if not process.count(span, around, now, counts)}
        return counts, unusual | (self.traces.keys() - self.steady.keys())

    async def traces_of(
        self, fetcher: SampleFetcher, targets: Collection[Labels], around: Span, samples_a_second: float
    ) -> list[Trace] | None:
        """Cut to `around`. None if they had to be fetched, and the answer lacks samples that were there before."""
        if lacking := {target for target in targets if target not in self.traces}:
            is_most, expected = len(lacking) > len(self.steady) / 2, samples_a_second * self.span.seconds
            fetch = fetcher.of_all(self.span, expected, 0) if is_most else fetcher.of_targets(lacking, self.span, 0)
            traces, found = await fetch, defaultdict[Labels, int](int)
            for trace in traces:
                found[trace.id.target] += trace.count(*self.span)
            # Checked before any are kept, since later spans take those on trust.
            checked = lacking | (found.keys() & self.steady.keys())
            if any(found[target] < self.steady[target].samples(self.span) for target in checked):
                return None
            await self.add(fetcher, traces)
        own = [trace for target in targets for trace in self.traces.get(target, ())]
        reached = [trace for trace in own if trace.times[0] <= around.end and trace.times[-1] > around.start]
        cuts = [cut for trace in reached if (cut := trace.between(*around)).times]
        return sorted(cuts, key=lambda trace: (trace.id.labels, trace.id.side.value))

    def samples(self, span: Span) -> int:
        others = (own for target, own in self.traces.items() if target not in self.steady)
        steady = sum(process.samples(span) for process in self.steady.values())
        return steady + sum(trace.count(*span) for own in others for trace in own)

    def has_gap(self) -> bool:
        others = (trace for target, own in self.traces.items() if target not in self.steady for trace in own)
        return bool(gaps([*(process.times for process in self.steady.values()), *scrapes_of_totals(others)], self.span))


class NewestSamples:
    """Asks only for the samples that are new, and for the number of the earlier ones, which shows any that came late.

    A target whose samples do not go on from what is known is fetched in full, and so are all if the number is off.
    """

    __slots__ = ("_current", "_held", "_others", "_start")

    def __init__(self) -> None:
        self._start = math.inf
        self._held: FetchedSamples | None = None
        """Up to the last evaluation, without its traces."""
        self._others: Collection[Labels] = ()
        """The targets that were not steady then."""
        self._current: FetchedSamples | None = None

    @contextmanager
    def following(self, since: int, now: int) -> Iterator[None]:
        """For one evaluation. Later ones count no span that begins before `since`."""
        start, held = since - LOOKBEHIND, self._held
        # Evaluations for which the screen is enough move its start, and leave its end behind.
        is_recent = held and now - LONGEST_PAUSE <= held.span.end <= now
        if held and not (is_recent and start - LONGEST_PAUSE <= held.span.start <= start):
            held = self._held = None
        self._start = held.span.start if held else start
        try:
            yield
        finally:
            self.look_again()
            if (held := self._held) and held.span.start < start:
                for process in held.steady.values():
                    process.forget_until(start)
                held.steady = {target: process for target, process in held.steady.items() if process.times}
                held.span = Span(start, held.span.end)

    def look_again(self) -> None:
        if current := self._current:
            self._others, self._current = tuple(current.traces.keys() - current.steady.keys()), None
            if len(self._others) < len(current.steady):
                self._held = FetchedSamples(current.span, (), current.steady)

    def reach(self, spans: Iterable[Span], now: int) -> bool:
        earliest = self._start + LOOKBEHIND
        return all(s.start >= earliest and not s.start % GRID and (s.end == now or not s.end % GRID) for s in spans)

    async def until(self, now: int, fetcher: SampleFetcher, samples_a_second: float, looks: int) -> FetchedSamples:
        if self._current is None:
            # Taken away first, since a failure may leave it half extended.
            held, self._held, span = self._held, None, Span(int(self._start), now)
            edges, expected = (
                range(round_up(span.start + LOOKBEHIND, GRID), now + 1, GRID),
                samples_a_second * span.seconds,
            )
            if held:
                with suppress(QueryTooLarge):
                    fetched = FetchedSamples(span, edges, held.steady)
                    if await self._catch_up(fetched, held.span.end, fetcher, expected):
                        self._current = fetched
            self._current = self._current or await FetchedSamples.of_all(fetcher, span, edges, expected, looks)
        return self._current

    async def _catch_up(self, fetched: FetchedSamples, read_at: int, fetcher: SampleFetcher, expected: float) -> bool:
        """Each process's last known scrape is asked for again. Another replica would answer with other values."""
        newest = (process.times[-1] for process in fetched.steady.values())
        since = math.ceil(min((time for time in newest if time > read_at - LATEST), default=read_at)) - 1
        answers = await fetcher.unsorted(Span(since, fetched.span.end))
        # A series' few new samples are a tenth of the usual work.
        size = sum(map(len, answers)) // 10
        if others := await computed(size, lambda: _extend(fetched, fetcher, answers, since, self._others)):
            if len(others) >= len(fetched.steady):
                return False
            await fetched.add(fetcher, await fetcher.of_targets(others, fetched.span, 0))
        earlier = Span(fetched.span.start, since)
        return not fetched.has_gap() and fetched.samples(earlier) == await fetcher.count(earlier, fetched.span.end)


def _extend(
    fetched: FetchedSamples,
    fetcher: SampleFetcher,
    answers: Sequence[Sequence[Series]],
    since: int,
    unsteady: Collection[Labels],
) -> set[Labels]:
    """Return the targets that have to be fetched in full."""
    steady, others, is_paired = fetched.steady, set(unsteady), fetcher.is_paired
    known: dict[Labels, dict[int, list[float]]] = {target: {} for target in steady}
    places = {key: own for target, own in known.items() for key in steady[target].keys}
    new: dict[Labels, list[Trace]] = defaultdict(list)
    for source, answer in enumerate(answers):
        for labels, points in answer:
            labels.pop("__name__", None)
            if is_paired:
                labels.pop("le", None)
            key = series_key(source > 0, labels.items())
            if (own := places.pop(key, None)) is not None:
                own[key] = numbers_of(points)
            else:
                series = identify(fetcher.counters, source, labels, fetcher.group_by)
                new[series.target].append(Trace.of(series, points))
    for target in (known.keys() | new.keys()) - others:
        process = steady.pop(target, None) or SteadyProcess(new[target][0].id)
        if process.extend(known.get(target, {}), new.get(target, ()), since, fetched.edges, is_paired=is_paired):
            steady[target] = process
        else:
            others.add(target)
    return others
