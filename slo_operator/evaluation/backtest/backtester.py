"""What SLOs would have shown and raised, had they been applied long ago."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from slo_operator.api.durations import MINUTE
from slo_operator.api.status import Reason
from slo_operator.core.alerts import RuleSettings
from slo_operator.core.alerts.event_measure import EventMeasure
from slo_operator.core.alerts.measure import CompositeMeasure, QueryMeasure
from slo_operator.core.alerts.plan import Plan
from slo_operator.core.budget import Target
from slo_operator.core.figures import Outcome
from slo_operator.core.indicators.composite import Composite
from slo_operator.core.ledger.bucket import Group
from slo_operator.core.maintenance import Maintenance
from slo_operator.core.objective import Objective
from slo_operator.core.problems import Problem
from slo_operator.core.spans import Span, merge, round_down
from slo_operator.core.windows import RollingWindow
from slo_operator.evaluation.backend import Backend
from slo_operator.evaluation.backtest.alerts import PastAlert, past_alerts
from slo_operator.evaluation.backtest.budget import BudgetTimeline, tightest_target
from slo_operator.evaluation.backtest.tracks import Replay, Track, composite_tracks, event_tracks, query_tracks
from slo_operator.evaluation.batch import evaluate_all

_NO_PAST = Outcome(Reason.NO_DATA, "A metricQuery without {{window}} tells only of one instant, so it has no past.")


@dataclass(frozen=True)
class Backtest:
    objective: Objective
    span: Span
    outcome: Outcome
    """With the whole span as the window. The fields below are empty when it has no figures."""
    burn_down: Sequence[tuple[int, float]] = ()
    alerts: Sequence[PastAlert] = ()
    tightest_target: Target | None = None


@dataclass(frozen=True)
class _SinceExactly(RollingWindow):
    def period(self, now: int) -> Span:
        return Span(now - self.seconds, now)


@dataclass
class Backtester:
    """`backend_of` gives an SLO's backend and the end of the span. Without `start`, the span is one window."""

    objectives: Sequence[Objective]
    maintenance: Sequence[Maintenance]
    backend_of: Callable[[Objective], tuple[Backend, int]]
    settings: RuleSettings
    start: int | None = None

    async def run(self, end: int, on_progress: Callable[[Objective, float], None]) -> list[Backtest]:
        spans = [self._span(objective, end) for objective in self.objectives]
        stretched = [replace(o, window=_SinceExactly(s.seconds)) for o, s in zip(self.objectives, spans, strict=True)]
        outcomes = await evaluate_all(stretched, self.maintenance, self.backend_of, on_progress)
        return [await self._replayed(*each) for each in zip(self.objectives, spans, outcomes, strict=True)]

    def _span(self, objective: Objective, end: int) -> Span:
        one_window = RollingWindow(objective.window.seconds).period(end)
        return one_window if self.start is None else Span(self.start, end)

    async def _replayed(self, objective: Objective, span: Span, outcome: Outcome) -> Backtest:
        if outcome.figures is None:
            return Backtest(objective, span, outcome)
        if not objective.indicator.has_past:
            return Backtest(objective, span, _NO_PAST)
        times = self._times(objective, span)
        try:
            plan, replay, tracks = await self._tracks(objective, times)
        except Problem as problem:
            return Backtest(objective, span, Outcome.of_problem(problem))
        budget, spending = outcome.figures.budget, BudgetTimeline.of(span, times, tracks.values())
        return Backtest(
            objective,
            span,
            outcome,
            spending.burn_down(budget) if tracks else (),
            past_alerts(plan, replay, tracks, span.start),
            tightest_target(spending.worst_error_ratio(budget, objective.window)),
        )

    def _times(self, objective: Objective, span: Span) -> range:
        """They begin one longest range early, so that the alerts of the span's first day see what came before."""
        plan = Plan(objective, self.settings)
        step = min(MINUTE, max(1, plan.rate_range // 2))
        return range(round_down(span.start - max(window.long for window in plan.windows), step), span.end + 1, step)

    async def _tracks(self, objective: Objective, times: range) -> tuple[Plan, Replay, dict[Group, Track]]:
        namespace, labels = objective.metadata.namespace, objective.metadata.labels
        own = [window for window in self.maintenance if window.selects(namespace, labels)]
        quiet = merge(span for window in own for span in window.spans(Span(times.start, times.stop)))
        plan, replay = Plan(objective, self.settings, tuple(quiet)), Replay(self.backend_of(objective)[0], times)

        async def of_members(composite: Composite) -> dict[Group, Track]:
            neighbours = {o.metadata.name: o for o in self.objectives if o.metadata.namespace == namespace}
            tracks = {name: (await self._tracks(neighbours[name], times))[2] for name in composite.members}
            return composite_tracks(CompositeMeasure(plan, composite), tracks)

        tracks = await objective.indicator.by_source(
            lambda events: event_tracks(EventMeasure(plan, events), replay),
            lambda query: query_tracks(QueryMeasure(plan, query), replay),
            of_members,
        )
        return plan, replay, tracks
