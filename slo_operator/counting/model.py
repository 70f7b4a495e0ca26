"""The model of a counter: from raw samples to a span's events, with what was repaired and what is in doubt.

It is pure, and knows no backend. A series' events are its last value in the span less its last value before it. These
differences telescope, so nothing is extrapolated. Judgements correct them where the samples are no plain counter's.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from slo_operator.counting.births import (
    Birth,
    Service,
    births,
    judge_birth,
    judge_dropped_samples,
    with_renamed_linked,
    without_duplicates,
)
from slo_operator.counting.bucket import Anomaly, Cause, DataQuality, merged
from slo_operator.counting.expiry import Expiries, History, expiries_of
from slo_operator.counting.process import Judgement, ScrapedProcess
from slo_operator.counting.repairs import (
    is_gross,
    is_replaced_in_batches,
    judge_as_gauges,
    judge_leap,
    judge_newest,
    judge_steps,
    keeps_falling,
    leaps,
    without_glitches,
)
from slo_operator.counting.traces import GRID, Labels, SeriesID, Trace
from slo_operator.indicators.counters import Side
from slo_operator.times import Span


@dataclass(frozen=True)
class SpanSamples:
    """The traces that bear on one span, cut to its surroundings."""

    span: Span
    now: int
    traces: Sequence[Trace]
    part_is_good: bool
    others_rate: float = 0
    """The events a second of the processes that are not among the traces."""
    unwatched: float | None = 0
    """For how long nothing was scraped before the span's first sample. None if nothing ever was."""
    peaks: Mapping[SeriesID, Trace] = field(default_factory=dict)
    """The highest values of the hours before the traces, for the targets that leapt."""
    histories: Mapping[SeriesID, History] = field(default_factory=dict)
    """For the series that were away."""


@dataclass(frozen=True)
class SpanEvents:
    events: dict[SeriesID, float]
    quality: DataQuality | None
    unexplained: list[Birth]
    """The births that earlier samples, or those of other processes, might explain otherwise."""
    leapt: set[Labels]
    """The targets whose leaps an earlier fall might explain."""
    were_away: set[SeriesID]
    """The series that were idle and then not scraped, which their history might show to be an expiry."""
    has_old_counters: bool
    """Some first values were left out."""
    is_settled: bool
    """No sample that is still to come can change it."""
    plain_series: int
    """How many series belong to processes that needed no judgement."""


NO_EVENTS = SpanEvents({}, None, [], set(), set(), has_old_counters=False, is_settled=True, plain_series=0)


def count_events(samples: SpanSamples) -> SpanEvents:
    span = samples.span
    traces, duplicates = without_duplicates(samples.traces)
    events: dict[SeriesID, float] = {}
    judgements = [Judgement(series, span.start + 1, repair=Cause.DUPLICATE) for series in duplicates]
    born: list[Birth] = []
    is_settled, plain_series, leapt = True, 0, set[Labels]()
    were_away = set[SeriesID]()
    for raw in _processes(traces):
        expiries = expiries_of(with_renamed_linked(raw, span), samples.histories)
        reading = _read_process(expiries, samples)
        were_away |= expiries.undecided
        # One sample after an absence does not yet show how often the process is scraped.
        is_settled &= len(raw.scrapes) != 2 or raw.interval <= GRID
        events |= reading.events
        judgements += reading.judgements
        born += (own_births := births(reading.process, span))
        leapt |= {raw.traces[0].id.target} if reading.has_leapt else set()
        is_settled &= reading.only_grew and not reading.judgements
        plain_series += len(raw.traces) * (reading.only_grew and not (reading.judgements or own_births or duplicates))

    rate = samples.others_rate + sum(n for series, n in events.items() if series.side is not Side.PART) / span.seconds
    service, unexplained, has_old_counters = Service(rate, traces, samples.unwatched), [], False
    for birth in born:
        found = list(judge_birth(birth, service, span, part_is_good=samples.part_is_good))
        for judgement in found:
            events[judgement.series] += judgement.extra
        judgements += [*found, *judge_dropped_samples(birth)]
        has_old_counters |= birth.size > 0 and not any(judgement.extra for judgement in found)
        if not birth.is_plainly_new:
            unexplained.append(birth)
    quality = merged(_qualities(judgements, part_is_good=samples.part_is_good))
    is_settled &= not unexplained
    return SpanEvents(events, quality, unexplained, leapt, were_away, has_old_counters, is_settled, plain_series)


def _processes(traces: Iterable[Trace]) -> list[ScrapedProcess]:
    by_process: dict[tuple[Labels, str], list[Trace]] = defaultdict(list)
    for trace in traces:
        by_process[trace.id.process].append(trace)
    return [ScrapedProcess(own) for own in by_process.values()]


class _ProcessReading(NamedTuple):
    process: ScrapedProcess
    """Without its glitches."""
    judgements: list[Judgement]
    events: dict[SeriesID, float]
    """Less the first values of births."""
    only_grew: bool = False
    has_leapt: bool = False


def _read_process(expiries: Expiries, samples: SpanSamples) -> _ProcessReading:
    raw = expiries.process
    span, process, judgements = samples.span, raw, list[Judgement]()
    only_grew = not any(trace.has_fallen for trace in raw.traces) and not any(raw.returns())
    if not only_grew:
        process, glitches = without_glitches(raw)
        expired = {(judgement.series, judgement.time) for judgement in expiries.judgements if judgement.repair}
        steps = [judgement for judgement in judge_steps(process) if (judgement.series, judgement.time) not in expired]
        if keeps_falling(raw, steps):
            judgements = list(judge_as_gauges(raw, span, None))
            return _ProcessReading(raw, judgements, _events(raw, span, judgements))
        judgements = [*glitches, *steps]
    judgements += expiries.judgements
    explained = {judgement.time for judgement in judgements if judgement.extra}
    leapt = [time for time in leaps(process, span) if time not in explained]
    for time in leapt:
        judgements += judge_leap(process, time, samples.peaks)
    explained |= {judgement.time for judgement in judgements if judgement.extra}
    if samples.now - span.end < GRID:
        judgements += (judgement for judgement in judge_newest(process, samples.now) if judgement.time not in explained)
    judgements = [judgement for judgement in judgements if span.start < judgement.time <= span.end]
    events = _events(process, span, judgements)
    if is_replaced_in_batches(process, judgements):
        judgements = list(judge_as_gauges(process, span, events))
    has_leapt = any(time not in explained and is_gross(process, time) for time in leapt)
    return _ProcessReading(process, judgements, events, only_grew, has_leapt)


def _events(process: ScrapedProcess, span: Span, judgements: Iterable[Judgement]) -> dict[SeriesID, float]:
    events = {}
    for trace in process.traces:
        first, last = (max(0, bisect_right(trace.times, edge) - 1) for edge in span)
        events[trace.id] = trace.values[last] - trace.values[first]
    for judgement in judgements:
        events[judgement.series] += judgement.extra
    return events


def _qualities(judgements: Collection[Judgement], *, part_is_good: bool) -> Iterator[DataQuality]:
    for judgement in judgements:
        if judgement.repair:
            yield DataQuality(repairs=1, repair=_anomaly(judgement, judgement.repair))

    def occasion(judgement: Judgement) -> tuple[object, ...]:
        return judgement.series.process, judgement.series.group, judgement.time, judgement.doubt

    # What happened to a process at one scrape happened to all its series: a histogram's count and bucket err together.
    for _, group in groupby(sorted((j for j in judgements if j.doubt), key=occasion), key=occasion):
        together = list(group)
        named = max(together, key=lambda j: (j.fewer + j.more, j.series.labels))
        assert named.doubt
        for changes in ([-j.fewer for j in together], [j.more for j in together]):
            total, part = (
                sum(change for j, change in zip(together, changes, strict=True) if side in j.series.side)
                for side in (Side.TOTAL, Side.PART)
            )
            bad = total - part if part_is_good else part
            if total or bad:
                yield DataQuality.of_doubt(_anomaly(named, named.doubt), bad, total - bad, named.series.group)


def _anomaly(judgement: Judgement, cause: Cause) -> Anomaly:
    return Anomaly(int(judgement.time), cause, str(judgement.series))
