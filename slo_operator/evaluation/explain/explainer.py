"""Explains where the budget of SLOs went in a stretch of time."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from slo_operator.api.durations import HOUR, MINUTE
from slo_operator.core.budget import Target
from slo_operator.core.composite import check_members
from slo_operator.core.incidents.explanation import Explanation, PastIncident, of_members
from slo_operator.core.incidents.thresholds import Thresholds, thresholds_of
from slo_operator.core.incidents.timeline import Piece, added, suspicious_runs, usual_ratio
from slo_operator.core.indicators.base import EventIndicator
from slo_operator.core.indicators.composite import Composite
from slo_operator.core.indicators.metric_query import MetricQuery
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.maintenance import Maintenance, exclusions
from slo_operator.core.objective import Objective
from slo_operator.core.problems import NoFigures, Problem
from slo_operator.core.reliability import assess
from slo_operator.core.spans import Span, merge
from slo_operator.core.status.data_reliable import describe_reliability
from slo_operator.evaluation.backend import Backend, steps_in
from slo_operator.evaluation.backfill import TimeBudget
from slo_operator.evaluation.counting.reader import BucketReader
from slo_operator.evaluation.explain.causes import CauseSearch
from slo_operator.evaluation.explain.history import CountedHistory
from slo_operator.evaluation.explain.timing import Sample, Timing, event_sampler, query_sampler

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
