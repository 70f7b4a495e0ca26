"""What SLOs would have shown and raised, had they been applied long ago."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import accumulate

from slo_operator.alerts.measures import CompositeMeasure, EventMeasure, QueryMeasure
from slo_operator.alerts.plan import Plan
from slo_operator.alerts.rules import RuleSettings
from slo_operator.api.durations import MINUTE
from slo_operator.api.status import Reason
from slo_operator.backend import Backend
from slo_operator.backtest.replay import (
    PastAlert,
    Replay,
    Track,
    added,
    composite_tracks,
    event_tracks,
    past_alerts,
    query_tracks,
)
from slo_operator.budget import Budget, Target
from slo_operator.counting.bucket import Group
from slo_operator.evaluate import evaluate_all
from slo_operator.figures import Outcome
from slo_operator.indicators.composite import Composite
from slo_operator.maintenance import Maintenance
from slo_operator.objective import Objective
from slo_operator.problems import Problem
from slo_operator.spans import Span, merge, round_down
from slo_operator.windows import CalendarWindow, RollingWindow, Window

# How the budget ran down over a stretch of history, and the target that the stretch would have met.

POINTS = 60
ROUND_TARGETS = (99.999, 99.995, 99.99, 99.95, 99.9, 99.5, 99, 98, 95, 90, 80, 75, 50)


@dataclass(frozen=True)
class BudgetTimeline:
    """Running sums of rates. They give the shape only: the exact count of the whole span gives the size."""

    span: Span
    times: range
    bad: list[float]
    total: list[float]

    @classmethod
    def of(cls, span: Span, times: range, tracks: Collection[Track]) -> BudgetTimeline:
        bad, total = added([track.bad for track in tracks]), added([track.total for track in tracks])
        return cls(span, times, list(accumulate(bad)), list(accumulate(total)))

    def burn_down(self, budget: Budget) -> list[tuple[int, float]]:
        """The share of the span's budget that was left at evenly spaced times."""
        start, spent, all_bad = self.span.start, float(1 - budget.remaining), self._sum(self.bad, self.span)
        times = sorted({start + self.span.seconds * point // POINTS for point in range(1, POINTS + 1)})
        if all_bad <= 0:
            return [(time, 1 - spent * (time - start) / self.span.seconds) for time in times]
        return [(time, 1 - spent * self._sum(self.bad, Span(start, time)) / all_bad) for time in times]

    def worst_error_ratio(self, budget: Budget, window: Window) -> Decimal | None:
        """Of the whole span, or of the worst window that fits into it."""
        overall = self._ratio(self.span)
        if budget.error_ratio is None or overall <= 0:
            return budget.error_ratio
        worst = max(map(self._ratio, self._windows(window)), default=overall)
        return min(Decimal(1), budget.error_ratio * Decimal(repr(round(max(1, worst / overall), 6))))

    def _windows(self, window: Window) -> Iterator[Span]:
        if not isinstance(window, CalendarWindow):
            ends = range(self.span.start + window.seconds, self.span.end + 1, self.times.step)
            yield from (Span(end - window.seconds, end) for end in ends)
            return
        period = window.period(self.span.start + 1)
        while period.end <= self.span.end:
            if period.start >= self.span.start:
                yield period
            period = window.period(period.end + 1)

    def _ratio(self, span: Span) -> float:
        total = self._sum(self.total, span)
        return self._sum(self.bad, span) / total if total > 0 else 0

    def _sum(self, running: list[float], span: Span) -> float:
        first, last = ((time - self.times.start) // self.times.step for time in span)
        return running[last] - running[first] if running else 0


def tightest_target(error_ratio: Decimal | None) -> Target | None:
    targets = map(Target.of, ROUND_TARGETS)
    return None if error_ratio is None else next((t for t in targets if error_ratio <= t.allowed), None)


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
