"""Reads counters: it screens them on the server, and gives the samples of those that are not plain to the model."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from slo_operator.backend import Backend, at_ends, computed, halves_of, halving
from slo_operator.counting.births import past_of
from slo_operator.counting.bucket import EMPTY, Bucket, DataQuality, Group, tallied
from slo_operator.counting.expiry import History
from slo_operator.counting.fetched import FetchedSamples, NewestSamples
from slo_operator.counting.model import NO_EVENTS, SpanEvents, SpanSamples, count_events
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
from slo_operator.counting.steady import Share, SteadyCounts
from slo_operator.counting.traces import (
    GRID,
    LOOKAHEAD,
    LOOKBEHIND,
    SeriesID,
    Trace,
    coverage,
    gathered,
    paired,
    scrapes_of_totals,
    surroundings,
)
from slo_operator.indicators.base import CounterIndicator
from slo_operator.indicators.counters import Side
from slo_operator.indicators.terms import LOOKBACK, tagged
from slo_operator.problems import QueryFailed, QueryTooLarge
from slo_operator.times import HOUR, Span, round_down

# Up to this many series, the newest minutes are screened, since such queries can share a request. With more, their raw
# samples cost the server less: each selector of the screen has to find the series again.
FEW_SERIES = 16
# So many samples of one series cost less than its ten terms in the screens of an hour and of the minutes after it.
FEW_SAMPLES = 150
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


class _Reading(NamedTuple):
    bucket: Bucket
    plain_series: int
    series: int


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
    newest: NewestSamples | None = None
    _empty_seconds: int = 0
    """How long it has found nothing, going back in time."""

    @property
    def _fetcher(self) -> SampleFetcher:
        return SampleFetcher(self.backend, self.indicator.counters, self.group_by)

    async def read(self, run: Span, size: int) -> AsyncIterator[tuple[Span, Bucket]]:
        spans, profile = run.split(size), self.profile
        screened: dict[Span, ScreenedSpan] = {}
        if self._is_worth_screening(run, size):
            screened = await self._screen(spans)
        if run.end == self.now and screened:
            # So that a first evaluation goes the same way as the later ones.
            profile.recent_series = screened[spans[-1]].series
            screened = screened if self._is_worth_screening(run, size) else {}
        plain = series = 0
        for batch in self._batches([(span, screened.get(span, ScreenedSpan())) for span in reversed(spans)]):
            async for span, (bucket, own_plain, own_series) in self._read_batch(dict(batch)):
                plain, series = plain + own_plain, series + own_series
                if span.end == self.now:
                    profile.recent_series = own_series
                self._empty_seconds = 0 if own_series else self._empty_seconds + span.seconds
                if bucket.samples:
                    profile.samples_a_second = bucket.samples / span.seconds
                yield span, bucket
        if size == HOUR:
            profile.is_mostly_plain = plain >= MOSTLY * series

    def _is_worth_screening(self, run: Span, size: int) -> bool:
        """A derived counter has no raw samples, which makes its stand-ins for them costly."""
        if self.indicator.counters.total.derive:
            return True
        series = self.profile.recent_series
        if size != HOUR:
            return series <= FEW_SERIES
        is_small = run.seconds <= 2 * HOUR and self.profile.samples_a_second * run.seconds <= FEW_SAMPLES * series
        return self.profile.is_mostly_plain and not (series > FEW_SERIES and is_small)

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
            # A batch that is shorter than its surroundings would mostly fetch those again.
            is_short = len(grown) * span.seconds <= LOOKBEHIND + LOOKAHEAD
            if batch and not (is_alike and (is_short or self._expected_samples(grown) <= SAMPLES_PER_REQUEST)):
                yield batch
                batch = []
            batch.append((span, screened))
        yield batch

    def _expected_samples(self, batch: Mapping[Span, ScreenedSpan]) -> float:
        span, first = next(iter(batch.items()))
        if not first.series:
            # Else the time before the backend's retention would be asked for in as small pieces as busy time is.
            # The limit is for data that comes before a gap.
            seconds = span.seconds * len(batch)
            return self.profile.samples_a_second * max(seconds / 4, seconds - 2 * self._empty_seconds)
        if not first.events:
            return sum(first.suspects.values()) * len(batch)
        suspects = {target: samples for screened in batch.values() for target, samples in screened.suspects.items()}
        return sum(suspects.values()) * len(batch)

    async def _read_batch(self, batch: Mapping[Span, ScreenedSpan]) -> AsyncIterator[tuple[Span, _Reading]]:
        route, traces = _route(next(iter(batch.values()))), []
        around, expected = surroundings(Span(min(batch).start, max(batch).end), self.now), self._expected_samples(batch)
        if route == "all":
            async for each in self._read_unscreened(list(batch), around, expected):
                yield each
            return
        if route == "suspects":
            targets = {target for screened in batch.values() for target in screened.suspects}
            traces = await self._fetcher.of_targets(targets, around, expected)
        for span, screened in batch.items():
            if route == "plain":
                bucket = self._bucket(screened.events.items(), span.seconds, True, None, screened.samples)
                yield span, _Reading(bucket, screened.series, screened.series)
            elif found := await self._read_suspects(span, screened, traces):
                yield span, found
            else:
                async for each in self._read_batch({span: ScreenedSpan()}):
                    yield each

    async def _read_suspects(self, span: Span, screened: ScreenedSpan, fetched: Sequence[Trace]) -> _Reading | None:
        """None if the suspects' samples are not enough, and those of all series are needed."""
        around, own = surroundings(span, self.now), (trace for trace in fetched if trace.id.target in screened.suspects)
        traces = [cut for trace in own if (cut := trace.between(*around)).times]
        if (samples := self._samples_in(span, traces)) + len(traces) < sum(screened.suspects.values()):
            # This answer came from a replica with a gap.
            return None
        others_rate = sum(n for id, n in screened.events.items() if id.side is not Side.PART) / span.seconds
        prepared = replace(await self._prepared(span, traces), others_rate=others_rate)
        counted, _ = await self._looked_back(prepared, await _counted(prepared))
        if counted.has_old_counters:
            # They may be a second scrape of a plain process.
            return None
        self._note_settling(counted)
        events = [*screened.events.items(), *counted.events.items()]
        bucket = self._bucket(events, span.seconds, True, counted.quality, screened.samples + samples)
        return _Reading(bucket, len(screened.events) + counted.plain_series, len(screened.events) + len(traces))

    async def _read_unscreened(
        self, spans: Sequence[Span], around: Span, expected: float
    ) -> AsyncIterator[tuple[Span, _Reading]]:
        edges, newest = sorted({edge for span in spans for edge in span}), self.newest
        if newest and newest.reach(spans, self.now):
            fetched = await newest.until(self.now, self._fetcher, self.profile.samples_a_second, self.looks)
        else:
            fetched = await FetchedSamples.of_all(self._fetcher, around, edges, expected, self.looks)
        for span in spans:
            while not (found := await self._read_fetched(span, fetched)):
                fetched = await FetchedSamples.of_all(self._fetcher, around, edges, expected, self.looks)
            yield span, found

    async def _read_fetched(self, span: Span, fetched: FetchedSamples) -> _Reading | None:
        """The model reads only the processes that need it. None if their samples were not kept, and are gone."""
        around, rate = surroundings(span, self.now), self.profile.samples_a_second
        steady, targets = fetched.count(span, around, self.now)
        while True:
            if (traces := await fetched.traces_of(self._fetcher, targets, around, rate)) is None:
                return None
            prepared = await self._prepared(span, traces)
            counted = await _counted(prepared) if traces else NO_EVENTS
            if not (counted.unexplained and steady.events):
                counted, has_past = await self._looked_back(prepared, counted)
            if not (counted.unexplained and steady.events):
                break
            # Such a birth is judged beside all other processes.
            steady, targets = SteadyCounts(), fetched.targets
        if not (traces or steady.events):
            return _Reading(EMPTY, 0, 0)
        self._note_settling(counted)
        covered, is_whole = coverage([*steady.scrapes, *scrapes_of_totals(prepared.traces)], span, around)
        if counted.has_old_counters and not any(counted.events.values()):
            # Counters of unknown age are no proof of an idle service.
            covered, is_whole = 0, False
        # Where the backend's data begins, a count is no fuller than one that was made while it had the time before.
        has_past = has_past or any(times[0] <= span.start for times in steady.scrapes)
        samples = (steady.samples + self._samples_in(span, traces)) * has_past
        bucket = self._bucket([*steady.events, *counted.events.items()], covered, is_whole, counted.quality, samples)
        return _Reading(bucket, steady.unchanged + counted.plain_series, len(steady.events) + len(traces))

    def _samples_in(self, span: Span, traces: Iterable[Trace]) -> int:
        return sum(trace.count(*span) for trace in traces if is_sampled(self.indicator.counters, trace.id))

    async def _prepared(self, span: Span, traces: Sequence[Trace]) -> SpanSamples:
        if self.indicator.counters.buckets:
            if span.end == self.now:
                await check_boundary(self.backend, self.indicator, traces, self.now)
            traces = list(paired(traces))
        return SpanSamples(span, self.now, traces, self.indicator.part_is_good)

    def _note_settling(self, counted: SpanEvents) -> None:
        if not counted.is_settled:
            self.profile.unsettled_at = self.now

    async def _looked_back(self, samples: SpanSamples, counted: SpanEvents) -> tuple[SpanEvents, bool]:
        """Return the events, and whether any sample from before the span was found.

        Series that only seem new are looked for in the past, and further back only if that finds nothing.
        """
        start = surroundings(samples.span, self.now).start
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
        self,
        events: Iterable[tuple[SeriesID | Share, float]],
        covered: int,
        is_whole: bool,
        quality: DataQuality | None,
        samples: int,
    ) -> Bucket:
        totals: dict[Group, float] = defaultdict(float)
        parts: dict[Group, float] = defaultdict(float)
        total, part = Side.TOTAL, Side.PART
        for series, count in events:
            if series.side is not part:
                totals[series.group] += count
            if series.side is not total:
                parts[series.group] += count
        tally, groups = tallied(totals, parts, part_is_good=self.indicator.part_is_good)
        return Bucket(tally, covered, is_whole, groups, quality, samples)


def _route(screened: ScreenedSpan) -> str:
    """Whose samples are needed."""
    return "all" if not screened.events else "suspects" if screened.suspects else "plain"


async def _counted(samples: SpanSamples) -> SpanEvents:
    return await computed(len(samples.traces), lambda: count_events(samples))
