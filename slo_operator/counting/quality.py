"""What was repaired in a count, and how far it may be off. The ledger stores this beside the count."""

from __future__ import annotations

from collections.abc import Iterable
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
