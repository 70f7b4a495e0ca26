"""Suggests SLOs. Their evidence comes from the evaluation that the operator will run."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import Any

from slo_operator.alerts.measures import EventMeasure
from slo_operator.alerts.plan import BurnWindow, Plan, Urgency
from slo_operator.alerts.rules import RuleSettings
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.backend import Backend
from slo_operator.backtest.replay import Replay, past_alerts, recorded_from_events
from slo_operator.budget import Budget, Tally, Target
from slo_operator.counting.bucket import Cause
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.figures import Figures, Reliability
from slo_operator.indicators.base import EventIndicator
from slo_operator.ledger.filling import LedgerFiller
from slo_operator.ledger.ledger import Ledger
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
from slo_operator.suggest.suggestion import (
    TARGETS,
    Suggestion,
    draft_spec,
    scrape_fields,
    spell_boundary,
    supported_target,
)
from slo_operator.times import HOUR, MINUTE, Span, merge, round_down, round_out

# Traffic within an hour is taken to stay over this share of the hour's mean.
_LULL = 0.5


def bad_hours(hours: Mapping[Span, Tally], windows: Sequence[BurnWindow], target: Target) -> list[Span]:
    """Return the spans in which a page is conceivable, as replaying all the others by the minute is too costly.

    The hours are consecutive. Each span begins early enough to fill the longest range.
    """
    spans, lead, found = sorted(hours), max(window.long for window in windows), []
    for index, hour in enumerate(spans):
        for window in windows:
            reached = spans[max(0, index - math.ceil(window.long / HOUR)) : index + 1]
            quietest = min(hours[span].total / span.seconds for span in reached)
            enough = float(window.rate * target.allowed) * window.long * quietest * _LULL
            if sum(hours[span].bad for span in reached) > enough:
                found.append(Span(hour.start - lead, hour.end))
    return merge(found)


async def count_pages(
    plan: Plan, indicator: EventIndicator, backend: Backend, ledger: Ledger, window: Span, tally: Tally
) -> int:
    """Count pages as `backtest` does, but only around the bad hours. The ledger and the tally are the window's."""
    windows = [each for each in plan.windows if each.urgency is Urgency.PAGE]
    step, pages = min(MINUTE, max(1, plan.rate_range // 2)), 0
    for span in bad_hours(_hours(ledger, window, tally), windows, plan.objective.target):
        replay = Replay(backend, range(round_down(span.start, step), span.end + 1, step))
        alerts = past_alerts(
            plan, replay, await recorded_from_events(EventMeasure(plan, indicator), replay), window.start
        )
        pages += sum(alert.urgency is Urgency.PAGE for alert in alerts)
    return pages


def _hours(ledger: Ledger, window: Span, tally: Tally) -> dict[Span, Tally]:
    """The ledger lacks the newest minutes, so they get what the whole hours leave of the window's tally."""
    stored = {hour: bucket.tally for hour in round_out(window, HOUR).split(HOUR) if (bucket := ledger.get(hour))}
    inside = [own for hour, own in stored.items() if hour.start >= window.start]
    rest = Tally(tally.bad - sum(own.bad for own in inside), tally.total - sum(own.total for own in inside))
    newest = Span(max((hour.end for hour in stored), default=window.start), window.end)
    return stored | ({newest: rest} if newest.seconds > 0 else {})


class _Unmeasurable(Problem):
    """A reporter gives no figures. Another may."""


@dataclass(frozen=True)
class Suggester:
    discovery: Discovery
    window: str
    datasource: str
    dialect: Dialect
    namespaces: Collection[str] | None
    """The namespaces that may use the datasource, if not all."""
    settings: RuleSettings

    async def run(self, on_progress: OnProgress) -> list[Suggestion | Skipped]:
        found = await self.discovery.find(on_progress)
        candidates = [each for each in found if isinstance(each, Candidate)]
        skipped, wanted = [each for each in found if isinstance(each, Skipped)], []
        for candidate in candidates:
            if is_whole_proxy(candidate, candidates):
                skipped.append(_skipped(candidate, "the proxy also counts these requests by service"))
            elif self.namespaces is not None and (candidate.namespace or "default") not in self.namespaces:
                skipped.append(_skipped(candidate, f"its namespace may not use the datasource {self.datasource}"))
            else:
                wanted.append(candidate)
        work = partial(self._of_namesakes, inhabited(wanted))
        results = await few_at_once("Reading history", namesakes(wanted), work, on_progress)
        # A histogram without a status is no loss beside a counter with one.
        counted = {candidate.service for candidate in wanted if candidate.faults}
        no_loss = {s for s in skipped if s.reason == NO_STATUS and s.service in counted and s.name.endswith("count")}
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
        # A shared proxy may not know the service's namespace, while another reporter does.
        home = next((rival for rival in rivals if rival.is_scope_sure and rival.namespace), None)
        return [
            replace(result, candidate=replace(result.candidate, service=home.service, namespace=home.namespace))
            if home and isinstance(result, Suggestion) and not result.candidate.is_scope_sure
            else result
            for result in results
        ]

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
        objective, filler = self._compiled(spec), LedgerFiller()
        indicator = objective.indicator.events
        assert indicator
        outcome = await evaluate_objective(objective, backend, now, EvaluationContext(), filler)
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
        plan = Plan(self._compiled(spec), self.settings)
        best = figures.reliability.best.error_ratio
        return Suggestion(
            candidate,
            spec,
            Budget(target, error_ratio),
            figures.tally,
            seconds,
            await count_pages(plan, indicator, backend, filler.ledger, figures.window, figures.tally),
            Reliability(Budget(target, best), Budget(target, worst), None).is_doubtful,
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
