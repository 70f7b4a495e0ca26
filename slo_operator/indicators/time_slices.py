"""indicator.timeSlices: each slice of time is good or bad."""

from collections.abc import Sequence
from dataclasses import dataclass

from slo_operator.api.indicator import TimeSlicesSpec
from slo_operator.indicators.base import EventIndicator, Fields, RangeCounts
from slo_operator.indicators.terms import Term, sample_terms, without_left_edge
from slo_operator.promql import Template
from slo_operator.promql.tree import label_list
from slo_operator.times import format_duration, parse_duration


@dataclass(frozen=True, slots=True)
class TimeSlices(EventIndicator):
    query: Template
    slice: float

    @property
    def probe_every(self) -> float:
        return self.slice

    def verdict(self, group_by: Sequence[str]) -> str:
        """A slice is good when every series of its group says so. NaN says nothing."""
        return f"min by {label_list(tuple(group_by))} (({self.query.over(self.slice)}) > -Inf)"

    def slices(self, seconds: float, group_by: Sequence[str]) -> str:
        return f"({self.verdict(group_by)})[{format_duration(seconds)}:{format_duration(self.slice)}]"

    def terms(self, seconds: int, group_by: Sequence[str]) -> dict[Term, str]:
        slices = self.slices(without_left_edge(seconds), group_by)
        odd = f"count(({self.query.over(self.slice)}) > -Inf != 0 != 1)"
        each = f"[{format_duration(without_left_edge(seconds))}:{format_duration(self.slice)}]"
        return {
            Term.OUT_OF_RANGE: f"count_over_time({odd}{each})",
            Term.TOTAL: f"count_over_time({slices})",
            Term.PART: f"sum_over_time({slices})",
            Term.PROBES: f"max(count_over_time({slices}))",
            **sample_terms((self.query,), seconds),
        }

    def counts(self, seconds: int, group_by: Sequence[str], scrape_interval: float) -> RangeCounts:
        # A range shorter than a slice gets its share of the newest one.
        length = max(seconds, self.slice)
        share = f" * {seconds} / {length:f}" if length > seconds else ""
        slices = self.slices(length, group_by)
        total, good = (f"({function}_over_time({slices}){share})" for function in ("count", "sum"))
        return RangeCounts(total, good, length + self.slice)

    def presence(self, seconds: float) -> str:
        return f"count_over_time({self.slices(seconds + self.slice, ())})"


def compile_time_slices(spec: TimeSlicesSpec, fields: Fields) -> TimeSlices:
    query, identity = fields.template("query", spec.query)
    length = parse_duration(spec.slice)
    return TimeSlices(("timeSlices", identity, str(round(length * 1000))), True, query, length)
