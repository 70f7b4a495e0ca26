"""Suggests SLOs. Their evidence comes from the evaluation that the operator will run."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import Any

from slo_operator.alerts.rules import RuleSettings
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.backtest.backtester import Backtester
from slo_operator.budget import Budget
from slo_operator.counting.bucket import Cause
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.figures import Figures, Reliability
from slo_operator.objective import Objective, compile_objective
from slo_operator.problems import BackendUnauthorized, BackendUnavailable, Problem, QueryTooLarge
from slo_operator.promql.template import Dialect
from slo_operator.suggest.candidates import (
    Candidate,
    Traffic,
    by_service,
    in_order,
    inhabited,
    is_whole_proxy,
    namesakes,
    why_redundant,
)
from slo_operator.suggest.discovery import SCRAPES_COUNTED_OVER, Discovery, OnProgress, few_at_once
from slo_operator.suggest.metrics import NO_STATUS, Skipped
from slo_operator.suggest.paging import suggested_paging
from slo_operator.suggest.suggestion import (
    TARGETS,
    Suggestion,
    draft_spec,
    scrape_fields,
    spell_boundary,
    supported_target,
)


class _Unmeasurable(Problem):
    """A reporter gives no figures. Another may."""


@dataclass(frozen=True)
class Suggester:
    discovery: Discovery
    window: str
    datasource: str
    dialect: Dialect
    allows: Callable[[str], bool]
    """Whether a namespace may use the datasource."""
    settings: RuleSettings

    async def run(self, on_progress: OnProgress) -> list[Suggestion | Skipped]:
        found = await self.discovery.find(on_progress)
        candidates = [each for each in found if isinstance(each, Candidate)]
        skipped, wanted = [each for each in found if isinstance(each, Skipped)], []
        for candidate in candidates:
            if is_whole_proxy(candidate, candidates):
                skipped.append(_skipped(candidate, "the proxy also counts these requests by service"))
            elif not self.allows(candidate.namespace or "default"):
                skipped.append(_skipped(candidate, f"its namespace may not use the datasource {self.datasource}"))
            else:
                wanted.append(candidate)
        served = [candidate for candidate in wanted if not candidate.slices]
        batches = [*namesakes(served), *([candidate] for candidate in wanted if candidate.slices)]
        work = partial(self._of_namesakes, inhabited(served))
        results = await few_at_once("Reading history", batches, work, on_progress)
        # A histogram without a status is no loss beside a counter with one.
        counted = {candidate.service for candidate in wanted if candidate.faults}
        histograms = ("count", *{candidate.metric.name for candidate in wanted if candidate.metric.is_native})
        no_loss = {s for s in skipped if s.reason == NO_STATUS and s.service in counted and s.name.endswith(histograms)}
        return [*(each for each in skipped if each not in no_loss), *results]

    async def _of_namesakes(
        self, homes: Collection[str], candidates: Sequence[Candidate]
    ) -> list[Suggestion | Skipped]:
        traffic = dict.fromkeys(candidates, Traffic())
        kinds, named = {each.is_latency for each in candidates}, {each.service for each in candidates}
        try:
            if len(kinds) < len(candidates) or len(named) > 1:
                traffic = {candidate: await self.discovery.traffic(candidate) for candidate in candidates}
        except Problem as problem:
            return [_skipped(candidate, str(problem), is_failure=True) for candidate in candidates]
        services = by_service(candidates, traffic, homes)
        return [each for rivals in services for each in await self._of_service(rivals, traffic)]

    async def _of_service(
        self, rivals: Sequence[Candidate], traffic: Mapping[Candidate, Traffic]
    ) -> list[Suggestion | Skipped]:
        chosen: list[Candidate] = []
        results: list[Suggestion | Skipped] = []
        for is_latency in (False, True):
            own = [rival for rival in rivals if rival.is_latency == is_latency]
            if not own and any(isinstance(result, Suggestion) and result.candidate.faults for result in results):
                results.append(Skipped(f"the latency of {rivals[0].service}", "no histogram of it has buckets"))
            for rival in in_order(own, traffic, tuple(chosen)):
                reason = why_redundant(rival, chosen, traffic)
                results.append(_skipped(rival, reason) if reason else await self._try(rival, chosen))
        # A shared proxy may not know the service's namespace or owner, while another reporter does.
        home = next((rival for rival in rivals if rival.is_scope_sure and rival.namespace), None)
        owner = next((rival.owner for rival in rivals if rival.owner), None)

        def completed(candidate: Candidate) -> Candidate:
            if home and not candidate.is_scope_sure:
                candidate = replace(candidate, service=home.service, namespace=home.namespace)
            return replace(candidate, owner=candidate.owner or owner)

        return [replace(r, candidate=completed(r.candidate)) if isinstance(r, Suggestion) else r for r in results]

    async def _try(self, candidate: Candidate, chosen: list[Candidate]) -> Suggestion | Skipped:
        """One that misses every target is chosen all the same: a rival's better figures would hide its failures."""
        try:
            result = await self._measure(candidate)
        except (BackendUnavailable, BackendUnauthorized, QueryTooLarge) as problem:
            result = _skipped(candidate, str(problem), is_failure=True)
        except Problem as problem:
            return _skipped(candidate, str(problem))
        chosen.append(candidate)
        return result

    async def _measure(self, candidate: Candidate) -> Suggestion | Skipped:
        backend, now, boundary = self.discovery.backend, self.discovery.window.end, ("", "")
        if candidate.is_latency:
            if (usual := await self.discovery.boundary(candidate)) is None:
                raise _Unmeasurable("its series have no bucket boundary in common")
            boundary = spell_boundary(candidate.metric, usual)
        spec = draft_spec(candidate, self.window, self.datasource, *boundary)
        outcome = await evaluate_objective(self._compiled(spec), backend, now, EvaluationContext())
        if not (figures := outcome.figures) or not figures.tally or not figures.reliability:
            raise _Unmeasurable(outcome.message)
        error_ratio, worst = _error_ratios(figures, figures.reliability)
        if (target := supported_target(worst)) is None:
            attained = f"{Budget(TARGETS[-1], worst).sli_percent:g}%"
            if candidate.is_latency:
                attained += f" within {boundary[0]}"
            if worst != error_ratio:
                attained += " at worst, since its samples can be read in more than one way"
            reason = f"attained {attained}, which does not meet even {TARGETS[-1]} with a quarter of the budget left"
            return _skipped(candidate, reason)

        spec["target"] = int(target.percent) if target.percent.is_integer() else target.percent
        seconds = figures.window.seconds * (figures.coverage or 0)
        if seconds >= SCRAPES_COUNTED_OVER:
            spec |= scrape_fields(await self.discovery.scrape_interval(candidate), self.settings.scrape_interval)
        backtester = Backtester([self._compiled(spec)], (), lambda _: (backend, now), self.settings, tunes=True)
        (backtest,) = await backtester.replay([figures.window], [outcome])
        if not backtest.tuning:
            return _skipped(candidate, backtest.outcome.message, is_failure=True)
        best = figures.reliability.best.error_ratio
        return Suggestion(
            candidate,
            spec,
            Budget(target, error_ratio),
            figures.tally,
            seconds,
            Reliability(Budget(target, best), Budget(target, worst), None).is_doubtful,
            suggested_paging(backtest.tuning),
        )

    def _compiled(self, spec: dict[str, Any]) -> Objective:
        try:
            slo = ServiceLevelObjective.model_validate({"metadata": {"name": "suggested"}, "spec": spec})
        except ValueError:
            raise _Unmeasurable("its labels are too long for an SLO's selector") from None
        return compile_objective(slo, self.dialect)


def _error_ratios(figures: Figures, reliability: Reliability) -> tuple[Decimal, Decimal]:
    """The likely one, and the worst that the samples allow."""
    doubt = reliability.quality and reliability.quality.doubt
    if doubt and doubt.cause is Cause.NOT_A_COUNTER:
        raise _Unmeasurable("it rises and falls, so it is not a counter")
    if (likely := figures.budget.error_ratio) is None:
        raise _Unmeasurable("it had no requests in the window")
    return likely, max(likely, reliability.worst.error_ratio or likely)


def _skipped(candidate: Candidate, reason: str, *, is_failure: bool = False) -> Skipped:
    return Skipped(f"{candidate.service} in {candidate.metric.name}", reason, is_failure)
