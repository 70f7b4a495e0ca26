"""How far a budget can be trusted, given the doubt in its counts."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal

from slo_operator.core.budget import Budget, Tally, Target
from slo_operator.core.counting.quality import Cause, DataQuality
from slo_operator.core.problems import SLIOutOfRange

# Doubt matters if it could move the budget by half a point.
MATERIAL = Decimal("0.005")


@dataclass(frozen=True, slots=True)
class Reliability:
    best: Budget
    worst: Budget
    quality: DataQuality | None

    @property
    def is_doubtful(self) -> bool:
        return self.best is not self.worst and self.best.remaining - self.worst.remaining >= MATERIAL

    @property
    def is_undecided(self) -> bool:
        return self.is_doubtful and self.best.met != self.worst.met


def assess(target: Target, likely: Tally, quality: DataQuality | None, elapsed: Decimal) -> tuple[Budget, Reliability]:
    """Raises SLIOutOfRange for counts that no reading makes right."""
    if quality is None or quality.doubt is None:
        budget = Budget(target, likely.error_ratio(), elapsed)
        return budget, Reliability(budget, budget, quality)
    if quality.doubt.cause is Cause.OUT_OF_RANGE:
        raise SLIOutOfRange(
            "spec.indicator.timeSlices.query gave a value other than 0 and 1 in the window. "
            "Compare with bool, as in lag_seconds < bool 60."
        )
    bad, good = likely.bad, likely.total - likely.bad
    if bad + quality.more.bad >= 0 and good + quality.more.good >= 0:
        likely = Tally(max(0, bad), max(0, bad) + max(0, good))
    budget, best, worst = (
        Budget(target, tally.error_ratio(), elapsed) for tally in (likely, quality.best(likely), quality.worst(likely))
    )
    return budget, Reliability(best, worst, quality)
