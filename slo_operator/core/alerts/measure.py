"""How an SLO's error ratio over each alert range gets recorded. Alerts and composites read only the result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

from slo_operator.core.alerts.plan import Plan, Recorded
from slo_operator.core.alerts.rules import Recording
from slo_operator.core.indicators.composite import Composite
from slo_operator.core.indicators.metric_query import MetricQuery


@dataclass(frozen=True)
class Measure(ABC):
    plan: Plan

    def rates(self) -> list[Recording]:
        """The recordings that serve all ranges."""
        return []

    @abstractmethod
    def over(self, seconds: int) -> list[Recording]:
        """The recordings of this range alone."""

    @abstractmethod
    def presence(self, seconds: float) -> str | None:
        """A query that gives something if there was data lately. None if the SLO has no series of its own."""

    @property
    def presence_looks_back(self) -> bool:
        """False if the presence query knows only the instant, whatever time it is asked about."""
        return True

    def _record_ratio(self, query: str, seconds: int) -> Recording:
        return self.plan.record(Recorded.ERROR_RATIO, f"clamp({query}, 0, 1)", seconds)


@dataclass(frozen=True)
class QueryMeasure(Measure):
    indicator: MetricQuery

    def over(self, seconds: int) -> list[Recording]:
        if not self.indicator.query.has_window:
            return []
        ratio = self.error_ratio(seconds)
        if self.plan.is_eased(seconds):
            ratio += f" * scalar(clamp_max(({self.plan.age}) / {seconds}, 1))"
        return [self._record_ratio(ratio, seconds)]

    def error_ratio(self, seconds: int) -> str:
        return f"(1 - min(({self.indicator.query.over(seconds)}) > -Inf))"

    def presence(self, seconds: float) -> str:
        return self.indicator.presence(seconds) or self.indicator.query.over(seconds)

    @property
    def presence_looks_back(self) -> bool:
        return self.indicator.query.has_window


@dataclass(frozen=True)
class CompositeMeasure(Measure):
    indicator: Composite

    def over(self, seconds: int) -> list[Recording]:
        terms = (f"{weight:f} * {self._member(name, seconds)}" for name, weight in self.indicator.weights.items())
        return [self._record_ratio(f"({' + '.join(terms)}) / {self.indicator.total_weight:f}", seconds)]

    def presence(self, seconds: float) -> None:
        return None

    def _member(self, name: str, seconds: int) -> str:
        """Its groups weigh by their events. Without events it has no errors."""
        ratio, events = (self.plan.series(kind, seconds, of=name) for kind in (Recorded.ERROR_RATIO, Recorded.EVENTS))
        return f"(sum({ratio} * {events}) / (sum({events}) > 0) or max({ratio}) or vector(0))"
