"""Explains where the budget of SLOs went in a stretch of time.

Time in the current window spends the window's budget, as the status shows it. Earlier time spends the budget of its
calendar period, as a report shows it. Incidents are looked for in all of that time, so the range changes none of them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from slo_operator.alerts.thresholds import Thresholds, thresholds_of
from slo_operator.backend import Backend
from slo_operator.budget import ROUNDING, Piece, Tally, Target, added, span_of
from slo_operator.counting.counter_reader import FEW_SERIES
from slo_operator.counting.reader import BucketReader
from slo_operator.figures import Figures, Terms, figures_of
from slo_operator.incidents.cause_search import CauseSearch
from slo_operator.incidents.estimate import estimates
from slo_operator.incidents.explanation import Explanation, IncidentBudget, PastIncident, of_members
from slo_operator.incidents.timeline import suspicious_runs, usual_ratio
from slo_operator.incidents.timing import EVENTS_A_SECOND, Timing, event_sampler, query_sampler, sampled_pieces
from slo_operator.indicators.composite import Combine
from slo_operator.indicators.metric_query import MetricQuery
from slo_operator.kube.objects import Key
from slo_operator.ledger.filling import LedgerFiller, TimeBudget
from slo_operator.ledger.past import Past, pieces_of
from slo_operator.ledger.periods import TimeRange
from slo_operator.maintenance import exclusions, in_force, spans_of
from slo_operator.objective import Objective, check_members
from slo_operator.problems import NoFigures, Problem
from slo_operator.record import Record
from slo_operator.spending import counted_buckets
from slo_operator.status import describe_reliability
from slo_operator.times import HOUR, MINUTE, Span, merge, round_out

MOST_INCIDENTS = 20
# The calm time before the first piece tells what is usual, also if all that follows is incident.
LOOK_BACK = 2 * HOUR
# An estimate of a budget serves if its standard error moves what was spent by no more points than this.
TOLERANCE = 0.15
LONGEST_RAW = 6 * HOUR
_ADDED_UP = "The members' costs are added up, so they may be more than the composite has spent."
_ESTIMATED = "The budget is estimated from samples of the traffic. slo/NAME takes it from the ledger."


class Share(NamedTuple):
    """The time that spends one budget."""

    terms: Terms
    time: Span
    wanted: Span
    """Its part in the range."""
    is_window: bool


@dataclass(frozen=True)
class Explainer:
    """`backend_of` gives an SLO's backend and the present. Without `start`, the range is the SLO's window."""

    records: Mapping[Key, Record]
    backend_of: Callable[[Objective], tuple[Backend, int]]
    start: int | None = None
    end: int | None = None
    only_labels: Collection[str] = ()
    scrape_interval: float = 30
    on_progress: Callable[[Objective, float], None] = lambda *_: None
    finds_causes: bool = True
    is_of_member: bool = False
    """A member is judged by the target that it is given, also in periods that were closed with another."""

    async def explain(self, objective: Objective) -> Explanation:
        """Raises a Problem."""
        now = self.backend_of(objective)[1]
        end = min(now, self.end or now)
        span = Span(objective.window.period(end).start if self.start is None else self.start, end)
        return await objective.indicator.by_source(
            lambda _: self._of_events(objective, span),
            lambda query: self._of_query(objective, query, span),
            lambda _: self._of_members(objective, span),
        )

    def _shares(self, objective: Objective, span: Span) -> Iterator[Share]:
        record, now = self._record(objective), self.backend_of(objective)[1]
        window, start = Terms.of_window(objective, record.maintenance, now), span.start
        while start < min(span.end, window.span.start):
            period = objective.calendar.period(start + 1)
            terms = record.terms_of(TimeRange(period), now) or replace(window, span=period, is_rolling=False)
            terms = replace(terms, parts=())
            time = Span(period.start, min(period.end, window.span.start))
            yield Share(
                replace(terms, target=objective.target) if self.is_of_member else terms, time, span.within(time), False
            )
            start = time.end
        if span.end > window.span.start:
            yield Share(window, Span(window.span.start, now), span.within(window.span), True)

    async def _of_members(self, objective: Objective, span: Span) -> Explanation:
        known = {key: record.objective for key, record in self.records.items() if record.objective}
        check_members(objective, known.get)
        namespace, hours = objective.metadata.namespace, objective.agreement.hours

        def counts_for(key: Key) -> dict[Key, Decimal]:
            """Where all members are needed, each one's incident is the composite's in full."""
            if (composite := known[key].composite) is None:
                return {}
            return (
                composite.shares
                if composite.combine is Combine.WEIGHTED
                else dict.fromkeys(composite.weights, Decimal(1))
            )

        @cache
        def sources(key: Key) -> dict[Key, Decimal]:
            """The SLOs with data of their own that a member comes down to, with their weights."""
            if key not in known:
                raise NoFigures(f"This member is missing: {key.seen_from(namespace)}.")
            found: dict[Key, Decimal] = defaultdict(Decimal)
            for member, share in counts_for(key).items():
                for source, weight in sources(member).items():
                    found[source] += share * weight
            return found or {key: Decimal(1)}

        off, explained = in_force((), (), hours), {}
        records = {key: replace(own, maintenance=[*own.maintenance, *off]) for key, own in self.records.items()}
        same_time = replace(
            self, records=records, start=span.start, end=span.end, finds_causes=False, is_of_member=True
        )
        for key, weight in (weights := sources(objective.key)).items():
            # With this target, a point of the member's budget is one of the composite's.
            explained[key.seen_from(namespace)] = await same_time.explain(
                replace(known[key], target=Target(1 - objective.target.allowed / weight))
            )
        shares = counts_for(objective.key)
        parts = {
            member.seen_from(namespace): {
                k.seen_from(namespace): float(share * w / weights[k]) for k, w in sources(member).items()
            }
            for member, share in shares.items()
        }
        whole = sum(shares.values())
        found = of_members(
            span, explained, parts, {k.seen_from(namespace): float(s / whole) for k, s in shares.items()}
        )
        return found if sum(weights.values()) <= 1 + ROUNDING else replace(found, notes=[*found.notes, _ADDED_UP])

    async def _of_query(self, objective: Objective, query: MetricQuery, span: Span) -> Explanation:
        if not query.has_past:
            raise NoFigures("A metricQuery without {{window}} tells only of one instant.")
        backend, now = self.backend_of(objective)
        sample, thresholds = query_sampler(backend, query), thresholds_of(objective, self.scrape_interval)
        spent, incidents = [], []
        for share in self._shares(objective, span):
            at, allowed = share.wanted.end, float(share.terms.target.allowed)
            if whole := (await sample(range(at, at + 1), share.wanted.seconds)).get(at):
                seconds = objective.window.seconds if share.is_window else share.terms.span.seconds
                budget = IncidentBudget(share.terms.span, share.is_window, allowed * EVENTS_A_SECOND * seconds, False)
                step = max(thresholds.rate_range, min(HOUR, share.time.seconds // 12))
                pieces = await sampled_pieces(
                    sample, Span(share.time.start - LOOK_BACK, share.time.end), step, thresholds.rate_range
                )
                found = await _incidents(
                    pieces, share, Timing(sample, thresholds, usual_ratio(pieces, allowed), allowed)
                )
                incidents += [budget.incident(piece, now - piece.span.end <= thresholds.rate_range) for piece in found]
                spent.append(budget.spent(whole.bad))
        if not spent:
            raise NoFigures("spec.metricQuery gave nothing for this time.")
        return Explanation(span, sum(spent), _most_costly(incidents))

    async def _of_events(self, objective: Objective, span: Span) -> Explanation:
        backend, now = self.backend_of(objective)
        filler = LedgerFiller(self._record(objective).ledgers.of(objective.ledger_key))
        reader, thresholds = filler.reader(objective, backend, now), thresholds_of(objective, self.scrape_interval)
        progress = TimeBudget(on_progress=lambda share: self.on_progress(objective, min(share, 0.99)))
        counting = _Counting(filler, reader, progress, thresholds)
        sample = event_sampler(backend, reader.indicator, thresholds.scrape_interval)
        spent, incidents, notes, counted = 0.0, [], [], []
        for share in self._shares(objective, span):
            counted.append(wanted := await counting.figures(share.terms, share.wanted))
            if not (wanted.tally and wanted.tally.total > 0):
                continue
            budget, searched = await counting.budget(share, wanted.tally.bad)
            buckets, allowed = counted_buckets(searched), float(share.terms.target.allowed)
            calm = await sampled_pieces(
                sample, Span(searched.window.start - LOOK_BACK, searched.window.start), HOUR // 2
            )
            pieces = [
                p for p in calm if not spans_of(exclusions(self._record(objective).in_force, p.span))
            ] + pieces_of(buckets)
            for piece in await _incidents(
                pieces, share, Timing(sample, thresholds, usual_ratio(pieces, allowed), allowed)
            ):
                around = {part: bucket for part, bucket in buckets.items() if part.overlaps(piece.span)}
                coverage = sum(b.covered for b in around.values()) / max(1, sum(part.seconds for part in around))
                incidents.append(
                    budget.incident(piece, now - piece.span.end <= thresholds.rate_range, min(1, coverage))
                )
            spent += budget.spent(max(0, wanted.tally.bad))
            if budget.is_estimate:
                notes.append(_ESTIMATED)
            if wanted.reliability and wanted.reliability.is_doubtful:
                notes.append(describe_reliability(wanted.reliability)[1])
        if not any(figures.has_data for figures in counted):
            raise NoFigures("No series matches in this time. Check the selectors.")
        self.on_progress(objective, 1)

        incidents, seconds = _most_costly(incidents), sum(figures.counted_seconds for figures in counted)
        coverage = sum((figures.coverage or 0) * figures.counted_seconds for figures in counted) / max(1, seconds)
        if self.finds_causes and reader.indicator.counts_by_series(MINUTE):
            allowed = float(objective.target.allowed)
            search = CauseSearch(backend, reader.indicator, thresholds.rate_range, self.only_labels, allowed)
            for index, incident in enumerate(incidents):
                try:
                    causes = await search.causes(incident.span, [other.span for other in incidents])
                    incidents[index] = replace(incident, causes=causes)
                except Problem as problem:
                    notes.append(f"The causes of an incident could not be looked for. {problem}")
        tally = added(Piece(figures.window, figures.tally) for figures in counted if figures.tally)
        return Explanation(span, spent, incidents, tally, coverage, [*dict.fromkeys(notes)])

    def _record(self, objective: Objective) -> Record:
        return self.records[Key(objective.metadata.namespace, objective.metadata.name)]


@dataclass(frozen=True)
class _Counting:
    """Gives figures of any time, and reads from the backend what the ledger lacks for them."""

    filler: LedgerFiller
    reader: BucketReader
    progress: TimeBudget
    thresholds: Thresholds

    async def figures(self, terms: Terms, part: Span | None = None) -> Figures:
        terms = terms if part in (None, terms.span) else replace(terms, span=part or terms.span, is_rolling=True)
        # For a few hours, raw samples cost the backend far less than the screen does.
        self.reader.profile.is_mostly_plain = terms.span.seconds > LONGEST_RAW
        self.reader.profile.recent_series = FEW_SERIES + 1
        layout = terms.lay_out(Past.at(self.filler.ledger, self.reader.now, {}))
        return figures_of(await self.filler.read(self.reader, layout, self.progress), terms)

    async def budget(self, share: Share, bad: float) -> tuple[IncidentBudget, Figures]:
        """Return the budget, and the figures of the time in which to look for incidents."""
        terms, allowed, reader = share.terms, float(share.terms.target.allowed), self.reader
        unread = sum(run.seconds for run in self.filler.ledger.unread(round_out(terms.span, HOUR)))
        is_plain = terms.span.end <= reader.now and not terms.exclusions
        if is_plain and unread > terms.span.seconds / 2 > share.wanted.seconds:
            async for events, error in estimates(
                reader.backend, reader.indicator, terms.span, self.thresholds.scrape_interval
            ):
                if events > 0 and 100 * bad / (allowed * events) * error / events <= TOLERANCE:
                    return IncidentBudget(
                        terms.span, share.is_window, allowed * events, True, True
                    ), await self._around(share)
        whole = await self.figures(terms)
        return IncidentBudget(terms.span, share.is_window, whole.allowed_bad), whole

    async def _around(self, share: Share) -> Figures:
        """Return those of the wanted time, widened until it begins and ends with a calm hour."""
        span, allowed = round_out(share.wanted, HOUR).within(share.time), float(share.terms.target.allowed)
        while True:
            figures = await self.figures(share.terms, span)
            pieces = pieces_of(counted_buckets(figures))
            first, last = (bad > allowed * total / 2 for _, (bad, total) in (pieces[0], pieces[-1]))
            wider = Span(span.start - (span.seconds if first else 0), span.end + (span.seconds if last else 0))
            if (wider := round_out(wider, HOUR).within(share.time)) == span:
                return figures
            span = wider


async def _incidents(pieces: Sequence[Piece], share: Share, timing: Timing) -> list[Piece]:
    """Return the incidents of the share's time that reach into the wanted part of it, each whole."""
    near, found = Span(share.wanted.start - HOUR, share.wanted.end + HOUR), dict[Span, Piece]()
    runs = {run: pieces[run.start : run.stop] for run in suspicious_runs(pieces, timing.usual, timing.allowed)}
    nearby = [run for run, own in runs.items() if span_of(own).overlaps(near)]
    for run in sorted(nearby, key=lambda run: -added(runs[run]).bad)[: 2 * MOST_INCIDENTS]:
        for stretch in await timing.incidents(pieces, run):
            # Two runs may share the piece between them.
            found |= {piece.span: piece for piece in stretch}
    if timing.usual > timing.allowed and not any(map(share.wanted.overlaps, found)):
        # It has burnt at one pace, so no stretch stands out.
        over = [piece for piece in pieces if piece.tally.bad > timing.allowed * piece.tally.total / 2]
        found = {piece.span: piece for piece in over}
    # A piece across the edge of the time is shared with the budget beyond it.
    cut = ((span.within(share.time), span.seconds, tally) for span, tally in found.values())
    own = [
        Piece(span, Tally(*(n * span.seconds / seconds for n in tally))) for span, seconds, tally in cut if span.seconds
    ]
    wholes = [whole for whole in merge(piece.span for piece in own) if whole.overlaps(share.wanted)]
    return [Piece(whole, added(piece for piece in own if piece.span.overlaps(whole))) for whole in wholes]


def _most_costly(incidents: Iterable[PastIncident]) -> list[PastIncident]:
    return sorted(incidents, key=lambda incident: -incident.spent)[:MOST_INCIDENTS]
