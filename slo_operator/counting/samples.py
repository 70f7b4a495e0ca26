"""Fetches the raw samples of counters."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from slo_operator.backend import Backend, Series, computed, halving, in_pieces
from slo_operator.counting.traces import GRID, Labels, Trace, distinct_times, gaps, gathered, traces_of
from slo_operator.indicators.counters import Counter, Counters
from slo_operator.indicators.terms import tagged, without_left_edge
from slo_operator.problems import Problem, QueryTooLarge
from slo_operator.promql import Matcher, escape_regex
from slo_operator.times import DAY, HOUR, MINUTE, Span, round_down

# About 8 MB of JSON.
SAMPLES_PER_REQUEST = 300_000
# Of the label values that choose targets in one query. VictoriaMetrics refuses a query of over 16 KiB.
MAX_TARGET_BYTES = 2000
MAX_GAPS_LOOKED_AT = 6
# A series that seems new is looked for this far back, in steps of this size: first one way, and then the other.
LOOKS_BACK = ((6 * HOUR, GRID), (31 * DAY, HOUR))


@dataclass(frozen=True)
class SampleFetcher:
    backend: Backend
    counters: Counters
    group_by: tuple[str, ...]

    @property
    def is_paired(self) -> bool:
        return self.counters.buckets is not None

    async def unsorted(self, span: Span) -> list[list[Series]]:
        """Each source's answer as it comes, which may include the left edge."""
        return [await self.backend.instant(counter.over(span.seconds), span.end) for counter in self.counters.sources]

    async def count(self, span: Span, now: int) -> float:
        """How many samples there are. Asked at `now`, so that the SLOs of one moment can share the request."""
        ranges = (counter.over(without_left_edge(span.seconds), now - span.end) for counter in self.counters.sources)
        query = tagged({str(index): f"sum(count_over_time({samples}))" for index, samples in enumerate(ranges)})
        return sum(series.value for series in await self.backend.instant(query, now, combinable=True))

    async def of_targets(self, targets: Collection[Labels], span: Span, expected: float) -> list[Trace]:
        pieces = []
        for matchers in _choosing(targets):
            for index, counter in enumerate(self.counters.sources):
                pieces += await self._fetch(index, counter.where(*matchers), span, expected)
        return [trace for trace in gathered(pieces) if trace.id.target in targets]

    async def of_all(self, span: Span, expected: float, looks: int) -> list[Trace]:
        """A gap is asked about again on new connections, since another replica may have it."""
        traces = []
        for index, counter in enumerate(self.counters.sources):
            own = gathered(await self._fetch(index, counter, span, expected))
            # Errors may well have no series, and need no looks for that.
            is_always_there = not index or self.counters.buckets
            for _ in range(looks if own or is_always_there else 0):
                unscraped = gaps(distinct_times(own), span)
                missing = [gap for gap in unscraped if is_always_there or span.start < gap.start < gap.end < span.end]
                if not missing:
                    break
                found = []
                for gap in sorted(missing, key=lambda gap: -gap.seconds)[:MAX_GAPS_LOOKED_AT]:
                    found += await self._fetch(index, counter, gap, 0, fresh=True)
                own = gathered([*own, *found]) if found else own
            traces += own
        return traces

    async def earlier(
        self, targets: Collection[Labels], until: int, seconds: int, step: int, *, highest: bool = False
    ) -> list[Trace]:
        """Each series' last or highest value in each step before `until`, stamped with the step's end."""
        last, pieces = round_down(until, step), []
        times = range(last - seconds + step, last + 1, step)
        for matchers in _choosing(targets):
            for index, counter in enumerate(self.counters.sources):
                own = counter.where(*matchers)
                query = f"max_over_time({own.over(without_left_edge(step))})" if highest else own.last(step)
                answer = await in_pieces(self.backend, query, times)
                pieces += traces_of(self.counters, index, answer, self.group_by)
        return [trace for trace in gathered(pieces) if trace.id.target in targets]

    async def unwatched_before(self, time: float) -> float | None:
        """For how long nothing at all was scraped, within a day. None if nothing was."""
        last = round_down(time - 1, GRID)
        answer = await self.backend.ranged(f"count({self.counters.total.last(GRID)})", last - DAY, last, GRID)
        return last - answer[0].points[-1][0] if answer else None

    async def _fetch(
        self, index: int, counter: Counter, whole: Span, expected: float, *, fresh: bool = False
    ) -> list[Trace]:
        async def ask(span: Span) -> list[Trace]:
            if expected * span.seconds > 2 * SAMPLES_PER_REQUEST * whole.seconds and span.seconds >= 2 * MINUTE:
                raise QueryTooLarge
            answer = await self.backend.instant(counter.over(span.seconds), span.end, fresh=fresh)
            traces = await computed(len(answer), lambda: traces_of(self.counters, index, answer, self.group_by))
            # Prometheus 2 includes the left edge.
            return [trace.between(span.start, math.inf) for trace in traces]

        def halves(span: Span, refusal: Problem) -> Sequence[Span]:
            middle, shortest = (span.start + span.end) // 2, MINUTE if isinstance(refusal, QueryTooLarge) else HOUR
            return (Span(span.start, middle), Span(middle, span.end)) if span.seconds >= 2 * shortest else ()

        return await halving(ask, whole, halves)


def _choosing(targets: Collection[Labels]) -> Iterator[list[Matcher]]:
    """Matchers for a batch of the targets at a time, so that no query grows with their number."""
    batch: list[Labels] = []
    size = 0
    for target in sorted(targets):
        own = sum(len(escape_regex(value).encode()) + 1 for _, value in target)
        if batch and size + own > MAX_TARGET_BYTES:
            yield _matchers(batch)
            batch, size = [], 0
        batch.append(target)
        size += own
    if batch:
        yield _matchers(batch)


def _matchers(targets: Sequence[Labels]) -> list[Matcher]:
    labels = [dict(target) for target in targets]
    # Prometheus 2 cannot spell other names, and more series than were asked for do no harm.
    names = sorted({name for own in labels for name in own if name.isidentifier() and name.isascii()})
    return [
        Matcher(name, "=~", "|".join(map(escape_regex, sorted({own.get(name, "") for own in labels}))))
        for name in names
    ]
