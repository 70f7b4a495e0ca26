"""The one evaluation behind the operator and the commands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from slo_operator.core.composite import FindObjective, check_members, combine
from slo_operator.core.figures import Outcome
from slo_operator.core.indicators.composite import Composite
from slo_operator.core.indicators.metric_query import MetricQuery
from slo_operator.core.maintenance import Maintenance
from slo_operator.core.objective import Objective
from slo_operator.core.problems import Problem
from slo_operator.evaluation.backend import Backend
from slo_operator.evaluation.backfill import TimeBudget
from slo_operator.evaluation.metric_query import evaluate_metric_query
from slo_operator.evaluation.window import WindowEvaluator


@dataclass(frozen=True)
class Surroundings:
    """What an SLO's figures depend on besides its spec and its data."""

    maintenance: Sequence[Maintenance] = ()
    find_objective: FindObjective = field(default=lambda _: None)
    find_outcome: Callable[[str], Outcome | None] = field(default=lambda _: None)


async def evaluate(
    objective: Objective,
    backend: Backend,
    now: int,
    surroundings: Surroundings,
    accountant: WindowEvaluator | None = None,
    patience: TimeBudget | None = None,
) -> Outcome:
    """Without an accountant from an earlier evaluation, the whole window is read. A Problem becomes the outcome."""
    indicator = objective.indicator
    try:
        if isinstance(indicator, Composite):
            check_members(objective, surroundings.find_objective)
            return combine(objective, indicator, surroundings.find_outcome, now)
        if isinstance(indicator, MetricQuery):
            return await evaluate_metric_query(objective, indicator, backend, now)
        return await (accountant or WindowEvaluator()).evaluate(
            objective, indicator, backend, surroundings.maintenance, now, patience or TimeBudget()
        )
    except Problem as problem:
        return Outcome.of_problem(problem)
