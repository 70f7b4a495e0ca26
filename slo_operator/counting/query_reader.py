"""Reads the indicators that count in PromQL."""

import math
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from slo_operator.backend import Backend, Series, at_ends, halves_of, halving
from slo_operator.budget import ROUNDING
from slo_operator.counting.bucket import Anomaly, Bucket, Cause, DataQuality, Group, tallied
from slo_operator.indicators.base import EventIndicator
from slo_operator.indicators.terms import LOOKBACK, TERM_LABEL, Term, is_probed, tagged
from slo_operator.problems import QueryTooLarge, SeriesClash, SLIOutOfRange
from slo_operator.times import DAY, Span, merge

# For this long after the last sign of data, a query's fallback still judges the time.
LONGEST_FALLBACK = 31 * DAY


@dataclass(slots=True)
class Reading:
    span: Span
    probe_every: float = LOOKBACK
    is_infinite: bool = False
    lacks_groups: bool = False
    """The answer was too large with them."""
    is_refused: bool = False
    """The query does not work on this span, so asking again is no use."""
    totals: dict[Group, float] = field(default_factory=dict)
    parts: dict[Group, float] = field(default_factory=dict)
    signs: dict[str, float] = field(default_factory=dict)
    """The terms that are one number."""

    @property
    def covered(self) -> int:
        """The seconds that have data."""
        if probes := self.signs.get(Term.PROBES):
            if self.probe_every > self.span.seconds:
                return round(probes * self.probe_every)
            asked = self.span.end // self.probe_every - self.span.start // self.probe_every
            return round(self.span.seconds * min(1, probes / asked))
        if not self.totals:
            return 0
        # A long span whose probes all missed has data only at its very end.
        return LOOKBACK if is_probed(self.span.seconds) else self.span.seconds

    @property
    def whole(self) -> bool:
        """Whether nothing hints at a gap, in the span or at its edges, that another replica might not have."""
        head, tail = self.signs.get(Term.HEAD, 0), self.signs.get(Term.TAIL, 0)
        return self.covered >= self.span.seconds and abs(head - tail) <= min(head, tail, 1 + tail // 20)

    @property
    def fullness(self) -> tuple[int, bool, float]:
        scrapes = (self.signs.get(term, 0) for term in (Term.HEAD, Term.TAIL, Term.SAMPLES))
        return self.covered, self.whole, sum(scrapes)

    @property
    def has_part_beyond_a_gappy_total(self) -> bool:
        surplus = math.fsum(self.parts.values()) - math.fsum(self.totals.values()) * (1 + float(ROUNDING))
        return surplus > 0 and self.covered < self.span.seconds

    def bucket(self, *, part_is_good: bool, grouped: bool) -> Bucket:
        tally, groups = tallied(self.totals, self.parts, part_is_good=part_is_good)
        quality = None
        if Term.OUT_OF_RANGE in self.signs:
            quality = DataQuality(doubt=Anomaly(self.span.start, Cause.OUT_OF_RANGE, ""))
        samples = round(self.signs.get(Term.SAMPLES, 0))
        return Bucket(tally, self.covered, self.whole, groups if grouped else None, quality, samples, is_of_query=True)


def readings(
    answer: Iterable[Series], spans: Sequence[Span], group_by: Sequence[str], probe_every: float = LOOKBACK
) -> list[Reading]:
    """Sort an answer's points into the consecutive, equally long spans that were asked for."""
    found = [Reading(span, probe_every) for span in spans]
    first_end, step = spans[0].end, spans[0].seconds
    for labels, points in answer:
        term = labels.get(TERM_LABEL, "")
        group = tuple(labels.get(name, "") for name in group_by)
        for time, value in points:
            index = round((time - first_end) / step) if len(spans) > 1 else 0
            if not 0 <= index < len(spans) or math.isnan(value):
                continue
            if math.isinf(value):
                found[index].is_infinite = True
            elif term == Term.TOTAL:
                found[index].totals[group] = value
            elif term == Term.PART:
                found[index].parts[group] = value
            else:
                found[index].signs[term] = value
    return [
        Reading(one.span, is_infinite=one.is_infinite) if one.is_infinite or Term.UNSEEN in one.signs else one
        for one in found
    ]


@dataclass(frozen=True)
class QueryReader:
    backend: Backend
    indicator: EventIndicator
    group_by: tuple[str, ...]
    now: int
    looks: int

    async def read(self, run: Span, size: int) -> AsyncIterator[tuple[Span, Bucket]]:
        best = {reading.span: reading for reading in await self._survey(run, size)}
        for _ in range(self.looks):
            for gappy in merge(span for span, reading in best.items() if not (reading.whole or reading.is_refused)):
                for reading in await self._survey(gappy, size, fresh=True):
                    if reading.fullness > best[reading.span].fullness:
                        best[reading.span] = reading
        for span in sorted(best, reverse=True):
            reading = best[span]
            if reading.is_infinite and span.end == self.now:
                raise SLIOutOfRange("The indicator gave an infinite count: check it for a division by zero.")
            if self.indicator.may_outrun_its_total and reading.has_part_beyond_a_gappy_total:
                # The surplus would cancel the real errors of other hours.
                reading = Reading(span)
            yield span, reading.bucket(part_is_good=self.indicator.part_is_good, grouped=not reading.lacks_groups)

    async def _survey(self, run: Span, size: int, *, fresh: bool = False) -> list[Reading]:
        """A fallback answers for any time, so the spans before the backend's data begins are left unknown."""
        spans = run.split(size)
        first = await self._first_with_data(spans, fresh=fresh)
        if first is None:
            return await self._ask(self.indicator.terms, spans, fresh=fresh)
        return [
            *(Reading(span) for span in spans[:first]),
            *await self._ask(self.indicator.first_terms, spans[first : first + 1], fresh=fresh),
            *await self._ask(self.indicator.terms, spans[first + 1 :], fresh=fresh),
        ]

    async def _first_with_data(self, spans: Sequence[Span], *, fresh: bool) -> int | None:
        """Return how many spans lie before any sign of data. None if there was one before them, or none is needed."""
        for seconds in (LOOKBACK, DAY, LONGEST_FALLBACK):
            signs = self.indicator.signs_of_data(seconds)
            if not signs or await self.backend.instant(signs, spans[0].start, fresh=fresh):
                return None
        query = tagged({Term.PROBES: self.indicator.signs_of_data(spans[0].seconds) or ""})

        async def ask(some: Sequence[Span]) -> list[Reading]:
            return readings(await at_ends(self.backend, query, some, fresh=fresh), some, ())

        found = await halving(ask, spans, halves_of)
        return next((index for index, reading in enumerate(found) if reading.signs), len(spans))

    async def _ask(
        self, terms: Callable[[int, Sequence[str]], Mapping[Term, str]], run: Sequence[Span], *, fresh: bool
    ) -> list[Reading]:
        async def ask(spans: Sequence[Span], group_by: tuple[str, ...] = self.group_by) -> list[Reading]:
            try:
                answer = await at_ends(self.backend, tagged(terms(spans[0].seconds, group_by)), spans, fresh=fresh)
            except SeriesClash:
                if len(spans) > 1 or spans[0].end == self.now:
                    raise
                # One bad hour in the past must not cost the figures of the whole window.
                return [Reading(spans[0], is_refused=True)]
            except QueryTooLarge:
                if len(spans) > 1 or not group_by:
                    raise
                return [replace(reading, lacks_groups=True) for reading in await ask(spans, ())]
            return readings(answer, spans, group_by, self.indicator.probe_every)

        return await halving(ask, run, halves_of) if run else []
