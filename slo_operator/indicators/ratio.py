"""indicator.ratio: two selectors of counters."""

from slo_operator.api.indicator import RatioSpec
from slo_operator.indicators.base import CounterIndicator, Fields
from slo_operator.indicators.counters import Counter, Counters


def compile_ratio(spec: RatioSpec, fields: Fields) -> CounterIndicator:
    side = "errors" if spec.errors else "good"
    total, total_identity = fields.selector("total", spec.total)
    part, part_identity = fields.selector(side, spec.errors or spec.good or "")
    identity = ("ratio", total_identity, side, part_identity)
    return CounterIndicator(identity, side == "good", Counters(Counter(total), Counter(part)))
