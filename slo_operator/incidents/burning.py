"""Judges the burn alerts' conditions from an evaluation's own counts. It asks only what those leave open."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from slo_operator.alerts.thresholds import Threshold, Thresholds, first_met
from slo_operator.backend import Backend, computed
from slo_operator.budget import Piece, Tally, added, after, span_of
from slo_operator.counting.bucket import Group
from slo_operator.counting.reader import BucketReader
from slo_operator.figures import Burn, Figures
from slo_operator.incidents.explanation import causes_by_member
from slo_operator.incidents.timing import (
    Sample,
    Timing,
    continues,
    event_sampler,
    find_onset,
    query_sampler,
    sampled_pieces,
)
from slo_operator.indicators.metric_query import MetricQuery
from slo_operator.indicators.terms import TERM_LABEL, tagged
from slo_operator.ledger.filling import LOOKS_AT_RECENT
from slo_operator.ledger.past import Past, pieces_by_group
from slo_operator.maintenance import exclusions
from slo_operator.objective import Objective
from slo_operator.spending import error_ratio, ratio_since
from slo_operator.times import Span


def burn_of_members(
    figures: Figures, thresholds: Thresholds, burns: Iterable[Burn], known_start: int | None, now: int
) -> Burn | None:
    """`burns` are those of the members."""
    if (met := first_met(thresholds.each, partial(error_ratio, figures))) is None:
        return None
    # A member that has burnt slowly for days did not begin an outage.
    starts = sorted((not (burn.is_fast and met.is_fast), burn.span.start) for burn in burns)
    start = starts[0][1] if starts else known_start or now - met.long
    weights = {name: float(weight) for name, (weight, _) in figures.members.items()}
    spent = {name: weights[name] * ratio_since(member, start) for name, (_, member) in figures.members.items()}
    return replace(_burn(figures, met, Span(start, now)), causes=tuple(causes_by_member(spent, weights)))


def _burn(figures: Figures, threshold: Threshold, span: Span) -> Burn:
    return Burn(threshold.is_fast, span, 100 * ratio_since(figures, span.start) / float(figures.budget.target.allowed))


async def burn_of_events(
    objective: Objective, thresholds: Thresholds, figures: Figures, reader: BucketReader, known_start: int | None
) -> Burn | None:
    past = figures.past
    assert past
    size, now = len(past.ledger.groups), past.until
    is_calm = await computed(size, lambda: past.worst_ratio(thresholds.longest_short)) <= thresholds.calm
    if is_calm or exclusions(past.maintenance, Span(now - 1, now)):
        return None
    places = [objective.group_by.index(label) for label in objective.alert_group_by]
    groups = await computed(size, lambda: pieces_by_group(past.lately(thresholds.longest), places))
    age = now - min((pieces[0].span.start for pieces in groups.values() if pieces), default=now)
    # Its own profile, since these odd spans say nothing about the routine ones.
    ranges = _Ranges(replace(reader, profile=replace(reader.profile, begun=None)), places, groups, age)
    for threshold in thresholds.each:
        for group in await computed(size, partial(ranges.suspects, threshold)):
            if await ranges.is_met(threshold, group):
                labels = tuple(zip(objective.alert_group_by, group, strict=False))
                sample = event_sampler(reader.backend, reader.indicator, thresholds.scrape_interval, labels)
                return _burn(
                    figures, threshold, await _dated(objective, thresholds, groups[group], sample, known_start)
                )
    return None


@dataclass(frozen=True)
class _Ranges:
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
        counts = after(self.groups[group], self.reader.now - threshold.long)
        if round(counts.total) < threshold.fewest_events or round(counts.bad) < threshold.fewest_bad:
            return False
        for seconds in (threshold.long, threshold.short):
            is_open = self._bounds(threshold, group, seconds)[0] <= threshold.error_ratio
            if is_open and await self._exact(threshold, group, seconds) <= threshold.error_ratio:
                return False
        return True

    def _bounds(self, threshold: Threshold, group: Group, seconds: int) -> tuple[float, float]:
        """The error ratio without the bad events of the piece that the range begins in, and with all of them."""
        start = self.reader.now - seconds
        pieces = [piece for piece in self.groups[group] if piece.span.end > start]
        total, sure = after(pieces, start).total, added(piece for piece in pieces if piece.span.start >= start).bad
        low, high = (self._ratio(threshold, seconds, Tally(bad, total)) for bad in (sure, added(pieces).bad))
        return low, high

    async def _exact(self, threshold: Threshold, group: Group, seconds: int) -> float:
        start = self.reader.now - seconds
        pieces = [piece for piece in self.groups[group] if piece.span.end > start]
        edge = Span(start, pieces[0].span.end)
        if edge not in self._edges:
            bucket = await self.reader.read_one(edge, looks=LOOKS_AT_RECENT)
            self._edges[edge] = pieces_by_group({edge: bucket}, self.places if group else ())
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
    figures: Figures,
    query: MetricQuery,
    backend: Backend,
    known_start: int | None,
) -> tuple[Burn | None, Figures]:
    """The figures' past has the longest of the short ranges, in which any burn shows. It gains what is asked here."""
    now, reach = figures.through, thresholds.longest_short
    ratios = {reach: error_ratio(figures, reach)}
    least = min(
        one.error_ratio * min(1, (one.long if one.long <= reach else one.short) / reach) for one in thresholds.each
    )
    # Halved, since the bad time may have had less than its share of the traffic.
    if ratios[reach] <= least / 2:
        return None, figures

    async def with_ranges(ranges: set[int]) -> Figures:
        terms = {str(s): f"min(({query.query.over(s)}) > -Inf)" for s in ranges - ratios.keys()}
        answer = await backend.instant(tagged(terms), now) if terms else []
        ratios.update(dict.fromkeys(map(int, terms), 0.0))
        ratios.update({int(s.labels[TERM_LABEL]): min(max(1 - s.value, 0), 1) for s in answer})
        return replace(figures, past=Past.of_ratios(ratios, now))

    figures = await with_ranges({seconds for one in thresholds.each for seconds in (one.long, one.short)})
    if (met := first_met(thresholds.each, ratios.__getitem__)) is None:
        return None, figures
    span = Span(known_start or now, now)
    if known_start is None:
        sample, step = query_sampler(backend, query), max(thresholds.rate_range, thresholds.longest // 72)
        pieces = await sampled_pieces(sample, Span(now - thresholds.longest, now), step, thresholds.rate_range)
        span = await _dated(objective, thresholds, pieces, sample, None) if pieces else Span(now - met.long, now)
    figures = await with_ranges({max(thresholds.rate_range, min(now - span.start, figures.window.seconds))})
    return _burn(figures, met, span), figures
