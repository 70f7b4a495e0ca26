"""Puts an SLO's rules into one group. Only a metricQuery has a second, since its long ranges read the raw series."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from slo_operator.api import names
from slo_operator.api.durations import HOUR, MINUTE
from slo_operator.api.wire import Metadata
from slo_operator.core.alerts import conditions
from slo_operator.core.alerts.burn_windows import Urgency
from slo_operator.core.alerts.event_measure import EventMeasure
from slo_operator.core.alerts.measure import CompositeMeasure, Measure, QueryMeasure
from slo_operator.core.alerts.notices import ABSENT, BURN_NOTICES, VIOLATED
from slo_operator.core.alerts.plan import Plan
from slo_operator.core.alerts.quiet import quiet_spans_of_a_file
from slo_operator.core.alerts.rules import Alert, Recording, RuleGroup, RuleSettings
from slo_operator.core.maintenance import Maintenance
from slo_operator.core.objective import Objective
from slo_operator.core.spans import Span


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
        return [_main_group(plan, measure, fast, [Urgency.PAGE]), *[slow] * bool(slow.recordings or slow.alerts)]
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
    recordings = [conditions.start_recording(plan), *measure.rates(), *_over(measure, ranges)]
    alerts = _burn_alerts(plan, urgencies)
    if ABSENT.is_enabled(objective) and (absent := conditions.absent_alert(plan, measure)):
        alerts.append(absent)
    if VIOLATED.is_enabled(objective):
        recordings.append(conditions.violation_recording(plan))
        alerts.append(conditions.violated_alert(plan))
    # Prometheus carries an alert's state over a reload only within a group of the same name.
    return RuleGroup(_name(objective, "fast"), plan.identity, tuple(recordings), tuple(alerts))


def _slow_group(plan: Plan, measure: Measure, ranges: Iterable[int]) -> RuleGroup:
    interval = MINUTE if min(plan.ranges(Urgency.TICKET)) >= HOUR / 2 else None
    alerts = tuple(_burn_alerts(plan, [Urgency.TICKET]))
    return RuleGroup(_name(plan.objective, "slow"), plan.identity, tuple(_over(measure, ranges)), alerts, interval)


def _over(measure: Measure, ranges: Iterable[int]) -> list[Recording]:
    return [recording for seconds in sorted(ranges) for recording in measure.over(seconds)]


def _burn_alerts(plan: Plan, urgencies: Iterable[Urgency]) -> list[Alert]:
    return [conditions.burn_alert(plan, one) for one in urgencies if BURN_NOTICES[one].is_enabled(plan.objective)]


def _name(objective: Objective, pace: str) -> str:
    """No Kubernetes name holds a colon."""
    return ":".join((names.OPERATOR, objective.metadata.namespace, objective.metadata.name, pace))
