"""indicator.expression: the user's own PromQL counts the events."""

from collections.abc import Sequence
from dataclasses import dataclass

from slo_operator.api.indicator import ExpressionSpec
from slo_operator.indicators.base import EventIndicator, Fields, RangeCounts
from slo_operator.indicators.terms import (
    LOOKBACK,
    Term,
    any_present,
    probe_terms,
    sample_terms,
    sum_by,
    without_left_edge,
)
from slo_operator.promql import Selector, Template


@dataclass(frozen=True, slots=True)
class Expression(EventIndicator):
    total: Template
    part: Template
    witnesses: tuple[Selector, ...]
    """A total with `or vector(0)` always answers, so only these series tell whether there is data."""

    @property
    def may_outrun_its_total(self) -> bool:
        return self.part_is_good

    @property
    def counts_traffic(self) -> bool:
        return True

    @property
    def may_count_good_later(self) -> bool:
        return self.part_is_good

    @property
    def selectors(self) -> tuple[Selector, ...]:
        return self.total.named_selectors()

    def terms(self, seconds: int, group_by: Sequence[str]) -> dict[Term, str]:
        window, seen = without_left_edge(seconds), any_present(self.witnesses, max(seconds, LOOKBACK))
        # The comparison leaves out a NaN series, which would otherwise spoil the sum of the others.
        return {
            Term.TOTAL: sum_by(group_by, f"({self.total.over(window)}) > -Inf"),
            Term.PART: sum_by(group_by, f"({self.part.over(window)}) > -Inf"),
            # Twice the spacing, since increase() needs two samples.
            **probe_terms(self.presence(2 * LOOKBACK), seconds),
            **sample_terms((self.total, self.part), seconds),
            **({Term.UNSEEN: f"absent({seen})"} if seen else {}),
        }

    def counts(self, seconds: int, group_by: Sequence[str], scrape_interval: float) -> RangeCounts:
        total, part = (sum_by(group_by, f"({query.over(seconds)}) > -Inf") for query in (self.total, self.part))
        return RangeCounts(total, part, seconds)

    def presence(self, seconds: float) -> str:
        count, seen = f"count({self.total.over(seconds)})", any_present(self.witnesses, seconds)
        return f"({count} and on () ({seen}))" if seen else count


def compile_expression(spec: ExpressionSpec, fields: Fields) -> Expression:
    side = "errors" if spec.errors else "good"
    total, total_identity = fields.template("total", spec.total, needs_window=True)
    part, part_identity = fields.template(side, spec.errors or spec.good or "", needs_window=True)
    return Expression(
        ("expression", total_identity, side, part_identity),
        side == "good",
        total,
        part,
        total.selectors_behind_fallback(),
    )
