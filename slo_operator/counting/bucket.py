"""The counts of one span of time, and the rule for which of two such counts wins."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

from slo_operator.budget import Tally
from slo_operator.counting.quality import DataQuality, merged

MAX_GROUPS = 500

Group = tuple[str, ...]
"""Values of the groupBy labels, in the order of the sorted names."""

# Shared, since thousands of SLOs without groups each hold a score of buckets.
_NO_GROUPS: dict[Group, Tally] = {}


class Bucket(NamedTuple):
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

    @property
    def rank(self) -> tuple[int, ...]:
        """Of two counts of one span, the higher rank wins: in memory, in a stored page, or read a second time.

        A recount wins, then the fuller one, and of two equally full ones the later.
        """
        samples = max(self.samples, self.tally.total > 0)
        return self.recounts, self.covered, samples, self.whole, self.groups is not None, self.revision

    def updated(self, reading: Bucket, *, is_recount: bool = False) -> Bucket:
        """The count that stands after a further reading of the span."""
        # The backend may no longer have all of the span. But doubt can also be mended by deleting samples.
        is_recount &= reading.samples > 0 and (
            reading.covered >= self.covered or bool(self.quality and self.quality.doubt)
        )
        later = reading._replace(recounts=self.recounts + is_recount, revision=self.revision)
        if self.revision and later == self:
            return self
        later = later._replace(revision=self.revision + 1)
        return later if later.rank > self.rank else self._replace(revision=self.revision or 1)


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
    """Pieces of a span as one bucket that may still have gaps."""
    tally, groups = Tally(), dict[Group, Tally]()
    for bucket in buckets:
        tally = tally.plus(bucket.tally)
        for group, counts in (bucket.groups or {}).items():
            groups[group] = counts.plus(groups.get(group, Tally()))
    has_groups = len(groups) <= MAX_GROUPS and all(bucket.groups is not None for bucket in buckets)
    covered, quality = sum(bucket.covered for bucket in buckets), merged(bucket.quality for bucket in buckets)
    return Bucket(tally, covered, False, groups if has_groups else None, quality)
