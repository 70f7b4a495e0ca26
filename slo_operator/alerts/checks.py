"""Finds why an SLO's burn alerts would not do what their author expects."""

from slo_operator.alerts.notices import BURN_NOTICES
from slo_operator.alerts.plan import Plan
from slo_operator.alerts.rules import RuleSettings
from slo_operator.alerts.thresholds import Thresholds
from slo_operator.api.durations import HOUR, MINUTE, format_duration
from slo_operator.backend import Backend
from slo_operator.indicators.base import EventIndicator
from slo_operator.objective import FindObjective, Objective
from slo_operator.problems import Mistake

_USUAL_INTERVALS = (1, 5, 15, 30, *(minutes * MINUTE for minutes in (1, 2, 3, 5, 10, 15, 20, 30, 60)))


async def slow_scrapes(indicator: EventIndicator, thresholds: Thresholds, backend: Backend, now: int) -> Mistake | None:
    """A range needs two samples. Only a series that is older than the hour shows how often it is scraped."""
    if (sampled := indicator.sampled) is None or thresholds.rate_range >= 2 * HOUR:
        return None
    hour = f"{sampled}[{format_duration(HOUR - 0.001)}]"
    answer = await backend.instant(
        f"max(count_over_time({hour}) and count_over_time({hour} offset 1h) and count_over_time({sampled}[20m]))", now
    )
    if not answer or (seconds := HOUR / answer[0].value) <= 0.6 * thresholds.rate_range or answer[0].value >= 50:
        return None
    interval = format_duration(min(_USUAL_INTERVALS, key=lambda usual: abs(usual - seconds)))
    cause = f"the series are scraped about every {interval}, too seldom for the alerts to fire"
    return Mistake(("spec", "scrapeInterval"), f"{cause}: set scrapeInterval: {interval}")


def unrecorded_ranges(composite: Objective, find: FindObjective, scrape_interval: float) -> Mistake | None:
    """A composite's rules read its members' error ratios, and take one that is missing for free of errors."""
    settings = RuleSettings(scrape_interval)
    plan = Plan(composite, settings)
    needed = {
        s for urgency, notice in BURN_NOTICES.items() if notice.is_enabled(composite) for s in plan.ranges(urgency)
    }
    for name in composite.indicator.members:
        if (member := find(name)) and (lacking := needed - set(Plan(member, settings).recorded_ranges)):
            cause = (
                f"{name} records no error ratio over {format_duration(min(lacking))}, so its errors raise no alert here"
            )
            return Mistake(("spec", "alerting"), f"{cause}: give both the same windows and scrapeInterval")
    return None
