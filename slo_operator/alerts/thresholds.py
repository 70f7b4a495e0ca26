"""The burn alerts' conditions as numbers, for judging them without the rules, and why they would not work."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from slo_operator.alerts.groups import error_ratio_limit
from slo_operator.alerts.notices import BURN_NOTICES
from slo_operator.alerts.plan import Plan, Urgency
from slo_operator.alerts.rules import RuleSettings
from slo_operator.backend import Backend
from slo_operator.budget import Target
from slo_operator.indicators.base import EventIndicator
from slo_operator.ledger.past import GRACE, SLICE
from slo_operator.objective import FindObjective, Objective
from slo_operator.problems import Mistake
from slo_operator.times import HOUR, MINUTE, format_duration

# In an hour, of one series.
ENOUGH_SAMPLES = 50
_USUAL_INTERVALS = (1, 5, 15, 30, *(minutes * MINUTE for minutes in (1, 2, 3, 5, 10, 15, 20, 30, 60)))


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
    scales: tuple[tuple[Target, float], ...] = ()
    """By the targets that groups have, how many times these error ratios are theirs."""

    def of_target(self, target: Target | None) -> "Thresholds":
        scale = next((scale for own, scale in self.scales if own == target), 1)
        each = tuple(one._replace(error_ratio=scale * one.error_ratio) for one in self.each)
        return self._replace(each=each, lowest=scale * self.lowest) if scale != 1 else self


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
            plan.fewest_bad(w.urgency),
        )
        for w in plan.windows
    )
    targets = dict.fromkeys(target for _, target in objective.agreement.targets)
    return _shared(each, plan.rate_range, plan.scrape_interval, tuple((t, float(plan.scale_of(t))) for t in targets))


@lru_cache(256)
def _shared(
    each: tuple[Threshold, ...], rate_range: int, scrape_interval: float, scales: tuple[tuple[Target, float], ...]
) -> Thresholds:
    """Thousands of SLOs have the same."""
    lowest, longest = min(one.error_ratio for one in each), max(one.long for one in each)
    # The open piece thins out the errors of a range that is shorter than itself.
    calm = min(one.error_ratio * min(1, one.long / (SLICE + GRACE)) for one in each)
    calm *= min([1, *(scale for _, scale in scales)])
    return Thresholds(each, lowest, calm, longest, max(one.short for one in each), rate_range, scrape_interval, scales)


def first_met(thresholds: Iterable[Threshold], error_ratio: Callable[[int], float]) -> Threshold | None:
    return next((one for one in thresholds if min(map(error_ratio, (one.long, one.short))) > one.error_ratio), None)


async def measured_scrape_interval(indicator: EventIndicator, backend: Backend, now: int) -> float | None:
    """Return 0 for samples that come about once a minute or more often, and None if no series is over an hour old."""
    if (sampled := indicator.sampled) is None:
        return 0
    hour = f"{sampled}[{format_duration(HOUR - 0.001)}]"
    answer = await backend.instant(
        f"max(count_over_time({hour}) and count_over_time({hour} offset 1h) and count_over_time({sampled}[20m]))", now
    )
    if not answer:
        return None
    samples = answer[0].value
    return 0 if samples >= ENOUGH_SAMPLES else min(_USUAL_INTERVALS, key=lambda usual: abs(usual - HOUR / samples))


def slow_scrapes(interval: float | None, thresholds: Thresholds) -> Mistake | None:
    """A range needs two samples."""
    if not interval or interval <= 0.6 * thresholds.rate_range:
        return None
    cause = f"the series are scraped about every {format_duration(interval)}, too seldom for the alerts to fire"
    return Mistake(("spec", "scrapeInterval"), f"{cause}: set scrapeInterval: {format_duration(interval)}")


def unrecorded_ranges(composite: Objective, find: FindObjective, scrape_interval: float) -> Mistake | None:
    """A composite's rules read its members' error ratios, and take one that is missing for free of errors."""
    settings = RuleSettings(scrape_interval)
    plan = Plan(composite, settings)
    needed = {
        s for urgency, notice in BURN_NOTICES.items() if notice.is_enabled(composite) for s in plan.ranges(urgency)
    }
    for key in composite.indicator.members:
        if (member := find(key)) and (lacking := needed - set(Plan(member, settings).recorded_ranges)):
            name = key.seen_from(composite.metadata.namespace)
            cause = (
                f"{name} records no error ratio over {format_duration(min(lacking))}, so its errors raise no alert here"
            )
            return Mistake(("spec", "alerting"), f"{cause}: give both the same windows and scrapeInterval")
    return None
