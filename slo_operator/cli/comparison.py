"""The part of `import` that asks the backend: each original query beside its new SLO."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from slo_operator.api.status import Reason
from slo_operator.cli.offline import Backends, dialects_of, history_progress
from slo_operator.core.budget import Budget
from slo_operator.core.figures import Outcome
from slo_operator.core.objective import Objective
from slo_operator.core.problems import Problem
from slo_operator.core.promql import PromQLError, Template
from slo_operator.core.spans import Span
from slo_operator.evaluation.batch import AT_ONCE, evaluate_all
from slo_operator.evaluation.query_share import share_over
from slo_operator.manifests.compiled import compile_manifests
from slo_operator.manifests.documents import documents_in
from slo_operator.manifests.importers.convert import Imported
from slo_operator.manifests.importers.original import OriginalQueries
from slo_operator.manifests.importers.replay import part_and_total
from slo_operator.manifests.load import load_documents
from slo_operator.manifests.sources import Source
from slo_operator.prometheus.config import DatasourceConfig

# A smaller share of the budget is what rate() and its extrapolation account for.
_NOTABLE = Decimal("0.05")


class Comparison(NamedTuple):
    line: str
    is_known: bool
    """Both sides have a figure."""


def compare(imported: Imported, configs: Mapping[str, DatasourceConfig], at: int | None) -> list[Comparison]:
    dialects = dialects_of(configs)
    compiled = compile_manifests(load_documents(documents_in(Source("", "---\n".join(imported.manifests)))), dialects)
    objectives = [located.value for located in compiled.objectives]

    async def beside(
        objective: Objective, outcome: Outcome, original: OriginalQueries, backends: Backends, slots: asyncio.Semaphore
    ) -> Comparison:
        matchers = dialects(objective.spec.datasource).matchers
        try:
            part, total = (Template.parse(query).where(*matchers) for query in part_and_total(original))
            backend, now = backends.of(objective)
            async with slots:
                share = await share_over(backend, part, total, Span(objective.window.period(now).start, now))
        except (Problem, PromQLError) as problem:
            return _worded(objective, outcome, f"no figure ({problem})")
        if share is None:
            return _worded(objective, outcome, "no figure (no data)")
        return _worded(objective, outcome, 1 - share if original.part_is_good else share)

    async def compare_all(backends: Backends) -> list[Comparison]:
        with history_progress() as on_progress:
            outcomes = await evaluate_all(objectives, (), backends.of, on_progress)
        slots = asyncio.Semaphore(AT_ONCE)
        return await asyncio.gather(
            *(
                beside(objective, outcome, original, backends, slots)
                for objective, outcome in zip(objectives, outcomes, strict=True)
                if (original := imported.originals.get((objective.metadata.namespace, objective.metadata.name)))
            )
        )

    with Backends(configs, at) as backends:
        comparisons = asyncio.run(compare_all(backends))
    return [*comparisons, *(Comparison(f"not compared: {finding.message}", False) for finding in compiled.findings)]


def _worded(objective: Objective, outcome: Outcome, original: Decimal | str) -> Comparison:
    """`original` is an error ratio, or why there is none."""

    def figure(error_ratio: Decimal | str) -> str:
        if isinstance(error_ratio, str):
            return error_ratio
        return f"{Budget(objective.target, error_ratio).sli_percent:.12g}%"

    new = outcome.figures.budget.error_ratio if outcome.figures else None
    ours = f"no figure ({outcome.reason}: {outcome.message})" if new is None else figure(new)
    name = f"{objective.metadata.namespace}/{objective.metadata.name}"
    line = f"{name}: SLI over {objective.spec.window}: original {figure(original)}, new {ours}"
    if new is None or isinstance(original, str):
        return Comparison(line, False)
    if objective.spec.indicator and objective.spec.indicator.time_slices:
        line += " (the first is of events, the second of time slices)"
    elif (apart := abs(new - original) / objective.target.allowed) >= _NOTABLE:
        line += f": they differ by {apart:.0%} of the error budget"
    if outcome.reason in (Reason.METRIC_ABSENT, Reason.UNRELIABLE_DATA):
        line += f". {outcome.message}"
    return Comparison(line, True)
