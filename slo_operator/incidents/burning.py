"""Judges the burn alerts' conditions from an evaluation's own counts. It asks only what those leave open."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from slo_operator.alerts.thresholds import Threshold, Thresholds, first_met
from slo_operator.backend import Backend, computed, steps_in
from slo_operator.budget import Tally
from slo_operator.counting.bucket import Group
from slo_operator.counting.reader import BucketReader
from slo_operator.figures import Burn, KnownRatios, OngoingBurn, Outcome, RecentPast
from slo_operator.incidents.explanation import causes_by_member
from slo_operator.incidents.timeline import Piece, added, span_of
from slo_operator.incidents.timing import Sample, Timing, continues, event_sampler, find_onset, query_sampler
from slo_operator.indicators.composite import Composite
from slo_operator.indicators.metric_query import MetricQuery
from slo_operator.indicators.terms import TERM_LABEL, tagged
from slo_operator.ledger.filling import LOOKS_AT_RECENT
from slo_operator.ledger.past import CountedPast, pieces_by_group, within
from slo_operator.objective import Objective
from slo_operator.spans import Span

# A composite's burn, from those of its members.


@dataclass(frozen=True, slots=True)
class WeightedPast:
    members: Mapping[str, tuple[float, RecentPast]]

    def error_ratio(self, seconds: int) -> float:
        return sum(weight * past.error_ratio(seconds) for weight, past in self.members.values())

    def budget_ratio_since(self, time: int) -> float:
        return sum(weight * past.budget_ratio_since(time) for weight, past in self.members.values())

    def overspent_since(self) -> None:
        return None


def with_burn(
    outcome: Outcome,
    composite: Composite,
    outcome_of: Callable[[str], Outcome | None],
    thresholds: Iterable[Threshold],
    known_start: int | None,
) -> Outcome:
    """As in the rules, a member without an error ratio counts as free of errors."""
    if not (figures := outcome.figures) or not (now := outcome.at):
        return outcome
    weights = {name: float(weight / composite.total_weight) for name, weight in composite.weights.items()}
    burns = {
        name: own.figures.burn for name in weights if (own := outcome_of(name)) and own.figures and own.figures.burn
    }
    past, ongoing = WeightedPast({name: (weights[name], burn.past) for name, burn in burns.items()}), None
    if met := first_met(thresholds, past.error_ratio):
        burning = [burn.ongoing for burn in burns.values() if burn.ongoing]
        # A member that has burnt slowly for days did not begin an outage.
        starts = [one.span.start for one in burning if one.is_fast and met.is_fast] or [
            one.span.start for one in burning
        ]
        start = min(starts) if starts else known_start or now - met.long
        spent = {name: weight * own.budget_ratio_since(start) for name, (weight, own) in past.members.items()}
        percent = 100 * sum(spent.values()) / float(figures.budget.target.allowed)
        ongoing = OngoingBurn(met.is_fast, Span(start, now), percent, tuple(causes_by_member(spent, weights)))
    return replace(outcome, figures=replace(figures, burn=Burn(past, ongoing)))


class AlertContext(NamedTuple):
    scrape_interval: float = 30
    incident_start: int | None = None
    """Of the incident that the status shows."""


DEFAULT_ALERTING = AlertContext()


async def burn_of_events(
    objective: Objective, thresholds: Thresholds, past: CountedPast, reader: BucketReader, known_start: int | None
) -> Burn:
    size, now = len(past.ledger.groups), past.now
    is_calm = await computed(size, lambda: past.worst_ratio(thresholds.longest_short)) <= thresholds.calm
    if is_calm or past.last_hour.is_excluded(Span(now - 1, now)):
        return Burn(past)
    places = [objective.group_by.index(label) for label in objective.alert_group_by]
    groups = await computed(size, lambda: pieces_by_group(past.buckets(thresholds.longest), places))
    age = now - min((pieces[0].span.start for pieces in groups.values() if pieces), default=now)
    # Its own profile, since these odd spans say nothing about the routine ones.
    ranges = _Ranges(past, replace(reader, profile=replace(reader.profile, begun=None)), places, groups, age)
    for threshold in thresholds.each:
        for group in await computed(size, partial(ranges.suspects, threshold)):
            if await ranges.is_met(threshold, group):
                labels = tuple(zip(objective.alert_group_by, group, strict=False))
                sample = event_sampler(reader.backend, reader.indicator, thresholds.scrape_interval, labels)
                span = await _dated(objective, thresholds, groups[group], sample, known_start)
                spent = 100 * past.budget_ratio_since(span.start) / float(objective.target.allowed)
                return Burn(past, OngoingBurn(threshold.is_fast, span, spent))
    return Burn(past)


@dataclass(frozen=True)
class _Ranges:
    past: CountedPast
    reader: BucketReader
    places: Sequence[int]
    groups: dict[Group, list[Piece]]
    age: int
    """The seconds since the first data."""
    _edges: dict[Span, dict[Group, list[Piece]]] = field(default_factory=dict)

    def suspects(self, threshold: Threshold) -> list[Group]:
        """The groups that may meet it, the worst first."""
        highest = {
            group: min(self._bounds(threshold, group, seconds)[1] for seconds in (threshold.long, threshold.short))
            for group in self.groups
        }
        return sorted((group for group in highest if highest[group] > threshold.error_ratio), key=lambda g: -highest[g])

    async def is_met(self, threshold: Threshold, group: Group) -> bool:
        counts = within(self.groups[group], self.past.now - threshold.long)
        if round(counts.total) < threshold.fewest_events or round(counts.bad) < threshold.fewest_bad:
            return False
        for seconds in (threshold.long, threshold.short):
            is_open = self._bounds(threshold, group, seconds)[0] <= threshold.error_ratio
            if is_open and await self._exact(threshold, group, seconds) <= threshold.error_ratio:
                return False
        return True

    def _bounds(self, threshold: Threshold, group: Group, seconds: int) -> tuple[float, float]:
        """The error ratio without the bad events of the piece that the range begins in, and with all of them."""
        start = self.past.now - seconds
        pieces = [piece for piece in self.groups[group] if piece.span.end > start]
        total, sure = within(pieces, start).total, added(piece for piece in pieces if piece.span.start >= start).bad
        low, high = (self._ratio(threshold, seconds, Tally(bad, total)) for bad in (sure, added(pieces).bad))
        return low, high

    async def _exact(self, threshold: Threshold, group: Group, seconds: int) -> float:
        start = self.past.now - seconds
        pieces = [piece for piece in self.groups[group] if piece.span.end > start]
        edge = Span(start, pieces[0].span.end)
        if edge not in self._edges:
            bucket = await self.reader.read_one(edge, looks=LOOKS_AT_RECENT)
            self._edges[edge] = pieces_by_group([(edge, bucket)], self.places if group else ())
        return self._ratio(threshold, seconds, added([*self._edges[edge].get(group, ()), *pieces[1:]]))

    def _ratio(self, threshold: Threshold, seconds: int, tally: Tally) -> float:
        """As in the rules, a long range counts the time before the first data as free of errors."""
        share = min(1, self.age / seconds) if threshold.is_eased and seconds == threshold.long else 1
        return share * tally.bad / tally.total if tally.total > 0 else 0


async def _dated(
    objective: Objective, thresholds: Thresholds, pieces: Sequence[Piece], sample: Sample, known_start: int | None
) -> Span:
    """Its start is looked for only once."""
    allowed = float(objective.target.allowed)
    onset = find_onset(pieces, thresholds, allowed)
    rough = span_of(pieces[onset.run.start : onset.run.stop])
    if known_start is not None and known_start < pieces[-1].span.end and continues(pieces, onset, known_start):
        return Span(known_start, rough.end if rough.end > known_start else pieces[-1].span.end)
    if len(pieces) == 1:
        # With no other piece to go by, the burn's own errors would pass for the usual ones.
        pieces = await Timing(sample, thresholds, 0, allowed).refined(pieces)
        onset = find_onset(pieces, thresholds, allowed)
    found = await Timing(sample, thresholds, onset.usual, allowed).incidents(pieces, onset.run)
    first = pieces[onset.run.start].span
    latest = rough.end if onset.is_sharp else first.end
    return Span(min(found[0][0].span.start, latest - 1) if found else first.start, rough.end)


async def burn_of_query(
    objective: Objective,
    thresholds: Thresholds,
    indicator: MetricQuery,
    backend: Backend,
    past: KnownRatios,
    known_start: int | None,
) -> Burn:
    """`past` has the longest of the short ranges, in which any burn shows."""
    now, reach = past.now, thresholds.longest_short
    least = min(
        one.error_ratio * min(1, (one.long if one.long <= reach else one.short) / reach) for one in thresholds.each
    )
    # Halved, since the bad time may have had less than its share of the traffic.
    if past.error_ratio(reach) <= least / 2:
        return Burn(past)

    async def with_ranges(known: KnownRatios, ranges: set[int]) -> KnownRatios:
        terms = {str(s): f"min(({indicator.query.over(s)}) > -Inf)" for s in ranges - known.ratios.keys()}
        answer = await backend.instant(tagged(terms), now) if terms else []
        found = dict.fromkeys(map(int, terms), 0.0) | {
            int(s.labels[TERM_LABEL]): min(max(1 - s.value, 0), 1) for s in answer
        }
        return replace(known, ratios={**known.ratios, **found})

    past = await with_ranges(past, {seconds for one in thresholds.each for seconds in (one.long, one.short)})
    if (met := first_met(thresholds.each, past.error_ratio)) is None:
        return Burn(past)
    span = Span(known_start or now, now)
    if known_start is None:
        sample, step = query_sampler(backend, indicator), max(thresholds.rate_range, thresholds.longest // 72)
        sampled = await sample(steps_in(Span(now - thresholds.longest, now), step), step)
        pieces = [Piece(Span(time - step, time), tally) for time, tally in sorted(sampled.items())]
        if pieces and (rest := now - pieces[-1].span.end):
            newest = await sample(range(now, now + 1), seconds := max(rest, thresholds.rate_range))
            pieces += [Piece(Span(now - rest, now), Tally(*(n * rest / seconds for n in t))) for t in newest.values()]
        span = await _dated(objective, thresholds, pieces, sample, None) if pieces else Span(now - met.long, now)
    past = await with_ranges(past, {max(thresholds.rate_range, min(now - span.start, past.window_seconds))})
    spent = 100 * past.budget_ratio_since(span.start) / float(objective.target.allowed)
    return Burn(past, OngoingBurn(met.is_fast, span, spent))
