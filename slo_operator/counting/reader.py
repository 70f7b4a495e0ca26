"""Reads spans of time from the backend, as buckets.

A backend that is starting answers with success and no series. So an empty answer is believed only while the backend
still has data that it was seen to have. One that cannot be checked is noted, to be asked for again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from slo_operator.backend import Backend
from slo_operator.counting.bucket import Bucket
from slo_operator.counting.counter_reader import CounterReader, SeriesProfile
from slo_operator.counting.fetched import NewestSamples
from slo_operator.counting.query_reader import QueryReader
from slo_operator.counting.screen import Summaries
from slo_operator.indicators.base import EventIndicator
from slo_operator.indicators.terms import LOOKBACK
from slo_operator.problems import BackendUnavailable
from slo_operator.times import MINUTE, Span, merge

SHORTEST_MEMORY = 5 * MINUTE


@dataclass(slots=True)
class Sightings:
    """When the backend last showed that it has an SLO's series."""

    span: Span | None = None
    """A span that had data."""
    at: int = 0
    unchecked: Sequence[Span] = ()
    """What came back empty while there was no such span."""


@dataclass
class BucketReader:
    backend: Backend
    indicator: EventIndicator
    group_by: tuple[str, ...]
    now: int
    profile: SeriesProfile = field(default_factory=SeriesProfile)
    sightings: Sightings = field(default_factory=Sightings)
    absent_after: float = SHORTEST_MEMORY
    """A backend that has lacked the data for this long is taken to have lost it."""
    newest: NewestSamples | None = None
    _summarised: dict[Span, Summaries] = field(default_factory=dict)

    @property
    def sighted(self) -> Span | None:
        """A span for which the backend should still have data."""
        return self.sightings.span if self.now - self.sightings.at <= max(self.absent_after, SHORTEST_MEMORY) else None

    async def read(self, run: Span, size: int, *, looks: int) -> dict[Span, Bucket]:
        """Return the run's spans of this size, newest first. A gap gets up to `looks` looks at other replicas."""
        found = await self._read(run, size, looks)
        empty = merge(span for span, bucket in found.items() if not bucket.has_data)
        if (sighted := self.sighted) is None:
            self.sightings.unchecked = merge([*self.sightings.unchecked, *empty])
        elif empty:
            if not await self.backend.instant(self.indicator.presence(sighted.seconds + 3 * LOOKBACK), sighted.end):
                raise BackendUnavailable(
                    "The backend has no series for a time that it had data for. It may be starting."
                )
            # It may have come back only just now.
            self._summarised.clear()
            if self.newest:
                self.newest.look_again()
            for gap in empty if looks else ():
                found |= await self._read(gap, size, 0)
        return found

    async def read_one(self, span: Span, *, looks: int) -> Bucket:
        return (await self.read(span, span.seconds, looks=looks))[span]

    async def _read(self, run: Span, size: int, looks: int) -> dict[Span, Bucket]:
        if raw := self.indicator.raw:
            reader = CounterReader(
                self.backend, raw, self.group_by, self.now, self.profile, looks, self._summarised, self.newest
            )
            each = reader.read(run, size)
        else:
            each = QueryReader(self.backend, self.indicator, self.group_by, self.now, looks).read(run, size)
        found = {span: bucket async for span, bucket in each}
        # The newest, since old data may be about to pass the backend's retention.
        newest, held = max((span for span, bucket in found.items() if bucket.covered), default=None), self.sighted
        if newest and (held is None or newest.end >= held.end):
            self.sightings.span, self.sightings.at = newest, self.now
        return found
