"""Reads counters: it screens them on the server, and gives the samples of those that are not plain to the model."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from slo_operator.backend import Backend, at_ends, computed, halves_of, halving
from slo_operator.counting.births import past_of
from slo_operator.counting.bucket import EMPTY, Bucket, DataQuality, Group, tallied
from slo_operator.counting.expiry import History
from slo_operator.counting.model import SpanEvents, SpanSamples, count_events
from slo_operator.counting.samples import LOOKS_BACK, SAMPLES_PER_REQUEST, SampleFetcher
from slo_operator.counting.screen import (
    BegunSpan,
    ScreenedSpan,
    Summaries,
    is_sampled,
    screen_all,
    screen_terms,
    summaries_of,
)
from slo_operator.counting.traces import GRID, SeriesID, Trace, coverage, gathered, paired, surroundings
from slo_operator.indicators.base import CounterIndicator
from slo_operator.indicators.counters import Side
from slo_operator.indicators.terms import LOOKBACK, tagged
from slo_operator.problems import QueryFailed, QueryTooLarge
from slo_operator.times import HOUR, Span, round_down

# Up to this many series, the newest minutes are screened, since such queries can share a request. With more, their raw
# samples cost the server less: each selector of the screen has to find the series again.
FEW_SERIES = 16
# With a smaller share of plain series, most samples are fetched anyway, and the screen only adds to the cost.
MOSTLY = 0.8


async def check_boundary(backend: Backend, latency: CounterIndicator, traces: Sequence[Trace], now: int) -> None:
    """Raises QueryFailed if a histogram that is scraped now lacks the threshold's bucket."""
    live = [trace.id for trace in traces if trace.times[-1] > now - LOOKBACK]
    counts, buckets = ({series.labels for series in live if series.side is side} for side in (Side.TOTAL, Side.PART))
    if counts <= buckets:
        return
    boundaries = set()
    for series in await backend.instant(
        f"count by (le) (last_over_time({latency.counters.buckets}[{LOOKBACK}s]))", now
    ):
        with suppress(ValueError):
            boundaries.add(float(series.labels.get("le", "")))
    raise QueryFailed(latency.missing_bucket(boundaries))


@dataclass(slots=True)
class SeriesProfile:
    """What earlier reads showed of an SLO's series. It decides how the next are read, and not what they count."""

    recent_series: int = 0
    samples_a_second: float = 0
    is_mostly_plain: bool = True
    unsettled_at: int = 0
    """When a read last saw something that later samples may explain otherwise."""
    begun: BegunSpan | None = None


@dataclass(slots=True)
class CounterReader:
    backend: Backend
    indicator: CounterIndicator
    group_by: tuple[str, ...]
    now: int
    profile: SeriesProfile
    looks: int
    summarised: dict[Span, Summaries]
    """The spans up to now. The open one is also what follows the newest closed one."""

    @property
    def _fetcher(self) -> SampleFetcher:
        return SampleFetcher(self.backend, self.indicator.counters, self.group_by)

    async def read(self, run: Span, size: int) -> AsyncIterator[tuple[Span, Bucket]]:
        spans, profile = run.split(size), self.profile
        screened: dict[Span, ScreenedSpan] = {}
        if self._is_worth_screening(size):
            screened = await self._screen(spans)
        if run.end == self.now and screened:
            # So that a first evaluation goes the same way as the later ones.
            profile.recent_series = screened[spans[-1]].series
            screened = screened if self._is_worth_screening(size) else {}
        plain = series = 0
        for batch in self._batches([(span, screened.get(span, ScreenedSpan())) for span in reversed(spans)]):
            async for span, bucket, own_plain, own_series in self._read_batch(dict(batch)):
                plain, series = plain + own_plain, series + own_series
                if span.end == self.now:
                    profile.recent_series = own_series
                if bucket.samples:
                    profile.samples_a_second = bucket.samples / span.seconds
                yield span, bucket
        if size == HOUR:
            profile.is_mostly_plain = plain >= MOSTLY * series

    def _is_worth_screening(self, size: int) -> bool:
        """A derived counter has no raw samples, which makes its stand-ins for them costly."""
        if self.indicator.counters.total.derive:
            return True
        return self.profile.is_mostly_plain if size == HOUR else self.profile.recent_series <= FEW_SERIES

    async def _screen(self, spans: Sequence[Span]) -> dict[Span, ScreenedSpan]:
        summaries = await self._summaries(spans)
        if (after := Span(spans[-1].end, surroundings(spans[-1], self.now).end)).seconds > 0:
            summaries += await self._summaries([after])
        size = sum(len(own) for _, own in summaries)
        screened = await computed(size, lambda: screen_all(spans, summaries, self.indicator.counters))
        if (last := spans[-1]).end == self.now:
            is_plain = _route(screened[last]) == "plain"
            self.profile.begun = BegunSpan.of(*summaries[-1]) if is_plain else None
        return screened

    async def _summaries(self, spans: Sequence[Span]) -> list[tuple[Span, Summaries]]:
        return await halving(self._summarise, spans, halves_of)

    async def _summarise(self, spans: Sequence[Span]) -> list[tuple[Span, Summaries]]:
        counters, run = self.indicator.counters, Span(spans[0].start, spans[-1].end)
        if len(spans) == 1 and run in self.summarised:
            return [(run, self.summarised[run])]
        is_open = run.end == self.now or run.end % GRID > 0
        begun = self.profile.begun if run.end == self.now else None
        begun = begun if begun and begun.holds_for(run) else None
        query = tagged(screen_terms(counters, spans[0].seconds, is_open=is_open, is_begun=bool(begun)))
        is_small = run.seconds <= 2 * HOUR and self.profile.recent_series <= FEW_SERIES
        try:
            answer = await at_ends(self.backend, query, spans, combinable=is_small)
        except QueryTooLarge:
            if len(spans) > 1:
                raise
            # Nothing is plain then, and raw samples can be fetched in smaller pieces.
            answer = []
        found = await computed(len(answer) * len(spans), lambda: summaries_of(counters, answer, spans, self.group_by))
        if begun and not begun.complete(found[-1]):
            self.profile.begun = None
            return await self._summarise(spans)
        if run.end == self.now:
            self.summarised[spans[-1]] = found[-1]
        return list(zip(spans, found, strict=True))

    def _batches(self, spans: Sequence[tuple[Span, ScreenedSpan]]) -> Iterator[list[tuple[Span, ScreenedSpan]]]:
        """Successive spans whose samples are fetched together. A plain span is a batch of its own."""
        batch: list[tuple[Span, ScreenedSpan]] = []
        for span, screened in spans:
            grown = dict([*batch, (span, screened)])
            is_alike = batch and _route(batch[-1][1]) == _route(screened) != "plain"
            if batch and not (is_alike and self._expected_samples(grown) <= SAMPLES_PER_REQUEST):
                yield batch
                batch = []
            batch.append((span, screened))
        yield batch

    def _expected_samples(self, batch: Mapping[Span, ScreenedSpan]) -> float:
        span, first = next(iter(batch.items()))
        if not first.series:
            return self.profile.samples_a_second * span.seconds * len(batch)
        if not first.events:
            return sum(first.suspects.values()) * len(batch)
        suspects = {target: samples for screened in batch.values() for target, samples in screened.suspects.items()}
        return sum(suspects.values()) * len(batch)

    async def _read_batch(self, batch: Mapping[Span, ScreenedSpan]) -> AsyncIterator[tuple[Span, Bucket, int, int]]:
        """Yield each span with its bucket, how many of its series are plain, and how many it has."""
        route, traces = _route(next(iter(batch.values()))), []
        around, expected = surroundings(Span(min(batch).start, max(batch).end), self.now), self._expected_samples(batch)
        if route == "suspects":
            targets = {target for screened in batch.values() for target in screened.suspects}
            traces = await self._fetcher.of_targets(targets, around, expected)
        elif route == "all":
            traces = await self._fetcher.of_all(around, expected, self.looks)
        for span, screened in batch.items():
            if route == "all" and not traces:
                yield span, EMPTY, 0, 0
            elif route == "plain":
                bucket = self._bucket(screened.events, span.seconds, True, None, screened.samples)
                yield span, bucket, screened.series, screened.series
            elif found := await self._read_samples(span, screened if route == "suspects" else ScreenedSpan(), traces):
                yield span, *found
            else:
                async for each in self._read_batch({span: ScreenedSpan()}):
                    yield each

    async def _read_samples(
        self, span: Span, screened: ScreenedSpan, fetched: Sequence[Trace]
    ) -> tuple[Bucket, int, int] | None:
        """None if the suspects' samples are not enough, and those of all series are needed."""
        counters, around = self.indicator.counters, surroundings(span, self.now)
        own = (trace for trace in fetched if not screened.events or trace.id.target in screened.suspects)
        traces = [cut for trace in own if (cut := trace.between(*around)).times]
        samples = sum(trace.count(*span) for trace in traces if is_sampled(counters, trace.id))
        if samples + len(traces) < sum(screened.suspects.values()):
            # This answer came from a replica with a gap.
            return None
        series = len(screened.events) + len(traces)
        if counters.buckets:
            if span.end == self.now:
                await check_boundary(self.backend, self.indicator, traces, self.now)
            traces = list(paired(traces))
        others_rate = sum(n for id, n in screened.events.items() if id.side is not Side.PART) / span.seconds
        counted, has_past = await self._count(
            SpanSamples(span, self.now, traces, self.indicator.part_is_good, others_rate)
        )
        if counted.has_old_counters and screened.events:
            # They may be a second scrape of a plain process.
            return None
        if not counted.is_settled:
            self.profile.unsettled_at = self.now
        covered, is_whole = (span.seconds, True) if screened.events else coverage(traces, span, around)
        if counted.has_old_counters and not any(counted.events.values()):
            # Counters of unknown age are no proof of an idle service.
            covered, is_whole = 0, False
        events, samples = screened.events | counted.events, screened.samples + samples
        # Where the backend's data begins, a count is no fuller than one that was made while it had the time before.
        bucket = self._bucket(events, covered, is_whole, counted.quality, samples * bool(has_past or screened.events))
        return bucket, len(screened.events) + counted.plain_series, series

    async def _count(self, samples: SpanSamples) -> tuple[SpanEvents, bool]:
        """Return the events, and whether any sample from before the span was found.

        Series that only seem new are looked for in the past, and further back only if that finds nothing.
        """
        counted, start = await _counted(samples), surroundings(samples.span, self.now).start
        targets = {birth.traces[0].id.target for birth in counted.unexplained}
        for seconds, step in LOOKS_BACK:
            if targets and (earlier := await self._fetcher.earlier(targets, start, seconds, step)):
                samples = replace(samples, traces=gathered([*samples.traces, *past_of(counted.unexplained, earlier)]))
                counted = await _counted(samples)
                targets -= {trace.id.target for trace in earlier}
        if counted.were_away:
            targets, before = {series.target for series in counted.were_away}, Span(start - LOOKS_BACK[0][0], start)
            recent = await self._fetcher.of_targets(targets, before, self.profile.samples_a_second * before.seconds)
            samples = replace(samples, histories={trace.id: History(trace, start) for trace in recent})
            counted = await _counted(samples)
        if counted.were_away:
            seconds, step = LOOKS_BACK[-1]
            older = await self._fetcher.earlier({series.target for series in counted.were_away}, start, seconds, step)
            histories = {
                trace.id: History(trace, round_down(start, step), step)
                for trace in older
                if trace.id in counted.were_away
            }
            samples = replace(samples, histories={**samples.histories, **histories})
            counted = await _counted(samples)
        if counted.leapt:
            peaks = await self._fetcher.earlier(counted.leapt, start, *LOOKS_BACK[0], highest=True)
            samples = replace(samples, peaks={trace.id: trace for trace in peaks})
            counted = await _counted(samples)
        if counted.unexplained and not samples.others_rate:
            first = min(trace.times[0] for trace in samples.traces)
            born = min(birth.time for birth in counted.unexplained)
            if born < first + GRID or first < start:
                counted = await _counted(replace(samples, unwatched=await self._fetcher.unwatched_before(born)))
        return counted, any(trace.times[0] <= samples.span.start for trace in samples.traces)

    def _bucket(
        self, events: Mapping[SeriesID, float], covered: int, is_whole: bool, quality: DataQuality | None, samples: int
    ) -> Bucket:
        totals: dict[Group, float] = defaultdict(float)
        parts: dict[Group, float] = defaultdict(float)
        for series, count in events.items():
            totals[series.group] += count * (series.side is not Side.PART)
            parts[series.group] += count * (series.side is not Side.TOTAL)
        tally, groups = tallied(totals, parts, part_is_good=self.indicator.part_is_good)
        return Bucket(tally, covered, is_whole, groups, quality, samples)


def _route(screened: ScreenedSpan) -> str:
    """Whose samples are needed."""
    return "all" if not screened.events else "suspects" if screened.suspects else "plain"


async def _counted(samples: SpanSamples) -> SpanEvents:
    return await computed(len(samples.traces), lambda: count_events(samples))
