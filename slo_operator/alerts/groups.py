"""An SLO's rule groups, and when each alert fires.

The rules go into one group. Only a metricQuery has a second, since its long ranges read the raw series.
"""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import partial
from itertools import pairwise

from slo_operator.alerts.measures import CompositeMeasure, EventMeasure, Measure, QueryMeasure
from slo_operator.alerts.notices import ABSENT, BURN_NOTICES, VIOLATED
from slo_operator.alerts.plan import (
    BurnWindow,
    Plan,
    Recorded,
    Urgency,
    quiet_spans_of_a_file,
    shortest_range,
    unless_during,
)
from slo_operator.alerts.rules import Alert, Recording, RuleGroup, RuleSettings
from slo_operator.api import names
from slo_operator.api.series import SLOSeries
from slo_operator.api.wire import Metadata
from slo_operator.maintenance import Maintenance
from slo_operator.objective import Objective
from slo_operator.times import HOUR, MINUTE, Span, format_duration, parse_duration

BURN_RATE_PLACES = 6
_VIOLATION_HELD = HOUR


def burn_alert(plan: Plan, urgency: Urgency) -> Alert:
    """The alert's value is the burn rate over the long range."""
    met = " or ".join(dict.fromkeys(_is_met(plan, window) for window in plan.windows if window.urgency is urgency))
    query = unless_during(f"({met})/{plan.objective.target.allowed:f}", plan.quiet)
    return BURN_NOTICES[urgency].alert(plan, query, parse_duration(plan.alert(urgency).pending_for or "0s"))


def _is_met(plan: Plan, window: BurnWindow) -> str:
    def recorded(name: Recorded, seconds: int) -> str:
        return plan.per_group(plan.series(name, seconds))

    limit, alerting = error_ratio_limit(plan, window), plan.objective.spec.alerting
    conditions = [f"{recorded(Recorded.ERROR_RATIO, s)}>{limit:f}" for s in dict.fromkeys((window.long, window.short))]
    events = recorded(Recorded.EVENTS, window.long)
    if alerting and alerting.min_events:
        conditions.append(f"round({events})>={alerting.min_events}")
    if fewest := plan.alert(window.urgency).min_bad_events:
        uneased = f"/scalar(clamp_max(({plan.age})/{window.long},1))" if plan.is_eased(window.long) else ""
        conditions.append(f"round({recorded(Recorded.ERROR_RATIO, window.long)}*{events}{uneased})>={fewest}")
    return " and ".join(conditions)


def error_ratio_limit(plan: Plan, window: BurnWindow) -> Decimal:
    """A little over the threshold, so that float noise does not lift a burn rate of exactly 1 over it."""
    return ((window.rate + Decimal(1).scaleb(-BURN_RATE_PLACES)) * plan.objective.target.allowed).normalize()


def absent_alert(plan: Plan, measure: Measure) -> Alert | None:
    """Most of a long absentAfter is spent pending, which reads no samples."""
    absent_after = plan.objective.absent_after
    seconds = max(shortest_range(plan.scrape_interval), min(int(absent_after / 2), 5 * MINUTE))
    calm = min((later.start - earlier.end for earlier, later in pairwise(plan.quiet)), default=math.inf)
    time_to_return = 0.0
    if calm <= absent_after and measure.presence_looks_back:
        # Maintenance starts a pending alert's wait anew, so windows this close would put it off for ever.
        seconds, time_to_return = max(seconds, int(absent_after)), calm / 2
    if (presence := measure.presence(seconds)) is None:
        return None
    query = f"{plan.age}>={seconds} unless on()({presence})"
    return ABSENT.alert(plan, unless_during(query, plan.quiet, time_to_return), max(0, absent_after - seconds))


def violation_recording(plan: Plan) -> Recording:
    """The word of the pod that was scraped last. While no pod speaks, the previous value stands."""
    if plan.is_violated is not None:
        return plan.record(Recorded.VIOLATION_OPEN, f"vector({plan.is_violated:d})")
    exported = plan.series(SLOSeries.VIOLATION_OPEN)
    lately = f"last_over_time({exported}[{_at_least_shortest(plan, _VIOLATION_HELD)}])"
    held = f"max({plan.series(Recorded.VIOLATION_OPEN)})and on(){lately}"
    return plan.record(Recorded.VIOLATION_OPEN, f"max({exported} and topk(1,timestamp({exported})))or {held}")


def violated_alert(plan: Plan) -> Alert:
    return VIOLATED.alert(plan, f"max({plan.series(Recorded.VIOLATION_OPEN)})==1")


def start_recording(plan: Plan) -> Recording:
    """Hands the time of the first evaluation on from each to the next, also across a restart of Prometheus."""
    earlier = f"{plan.series(Recorded.SINCE)}[{format_duration(plan.memory)}]"
    return plan.record(Recorded.SINCE, f"min(last_over_time({earlier}))or vector(time())")


def _at_least_shortest(plan: Plan, seconds: int) -> str:
    return format_duration(max(seconds, shortest_range(plan.scrape_interval)))


def measure_of(plan: Plan) -> Measure:
    kinds = (partial(kind, plan) for kind in (EventMeasure, QueryMeasure, CompositeMeasure))
    return plan.objective.indicator.by_source(*kinds)


def rule_groups(
    objective: Objective, settings: RuleSettings, quiet: Sequence[Span] = (), *, is_violated: bool | None = None
) -> list[RuleGroup]:
    """The recordings are there also with alerting disabled: composites and dashboards read them."""
    plan = Plan(objective, settings, tuple(quiet), is_violated)
    measure = measure_of(plan)
    if isinstance(measure, QueryMeasure) and objective.indicator.has_past:
        fast = {seconds for seconds in plan.recorded_ranges if seconds <= max(plan.ranges(Urgency.PAGE))}
        slow = _slow_group(plan, measure, set(plan.recorded_ranges) - fast)
        main = _main_group(plan, measure, fast, [Urgency.PAGE])
        return [main, slow] if slow.recordings or slow.alerts else [main]
    return [_main_group(plan, measure, plan.recorded_ranges, [*Urgency] if objective.indicator.has_past else [])]


def rules_of(
    objectives: Sequence[Objective], maintenance: Sequence[Maintenance], settings: RuleSettings, now: int
) -> list[tuple[Metadata, list[RuleGroup]]]:
    """For a file that nobody renews."""
    rendered = []
    for objective in objectives:
        own = [one for one in maintenance if one.selects(objective.metadata.namespace, objective.metadata.labels)]
        rendered.append((objective.metadata, rule_groups(objective, settings, quiet_spans_of_a_file(own, now))))
    return rendered


def _main_group(plan: Plan, measure: Measure, ranges: Iterable[int], urgencies: Iterable[Urgency]) -> RuleGroup:
    objective = plan.objective
    recordings = [start_recording(plan), *measure.rates(), *_over(measure, ranges)]
    alerts = _burn_alerts(plan, urgencies)
    if ABSENT.is_enabled(objective) and (absent := absent_alert(plan, measure)):
        alerts.append(absent)
    if VIOLATED.is_enabled(objective):
        recordings.append(violation_recording(plan))
        alerts.append(violated_alert(plan))
    # Prometheus carries an alert's state over a reload only within a group of the same name.
    return RuleGroup(_name(objective, "fast"), plan.identity, tuple(recordings), tuple(alerts))


def _slow_group(plan: Plan, measure: Measure, ranges: Iterable[int]) -> RuleGroup:
    interval = MINUTE if min(plan.ranges(Urgency.TICKET)) >= HOUR / 2 else None
    alerts = tuple(_burn_alerts(plan, [Urgency.TICKET]))
    return RuleGroup(_name(plan.objective, "slow"), plan.identity, tuple(_over(measure, ranges)), alerts, interval)


def _over(measure: Measure, ranges: Iterable[int]) -> list[Recording]:
    return [recording for seconds in sorted(ranges) for recording in measure.over(seconds)]


def _burn_alerts(plan: Plan, urgencies: Iterable[Urgency]) -> list[Alert]:
    return [burn_alert(plan, one) for one in urgencies if BURN_NOTICES[one].is_enabled(plan.objective)]


def _name(objective: Objective, pace: str) -> str:
    """No Kubernetes name holds a colon."""
    return ":".join((names.OPERATOR, objective.metadata.namespace, objective.metadata.name, pace))
