"""Reads spans of time from the backend, as buckets."""

from __future__ import annotations

from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from slo_operator.backend import Backend
from slo_operator.counting.bucket import Bucket
from slo_operator.counting.counter_reader import CounterReader, SeriesProfile
from slo_operator.counting.query_reader import QueryReader
from slo_operator.counting.screen import Summaries
from slo_operator.indicators.base import EventIndicator
from slo_operator.spans import Span


@dataclass
class BucketReader:
    backend: Backend
    indicator: EventIndicator
    group_by: tuple[str, ...]
    now: int
    profile: SeriesProfile = field(default_factory=SeriesProfile)
    _summarised: dict[Span, Summaries] = field(default_factory=dict)

    def read(self, run: Span, size: int, *, looks: int) -> AsyncIterator[tuple[Span, Bucket]]:
        """Yield the run's spans of this size, newest first. A gap gets up to `looks` looks at other replicas."""
        if raw := self.indicator.raw:
            reader = CounterReader(self.backend, raw, self.group_by, self.now, self.profile, looks, self._summarised)
            return reader.read(run, size)
        return QueryReader(self.backend, self.indicator, self.group_by, self.now, looks).read(run, size)

    async def read_one(self, span: Span, *, looks: int) -> Bucket:
        (bucket,) = [bucket async for _, bucket in self.read(span, span.seconds, looks=looks)]
        return bucket
