"""Reads the indicators that count in PromQL."""

from __future__ import annotations

from collections.abc import AsyncIterator
from dataclasses import dataclass

from slo_operator.core.counting.reading import Reading, readings
from slo_operator.core.counting.survey import tagged
from slo_operator.core.indicators.base import EventIndicator
from slo_operator.core.ledger.bucket import Bucket
from slo_operator.core.problems import QueryTimedOut, QueryTooLarge, SeriesClash, SLIOutOfRange
from slo_operator.core.spans import Span, merge
from slo_operator.evaluation.backend import Backend, at_ends


@dataclass(frozen=True)
class QueryReader:
    backend: Backend
    indicator: EventIndicator
    group_by: tuple[str, ...]
    now: int
    looks: int

    async def read(self, run: Span, size: int) -> AsyncIterator[tuple[Span, Bucket]]:
        best = {reading.span: reading for reading in await self._survey(run, size, self.group_by)}
        for _ in range(self.looks):
            for gappy in merge(span for span, reading in best.items() if not (reading.whole or reading.is_refused)):
                for reading in await self._survey(gappy, size, self.group_by, fresh=True):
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

    async def _survey(self, run: Span, size: int, group_by: tuple[str, ...], *, fresh: bool = False) -> list[Reading]:
        spans = run.split(size)
        try:
            answer = await at_ends(self.backend, tagged(self.indicator.terms(size, group_by)), spans, fresh=fresh)
        except (QueryTooLarge, QueryTimedOut, SeriesClash) as refusal:
            if len(spans) > 1:
                middle = spans[len(spans) // 2].start
                newer = await self._survey(Span(middle, run.end), size, group_by, fresh=fresh)
                return await self._survey(Span(run.start, middle), size, group_by, fresh=fresh) + newer
            if isinstance(refusal, SeriesClash) and run.end < self.now:
                # One bad hour in the past must not cost the figures of the whole window.
                return [Reading(run, is_refused=True)]
            if not group_by or not isinstance(refusal, QueryTooLarge):
                raise
            (reading,) = await self._survey(run, size, (), fresh=fresh)
            reading.lacks_groups = True
            return [reading]
        return readings(answer, spans, group_by, self.indicator.probe_every)
