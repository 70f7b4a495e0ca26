"""What SLOs would have shown and raised, had they been applied long ago."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import accumulate

from slo_operator.agreement import Match
from slo_operator.alerts.measures import CompositeMeasure, QueryMeasure
from slo_operator.alerts.notices import BURN_NOTICES
from slo_operator.alerts.plan import Plan, Urgency
from slo_operator.alerts.rules import RuleSettings
from slo_operator.api.status import Reason
from slo_operator.backend import Backend
from slo_operator.backtest.pages import History, Paging, all_incidents
from slo_operator.backtest.replay import (
    Line,
    PastAlert,
    RecordedSeries,
    Replay,
    added,
    past_alerts,
    recorded_from_counts,
    recorded_from_members,
    recorded_from_query,
)
from slo_operator.backtest.steps import counts_by_step
from slo_operator.backtest.tuning import Tuning, tune
from slo_operator.budget import Budget, Target
from slo_operator.counting.bucket import Group
from slo_operator.evaluation import evaluate_all
from slo_operator.figures import Figures, Outcome
from slo_operator.incidents.explain import Explainer
from slo_operator.indicators.base import EventIndicator
from slo_operator.indicators.composite import Composite
from slo_operator.kube.objects import Key
from slo_operator.ledger.store import StoredLedgers
from slo_operator.maintenance import Maintenance, selecting
from slo_operator.objective import Objective
from slo_operator.problems import Problem
from slo_operator.record import Record
from slo_operator.spending import timeline
from slo_operator.times import HOUR, MINUTE, Span, merge, round_down
from slo_operator.windows import CalendarWindow, RollingWindow, Window

POINTS = 60
ROUND_TARGETS = (99.999, 99.995, 99.99, 99.95, 99.9, 99.5, 99, 98, 95, 90, 80, 75, 50)


SumOver = Callable[[Span], float]
"""Sums up steps. That gives the shape only: the figures of the whole span give the size."""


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
    paging: Paging | None = None
    tuning: Tuning | None = None


@dataclass(frozen=True)
class _SinceExactly(RollingWindow):
    def period(self, now: int) -> Span:
        return Span(now - self.seconds, now)


@dataclass
class Backtester:
    """`backend_of` gives an SLO's backend and the present. Without `start`, the span is one window."""

    objectives: Sequence[Objective]
    maintenance: Sequence[Maintenance]
    backend_of: Callable[[Objective], tuple[Backend, int]]
    settings: RuleSettings
    start: int | None = None
    tunes: bool = False
    _records: dict[Key, Record] = field(default_factory=dict, init=False)
    """With the ledgers that the evaluation has filled, so that no hour is read twice."""
    _members: dict[tuple[Key, range], dict[Group, RecordedSeries]] = field(default_factory=dict, init=False)
    """The series of composites' members, by their times. Many paths may lead to one member."""

    async def run(self, end: int, on_progress: Callable[[Objective, float], None]) -> list[Backtest]:
        spans = [self._span(objective, end) for objective in self.objectives]
        stretched = [replace(o, window=_SinceExactly(s.seconds)) for o, s in zip(self.objectives, spans, strict=True)]
        outcomes = await evaluate_all(stretched, self.maintenance, lambda o: (self.backend_of(o)[0], end), on_progress)
        return await self.replay(spans, outcomes)

    async def replay(self, spans: Sequence[Span], outcomes: Sequence[Outcome]) -> list[Backtest]:
        """Each SLO has been evaluated with its span as the window."""
        for objective, outcome in zip(self.objectives, outcomes, strict=True):
            key, past = objective.key, outcome.figures and outcome.figures.past
            ledgers = StoredLedgers({objective.ledger_key: past.ledger} if past and objective.ledger_key else {})
            self._records[key] = Record(key, objective, ledgers, selecting(self.maintenance, objective))
        return [await self._replayed(*each) for each in zip(self.objectives, spans, outcomes, strict=True)]

    def _span(self, objective: Objective, end: int) -> Span:
        one_window = RollingWindow(objective.window.seconds).period(end)
        return one_window if self.start is None else Span(self.start, end)

    async def _replayed(self, objective: Objective, span: Span, outcome: Outcome) -> Backtest:
        if (figures := outcome.figures) is None:
            return Backtest(objective, span, outcome)
        if not objective.indicator.has_past:
            return Backtest(objective, span, _NO_PAST)
        explainer = Explainer(
            self._records, self.backend_of, scrape_interval=self.settings.scrape_interval, finds_causes=False
        )
        times = self._times(objective, span, figures)
        try:
            incidents = await all_incidents(explainer, objective, span)
            recorded = await self._recorded(objective, times)
        except Problem as problem:
            return Backtest(objective, span, Outcome.of_problem(problem))
        bad = _sum_over(times, [series.bad for series in recorded.values()])
        total = _sum_over(times, [series.total for series in recorded.values()])
        plan, replay = self._plan(objective, times), Replay(self.backend_of(objective)[0], times)
        history, budget = History(span, replay, recorded, incidents), figures.budget
        return Backtest(
            objective,
            span,
            outcome,
            _burn_down(span, budget, bad) if recorded else (),
            past_alerts(plan, replay, recorded, span.start),
            _tightest_target(span, budget, _windows_in(span, objective.window, times.step), bad, total),
            history.paging(plan, is_enabled=BURN_NOTICES[Urgency.PAGE].is_enabled(objective)),
            tune(plan, history, _seconds_with_data(figures, history)) if self.tunes else None,
        )

    def _times(self, objective: Objective, span: Span, figures: Figures) -> range:
        """The steps begin one longest range early, so that the alerts of the span's first day see what came before."""
        plan = Plan(objective, self.settings)
        step, longest = min(MINUTE, max(1, plan.rate_range // 2)), max(window.long for window in plan.windows)
        first = span.start
        if objective.indicator.events and (pieces := timeline(figures)):
            first = pieces[0].span.start
        # After so long without data, no range holds anything.
        start = first if first - span.start > longest else span.start - longest
        return range(round_down(round_down(start, HOUR), step), span.end + 1, step)

    def _plan(self, objective: Objective, times: range) -> Plan:
        spans: dict[Match, list[Span]] = defaultdict(list)
        for window in self._records[objective.key].in_force:
            spans[window.groups] += window.spans(Span(times.start, times.stop))
        groups = tuple((match, tuple(merge(own))) for match, own in spans.items() if match)
        return Plan(objective, self.settings, tuple(merge(spans[()])), quiet_groups=groups)

    async def _recorded(self, objective: Objective, times: range) -> dict[Group, RecordedSeries]:
        key, (backend, now) = objective.key, self.backend_of(objective)
        if (known := self._members.get((key, times))) is not None:
            return known
        neighbours = {other.key: other for other in self.objectives}
        plan, replay = self._plan(objective, times), Replay(backend, times)

        async def of_events(events: EventIndicator) -> dict[Group, RecordedSeries]:
            ledger = self._records[key].ledgers.of(objective.ledger_key)
            counts = await counts_by_step(plan, events, ledger, replay, max(now, times[-1]))
            return recorded_from_counts(plan, replay, counts)

        async def of_members(composite: Composite) -> dict[Group, RecordedSeries]:
            members = {member: await self._recorded(neighbours[member], times) for member in composite.members}
            return recorded_from_members(CompositeMeasure(plan, composite), members)

        recorded = await objective.indicator.by_source(
            of_events, lambda query: recorded_from_query(QueryMeasure(plan, query), replay), of_members
        )
        if any(key in neighbour.indicator.members for neighbour in neighbours.values()):
            self._members[key, times] = recorded
        return recorded


def _seconds_with_data(figures: Figures, history: History) -> int:
    if figures.tally and figures.coverage is not None:
        return round(figures.coverage * figures.counted_seconds)
    steps = zip(history.replay.times, added([series.total for series in history.groups.values()]), strict=False)
    return history.replay.times.step * sum(time > history.span.start and count > 0 for time, count in steps)


def _sum_over(times: range, lines: Sequence[Line]) -> SumOver:
    running = list(accumulate(added(lines)))

    def over(span: Span) -> float:
        first, last = (max(0, (time - times.start) // times.step) for time in span)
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
