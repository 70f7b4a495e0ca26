"""What an evaluation found out about the recent burn."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from slo_operator.api.status import IncidentCause
from slo_operator.core.spans import Span


class RecentPast(Protocol):
    """Estimates from what an evaluation has read. They cost nothing until they are asked for."""

    def error_ratio(self, seconds: int) -> float:
        """Over the last so many seconds. 0 without events."""

    def budget_ratio_since(self, time: int) -> float:
        """What the bad events since then add to the error ratio of the whole window."""

    def overspent_since(self) -> int | None:
        """When the window's bad events passed its budget, if that can be told."""


@dataclass(frozen=True, slots=True)
class OngoingBurn:
    is_fast: bool
    span: Span
    """From the first of its bad events to the last."""
    spent: float
    """The percentage of the budget."""
    causes: tuple[IncidentCause, ...] | None = None


@dataclass(frozen=True, slots=True)
class Burn:
    past: RecentPast = field(compare=False)
    ongoing: OngoingBurn | None = None


@dataclass(frozen=True, slots=True)
class KnownRatios:
    """The past of an SLO that has no counts, as error ratios by range."""

    ratios: Mapping[int, float]
    window_seconds: int
    now: int

    def error_ratio(self, seconds: int) -> float:
        """A range that was not asked for has the bad time of the nearest one that was."""
        nearest = min(self.ratios, key=lambda known: abs(known - seconds))
        return self.ratios[nearest] * min(1, nearest / seconds)

    def budget_ratio_since(self, time: int) -> float:
        seconds = max(1, min(self.now - time, self.window_seconds))
        return self.error_ratio(seconds) * seconds / self.window_seconds

    def overspent_since(self) -> None:
        return None
