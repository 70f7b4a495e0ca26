"""The counts of one span of time with their doubt, and the rule for which of two such counts wins."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from functools import reduce
from itertools import chain, repeat
from operator import itemgetter
from typing import NamedTuple

from slo_operator.budget import Tally

# A good event weighs about this much of a bad one in a budget. It only ranks doubts, to name the largest.
_WEIGHT_OF_GOOD = 0.001
MAX_GROUPS = 5000

Group = tuple[str, ...]
"""Values of the groupBy labels, in the order of the sorted names."""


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
    by_group: Mapping[Group, tuple[Margin, Margin]] | None = None
    """Whose `fewer` and `more` they are. None if that is not known, and they may be any group's."""

    @classmethod
    def of_doubt(cls, anomaly: Anomaly, bad: float, good: float, group: Group = ()) -> DataQuality:
        """Another reading would change the counts by this much."""
        fewer, more = Margin(max(0, -bad), max(0, -good)), Margin(max(0, bad), max(0, good))
        size = abs(bad) + abs(good) * _WEIGHT_OF_GOOD
        return cls(fewer, more, anomaly, size, by_group={group: (fewer, more)} if group else None)

    def of_groups(self, groups: Iterable[Group]) -> DataQuality | None:
        """Return the doubt of these groups alone. It names no series, since that may be another group's."""
        if self.doubt is None:
            return None
        doubt = self.doubt._replace(series="A series")
        if self.by_group is None:
            return DataQuality(self.fewer, self.more, doubt, self.doubt_size)
        own = ((group, self.by_group[group]) for group in groups if group in self.by_group)
        return merged(DataQuality(*both, doubt, self.doubt_size, by_group={group: both}) for group, both in own)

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
    by_group: dict[Group, tuple[Margin, Margin]] = {}
    if all(quality.by_group is not None for quality in found if quality.doubt):
        for group, both in (pair for quality in found for pair in (quality.by_group or {}).items()):
            held = by_group.get(group)
            by_group[group] = (held[0].plus(both[0]), held[1].plus(both[1])) if held else both
    return DataQuality(fewer, more, doubt, size, sum(quality.repairs for quality in found), repair, by_group or None)


# Shared, since thousands of SLOs without groups each hold a score of buckets.
_NO_GROUPS: dict[Group, Tally] = {}
_NONE = Tally()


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

    def of_groups(self, groups: Collection[Group]) -> Bucket:
        """Return the counts of these groups, as if there were no others. They are unknown if the groups are."""
        if self.groups is None:
            return EMPTY
        own = {group: self.groups[group] for group in groups if group in self.groups}
        quality = self.quality and self.quality.of_groups(groups)
        return self._replace(tally=reduce(Tally.plus, own.values(), Tally()), groups=own, quality=quality)

    def without_groups(self, groups: Collection[Group]) -> Bucket:
        """Return the counts of all other groups."""
        if not (self.groups and groups):
            return self
        # Rounded, so that nothing is left of fractions that cancel.
        tally = Tally(
            *(round(whole - own, 6) for whole, own in zip(self.tally, self.of_groups(groups).tally, strict=True))
        )
        quality = self.quality
        if quality and quality.by_group and quality.by_group.keys() & groups:
            quality = quality.of_groups(quality.by_group.keys() - groups)
        rest = {group: own for group, own in self.groups.items() if group not in groups}
        return self._replace(tally=tally, groups=rest, quality=quality)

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
    bad, total = sum(bucket.tally.bad for bucket in buckets), sum(bucket.tally.total for bucket in buckets)
    each = [bucket.groups for bucket in buckets if bucket.groups is not None]
    groups = _by_group([own for own in each if own]) if len(each) == len(buckets) else None
    covered, quality = sum(bucket.covered for bucket in buckets), merged(bucket.quality for bucket in buckets)
    return Bucket(Tally(float(bad), float(total)), covered, False, groups, quality)


def _by_group(each: Sequence[Mapping[Group, Tally]]) -> dict[Group, Tally]:
    """Add up column by column, which for thousands of groups is several times faster than tally by tally."""
    if not each:
        return {}
    groups = list(dict.fromkeys(chain.from_iterable(each)))
    rows = [list(map(own.get, groups, repeat(_NONE))) for own in each]
    sides = (map(sum, zip(*(map(side, row) for row in rows), strict=True)) for side in (itemgetter(0), itemgetter(1)))
    return dict(zip(groups, map(Tally, *sides), strict=True))


def less(whole: Bucket, part: Bucket) -> Bucket:
    """Return what a bucket has beyond another."""

    def minus(tally: Tally, other: Tally) -> Tally:
        return Tally(max(0, tally.bad - other.bad), max(0, tally.total - other.total))

    groups = None
    if whole.groups is not None and part.groups is not None:
        groups = {group: minus(tally, part.groups.get(group, Tally())) for group, tally in whole.groups.items()}
    covered = max(0, whole.covered - part.covered)
    return whole._replace(tally=minus(whole.tally, part.tally), groups=groups, covered=covered)
