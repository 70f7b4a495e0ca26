"""Evaluates a set of SLOs once, as they stand in files."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from slo_operator.core.composite import find_cycle, member_names
from slo_operator.core.figures import Outcome
from slo_operator.core.maintenance import Maintenance
from slo_operator.core.objective import Objective
from slo_operator.core.problems import Problem
from slo_operator.evaluation.backend import Backend
from slo_operator.evaluation.backfill import TimeBudget
from slo_operator.evaluation.burning import DEFAULT_ALERTING
from slo_operator.evaluation.evaluate import EvaluationContext, evaluate_objective
from slo_operator.evaluation.explain.causes import causes_of_burn

AT_ONCE = 4


async def evaluate_all(
    objectives: Sequence[Objective],
    maintenance: Sequence[Maintenance],
    backend_of: Callable[[Objective], tuple[Backend, int]],
    on_progress: Callable[[Objective, float], None],
    *,
    with_causes: bool = False,
) -> list[Outcome]:
    """`backend_of` gives an SLO's backend and the time to evaluate it at. Composites wait for their members."""
    by_key = {(objective.metadata.namespace, objective.metadata.name): objective for objective in objectives}
    slots = asyncio.Semaphore(AT_ONCE)

    async def evaluate_one(objective: Objective) -> Outcome:
        namespace, labels = objective.metadata.namespace, objective.metadata.labels

        def find(name: str) -> Objective | None:
            return by_key.get((namespace, name))

        members = () if find_cycle(objective, find) else member_names(objective)
        outcomes = {name: await tasks[namespace, name] for name in members if find(name)}
        own = [window for window in maintenance if window.selects(namespace, labels)]
        async with slots:
            budget = TimeBudget(on_progress=lambda share: on_progress(objective, share))
            try:
                backend, now = backend_of(objective)
            except Problem as problem:
                return Outcome.of_problem(problem)
            outcome = await evaluate_objective(
                objective, backend, now, EvaluationContext(own, find, outcomes.get), budget=budget
            )
            if with_causes and (burn := outcome.burning):
                with suppress(Problem):
                    causes = await causes_of_burn(objective, backend, burn, DEFAULT_ALERTING.scrape_interval)
                    outcome = outcome if causes is None else outcome.with_causes(causes)
        on_progress(objective, 1)
        return outcome

    tasks = {key: asyncio.create_task(evaluate_one(objective)) for key, objective in by_key.items()}
    return [await tasks[objective.metadata.namespace, objective.metadata.name] for objective in objectives]
