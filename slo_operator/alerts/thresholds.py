"""The burn alerts' conditions as numbers, for judging them without the rules."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from slo_operator.alerts.groups import error_ratio_limit
from slo_operator.alerts.plan import Plan, Urgency
from slo_operator.alerts.rules import RuleSettings
from slo_operator.ledger.past import GRACE, SLICE
from slo_operator.objective import Objective


class Threshold(NamedTuple):
    is_fast: bool
    long: int
    short: int
    error_ratio: float
    is_eased: bool
    fewest_events: int
    fewest_bad: int


class Thresholds(NamedTuple):
    each: tuple[Threshold, ...]
    """The page's first."""
    lowest: float
    calm: float
    """While no counted piece has a higher error ratio, none of them can be met."""
    longest: int
    longest_short: int
    rate_range: int
    scrape_interval: float


def thresholds_of(objective: Objective, scrape_interval: float) -> Thresholds:
    plan = Plan(objective, RuleSettings(scrape_interval))
    fewest = (objective.spec.alerting and objective.spec.alerting.min_events) or 0
    each = tuple(
        Threshold(
            w.urgency is Urgency.PAGE,
            w.long,
            w.short,
            float(error_ratio_limit(plan, w)),
            plan.is_eased(w.long),
            fewest,
            plan.alert(w.urgency).min_bad_events or 0,
        )
        for w in plan.windows
    )
    return _shared(each, plan.rate_range, plan.scrape_interval)


@lru_cache(256)
def _shared(each: tuple[Threshold, ...], rate_range: int, scrape_interval: float) -> Thresholds:
    """Thousands of SLOs have the same."""
    lowest, longest = min(one.error_ratio for one in each), max(one.long for one in each)
    # The open piece thins out the errors of a range that is shorter than itself.
    calm = min(one.error_ratio * min(1, one.long / (SLICE + GRACE)) for one in each)
    return Thresholds(each, lowest, calm, longest, max(one.short for one in each), rate_range, scrape_interval)


def first_met(thresholds: Iterable[Threshold], error_ratio: Callable[[int], float]) -> Threshold | None:
    return next((one for one in thresholds if min(map(error_ratio, (one.long, one.short))) > one.error_ratio), None)
