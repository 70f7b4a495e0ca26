"""The counts of one span of time with their doubt, and the rule for which of two such counts wins."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from slo_operator.budget import Tally

# A good event weighs about this much of a bad one in a budget. It only ranks doubts, to name the largest.
_WEIGHT_OF_GOOD = 0.001


class Cause(StrEnum):
    """These are stored, so their values are fixed."""

    GLITCH = "glitch"
    STEP_DOWN = "step-down"
    EXPIRY = "expiry"
    DUPLICATE = "duplicate"
    NOT_A_COUNTER = "not-a-counter"
    FALL = "fall"
    """A restart or a step down."""
    JUMP = "jump"
    """A burst or a glitch."""
    APPEARANCE = "appearance"
    """New events or an old counter."""
    FIRST_SAMPLE = "first-sample"
    """The backend has dropped what a series was born with."""
    OUT_OF_RANGE = "out-of-range"


class Anomaly(NamedTuple):
    time: int
    cause: Cause
    series: str


class Margin(NamedTuple):
    """How many events a count may be off by, in one direction."""

    bad: float = 0
    good: float = 0

    def plus(self, other: Margin) -> Margin:
        return Margin(self.bad + other.bad, self.good + other.good)


class DataQuality(NamedTuple):
    fewer: Margin = Margin()
    more: Margin = Margin()
    doubt: Anomaly | None = None
    """The largest."""
    doubt_size: float = 0
    repairs: int = 0
    repair: Anomaly | None = None
    """The newest."""

    @classmethod
    def of_doubt(cls, anomaly: Anomaly, bad: float, good: float) -> DataQuality:
        """Another reading would change the counts by this much."""
        fewer, more = Margin(max(0, -bad), max(0, -good)), Margin(max(0, bad), max(0, good))
        return cls(fewer, more, anomaly, abs(bad) + abs(good) * _WEIGHT_OF_GOOD)

    def best(self, likely: Tally) -> Tally:
        bad = max(0, likely.bad - self.fewer.bad)
        return Tally(bad, bad + max(0, likely.total - likely.bad) + self.more.good)

    def worst(self, likely: Tally) -> Tally:
        bad = max(0, likely.bad + self.more.bad)
        return Tally(bad, bad + max(0, likely.total - likely.bad - self.fewer.good))


def merged(qualities: Iterable[DataQuality | None]) -> DataQuality | None:
    """None stands for clean data."""
    found = [quality for quality in qualities if quality]
    if not found:
        return None
    fewer = more = Margin()
    for quality in found:
        fewer, more = fewer.plus(quality.fewer), more.plus(quality.more)
    size, doubt = max(((q.doubt_size, q.doubt) for q in found if q.doubt), default=(0, None))
    repair = max((quality.repair for quality in found if quality.repair), default=None)
    return DataQuality(fewer, more, doubt, size, sum(quality.repairs for quality in found), repair)


MAX_GROUPS = 500

Group = tuple[str, ...]
"""Values of the groupBy labels, in the order of the sorted names."""

# Shared, since thousands of SLOs without groups each hold a score of buckets.
_NO_GROUPS: dict[Group, Tally] = {}


class Bucket(NamedTuple):
    """What was counted in one span of time, or the sum of several."""

    tally: Tally
    covered: int
    """The seconds that had data. 0 is unknown, which is not good."""
    whole: bool
    """False when a gap was seen, so that another look may find more."""
    groups: Mapping[Group, Tally] | None
    """None when there were too many."""
    quality: DataQuality | None = None
    """None for clean data."""
    samples: int = 0
    """How many it rests on. An answer that lacks a store, or late data, has fewer."""
    recounts: int = 0
    """How often a user has had it counted again."""
    revision: int = 0
    """Rises with each reading that changes it. 0 was counted without the model of counters."""
    is_of_query: bool = False
    """A query counted it, and `samples` are those behind the query. Without this, a stored one holds no samples."""

    @property
    def has_data(self) -> bool:
        return bool(self.covered or any(self.tally))

    @property
    def rank(self) -> tuple[float, ...]:
        """Of two counts of one span, the higher rank wins: in memory, in a stored page, or read a second time.

        A recount wins, and then the fuller count. The model of counters may read the same samples better once it has
        seen what follows them, so there the later reading wins next. Else more events do, and then worse news.
        """
        fullness = self.covered, self.is_of_query, max(self.samples, self.tally.total > 0), self.whole
        order = 0 if self.is_of_query else self.revision
        return self.recounts, *fullness, self.groups is not None, order, *self.tally[::-1], self.revision

    def updated(self, reading: Bucket, *, is_recount: bool = False) -> Bucket:
        """Return the count that stands after a further reading of the span."""
        # The backend may no longer have all of the span. But doubt can also be mended by deleting samples.
        is_recount &= (reading.samples > 0 or (reading.is_of_query and reading.has_data)) and (
            reading.covered >= self.covered or bool(self.quality and self.quality.doubt)
        )
        later = reading._replace(recounts=self.recounts + is_recount, revision=self.revision)
        if self.revision and later == self:
            return self
        later, held = later._replace(revision=self.revision + 1), self
        if reading.is_of_query and not self.is_of_query:
            # With no samples to compare, the held count is the fuller one if it has events that the reading lacks.
            is_fuller = any(own > new * (1 + 1e-6) for own, new in zip(self.tally, reading.tally, strict=True))
            held = held._replace(is_of_query=True, samples=reading.samples + 1 if is_fuller else 0)
        return later if later.rank > held.rank else held._replace(revision=held.revision or 1)


EMPTY = Bucket(Tally(), 0, False, _NO_GROUPS)


def tallied(
    totals: Mapping[Group, float], parts: Mapping[Group, float], *, part_is_good: bool
) -> tuple[Tally, Mapping[Group, Tally] | None]:
    """The counts overall, and by group unless there are too many."""

    def tally(part: float, total: float) -> Tally:
        return Tally(total - part if part_is_good else part, total)

    overall, groups = tally(math.fsum(parts.values()), math.fsum(totals.values())), totals.keys() | parts.keys()
    if len(groups) > MAX_GROUPS:
        return overall, None
    tallies = ((group, tally(parts.get(group, 0), totals.get(group, 0))) for group in groups if group)
    return overall, {group: counts for group, counts in tallies if any(counts)} or _NO_GROUPS


def combined(buckets: Collection[Bucket]) -> Bucket:
    """Add buckets up. The sum has groups only if each of them has."""
    bad = total = 0.0
    groups: dict[Group, Tally] | None = {}
    for bucket in buckets:
        bad, total = bad + bucket.tally.bad, total + bucket.tally.total
        if groups is None or bucket.groups is None:
            groups = None
            continue
        for group, tally in bucket.groups.items():
            groups[group] = groups[group].plus(tally) if group in groups else tally
    covered, quality = sum(bucket.covered for bucket in buckets), merged(bucket.quality for bucket in buckets)
    return Bucket(Tally(bad, total), covered, False, groups, quality)


def less(whole: Bucket, part: Bucket) -> Bucket:
    """Return what a bucket has beyond another."""

    def minus(tally: Tally, other: Tally) -> Tally:
        return Tally(max(0, tally.bad - other.bad), max(0, tally.total - other.total))

    groups = None
    if whole.groups is not None and part.groups is not None:
        groups = {group: minus(tally, part.groups.get(group, Tally())) for group, tally in whole.groups.items()}
    covered = max(0, whole.covered - part.covered)
    return whole._replace(tally=minus(whole.tally, part.tally), groups=groups, covered=covered)
