"""indicator.timeSlices: each slice of time is good or bad."""

from collections.abc import Sequence
from dataclasses import dataclass

from slo_operator.api.indicator import TimeSlicesSpec
from slo_operator.indicators.base import EventIndicator, Fields, RangeCounts
from slo_operator.indicators.terms import Term, any_present, sample_terms, without_left_edge
from slo_operator.promql import Selector, Template
from slo_operator.promql.tree import label_list
from slo_operator.times import format_duration, parse_duration


@dataclass(frozen=True, slots=True)
class TimeSlices(EventIndicator):
    query: Template
    slice: float
    verdicts: Template
    """The query, less what it says of NaN. An idle service has no slices, though `query` shows that it has data."""
    up: Selector
    """Every target's `up`, which shows that the backend has data of a time even when the query's series are away."""

    @property
    def probe_every(self) -> float:
        return self.slice

    @property
    def selectors(self) -> tuple[Selector, ...]:
        return self.query.named_selectors()

    def slices(self, query: Template, seconds: float, group_by: Sequence[str], condition: str | None = None) -> str:
        """A slice is good when every series of its group says so. NaN says nothing."""
        verdict = f"min by {label_list(tuple(group_by))} (({query.over(self.slice)}) > -Inf)"
        verdict += f" and on () ({condition})" if condition else ""
        return f"({verdict})[{format_duration(seconds)}:{format_duration(self.slice)}]"

    def signs_of_data(self, seconds: float) -> str | None:
        selectors = self.query.named_selectors() if self.query.may_answer_without_series else ()
        return f"{any_present(selectors, seconds)} or count({self.up})" if selectors else None

    def first_terms(self, seconds: int, group_by: Sequence[str]) -> dict[Term, str]:
        return self.terms(seconds, group_by, self.signs_of_data(seconds))

    def terms(self, seconds: int, group_by: Sequence[str], condition: str | None = None) -> dict[Term, str]:
        length = without_left_edge(seconds)
        slices, answers = (self.slices(query, length, group_by, condition) for query in (self.verdicts, self.query))
        odd = f"count(({self.verdicts.over(self.slice)}) > -Inf != 0 != 1)"
        return {
            Term.OUT_OF_RANGE: f"count_over_time({odd}[{format_duration(length)}:{format_duration(self.slice)}])",
            Term.TOTAL: f"count_over_time({slices})",
            Term.PART: f"sum_over_time({slices})",
            Term.PROBES: f"max(count_over_time({answers}))",
            **sample_terms((self.query,), seconds),
        }

    def counts(self, seconds: int, group_by: Sequence[str], scrape_interval: float) -> RangeCounts:
        # A range shorter than a slice gets its share of the newest one.
        length = max(seconds, self.slice)
        share = f" * {seconds} / {length:f}" if length > seconds else ""
        slices = self.slices(self.verdicts, length, group_by)
        total, good = (f"({function}_over_time({slices}){share})" for function in ("count", "sum"))
        return RangeCounts(total, good, length + self.slice)

    def presence(self, seconds: float) -> str:
        return f"count_over_time({self.slices(self.query, seconds + self.slice, ())})"


def compile_time_slices(spec: TimeSlicesSpec, fields: Fields) -> TimeSlices:
    query, identity = fields.template("query", spec.query)
    length = parse_duration(spec.slice)
    up = Selector("up").where(*fields.dialect.matchers)
    return TimeSlices(
        ("timeSlices", identity, str(round(length * 1000))), True, query, length, query.without_nan_verdicts(), up
    )
