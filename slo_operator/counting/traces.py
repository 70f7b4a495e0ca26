"""Raw samples of counters: the process that each series comes from, and the time that they cover."""

from __future__ import annotations

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from operator import gt, sub
from typing import NamedTuple

from slo_operator.backend import CaselessLabels, Series, numbers_of
from slo_operator.counting.bucket import Group
from slo_operator.indicators.counters import Counters, Side
from slo_operator.indicators.terms import LOOKBACK, TERM_LABEL, is_probed
from slo_operator.promql import Matcher, Selector
from slo_operator.times import MINUTE, Span, round_down

Labels = tuple[tuple[str, str], ...]
"""Sorted by name."""

MAX_NAME_LENGTH = 300
_TARGET_LABEL = re.compile(
    r"(^|[._])(instance|pod|hostname|task|worker|pid|alloc)([._](id|name|uid|ip))?$|^host[._](name|id)$|^cluster$"
)
# The labels that differ when one process is scraped twice: by two jobs, two Services or two Prometheus servers.
_SCRAPE_LABEL = re.compile(
    r"(scrape_|kubernetes_)?(job|service|endpoint)|kubernetes_name|prometheus|(__|prometheus_|receive_)?replica(__)?"
)
# A span is read with this much around it and no more, so that its count is the same whatever else was fetched.
LOOKBEHIND = 20 * MINUTE
LOOKAHEAD = 10 * MINUTE
GRID = 5 * MINUTE
Point = tuple[float, float]


class SeriesID(NamedTuple):
    name: str
    labels: Labels
    """Without a bucket's boundary, so that it stays the same series when that is spelt anew."""
    side: Side
    group: Group
    target: Labels
    """The labels that name the pod or host."""
    scrape: Labels
    """The labels that say how it was scraped."""
    job: str

    @property
    def process(self) -> tuple[Labels, str]:
        return self.target, self.job

    @property
    def counter(self) -> tuple[Side, Labels]:
        """What is the same however it was scraped."""
        return self.side, tuple(pair for pair in self.labels if pair not in self.scrape)

    @property
    def lacks_first_sample(self) -> bool:
        """Whether it has the labels that Google gives every series. Its collector drops a counter's first sample."""
        return {"project_id", "location", "job", "instance"} <= {name for name, _ in self.labels}

    def __str__(self) -> str:
        text = str(Selector(self.name, tuple(Matcher(name, "=", value) for name, value in self.labels)))
        return text if len(text) <= MAX_NAME_LENGTH else f"{text[: MAX_NAME_LENGTH - 3]}..."


def identify(counters: Counters, source: int, labels: Mapping[str, str], group_by: Collection[str]) -> SeriesID:
    names, targets, scrapes = _roles(tuple(labels), counters.buckets is not None)
    return SeriesID(
        counters.sources[source].selector.name,
        tuple([(name, labels[name]) for name in names]),
        counters.side_of(source, labels, ignores_case=isinstance(labels, CaselessLabels)),
        tuple([labels.get(name, "") for name in group_by]),
        tuple([(name, labels[name]) for name in targets]),
        # Applications use these names too: an endpoint may be a route, and what is grouped by is meant to differ.
        tuple([(name, labels[name]) for name in scrapes if name not in group_by and labels[name][:1] != "/"]),
        labels.get("job", ""),
    )


@lru_cache(1024)
def _roles(labels: tuple[str, ...], is_histogram: bool) -> tuple[list[str], list[str], list[str]]:
    """Sort out the labels of a series, those that name its target, and those that may say how it was scraped."""
    names = sorted(set(labels) - {"__name__", TERM_LABEL, *(["le"] if is_histogram else [])})
    targets = [name for name in names if _TARGET_LABEL.search(name)]
    if all(name == "cluster" for name in targets):
        # Beside an instance, these name what was served.
        targets = [name for name in names if name in ("cluster", "host", "node")]
    return names, targets, [name for name in names if targets and _SCRAPE_LABEL.fullmatch(name)]


def surroundings(span: Span, now: int) -> Span:
    return Span(round_down(span.start - LOOKBEHIND, GRID), min(span.end + LOOKAHEAD, now))


@dataclass(frozen=True, slots=True, eq=False)
class Trace:
    """One series' finite samples, oldest first."""

    id: SeriesID
    times: list[float]
    values: list[float]
    blanks: Sequence[float] = ()
    """When it was scraped as NaN or infinite. That is no sample, but shows that the series was there."""

    @classmethod
    def of(cls, series: SeriesID, points: Sequence[Point]) -> Trace:
        numbers = numbers_of(points)
        if math.isfinite(sum(values := numbers[1::2])):
            return cls(series, numbers[::2], values)
        finite = [point for point in points if math.isfinite(point[1])]
        blanks = [time for time, value in points if not math.isfinite(value)]
        return cls(series, [p[0] for p in finite], [p[1] for p in finite], blanks)

    @property
    def points(self) -> list[Point]:
        return list(zip(self.times, self.values, strict=True))

    @property
    def has_fallen(self) -> bool:
        return any(map(gt, self.values, self.values[1:]))

    @property
    def interval(self) -> float:
        return interval_of(self.times)

    def between(self, start: float, end: float) -> Trace:
        first, last = bisect_right(self.times, start), bisect_right(self.times, end)
        if last - first == len(self.times):
            return self
        return Trace(self.id, self.times[first:last], self.values[first:last], self.blanks)

    def count(self, start: float, end: float) -> int:
        """As count_over_time() does."""
        blanks = bisect_right(self.blanks, end) - bisect_right(self.blanks, start) if self.blanks else 0
        return bisect_right(self.times, end) - bisect_right(self.times, start) + blanks

    def index_at(self, time: float) -> int:
        """Return the index of the first sample at or after the time."""
        return bisect_left(self.times, time)

    def joined(self, other: Trace) -> Trace:
        """With the other's samples too. Of two at one time, its own stands."""
        if self.times and other.times and self.times[-1] < other.times[0]:
            both = Trace(self.id, *([*a, *b] for a, b in zip(self._columns, other._columns, strict=True)))
        else:
            both = Trace.of(self.id, sorted(dict(other.points + self.points).items()))
        return replace(both, blanks=sorted({*self.blanks, *other.blanks}))

    def without(self, indexes: range) -> Trace:
        times, values = ([*column[: indexes.start], *column[indexes.stop :]] for column in self._columns)
        return Trace(self.id, times, values, sorted([*self.blanks, *self.times[indexes.start : indexes.stop]]))

    @property
    def _columns(self) -> tuple[list[float], list[float]]:
        return self.times, self.values


def interval_of(times: Sequence[float]) -> float:
    """The usual time between two samples. 0 with only one."""
    steps = sorted(map(sub, times[1:], times))
    return steps[(len(steps) - 1) // 2] if steps else 0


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


def gaps(scrapes: Collection[Sequence[float]], during: Span) -> list[Span]:
    """The stretches with none of these times. One missed scrape is no gap."""
    if not scrapes:
        return [during]
    most = _most_scraped(scrapes)
    longest = 2.5 * (interval_of(most) or MINUTE)
    if max(most[0] - during.start, during.end - most[-1], *map(sub, most[1:], most)) <= longest:
        return []
    times = [during.start, *sorted(set().union(*scrapes)), during.end]
    return [Span(math.ceil(a), math.ceil(b) - (b < during.end)) for a, b in pairwise(times) if b - a > longest]


def _most_scraped(scrapes: Iterable[Sequence[float]]) -> Sequence[float]:
    return max(scrapes, key=lambda times: (len(times), times[0], times[-1]))


def distinct_times(traces: Iterable[Trace]) -> Collection[Sequence[float]]:
    """The series of one scrape share their times, so most need not be looked at."""
    return {(trace.times[0], trace.times[-1], len(trace.times)): trace.times for trace in traces}.values()


def scrapes_of_totals(traces: Iterable[Trace]) -> Collection[Sequence[float]]:
    return distinct_times(trace for trace in traces if trace.id.side is not Side.PART)


def coverage(scrapes: Collection[Sequence[float]], span: Span, around: Span) -> tuple[int, bool]:
    """Return the seconds that have data, and whether no gap touches the span or its edges."""
    if not scrapes:
        return 0, False
    # A series that is scraped every ten minutes has no gap in between.
    reach = max(LOOKBACK, min(3 * LOOKBACK, 1.2 * interval_of(_most_scraped(scrapes))))

    def has_sample(start: float, end: float) -> bool:
        return any(bisect_right(times, start) < bisect_right(times, end) for times in scrapes)

    covered = span.seconds * has_sample(min(span.start, span.end - reach), span.end)
    if covered and is_probed(span.seconds):
        probes = range(round_down(span.start, LOOKBACK) + LOOKBACK, span.end + 1, LOOKBACK)
        hits = sum(has_sample(probe - reach, probe) for probe in probes)
        # A long span whose probes all missed has data only at its very end.
        covered = round(span.seconds * hits / len(probes)) or LOOKBACK
    has_gap = any(gap.start < span.end and gap.end >= span.start for gap in gaps(scrapes, around))
    return covered, covered == span.seconds and not has_gap
