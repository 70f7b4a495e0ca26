"""The screen: a few numbers for each span and series, which prove most processes plain without their samples.

A process is plain if all its series were there throughout and only grew, at a believable pace. Its events are then last
values less those before the span, as the model would find. The numbers come from functions that mean the same on every
backend.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from slo_operator.backend import Series
from slo_operator.counting.births import TELLING_VALUE
from slo_operator.counting.repairs import LEAST_LEAP
from slo_operator.counting.traces import GRID, LOOKAHEAD, Labels, SeriesID, identify
from slo_operator.indicators.counters import Counters, Side
from slo_operator.indicators.terms import TERM_LABEL, without_left_edge
from slo_operator.times import Span, format_duration


@dataclass(slots=True)
class SeriesSummary:
    """The fields are the names of the terms."""

    before: float = math.nan
    last: float = math.nan
    count: float = 0
    head: float = 0
    """The samples in the five minutes before the span."""
    growing: float = 0
    """The five-minute stretches, from a little before the span on, whose least is no less than the previous most."""
    earlier: float = math.nan
    """The value five minutes before `before`. Only for a span that ends now."""


Summaries = dict[SeriesID, SeriesSummary]


@dataclass(frozen=True, slots=True)
class BegunSpan:
    """What the summaries of a plain, open span keep until the next five minutes begin."""

    start: int
    stretch: int
    terms: dict[int, tuple[float, float, float, float]]
    """By the hash of each series, since its labels would take five times the memory."""

    @classmethod
    def of(cls, span: Span, summaries: Summaries) -> BegunSpan:
        terms = {hash(series): (s.before, s.head, s.growing, s.earlier) for series, s in summaries.items()}
        return cls(span.start, span.end // GRID, terms)

    def holds_for(self, span: Span) -> bool:
        return (span.start, span.end // GRID) == (self.start, self.stretch)

    def complete(self, summaries: Summaries) -> bool:
        """Fill in what was not asked for again. False if these are other series."""
        for series, summary in summaries.items():
            if (terms := self.terms.get(hash(series))) is None:
                return False
            summary.before, summary.head, summary.growing, summary.earlier = terms
        return len(summaries) == len(self.terms)


@dataclass(slots=True)
class ScreenedSpan:
    events: dict[SeriesID, float] = field(default_factory=dict)
    """The events of the plain processes."""
    samples: int = 0
    """The samples of the plain processes."""
    suspects: dict[Labels, int] = field(default_factory=dict)
    """The other targets, and how many samples each has."""
    series: int = 0


def screen_terms(counters: Counters, seconds: int, *, is_open: bool = False, is_begun: bool = False) -> dict[str, str]:
    """`is_begun` leaves out the terms that stay the same while a span is open."""
    terms: dict[str, str] = {}
    for index, counter in enumerate(counters.sources):
        own = {"last": counter.last(GRID)} | ({} if is_begun else {"before": counter.last(GRID, seconds)})
        # Both sides of a native histogram come from the same samples.
        if not (counter.derive and index):
            grew = f"(min_over_time({counter.over(GRID)}) >= max_over_time({counter.over(GRID, GRID)}))"
            own["count"] = f"count_over_time({counter.over(without_left_edge(seconds))})"
            if is_open:
                # The subquery's last step may be minutes old.
                own["last"] = f"({own['last']} and {grew})"
            if not is_begun:
                stretches = f"[{format_duration(without_left_edge(seconds + LOOKAHEAD))}:{format_duration(GRID)}]"
                own["head"] = f"count_over_time({counter.over(without_left_edge(GRID), seconds)})"
                own["growing"] = f"count_over_time({grew}{stretches})"
                own |= {"earlier": counter.last(GRID, seconds + GRID)} if is_open else {}
        terms |= {f"{name}{index}": query for name, query in own.items()}
    return terms


def summaries_of(
    counters: Counters, answer: Iterable[Series], spans: Sequence[Span], group_by: Collection[str]
) -> list[Summaries]:
    """Sort an answer's points into the consecutive, equally long spans that were asked for."""
    found: list[Summaries] = [defaultdict(SeriesSummary) for _ in spans]
    known: dict[object, SeriesID] = {}
    first_end, step = spans[0].end, spans[0].seconds
    for labels, points in answer:
        term, _ = labels.pop(TERM_LABEL), labels.pop("__name__", None)
        if (series := known.get(key := (term[-1], *labels.items()))) is None:
            series = known[key] = identify(counters, int(term[-1]), labels, group_by)
        name = term[:-1]
        for time, value in points:
            setattr(found[round((time - first_end) / step) if len(spans) > 1 else 0][series], name, value)
    if counters.total.derive:
        for summaries in found:
            _share_between_sides(summaries)
    return found


def screen_all(
    spans: Sequence[Span], summaries: Sequence[tuple[Span, Summaries]], counters: Counters
) -> dict[Span, ScreenedSpan]:
    """The summaries are of the spans, and then of the time after them: a glitch at an end shows only after it."""
    screened = {}
    for index, (span, own) in enumerate(summaries[: len(spans)]):
        following = [
            pair
            for pair in summaries[index + 1 : index + 1 + LOOKAHEAD // GRID]
            if pair[0].start < span.end + LOOKAHEAD
        ]
        screened[span] = _screen(span, own, following, counters)
    return screened


def _screen(
    span: Span, own: Summaries, following: Sequence[tuple[Span, Summaries]], counters: Counters
) -> ScreenedSpan:
    targets: dict[Labels, Summaries] = defaultdict(dict)
    for series, summary in own.items():
        targets[series.target][series] = summary
    screened = ScreenedSpan(series=len(own))
    for target, summaries in targets.items():
        samples = round(sum(s.count for series, s in summaries.items() if is_sampled(counters, series)))
        is_plain = _is_steady(span, summaries) and not _has_twins(summaries)
        is_plain = is_plain and (not counters.buckets or _is_paired(summaries))
        is_plain = is_plain and (_goes_on(span, summaries, following) if following else not _has_leapt(span, summaries))
        if is_plain:
            screened.events |= {series: summary.last - summary.before for series, summary in summaries.items()}
            screened.samples += samples
        else:
            screened.suspects[target] = samples
    return screened


def is_sampled(counters: Counters, series: SeriesID) -> bool:
    """Whether its samples are its own, and not those of a native histogram's other side."""
    return not (counters.total.derive and series.side is Side.PART)


def _share_between_sides(summaries: Summaries) -> None:
    for series, summary in summaries.items():
        if series.side is Side.PART and (total := summaries.get(series._replace(side=Side.TOTAL))):
            summary.count, summary.head, summary.growing = total.count, total.head, total.growing
            summary.earlier = summary.before - (total.before - total.earlier)


def _grew(span: Span, summary: SeriesSummary) -> bool:
    stretches = span.end // GRID - (span.start - LOOKAHEAD) // GRID
    return summary.growing == stretches and -math.inf < summary.before <= summary.last < math.inf


def _has_no_gap(span: Span, summary: SeriesSummary, at_edge: float) -> bool:
    return at_edge >= summary.count * GRID / max(span.seconds, GRID) - 1.5


def _is_steady(span: Span, summaries: Summaries) -> bool:
    """A series with fewer samples than the others of its process was missing for a while."""
    scrapes = {(series.job, summary.count, summary.head) for series, summary in summaries.items()}
    is_even = len(scrapes) == len({series.job for series in summaries})
    return is_even and all(_grew(span, s) and _has_no_gap(span, s, s.head) for s in summaries.values())


def _goes_on(span: Span, summaries: Summaries, following: Sequence[tuple[Span, Summaries]]) -> bool:
    for series, summary in summaries.items():
        for later, theirs in following:
            if series not in theirs or not _grew(later, theirs[series]):
                return False
        later, next_summary = following[0][0], following[0][1][series]
        pace = (next_summary.last - next_summary.before) / later.seconds
        is_believable = summary.last - summary.before <= 2 * pace * span.seconds + LEAST_LEAP
        if not (is_believable and _has_no_gap(span, summary, next_summary.head)):
            return False
    return True


def _has_leapt(span: Span, summaries: Summaries) -> bool:
    """Whether the newest sample may be a glitch, which nothing follows yet."""
    pace = sum(summary.before - summary.earlier for summary in summaries.values())
    growth = sum(summary.last - summary.before for summary in summaries.values())
    return not growth <= pace * (span.seconds / GRID + 0.5) + LEAST_LEAP


def _has_twins(summaries: Summaries) -> bool:
    if len({series.scrape for series in summaries}) < 2:
        return False
    alike: dict[object, list[SeriesSummary]] = defaultdict(list)
    for series, summary in summaries.items():
        if summary.last >= TELLING_VALUE:
            alike[series.counter].append(summary)
    for twins in alike.values():
        twins.sort(key=lambda summary: summary.last)
        if any(twins[i].last >= twins[i + 1].before for i in range(len(twins) - 1)):
            return True
    return False


def _is_paired(summaries: Summaries) -> bool:
    totals, parts = ({series.labels for series in summaries if series.side is side} for side in (Side.TOTAL, Side.PART))
    return totals == parts
