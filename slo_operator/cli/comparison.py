"""The part of `import` that asks the backend: each original query beside its new SLO."""

import asyncio
import math
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from slo_operator.api.status import Reason
from slo_operator.backend import Backend, in_pieces
from slo_operator.budget import Budget
from slo_operator.cli.offline import Backends, dialects_of, history_progress
from slo_operator.evaluation import AT_ONCE, evaluate_all
from slo_operator.figures import Outcome
from slo_operator.manifests.compiled import compile_manifests
from slo_operator.manifests.documents import documents_in
from slo_operator.manifests.importers.convert import Imported
from slo_operator.manifests.importers.draft import OriginalQueries
from slo_operator.manifests.importers.sampling import part_and_total
from slo_operator.manifests.load import load_documents
from slo_operator.manifests.sources import Source
from slo_operator.objective import Objective
from slo_operator.problems import Problem
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.promql import PromQLError, Template
from slo_operator.times import MINUTE, Span

# Prometheus gives at most 11,000 points a series.
_MOST_POINTS = 10_000
# A smaller share of the budget is what rate() and its extrapolation account for.
_NOTABLE = Decimal("0.05")


async def share_over(backend: Backend, part: Template, total: Template, span: Span) -> Decimal | None:
    """A query with {{window}} is asked once, and any other is added up along the span. None without a total.

    The queries are taken at their word: no ledger, and no model of counters.
    """
    step = MINUTE if span.seconds <= _MOST_POINTS * MINUTE else 5 * MINUTE
    times = range(span.end, span.start, -step)[::-1]

    async def values(query: Template) -> dict[float, float]:
        text = query.over(span.seconds)
        if query.has_window:
            answer = await backend.instant(text, span.end)
        else:
            runs = (times[first : first + _MOST_POINTS] for first in range(0, len(times), _MOST_POINTS))
            answer = [series for run in runs for series in await in_pieces(backend, text, run)]
        return {time: value for series in answer for time, value in series.points}

    parts, totals = await values(part), await values(total)
    known = [time for time, value in totals.items() if math.isfinite(value + parts.get(time, 0))]
    whole = math.fsum(totals[time] for time in known)
    return round(Decimal(math.fsum(parts.get(time, 0) for time in known) / whole), 12) if whole > 0 else None


class Comparison(NamedTuple):
    line: str
    is_known: bool
    """Whether the original and the new SLO both have a figure."""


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
