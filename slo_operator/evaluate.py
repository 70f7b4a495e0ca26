"""Evaluates a set of SLOs once, as they stand in files."""

from __future__ import annotations

import asyncio
import contextlib
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from slo_operator.alerts.checks import slow_scrapes, unrecorded_ranges
from slo_operator.alerts.thresholds import Thresholds, thresholds_of
from slo_operator.api.durations import DAY, HOUR
from slo_operator.api.status import Reason
from slo_operator.backend import Backend, computed
from slo_operator.budget import Budget, error_ratio_of_sli
from slo_operator.counting.bucket import Bucket, combined
from slo_operator.counting.counter_reader import SeriesProfile
from slo_operator.counting.reader import BucketReader
from slo_operator.figures import Excluded, Figures, KnownRatios, Outcome, assess, judge
from slo_operator.figures_more import (
    FindObjective,
    check_members,
    combine,
    elapsed_share,
    exhaustion_in_period,
    exhaustion_while_rolling,
    find_cycle,
    group_figures,
    member_names,
    recent_error_ratio,
)
from slo_operator.incidents.burning import DEFAULT_ALERTING, AlertContext, burn_of_events, burn_of_query, with_burn
from slo_operator.incidents.cause_search import causes_of_burn
from slo_operator.indicators.base import EventIndicator
from slo_operator.indicators.composite import Composite
from slo_operator.indicators.metric_query import MetricQuery
from slo_operator.indicators.terms import TERM_LABEL, sum_by, tagged
from slo_operator.ledger.filling import Backfill, RecentPieces, Review, TimeBudget
from slo_operator.ledger.layout import SLICE, Frontier, Layout, lay_out
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.past import CountedPast, WindowTotals, add_up
from slo_operator.ledger.periods import Amendment, ClosedPeriod
from slo_operator.maintenance import Exclusion, Maintenance, exclusions
from slo_operator.objective import Objective
from slo_operator.problems import AmbiguousResult, Mistake, Problem, QueryFailed, QueryUnparsable, SLIOutOfRange
from slo_operator.promql import spell_label
from slo_operator.spans import Span, merge, round_down, round_nearest, round_out, round_up
from slo_operator.windows import CalendarWindow, Window

# Evaluates an SLO whose SLI comes from one query.


async def evaluate_metric_query(
    objective: Objective, indicator: MetricQuery, backend: Backend, now: int, alerting: AlertContext = DEFAULT_ALERTING
) -> Outcome:
    seconds, query = objective.window.seconds, indicator.query
    thresholds = thresholds_of(objective, alerting.scrape_interval)
    terms = {"window": query.over(seconds)}
    if query.has_window:
        terms |= {"hour": query.over(HOUR), "lately": query.over(thresholds.longest_short)}
    if presence := indicator.presence(objective.absent_after):
        terms["present"] = presence
    values: dict[str, list[float]] = {term: [] for term in terms}
    for series in await backend.instant(tagged(terms) if len(terms) > 1 else terms["window"], now):
        values.setdefault(series.labels.get(TERM_LABEL, "window"), []).append(series.value)

    if len(values["window"]) > 1:
        raise AmbiguousResult(
            "spec.metricQuery gave several series: aggregate them to one, as in avg(...) or sum(...)."
        )
    if not values["window"] or math.isnan(values["window"][0]):
        return Outcome(Reason.NO_DATA, "spec.metricQuery gave nothing, or NaN.", now)
    recent = None
    if len(last_hour := values.get("hour", [])) == 1 and not math.isnan(last_hour[0]):
        with contextlib.suppress(SLIOutOfRange):
            recent = error_ratio_of_sli(last_hour[0])
    budget = Budget(objective.target, error_ratio_of_sli(values["window"][0]))
    burn = None
    if query.has_window:
        lately = max((min(1 - sli, 1) for sli in values["lately"] if sli <= 1), default=0)
        past = KnownRatios({thresholds.longest_short: lately}, seconds, now)
        burn = await burn_of_query(objective, thresholds, indicator, backend, past, alerting.incident_start)
    figures = Figures(budget, Span(now - seconds, now), recent_error_ratio=recent, burn=burn)
    return judge(figures, now, objective.spec.absent_after if presence and not values["present"] else None)


# Evaluates an SLO that counts events. It keeps what it has read, so the next evaluation reads only what is new.

# After a long stop, hours that the window no longer needs are still read for reports, up to this far back.
CATCH_UP = 35 * DAY


@dataclass(frozen=True, slots=True)
class _Plan:
    """What one evaluation adds up."""

    period: Span
    frontier: Frontier
    exclusions: list[Exclusion]
    window: Layout
    last_hour: Layout
    is_calendar: bool

    @classmethod
    def of(cls, span: Window, maintenance: Sequence[Maintenance], now: int) -> _Plan:
        period, frontier = span.period(now), Frontier.at(now)
        window, last_hour = Span(period.start, now), Span(round_nearest(now - HOUR, SLICE), now)
        found = exclusions(maintenance, Span(min(window.start, last_hour.start), now))
        excluded = merge(exclusion.span for exclusion in found)
        in_one_piece = span.seconds <= HOUR
        return cls(
            period,
            frontier,
            [exclusion for exclusion in found if exclusion.span.overlaps(window)],
            lay_out(window, excluded, Frontier(window.start, window.start) if in_one_piece else frontier),
            lay_out(last_hour, excluded, Frontier(last_hour.start, frontier.slices)),
            isinstance(span, CalendarWindow),
        )

    def parts(self) -> tuple[list[Span], list[Span]]:
        """The parts of hours that are stored, and the one that moves with a rolling window's start."""
        parts = [part for parts in self.window.cut_hours.values() for part in parts]
        if self.is_calendar:
            return parts, []
        start = self.window.window.start
        return [part for part in parts if part.start > start], [part for part in parts if part.start == start]


@lru_cache(64)
def _shared_plan(window: Window, now: int) -> _Plan:
    """Without maintenance, all SLOs of one window have the same plan in the same second."""
    return _Plan.of(window, (), now)


class WindowEvaluator:
    __slots__ = (
        "_has_known_names",
        "_profile",
        "_recent",
        "_scrapes",
        "_thresholds",
        "backfill",
        "closed_through",
        "ledger",
        "review",
    )

    def __init__(self, ledger: Ledger | None = None) -> None:
        self.ledger = ledger or Ledger()
        self.backfill = Backfill(self.ledger)
        self.review = Review(self.ledger)
        self.closed_through = 0
        """The start of the period before which all are closed."""
        self._has_known_names = False
        self._thresholds: tuple[Objective, Thresholds] | None = None
        self._scrapes: tuple[int, Mistake | None] = 0, None
        """The hour in which the scrape interval was last looked at, and what was wrong with it."""
        self._recent, self._profile = RecentPieces(), SeriesProfile()

    def reader(self, backend: Backend, indicator: EventIndicator, now: int) -> BucketReader:
        return BucketReader(backend, indicator, self.ledger.group_by, now, self._profile)

    def recount(self, now: int) -> None:
        self.backfill.recount(now)
        self._recent, self._profile = RecentPieces(), SeriesProfile()

    async def evaluate(
        self,
        objective: Objective,
        indicator: EventIndicator,
        backend: Backend,
        maintenance: Sequence[Maintenance],
        now: int,
        patience: TimeBudget,
        alerting: AlertContext = DEFAULT_ALERTING,
    ) -> Outcome:
        if not self._thresholds or self._thresholds[0] is not objective:
            self._thresholds, self._scrapes = (objective, thresholds_of(objective, alerting.scrape_interval)), (0, None)
        thresholds = self._thresholds[1]
        plan = _Plan.of(objective.window, maintenance, now) if maintenance else _shared_plan(objective.window, now)
        self.ledger.group_by, self.ledger.window_seconds = objective.group_by, objective.window.seconds
        if not self._has_known_names:
            await _check_label_names(backend, objective.group_by, now)
            self._has_known_names = True
        reader = self.reader(backend, indicator, now)
        stored_parts, moving_parts = plan.parts()
        wanted = {*plan.window.recent, *plan.last_hour.recent, *moving_parts}
        newest_hour = Span(plan.frontier.hours - HOUR, plan.frontier.hours)
        is_closing = not self.ledger.flags.get(newest_hour.start)
        seen_before = self._recent.buckets
        await self._recent.refresh(reader, wanted, plan.frontier.slices)
        hours = self._hours_to_hold(plan, thresholds.longest)
        await self.review.read_newest(reader, hours, patience.review_delay)
        if not await self.backfill.fill(reader, hours, stored_parts, patience):
            return Outcome(Reason.BACKFILLING, "The window's history is being read.", progress=self.backfill.progress)
        if is_closing:
            self._keep_what_the_backend_lost(newest_hour, seen_before | self._recent.buckets)
        self.review.plan(hours, now)
        if patience.has_spare_time:
            await self.review.read_backlog(reader, patience)

        grouped, size = bool(objective.group_by) and self.ledger.has_room(plan.period, ()), len(self.ledger.groups)
        totals = await computed(size, lambda: add_up(plan.window, self.ledger, self._find, grouped=grouped))
        is_present = await self._is_present(objective, reader, plan)
        # A period that has just begun, or is all maintenance, cannot be expected to hold a sample.
        if not totals.covered and not any(totals.tally) and not (is_present and _is_blank(plan, totals)):
            return Outcome(Reason.NO_DATA, "No series matches anywhere in the window. Check the selectors.", now)
        figures = await computed(size, lambda: self._figures(objective, plan, totals))
        past = CountedPast(
            self.ledger,
            partial(_find, self._recent.buckets, self.ledger),
            plan.window,
            plan.last_hour,
            maintenance,
            totals.tally,
            figures.budget,
        )
        burn = await burn_of_events(objective, thresholds, past, reader, alerting.incident_start)
        warnings = objective.grouping_warning, await self._scrape_warning(thresholds, reader, plan.frontier.hours)
        figures = replace(figures, burn=burn, alert_warnings=tuple(filter(None, warnings)))
        if burn.ongoing:
            span = burn.ongoing.span
            pace = replace(totals, tally=past.since(span.start), covered=now - span.start)
            figures = replace(figures, exhausts_at=self._exhaustion(plan, figures.budget, totals, pace))
        return judge(figures, now, None if is_present else objective.spec.absent_after)

    def trim(self, objective: Objective, now: int) -> None:
        """Free the hours that neither the window, an open period nor a second reading needs."""
        needed_from = min(self.closed_through, objective.window.period(now).start, self.ledger.reviewed_until or now)
        if self._thresholds:
            needed_from = min(needed_from, now - self._thresholds[1].longest)
        if self.ledger.span.start < needed_from - 2 * DAY:
            self.ledger.forget_before(round_down(needed_from, HOUR) - DAY)

    def _keep_what_the_backend_lost(self, hour: Span, seen: Mapping[Span, Bucket]) -> None:
        """A backend that came back empty no longer has the slices that were read from it earlier in the hour."""
        slices, read = combined([seen[span] for span in hour.split(SLICE) if span in seen]), self.ledger.get(hour)
        if read and slices.covered > read.covered + SLICE and slices.tally.total > read.tally.total:
            self.ledger.record(hour, slices)

    def _find(self, span: Span) -> Bucket | None:
        return _find(self._recent.buckets, self.ledger, span)

    def _hours_to_hold(self, plan: _Plan, longest_range: int) -> Span:
        closed, held = plan.frontier.hours, self.ledger.span
        resume = max(held.start, closed - CATCH_UP) if held.seconds else closed - HOUR
        start = min(plan.period.start, plan.window.window.end - longest_range)
        return Span(min(round_down(start, HOUR), resume, closed - HOUR), closed)

    async def _is_present(self, objective: Objective, reader: BucketReader, plan: _Plan) -> bool:
        since = reader.now - objective.absent_after
        if any(bucket.covered and span.start >= since for span, bucket in self._recent.buckets.items()):
            return True
        hours = Span(round_up(since, HOUR), plan.frontier.hours)
        if hours.seconds > 0 and any(self.ledger.covered.read(hours)):
            return True
        return bool(await reader.backend.instant(reader.indicator.presence(objective.absent_after), reader.now))

    async def _scrape_warning(self, thresholds: Thresholds, reader: BucketReader, closed: int) -> Mistake | None:
        """Once an hour, and only if the last one had fewer samples than the alerts need of so many series."""
        if self._scrapes[0] != closed:
            enough = max(1, self._profile.recent_series) * min(50, HOUR / (0.6 * thresholds.rate_range))
            is_sparse = self.ledger.samples.get(closed - HOUR) < enough
            found = None
            # The figures must not fail for a warning.
            with suppress(Problem):
                found = (
                    await slow_scrapes(reader.indicator, thresholds, reader.backend, reader.now) if is_sparse else None
                )
            self._scrapes = closed, found
        return self._scrapes[1]

    def _exhaustion(self, plan: _Plan, budget: Budget, totals: WindowTotals, pace: WindowTotals) -> int | None:
        if plan.is_calendar:
            return exhaustion_in_period(budget, totals.tally, pace, Span(plan.window.window.end, plan.period.end))
        return exhaustion_while_rolling(budget, totals.tally, pace, plan.window, self.ledger)

    def _figures(self, objective: Objective, plan: _Plan, totals: WindowTotals) -> Figures:
        window, grouped = plan.window.window, bool(objective.group_by)
        recent = add_up(plan.last_hour, self.ledger, self._find, grouped=totals.groups is not None)
        left = Span(window.end, plan.period.end)
        budget, reliability = assess(
            objective.target, totals.tally, totals.quality, elapsed_share(totals, left.seconds)
        )
        names = tuple(sorted({exclusion.name for exclusion in plan.exclusions}))
        return Figures(
            budget,
            plan.period,
            totals.tally,
            totals.coverage,
            recent_error_ratio(recent.tally),
            self._exhaustion(plan, budget, totals, recent),
            group_figures(objective, totals.groups, recent.groups, budget.elapsed) if grouped else None,
            Excluded(totals.excluded_seconds, totals.excluded, names) if names else None,
            reliability,
        )


async def _check_label_names(backend: Backend, labels: tuple[str, ...], now: int) -> None:
    """Counting groups series itself, and would not notice that the backend cannot parse the SLO's rules."""
    if quoted := [label for label in labels if spell_label(label) != label]:
        try:
            await backend.instant(sum_by(quoted, "vector(0)"), now)
        except QueryFailed:
            message = f"spec.groupBy: {quoted[0]} needs a backend that takes quoted names, as Prometheus 3 does."
            raise QueryUnparsable(message) from None


def _find(recent: Mapping[Span, Bucket], ledger: Ledger, span: Span) -> Bucket | None:
    return recent.get(span) or ledger.parts.get(span)


def _is_blank(plan: _Plan, totals: WindowTotals) -> bool:
    return totals.seconds < SLICE and (plan.is_calendar or bool(plan.exclusions))


# Closes the calendar periods that have ended, so that their reports no longer follow the spec.

THIRTEEN_MONTHS = 397 * DAY


def calendar_of(objective: Objective) -> CalendarWindow:
    """A rolling SLO is reported by the month."""
    window = objective.window
    return window if isinstance(window, CalendarWindow) else CalendarWindow("month", objective.zone)


def open_period(objective: Objective, now: int) -> Span:
    """The oldest period that still has an open hour."""
    return calendar_of(objective).period(Frontier.at(now).hours + 1)


async def close_periods(
    evaluator: WindowEvaluator,
    objective: Objective,
    reader: BucketReader,
    maintenance: Sequence[Maintenance],
    budget: TimeBudget,
) -> bool:
    """Go back until a period has no data. Return False if time ran out first.

    A period is read whole before it is closed. A rolling SLO closes only the months that its ledger reaches into.
    """
    calendar, ledger = calendar_of(objective), evaluator.ledger
    period = open_period(objective, reader.now)
    while (period := calendar.period(period.start)).end > reader.now - THIRTEEN_MONTHS:
        if period in ledger.periods:
            continue
        hours = round_out(period, HOUR)
        held = Span(hours.start, round_down(period.end, HOUR))
        if calendar is not objective.window and not any(ledger.covered.read(held)):
            break
        if not await evaluator.backfill.fill(reader, hours, (), budget):
            return False
        if not any(ledger.covered.read(held)):
            break
        await evaluator.review.read_outdated(reader, hours)
        found = tuple(exclusions(maintenance, period))
        if not await _read_cut_hours(evaluator, reader, period, found, budget):
            return False
        ledger.close(ClosedPeriod(period, calendar.unit, objective.zone.key, objective.target, found, reader.now))
    evaluator.closed_through = open_period(objective, reader.now).start
    return True


async def amend_period(
    evaluator: WindowEvaluator,
    record: ClosedPeriod,
    reason: str,
    reader: BucketReader,
    maintenance: Sequence[Maintenance],
    budget: TimeBudget,
) -> bool:
    """Close a period again with this maintenance, and its old target. Return False if time ran out first."""
    found = tuple(exclusions(maintenance, record.span))
    if not await _read_cut_hours(evaluator, reader, record.span, found, budget):
        return False
    # They are ordered by time, and a new leader's clock may be behind.
    at = max([reader.now, *(earlier.at for earlier in record.amendments)])
    evaluator.ledger.close(record.with_amendments([Amendment(at, reason, found)]))
    return True


async def _read_cut_hours(
    evaluator: WindowEvaluator, reader: BucketReader, period: Span, found: Sequence[Exclusion], budget: TimeBudget
) -> bool:
    end = round_out(period, HOUR).end
    layout = lay_out(period, merge(exclusion.span for exclusion in found), Frontier(end, end))
    parts = [part for parts in layout.cut_hours.values() for part in parts]
    return await evaluator.backfill.fill(reader, Span(end, end), parts, budget)


# The one evaluation behind the operator and the commands.


@dataclass(frozen=True)
class EvaluationContext:
    """What an SLO's figures depend on besides its spec and its data."""

    maintenance: Sequence[Maintenance] = ()
    find_objective: FindObjective = field(default=lambda _: None)
    find_outcome: Callable[[str], Outcome | None] = field(default=lambda _: None)
    alerting: AlertContext = DEFAULT_ALERTING


async def evaluate_objective(
    objective: Objective,
    backend: Backend,
    now: int,
    context: EvaluationContext,
    evaluator: WindowEvaluator | None = None,
    budget: TimeBudget | None = None,
) -> Outcome:
    """Without the evaluator of an earlier evaluation, the whole window is read. A Problem becomes the outcome."""

    async def of_members(composite: Composite) -> Outcome:
        check_members(objective, context.find_objective)
        outcome = combine(objective, composite, context.find_outcome, now)
        if outcome.figures and (
            warning := unrecorded_ranges(objective, context.find_objective, context.alerting.scrape_interval)
        ):
            outcome = replace(outcome, figures=replace(outcome.figures, alert_warnings=(warning,)))
        thresholds = thresholds_of(objective, context.alerting.scrape_interval)
        is_quiet = bool(exclusions(context.maintenance, Span(now - 1, now)))
        return with_burn(
            outcome,
            composite,
            context.find_outcome,
            () if is_quiet else thresholds.each,
            context.alerting.incident_start,
        )

    try:
        return await objective.indicator.by_source(
            lambda events: (evaluator or WindowEvaluator()).evaluate(
                objective, events, backend, context.maintenance, now, budget or TimeBudget(), context.alerting
            ),
            lambda query: evaluate_metric_query(objective, query, backend, now, context.alerting),
            of_members,
        )
    except Problem as problem:
        return Outcome.of_problem(problem)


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
