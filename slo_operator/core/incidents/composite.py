"""A composite's burn, from those of its members."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from slo_operator.core.figures import Outcome
from slo_operator.core.incidents.burn import Burn, OngoingBurn, RecentPast
from slo_operator.core.incidents.explanation import causes_by_member
from slo_operator.core.incidents.thresholds import Threshold, first_met
from slo_operator.core.indicators.composite import Composite
from slo_operator.core.spans import Span


@dataclass(frozen=True, slots=True)
class WeightedPast:
    members: Mapping[str, tuple[float, RecentPast]]

    def error_ratio(self, seconds: int) -> float:
        return sum(weight * past.error_ratio(seconds) for weight, past in self.members.values())

    def budget_ratio_since(self, time: int) -> float:
        return sum(weight * past.budget_ratio_since(time) for weight, past in self.members.values())

    def overspent_since(self) -> None:
        return None


def with_burn(
    outcome: Outcome,
    composite: Composite,
    outcome_of: Callable[[str], Outcome | None],
    thresholds: Iterable[Threshold],
    known_start: int | None,
) -> Outcome:
    """As in the rules, a member without an error ratio counts as free of errors."""
    if not (figures := outcome.figures) or not (now := outcome.at):
        return outcome
    weights = {name: float(weight / composite.total_weight) for name, weight in composite.weights.items()}
    burns = {
        name: own.figures.burn for name in weights if (own := outcome_of(name)) and own.figures and own.figures.burn
    }
    past, ongoing = WeightedPast({name: (weights[name], burn.past) for name, burn in burns.items()}), None
    if met := first_met(thresholds, past.error_ratio):
        burning = [burn.ongoing for burn in burns.values() if burn.ongoing]
        # A member that has burnt slowly for days did not begin an outage.
        starts = [one.span.start for one in burning if one.is_fast and met.is_fast] or [
            one.span.start for one in burning
        ]
        start = min(starts) if starts else known_start or now - met.long
        spent = {name: weight * own.budget_ratio_since(start) for name, (weight, own) in past.members.items()}
        percent = 100 * sum(spent.values()) / float(figures.budget.target.allowed)
        ongoing = OngoingBurn(met.is_fast, Span(start, now), percent, tuple(causes_by_member(spent, weights)))
    return replace(outcome, figures=replace(figures, burn=Burn(past, ongoing)))
