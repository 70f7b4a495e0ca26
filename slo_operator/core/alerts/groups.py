"""Puts an SLO's rules into groups: what pages at Prometheus's own pace, and the long ranges of tickets at a slower."""

from __future__ import annotations

from collections.abc import Sequence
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
from slo_operator.core.alerts.rules import RuleGroup, RuleSettings
from slo_operator.core.maintenance import Maintenance
from slo_operator.core.objective import Objective
from slo_operator.core.spans import Span


def measure_of(plan: Plan) -> Measure:
    kinds = (partial(kind, plan) for kind in (EventMeasure, QueryMeasure, CompositeMeasure))
    return plan.objective.indicator.by_source(*kinds)


def rule_groups(objective: Objective, settings: RuleSettings, quiet: Sequence[Span] = ()) -> list[RuleGroup]:
    """The recordings are there also with alerting disabled: composites and dashboards read them."""
    plan = Plan(objective, settings, tuple(quiet))
    measure = measure_of(plan)
    has_ranges = bool(measure.over(plan.windows[0].short))
    return [_fast_group(plan, measure, has_ranges), *(_slow_groups(plan, measure) if has_ranges else ())]


def rules_of(
    objectives: Sequence[Objective], maintenance: Sequence[Maintenance], settings: RuleSettings, now: int
) -> list[tuple[Metadata, list[RuleGroup]]]:
    """For a file that nobody renews."""
    rendered = []
    for objective in objectives:
        own = [one for one in maintenance if one.selects(objective.metadata.namespace, objective.metadata.labels)]
        rendered.append((objective.metadata, rule_groups(objective, settings, quiet_spans_of_a_file(own, now))))
    return rendered


def _fast_group(plan: Plan, measure: Measure, has_ranges: bool) -> RuleGroup:
    objective = plan.objective
    recordings = [conditions.start_recording(plan), *measure.rates()]
    recordings += (recording for seconds in sorted(plan.ranges(Urgency.PAGE)) for recording in measure.over(seconds))
    alerts = []
    if has_ranges and BURN_NOTICES[Urgency.PAGE].is_enabled(objective):
        alerts.append(conditions.burn_alert(plan, Urgency.PAGE))
    if ABSENT.is_enabled(objective) and (absent := conditions.absent_alert(plan, measure)):
        alerts.append(absent)
    if VIOLATED.is_enabled(objective):
        recordings.append(conditions.violation_recording(plan))
        alerts.append(conditions.violated_alert(plan))
    return RuleGroup(_name(objective, "fast"), plan.identity, tuple(recordings), tuple(alerts))


def _slow_groups(plan: Plan, measure: Measure) -> list[RuleGroup]:
    ranges = plan.ranges(Urgency.TICKET)
    recordings = tuple(r for seconds in sorted(ranges - plan.ranges(Urgency.PAGE)) for r in measure.over(seconds))
    is_enabled = BURN_NOTICES[Urgency.TICKET].is_enabled(plan.objective)
    alerts = (conditions.burn_alert(plan, Urgency.TICKET),) if is_enabled else ()
    interval = MINUTE if min(ranges) >= HOUR / 2 else None
    group = RuleGroup(_name(plan.objective, "slow"), plan.identity, recordings, alerts, interval)
    return [group] if recordings or alerts else []


def _name(objective: Objective, pace: str) -> str:
    """No Kubernetes name holds a colon."""
    return ":".join((names.OPERATOR, objective.metadata.namespace, objective.metadata.name, pace))
