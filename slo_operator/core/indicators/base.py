"""What the indicators that count events have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from slo_operator.core.counting.counters import Counters
from slo_operator.core.counting.screen import screen_terms
from slo_operator.core.counting.survey import LOOKBACK, Term, sum_by


@dataclass(frozen=True, slots=True)
class RangeCounts:
    """Queries for each group's events in a range. Either may stand beside any operator without parentheses."""

    total: str
    part: str
    reach: float
    """How many seconds back an event can lie and still be counted."""


@dataclass(frozen=True, slots=True)
class EventIndicator(ABC):
    """Counts a total and a part of it: the errors, or the good events."""

    identity: tuple[str, ...]
    """The kind and its fields in canonical form. It keys the ledger."""
    part_is_good: bool

    @property
    def probe_every(self) -> float:
        """The seconds between the instants that its PROBES term counts."""
        return LOOKBACK

    @property
    def may_outrun_its_total(self) -> bool:
        """Whether good events go on being counted in a gap of the total, which never makes up for them."""
        return False

    @abstractmethod
    def terms(self, seconds: int, group_by: Sequence[str]) -> Mapping[Term, str] | Mapping[str, str]:
        """Queries about the `seconds` up to the evaluation time: the total and the part, or a counter's screen."""

    @abstractmethod
    def counts(self, seconds: int, group_by: Sequence[str], scrape_interval: float) -> RangeCounts:
        """For alert rules: cheap, and close rather than exact."""

    @abstractmethod
    def presence(self, seconds: float) -> str:
        """A query that gives something if the total existed in the last `seconds`."""


@dataclass(frozen=True, slots=True)
class CounterIndicator(EventIndicator):
    """Reads raw counters, which lets it count to the event."""

    counters: Counters

    def terms(self, seconds: int, group_by: Sequence[str]) -> dict[str, str]:
        return screen_terms(self.counters, seconds)

    def counts(self, seconds: int, group_by: Sequence[str], scrape_interval: float) -> RangeCounts:
        counters = (self.counters.total, self.counters.part)
        total, part = (sum_by(group_by, f"increase({counter.over(seconds)})") for counter in counters)
        return RangeCounts(total, part, seconds)

    def presence(self, seconds: float) -> str:
        return f"count(last_over_time({self.counters.total.over(seconds)}))"
