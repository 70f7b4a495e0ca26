"""Explains where the budget of SLOs went in a stretch of time."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from slo_operator.alerts.thresholds import Thresholds, thresholds_of
from slo_operator.api.durations import DAY, HOUR, MINUTE
from slo_operator.backend import Backend, in_pieces, steps_in
from slo_operator.budget import Target
from slo_operator.conditions import describe_reliability
from slo_operator.counting.counter_reader import FEW_SERIES
from slo_operator.counting.reader import BucketReader
from slo_operator.figures import assess
from slo_operator.figures_more import check_members, elapsed_share
from slo_operator.incidents.cause_search import CauseSearch
from slo_operator.incidents.explanation import Explanation, PastIncident, of_members
from slo_operator.incidents.timeline import Piece, added, suspicious_runs, usual_ratio
from slo_operator.incidents.timing import Sample, Timing, event_sampler, query_sampler
from slo_operator.indicators.base import EventIndicator
from slo_operator.indicators.composite import Composite
from slo_operator.indicators.metric_query import MetricQuery
from slo_operator.ledger.filling import Backfill, TimeBudget
from slo_operator.ledger.layout import Frontier, Layout, lay_out
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.past import WindowTotals, add_up, hour_by_hour, pieces_of
from slo_operator.maintenance import Maintenance, exclusions
from slo_operator.objective import Objective
from slo_operator.problems import NoFigures, Problem
from slo_operator.spans import Span, merge, round_up

# Estimates how many events a stretch of days has, for the budget of a service too large to count just for that.

SHORTEST_SAMPLED = 2 * DAY
FEWEST_SERIES = 200
FEW_LOOKS, MANY_LOOKS = 16, 720
LOOK_SECONDS = 20 * MINUTE
_STRIDE = 7


class Estimate(NamedTuple):
    events: float
    standard_error: float


async def estimates(
    backend: Backend, indicator: EventIndicator, span: Span, scrape_interval: float
) -> AsyncIterator[Estimate]:
    """Ever better and dearer ones. None at all where counting is about as cheap."""
    if span.seconds < SHORTEST_SAMPLED or not indicator.raw:
        return
    counted = await backend.instant(indicator.presence(LOOK_SECONDS), span.end)
    if sum(series.value for series in counted) < FEWEST_SERIES:
        return
    seconds = max(LOOK_SECONDS, math.ceil(4 * scrape_interval))
    query = f"{indicator.counts(seconds, (), scrape_interval).total} / {seconds}"

    # One look at each time of day, on days spread over the span. In this order only the days make neighbours differ.
    days = span.seconds // DAY
    times = [
        span.end - (n * _STRIDE % FEW_LOOKS * days // FEW_LOOKS) * DAY - n * DAY // FEW_LOOKS for n in range(FEW_LOOKS)
    ]
    answers = await asyncio.gather(*(backend.instant(query, time) for time in times))
    yield _estimate([sum(series.value for series in answer) for answer in answers], span)

    # A range query makes the backend decode every sample, however few it uses.
    step = max(seconds, span.seconds // MANY_LOOKS // (10 * MINUTE) * 10 * MINUTE + 7 * MINUTE)
    looks = steps_in(span, step)
    rates = {int(time): rate for series in await in_pieces(backend, query, looks) for time, rate in series.points}
    yield _estimate([rates.get(time, 0) for time in looks], span)


def _estimate(rates: Sequence[float], span: Span) -> Estimate:
    """Differences of a high order cancel the daily wave, which even looks follow well, and leave the noise."""
    rough = rates
    for _ in range(4):
        rough = [later - earlier for earlier, later in pairwise(rough)]
    noise = math.sqrt(sum(value**2 for value in rough) / len(rough) / math.comb(8, 4))
    return Estimate(sum(rates) / len(rates) * span.seconds, noise / math.sqrt(len(rates)) * span.seconds)


# One SLO's exact counts of any stretch of the past, read as far as its ledger lacks them.

# An estimate of the window's events serves if its standard error moves what was spent by no more points than this.
TOLERANCE = 0.15
LONGEST_RAW = 6 * HOUR


@dataclass(frozen=True)
class CountedHistory:
    objective: Objective
    reader: BucketReader
    ledger: Ledger
    maintenance: Sequence[Maintenance]
    time_budget: TimeBudget

    async def totals(self, span: Span) -> WindowTotals:
        return add_up(await self._read(span), self.ledger, self.ledger.parts.get)

    async def pieces(self, span: Span) -> list[Piece]:
        layout = await self._read(span)
        each = hour_by_hour(layout, self.ledger, self.ledger.parts.get)
        return pieces_of((piece, bucket) for piece, bucket in each if bucket and not layout.is_excluded(piece))

    async def budget(self, span: Span, bad: float, scrape_interval: float) -> tuple[float, bool]:
        """How many bad events the window that ends with the span allows, and whether that is an estimate."""
        period, allowed = self.objective.window.period(span.end), float(self.objective.target.allowed)
        window, rest = Span(period.start, span.end), Span(period.start, max(period.start, span.start))
        unread = sum(
            run.seconds for run in self.ledger.unread(Span(round_up(rest.start, HOUR), round_up(rest.end, HOUR)))
        )
        is_plain = period == window and not exclusions(self.maintenance, rest)
        if is_plain and unread > rest.seconds / 2:
            counted = (await self.totals(span)).tally.total
            async for estimate in estimates(self.reader.backend, self.reader.indicator, rest, scrape_interval):
                events = estimate.events + counted
                if (
                    estimate.events > 0
                    and 100 * bad / (allowed * events) * estimate.standard_error / events <= TOLERANCE
                ):
                    return allowed * events, True
        totals = await self.totals(window)
        if totals.tally.total <= 0:
            raise NoFigures("The window has no events, and so no budget.")
        return allowed * totals.tally.total / float(elapsed_share(totals, period.end - span.end)), False

    async def _read(self, span: Span) -> Layout:
        excluded, end = merge(one.span for one in exclusions(self.maintenance, span)), round_up(span.end, HOUR)
        layout, backfill = lay_out(span, excluded, Frontier(end, end)), Backfill(self.ledger)
        # For a few hours, raw samples cost the backend far less than the screen does.
        self.reader.profile.is_mostly_plain, self.reader.profile.recent_series = (
            span.seconds > LONGEST_RAW,
            FEW_SERIES + 1,
        )
        for hours in layout.hours:
            await backfill.fill(self.reader, hours, (), self.time_budget)
        parts = [part for parts in layout.cut_hours.values() for part in parts if part.overlaps(span)]
        await backfill.fill(self.reader, Span(end, end), parts, self.time_budget)
        return layout


MOST_INCIDENTS = 20
# The calm time before the range tells what is usual, also if the range is all incident.
LOOK_BACK = 2 * HOUR


@dataclass(frozen=True)
class Explainer:
    """`backend_of` gives an SLO's backend and the present. Without `start`, the range is the SLO's window."""

    objectives: Sequence[Objective]
    maintenance: Sequence[Maintenance]
    backend_of: Callable[[Objective], tuple[Backend, int]]
    start: int | None = None
    end: int | None = None
    only_labels: Collection[str] = ()
    scrape_interval: float = 30
    ledgers: Mapping[tuple[str, str], Ledger] = field(default_factory=dict)
    """By namespace and name. What they hold is not read again."""
    on_progress: Callable[[Objective, float], None] = lambda *_: None
    has_causes: bool = True

    def span_of(self, objective: Objective) -> Span:
        now = self.backend_of(objective)[1]
        end = min(now, self.end or now)
        return Span(objective.window.period(end).start if self.start is None else self.start, end)

    async def explain(self, objective: Objective) -> Explanation:
        """Raises a Problem."""
        span = self.span_of(objective)
        return await objective.indicator.by_source(
            lambda events: self._of_events(objective, events, span),
            lambda query: self._of_query(objective, query, span),
            lambda composite: self._of_members(objective, composite, span),
        )

    async def _of_members(self, objective: Objective, composite: Composite, span: Span) -> Explanation:
        known = {o.metadata.name: o for o in self.objectives if o.metadata.namespace == objective.metadata.namespace}
        check_members(objective, known.get)
        if missing := [name for name in composite.weights if name not in known]:
            raise NoFigures(f"These members are missing: {', '.join(missing)}.")
        weights = {name: weight / composite.total_weight for name, weight in composite.weights.items()}
        same_time, members = replace(self, start=span.start, end=span.end, has_causes=False), {}
        for name, weight in weights.items():
            # With this target, a point of the member's budget is one of the composite's.
            members[name] = await same_time.explain(
                replace(known[name], target=Target(1 - objective.target.allowed / weight))
            )
        return of_members(span, members, {name: float(weight) for name, weight in weights.items()})

    async def _of_query(self, objective: Objective, query: MetricQuery, span: Span) -> Explanation:
        if not query.has_past:
            raise NoFigures("A metricQuery without {{window}} tells only of one instant.")
        sample = query_sampler(self.backend_of(objective)[0], query)
        thresholds = thresholds_of(objective, self.scrape_interval)
        step = max(thresholds.rate_range, min(HOUR, span.seconds // 12))
        times = steps_in(Span(span.start - LOOK_BACK, span.end), step)
        pieces = [Piece(Span(time - step, time), tally) for time, tally in sorted((await sample(times, step)).items())]
        if pieces and (rest := Span(pieces[-1].span.end, span.end)).seconds >= thresholds.rate_range:
            pieces += [
                Piece(rest, tally) for tally in (await sample(range(span.end, span.end + 1), rest.seconds)).values()
            ]
        if not (whole := (await sample(range(span.end, span.end + 1), span.seconds)).get(span.end)):
            raise NoFigures("spec.metricQuery gave nothing for this time.")
        budget = float(objective.target.allowed) * whole.total * objective.window.seconds / span.seconds
        incidents = await _incidents(objective, pieces, span, sample, thresholds, budget)
        return Explanation(span, 100 * whole.bad / budget, incidents)

    async def _of_events(self, objective: Objective, indicator: EventIndicator, span: Span) -> Explanation:
        backend, now = self.backend_of(objective)
        thresholds, key = (
            thresholds_of(objective, self.scrape_interval),
            (objective.metadata.namespace, objective.metadata.name),
        )
        ledger = self.ledgers.get(key) or Ledger()
        counted = CountedHistory(
            objective,
            BucketReader(backend, indicator, ledger.group_by, now),
            ledger,
            [window for window in self.maintenance if window.selects(key[0], objective.metadata.labels)],
            TimeBudget(on_progress=lambda share: self.on_progress(objective, min(share, 0.99))),
        )
        totals, sample = await counted.totals(span), event_sampler(backend, indicator, thresholds.scrape_interval)
        before = await sample(steps_in(Span(span.start - LOOK_BACK, span.start), HOUR // 2), HOUR // 2)
        calm = [Piece(Span(time - HOUR // 2, time), tally) for time, tally in sorted(before.items())]
        pieces = [piece for piece in calm if not exclusions(counted.maintenance, piece.span)] + await counted.pieces(
            span
        )
        if not totals.covered and not any(totals.tally):
            raise NoFigures("No series matches in this time. Check the selectors.")
        budget, is_estimate = await counted.budget(span, totals.tally.bad, thresholds.scrape_interval)
        self.on_progress(objective, 1)
        notes = [f"Only {totals.coverage:.0%} of this time has data."] * (totals.coverage < 0.99)
        notes += [
            "The budget is estimated from samples of the window's traffic. slo/NAME takes it from the ledger."
        ] * is_estimate
        if (reliability := assess(objective.target, totals.tally, totals.quality, Decimal(1))[1]).is_doubtful:
            notes.append(describe_reliability(reliability)[1])
        incidents = await _incidents(objective, pieces, span, sample, thresholds, budget)
        if indicator.counts_by_series(MINUTE) and self.has_causes:
            search = CauseSearch(
                backend, indicator, thresholds.rate_range, self.only_labels, float(objective.target.allowed)
            )
            for index, incident in enumerate(incidents):
                try:
                    causes = await search.causes(incident.span, [other.span for other in incidents])
                    incidents[index] = replace(incident, causes=causes)
                except Problem as problem:
                    notes.append(f"The causes of an incident could not be looked for. {problem}")
        return Explanation(
            span, 100 * max(0, totals.tally.bad) / budget, incidents, totals.tally, [*dict.fromkeys(notes)]
        )


async def _incidents(
    objective: Objective, pieces: Sequence[Piece], span: Span, sample: Sample, thresholds: Thresholds, budget: float
) -> list[PastIncident]:
    allowed = float(objective.target.allowed)
    usual = usual_ratio(pieces, allowed)
    timing, found = Timing(sample, thresholds, usual, allowed), dict[Span, Piece]()
    runs = [run for run in suspicious_runs(pieces, usual, allowed) if pieces[run[-1]].span.end > span.start]
    for run in sorted(runs, key=lambda run: -added(pieces[run.start : run.stop]).bad)[: 2 * MOST_INCIDENTS]:
        for stretch in await timing.incidents(pieces, run):
            # Two runs may share the piece between them.
            found |= {piece.span: piece for piece in stretch if piece.span.overlaps(span)}
    inside = [piece for piece in pieces if piece.span.overlaps(span)]
    if not found and inside and (whole := added(inside)).bad > allowed * whole.total:
        # It has burnt at one pace for all of the time.
        found = {piece.span: piece for piece in inside}
    incidents = []
    for whole_span in merge(found):
        bad = added(piece for piece in found.values() if piece.span.overlaps(whole_span)).bad
        is_ongoing = span.end - whole_span.end <= thresholds.rate_range
        incidents.append(PastIncident(whole_span.within(span), is_ongoing, 100 * bad / budget))
    return sorted(incidents, key=lambda incident: -incident.spent)[:MOST_INCIDENTS]
