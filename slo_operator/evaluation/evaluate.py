"""The one evaluation behind the operator and the commands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from slo_operator.core.composite import FindObjective, check_members, combine
from slo_operator.core.figures import Outcome
from slo_operator.core.incidents.composite import with_burn
from slo_operator.core.incidents.thresholds import thresholds_of
from slo_operator.core.indicators.composite import Composite
from slo_operator.core.maintenance import Maintenance, exclusions
from slo_operator.core.objective import Objective
from slo_operator.core.problems import Problem
from slo_operator.core.spans import Span
from slo_operator.evaluation.backend import Backend
from slo_operator.evaluation.backfill import TimeBudget
from slo_operator.evaluation.burning import DEFAULT_ALERTING, AlertContext
from slo_operator.evaluation.diagnose.alert_checks import unrecorded_ranges
from slo_operator.evaluation.metric_query import evaluate_metric_query
from slo_operator.evaluation.window import WindowEvaluator


@dataclass(frozen=True)
class EvaluationContext:
    """What an SLO's figures depend on besides its spec and its data."""

    maintenance: Sequence[Maintenance] = ()
    find_objective: FindObjective = field(default=lambda _: None)
    find_outcome: Callable[[str], Outcome | None] = field(default=lambda _: None)
    alerting: AlertContext = DEFAULT_ALERTING


async def evaluate_objective(
    objective: Objective,
    backend: Backend,
    now: int,
    context: EvaluationContext,
    evaluator: WindowEvaluator | None = None,
    budget: TimeBudget | None = None,
) -> Outcome:
    """Without the evaluator of an earlier evaluation, the whole window is read. A Problem becomes the outcome."""

    async def of_members(composite: Composite) -> Outcome:
        check_members(objective, context.find_objective)
        outcome = combine(objective, composite, context.find_outcome, now)
        if outcome.figures and (
            warning := unrecorded_ranges(objective, context.find_objective, context.alerting.scrape_interval)
        ):
            outcome = replace(outcome, figures=replace(outcome.figures, alert_warnings=(warning,)))
        thresholds = thresholds_of(objective, context.alerting.scrape_interval)
        is_quiet = bool(exclusions(context.maintenance, Span(now - 1, now)))
        return with_burn(
            outcome,
            composite,
            context.find_outcome,
            () if is_quiet else thresholds.each,
            context.alerting.incident_start,
        )

    try:
        return await objective.indicator.by_source(
            lambda events: (evaluator or WindowEvaluator()).evaluate(
                objective, events, backend, context.maintenance, now, budget or TimeBudget(), context.alerting
            ),
            lambda query: evaluate_metric_query(objective, query, backend, now, context.alerting),
            of_members,
        )
    except Problem as problem:
        return Outcome.of_problem(problem)
