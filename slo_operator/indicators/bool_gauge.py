"""indicator.boolGauge: every sample of a 0/1 gauge is an event."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from slo_operator.api.indicator import BoolGaugeSpec
from slo_operator.indicators.base import EventIndicator, Fields, RangeCounts, SeriesCounts
from slo_operator.indicators.counters import Counter
from slo_operator.indicators.terms import LOOKBACK, Term, coverage_terms, probe_terms, sum_by, without_left_edge
from slo_operator.promql import Selector
from slo_operator.times import MINUTE, format_duration


@dataclass(frozen=True, slots=True)
class BoolGauge(EventIndicator):
    metric: Selector

    @property
    def selectors(self) -> tuple[Selector, ...]:
        return (self.metric,)

    def terms(self, seconds: int, group_by: Sequence[str]) -> dict[Term, str]:
        total, good = self._samples(without_left_edge(seconds), group_by)
        probes = probe_terms(self.presence(without_left_edge(LOOKBACK)), seconds)
        return {Term.TOTAL: total, Term.PART: good} | coverage_terms(Counter(self.metric), seconds) | probes

    def counts(self, seconds: int, group_by: Sequence[str], scrape_interval: float) -> RangeCounts:
        return RangeCounts(*self._samples(seconds, group_by), seconds)

    def counts_by_series(self, seconds: int) -> SeriesCounts:
        samples = Counter(self.metric).over(seconds)
        good = f"sum_over_time({samples}) > -Inf"
        return SeriesCounts(f"count_over_time({samples}) and {good}", good, f"last_over_time({samples})")

    def _samples(self, seconds: float, group_by: Sequence[str]) -> tuple[str, str]:
        """All of them, and the good ones. A NaN spoils a sum, so a series with one is read once a minute instead."""
        samples = Counter(self.metric).over(seconds)
        count, good = f"count_over_time({samples})", f"sum_over_time({samples}) > -Inf"
        minutes = f"[{format_duration(seconds)}:{format_duration(min(MINUTE, math.ceil(seconds / 4)))}]"
        numbers, each = f"({self.metric} > -Inf){minutes}", f"{count} / count_over_time({self.metric}{minutes})"
        return (
            sum_by(group_by, f"{count} and {good} or count_over_time({numbers}) * {each}"),
            sum_by(group_by, f"{good} or sum_over_time({numbers}) * {each}"),
        )

    def presence(self, seconds: float) -> str:
        """The maximum is NaN only if every sample is."""
        return f"count(max_over_time({Counter(self.metric).over(seconds)}) > -Inf)"


def compile_bool_gauge(spec: BoolGaugeSpec, fields: Fields) -> BoolGauge:
    metric, identity = fields.selector("metric", spec.metric)
    return BoolGauge(("boolGauge", identity), True, metric)
