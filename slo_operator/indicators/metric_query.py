"""spec.metricQuery: one query gives the SLI."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from slo_operator.indicators.base import Fields, Indicator, T
from slo_operator.indicators.terms import any_present
from slo_operator.promql import Selector, Template


@dataclass(frozen=True, slots=True)
class MetricQuery(Indicator):
    query: Template

    def by_source(self, events: object, query: Callable[[MetricQuery], T], members: object) -> T:
        return query(self)

    @property
    def has_past(self) -> bool:
        return self.query.has_window

    @property
    def selectors(self) -> tuple[Selector, ...]:
        return self.query.named_selectors()

    def presence(self, seconds: float) -> str | None:
        """A query over a long window goes on answering long after its series have stopped, so ask for those.

        None when the answer itself is the only sign of life.
        """
        return any_present(self.query.selectors() if self.query.has_window else (), seconds) or None


def compile_metric_query(text: str, fields: Fields) -> MetricQuery:
    return MetricQuery(fields.template("metricQuery", text)[0])
