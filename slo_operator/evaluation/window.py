"""Evaluates an SLO that counts events. It keeps what it has read, so the next evaluation reads only what is new."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from slo_operator.api.durations import DAY, HOUR
from slo_operator.api.status import Reason
from slo_operator.core.budget import Budget
from slo_operator.core.counting.survey import sum_by
from slo_operator.core.figures import Excluded, Figures, Outcome, judge
from slo_operator.core.forecast import exhaustion_in_period, exhaustion_while_rolling
from slo_operator.core.incidents.thresholds import Thresholds, thresholds_of
from slo_operator.core.indicators.base import EventIndicator
from slo_operator.core.ledger.bucket import Bucket, combined
from slo_operator.core.ledger.layout import SLICE, Frontier, Layout, lay_out
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.ledger.past import CountedPast
from slo_operator.core.ledger.totals import WindowTotals, add_up
from slo_operator.core.maintenance import Exclusion, Maintenance, exclusions
from slo_operator.core.objective import Objective
from slo_operator.core.problems import Mistake, Problem, QueryFailed, QueryUnparsable
from slo_operator.core.promql import spell_label
from slo_operator.core.reliability import assess
from slo_operator.core.spans import Span, merge, round_down, round_nearest, round_up
from slo_operator.core.window_figures import elapsed_share, group_figures, recent_error_ratio
from slo_operator.core.windows import CalendarWindow, Window
from slo_operator.evaluation.backend import Backend
from slo_operator.evaluation.backfill import Backfill, TimeBudget
from slo_operator.evaluation.burning import DEFAULT_ALERTING, AlertContext, burn_of_events
from slo_operator.evaluation.counting.counters import SeriesProfile
from slo_operator.evaluation.counting.reader import BucketReader
from slo_operator.evaluation.diagnose.alert_checks import slow_scrapes
from slo_operator.evaluation.offloading import computed
from slo_operator.evaluation.recent import RecentPieces
from slo_operator.evaluation.review import Review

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
