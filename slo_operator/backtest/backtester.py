"""What SLOs would have shown and raised, had they been applied long ago."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import accumulate

from slo_operator.alerts.measures import CompositeMeasure, EventMeasure, QueryMeasure
from slo_operator.alerts.plan import Plan
from slo_operator.alerts.rules import RuleSettings
from slo_operator.api.status import Reason
from slo_operator.backend import Backend
from slo_operator.backtest.replay import (
    Line,
    PastAlert,
    RecordedSeries,
    Replay,
    added,
    past_alerts,
    recorded_from_events,
    recorded_from_members,
    recorded_from_query,
)
from slo_operator.budget import Budget, Target
from slo_operator.counting.bucket import Group
from slo_operator.evaluation import evaluate_all
from slo_operator.figures import Outcome
from slo_operator.indicators.composite import Composite
from slo_operator.maintenance import Maintenance
from slo_operator.objective import Objective
from slo_operator.problems import Problem
from slo_operator.times import MINUTE, Span, merge, round_down
from slo_operator.windows import CalendarWindow, RollingWindow, Window

POINTS = 60
ROUND_TARGETS = (99.999, 99.995, 99.99, 99.95, 99.9, 99.5, 99, 98, 95, 90, 80, 75, 50)


SumOver = Callable[[Span], float]
"""Sums up rates. That gives the shape only: the exact count of the whole span gives the size."""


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
    _members: dict[tuple[str, str, range], dict[Group, RecordedSeries]] = field(default_factory=dict, init=False)
    """The series of composites' members, by namespace, name and times. Many paths may lead to one member."""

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
            recorded = await self._recorded(objective, times)
        except Problem as problem:
            return Backtest(objective, span, Outcome.of_problem(problem))
        bad = _sum_over(times, [series.bad for series in recorded.values()])
        total = _sum_over(times, [series.total for series in recorded.values()])
        budget, replay = outcome.figures.budget, Replay(self.backend_of(objective)[0], times)
        return Backtest(
            objective,
            span,
            outcome,
            _burn_down(span, budget, bad) if recorded else (),
            past_alerts(self._plan(objective, times), replay, recorded, span.start),
            _tightest_target(span, budget, _windows_in(span, objective.window, times.step), bad, total),
        )

    def _times(self, objective: Objective, span: Span) -> range:
        """The steps begin one longest range early, so that the alerts of the span's first day see what came before."""
        plan = Plan(objective, self.settings)
        step = min(MINUTE, max(1, plan.rate_range // 2))
        return range(round_down(span.start - max(window.long for window in plan.windows), step), span.end + 1, step)

    def _plan(self, objective: Objective, times: range) -> Plan:
        metadata = objective.metadata
        own = [window for window in self.maintenance if window.selects(metadata.namespace, metadata.labels)]
        quiet = merge(span for window in own for span in window.spans(Span(times.start, times.stop)))
        return Plan(objective, self.settings, tuple(quiet))

    async def _recorded(self, objective: Objective, times: range) -> dict[Group, RecordedSeries]:
        namespace, name = objective.metadata.namespace, objective.metadata.name
        if (known := self._members.get((namespace, name, times))) is not None:
            return known
        neighbours = {o.metadata.name: o for o in self.objectives if o.metadata.namespace == namespace}
        plan, replay = self._plan(objective, times), Replay(self.backend_of(objective)[0], times)

        async def of_members(composite: Composite) -> dict[Group, RecordedSeries]:
            members = {member: await self._recorded(neighbours[member], times) for member in composite.members}
            return recorded_from_members(CompositeMeasure(plan, composite), members)

        recorded = await objective.indicator.by_source(
            lambda events: recorded_from_events(EventMeasure(plan, events), replay),
            lambda query: recorded_from_query(QueryMeasure(plan, query), replay),
            of_members,
        )
        if any(name in neighbour.indicator.members for neighbour in neighbours.values()):
            self._members[namespace, name, times] = recorded
        return recorded


def _sum_over(times: range, lines: Sequence[Line]) -> SumOver:
    running = list(accumulate(added(lines)))

    def over(span: Span) -> float:
        first, last = ((time - times.start) // times.step for time in span)
        return running[last] - running[first] if running else 0

    return over


def _burn_down(span: Span, budget: Budget, bad: SumOver) -> list[tuple[int, float]]:
    """Return the share of the span's budget that was left at evenly spaced times."""
    start, spent = span.start, float(1 - budget.remaining)
    times = sorted({start + span.seconds * point // POINTS for point in range(1, POINTS + 1)})
    if bad(span) <= 0:
        return [(time, 1 - spent * (time - start) / span.seconds) for time in times]
    return [(time, 1 - spent * bad(Span(start, time)) / bad(span)) for time in times]


def _tightest_target(
    span: Span, budget: Budget, windows: Iterable[Span], bad: SumOver, total: SumOver
) -> Target | None:
    """Return the highest round target that the whole span, and the worst of the windows in it, would have met."""

    def ratio(part: Span) -> float:
        return bad(part) / events if (events := total(part)) > 0 else 0

    if (error_ratio := budget.error_ratio) is None:
        return None
    if (overall := ratio(span)) > 0:
        worst = max(map(ratio, windows), default=overall)
        error_ratio *= Decimal(repr(round(max(1, worst / overall), 6)))
    return next((target for target in map(Target.of, ROUND_TARGETS) if error_ratio <= target.allowed), None)


def _windows_in(span: Span, window: Window, step: int) -> Iterator[Span]:
    if not isinstance(window, CalendarWindow):
        yield from (Span(end - window.seconds, end) for end in range(span.start + window.seconds, span.end + 1, step))
        return
    period = window.period(span.start + 1)
    while period.end <= span.end:
        if period.start >= span.start:
            yield period
        period = window.period(period.end + 1)
