"""Judges the burn alerts' conditions from an evaluation's own counts. It asks only what those leave open."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from slo_operator.alerts.plan import MOST_GROUP_ALERTS, MOST_RETROACTIVE
from slo_operator.alerts.thresholds import Threshold, Thresholds, first_met
from slo_operator.backend import Backend, computed
from slo_operator.budget import Piece, Tally, added, after, span_of
from slo_operator.counting.bucket import Bucket, Group
from slo_operator.counting.reader import BucketReader
from slo_operator.figures import Burn, BurnVerdict, Figures, FiringAlert, Outcome
from slo_operator.incidents.explanation import causes_by_member
from slo_operator.incidents.lag import Lag, find_lag, makes_up_for_earlier
from slo_operator.incidents.pace import YOUNG, beginning_of, read_steps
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
from slo_operator.ledger.past import Past, pieces_by_group, pieces_of
from slo_operator.maintenance import exclusions, spans_of
from slo_operator.objective import Objective
from slo_operator.spending import error_ratio, ratio_since
from slo_operator.times import MINUTE, Span, merge

# Only what follows tells a burst from a faulty sample. Fewer bad events than this need no such wait.
_HANDFUL = 10
# With more groups, reading all their series again to place a range's start would take seconds, and as many alerts as
# this are one alert.
_MANY_GROUPS = 500
_TOTAL: Group = ()


@dataclass(slots=True)
class AlertMemory:
    """What evaluations have found out about an SLO's series, so that it is asked for only once an hour."""

    lag: Lag | None = None
    lag_checked: object = None
    scrape_interval: float | None = None
    scrapes_checked: int = 0
    met: Collection[tuple[bool, Group]] = ()
    """What met a threshold last time, by whether it is the page."""


def burn_of_members(
    objective: Objective,
    figures: Figures,
    thresholds: Thresholds,
    members: Collection[Outcome],
    known_start: int | None,
    now: int,
) -> tuple[Burn | None, BurnVerdict | None]:
    """There is no verdict while a member has none, or waits to see whether its last minutes are true."""
    ratio, allowed = partial(error_ratio, figures), float(figures.budget.target.allowed)
    verdicts = [own.verdict for own in members if own.verdict and (own.burning or not own.verdict.looks_bad)]
    verdict = None
    if len(verdicts) == len(members):
        # A metricQuery that does not burn has been asked for only one of its ranges.
        is_complete = all(source.tally is not None for _, source in figures.sources)
        verdict = BurnVerdict(min(own.at for own in verdicts), _firing(thresholds, ratio, allowed), is_complete)
    if (met := first_met(thresholds.each, ratio)) is None:
        return None, verdict
    # A member that has burnt slowly for days did not begin an outage.
    burns = [own.burning for own in members if own.burning]
    starts = sorted((not (burn.is_fast and met.is_fast), burn.span.start) for burn in burns)
    start = starts[0][1] if starts else known_start or now - met.long
    named = {key.seen_from(objective.metadata.namespace): member for key, member in figures.members.items()}
    weights = {name: float(weight) for name, (weight, _) in named.items()}
    spent = {name: weights[name] * ratio_since(member, start) for name, (_, member) in named.items()}
    return replace(_burn(figures, met, Span(start, now)), causes=causes_by_member(spent, weights)), verdict


def _firing(thresholds: Thresholds, ratio: Callable[[int], float], allowed: float) -> tuple[FiringAlert, ...]:
    each = (first_met((one for one in thresholds.each if one.is_fast is fast), ratio) for fast in (True, False))
    return tuple(FiringAlert(met.is_fast, (), ratio(met.long) / allowed) for met in each if met)


def _is_about_to_be_met(thresholds: Thresholds, long: float, pace: float) -> bool:
    """Whether an outage takes the fastest page's long range over its threshold before the rules could hear of it."""
    page = thresholds.each[0]
    share = thresholds.rate_range / page.long
    is_outage = pace > 1 / 2 or pace * share > long / 2
    return is_outage and long + (pace - long) * min(2 * share, 1 / 15) > page.error_ratio


def _burn(figures: Figures, threshold: Threshold, span: Span, *, is_imminent: bool = False) -> Burn:
    spent = 100 * ratio_since(figures, span.start) / float(figures.budget.target.allowed)
    return Burn(threshold.is_fast, span, spent, is_imminent=is_imminent)


async def burn_of_events(
    objective: Objective,
    thresholds: Thresholds,
    figures: Figures,
    reader: BucketReader,
    known_start: int | None,
    memory: AlertMemory,
) -> tuple[Burn | None, BurnVerdict]:
    past = figures.past
    assert past
    size, now = len(past.ledger.groups), past.until
    is_calm = await computed(size, lambda: past.worst_ratio(thresholds.longest_short)) <= thresholds.calm
    # The ruler may have samples that have not reached this backend, so without any the verdict silences nothing.
    is_complete = (newest := past.recent.get(past.newest[-1])) is None or newest.has_data
    if is_calm or spans_of(exclusions(past.maintenance, Span(now - 1, now))):
        memory.met = ()
        return None, BurnVerdict(now, is_complete=is_complete)
    ranges = await computed(size, partial(_Ranges, objective, thresholds, past, reader, memory))
    # By whether it is the page, and by group. The most urgent comes first.
    met: dict[tuple[bool, Group], tuple[Threshold, float]] = {}
    for place, threshold in enumerate(thresholds.each):
        for group in await computed(size, partial(ranges.suspects, place, threshold.long)):
            if sum(fast is threshold.is_fast and bool(own) for fast, own in met) > ranges.most_alerts:
                break
            own = ranges.thresholds_of(group).each[place]
            if (own.is_fast, group) not in met and (ratio := await ranges.ratio_if_met(own, group)):
                met[own.is_fast, group] = own, ratio * threshold.error_ratio / own.error_ratio
    page, memory.met = thresholds.each[0], set(met)
    unpaged = [g for g in await computed(size, partial(ranges.suspects, 0, page.short)) if (True, g) not in met]
    rising = [group for group in unpaged[: ranges.most_alerts] if await ranges.looks_bad(group)]
    imminent = [group for group in rising if await ranges.is_imminent(group)]

    def labels_of(group: Group) -> tuple[tuple[str, str], ...]:
        return tuple(zip(objective.alert_group_by, group, strict=False))

    firing = [
        FiringAlert(fast, labels_of(group), ratio / float(objective.target.allowed))
        for fast in (True, False)
        for group, ratio in ranges.alerts(fast, {g: own for (its, g), (_, own) in met.items() if its is fast}).items()
    ]
    if any(alert.is_fast and not alert.labels for alert in firing) and ranges.judges_each:
        rising, imminent = [], []
    verdict = BurnVerdict(now, tuple(firing), is_complete, looks_bad=bool(rising), is_page_imminent=bool(imminent))
    if not ranges.knows_its_groups:
        verdict = BurnVerdict(now, is_complete=False)
    is_imminent = bool(imminent) and not any(fast for fast, _ in met)
    worst = [(page, imminent[0])] if is_imminent else [(one, group) for (_, group), (one, _) in met.items()]
    if not worst:
        return None, verdict
    threshold, group = worst[0]
    sample = event_sampler(reader.backend, reader.indicator, thresholds.scrape_interval, labels_of(group))
    span = await _dated(objective, thresholds, ranges.pieces(group), sample, known_start)
    pace = None
    if now - span.start <= YOUNG and (timed := await ranges.first_minutes(threshold, group, span.start)):
        start, pace = timed
        # Once it is shown, the start names the incident.
        span = span if span.start == known_start else Span(min(start, span.end - 1), span.end)
    return replace(_burn(figures, threshold, span, is_imminent=is_imminent), pace=pace), verdict


class _Ranges:
    """The counts of each alert group over the ranges that end now. The group () is the total."""

    def __init__(
        self, objective: Objective, thresholds: Thresholds, past: Past, reader: BucketReader, memory: AlertMemory
    ) -> None:
        self._thresholds, self._past, self._memory, self._now = thresholds, past, memory, past.until
        # Its own profile, since these odd spans say nothing about the routine ones.
        self._reader = replace(reader, profile=replace(reader.profile, begun=None))
        self._places = _places(objective)
        self._read: dict[Span, dict[Group, Tally]] = {}
        self._objective, self._group_by = objective, objective.alert_group_by
        self._has_many = len(past.ledger.groups) > _MANY_GROUPS
        self._by_range: dict[int, dict[Group, Tally]] = {}
        self._pieces = {_TOTAL: pieces_of(past.lately(thresholds.longest))}
        self._by_target = {target: thresholds.of_target(target) for target, _ in thresholds.scales}
        self.knows_its_groups = not self._places or past.has_groups(thresholds.longest)
        self.judges_each = objective.agreement.judges_each and bool(self._places)
        self.most_alerts = MOST_GROUP_ALERTS if self.judges_each else _MANY_GROUPS
        is_grouped = bool(self._places) and self.knows_its_groups
        is_unmatched = is_grouped and self._is_unmatched()
        self._judges_total = not is_grouped or is_unmatched or self.judges_each
        self._judges_groups = is_grouped and not (is_unmatched and reader.indicator.part_is_good)
        counted = (piece for piece in self._pieces[_TOTAL] if not is_grouped or any(piece.tally))
        self._age = self._now - next((piece.span.start for piece in counted), self._now)
        # As in the rules, the errors of the first minutes after maintenance belong to it.
        aftermath = thresholds.rate_range + min(MINUTE, thresholds.rate_range)
        ends = [
            span.end for span in spans_of(exclusions(past.maintenance, Span(self._now - thresholds.longest, self._now)))
        ]
        self._aftermaths = merge(Span(end, min(end + aftermath, self._now)) for end in ends[-MOST_RETROACTIVE:])

    def thresholds_of(self, group: Group) -> Thresholds:
        target = self._objective.agreement.target_of(dict(zip(self._group_by, group, strict=False)))
        return self._by_target[target] if target else self._thresholds

    def pieces(self, group: Group) -> list[Piece]:
        if group not in self._pieces:
            own = self._past.of_groups(tuple(zip(self._group_by, group, strict=True)))
            self._pieces[group] = [p for p in pieces_of(own.lately(self._thresholds.longest)) if any(p.tally)]
        return self._pieces[group]

    def suspects(self, place: int, long: int) -> list[Group]:
        """Return the total and then the worst groups that may be over a threshold in its short range and `long`."""
        threshold, found = self._thresholds.each[place], {}
        if self._judges_groups and (over := self._over(place, threshold.short)):
            counts, in_maintenance = self._quick_counts(threshold.long, over), self._in_maintenance()
            over = {g: own for g, own in over.items() if counts.get(g, Tally()).bad >= threshold.fewest_bad - 0.5}
            both = ((group, min(ratio, over.get(group, 0))) for group, ratio in self._over(place, long, over).items())
            found = {group: ratio for group, ratio in both if ratio and not in_maintenance(group)}
        highest = (self._bounds(threshold, _TOTAL, seconds)[1] for seconds in (long, threshold.short))
        total = [_TOTAL] if self._judges_total and min(highest) > threshold.error_ratio else []
        return [*total, *sorted(found, key=lambda group: -found[group])]

    def alerts(self, is_fast: bool, met: Mapping[Group, float]) -> Mapping[Group, float]:
        """Return the alerts of what has met a threshold. As in the rules, a broad outage is one, without labels."""
        groups = {group: ratio for group, ratio in met.items() if group}
        if not groups or (len(groups) <= self.most_alerts and not self.judges_each):
            return met
        if len(groups) <= self.most_alerts and not self._is_broad(is_fast):
            return groups
        return {_TOTAL: met.get(_TOTAL) or max(groups.values())}

    def _is_broad(self, is_fast: bool) -> bool:
        return any(
            self._bounds(threshold, _TOTAL, seconds)[1] > threshold.error_ratio
            and len(self._over(place, seconds)) > MOST_GROUP_ALERTS
            for place, threshold in enumerate(self._thresholds.each)
            if threshold.is_fast is is_fast
            for seconds in (threshold.short, threshold.long)
        )

    def _over(self, place: int, seconds: int, among: Collection[Group] | None = None) -> dict[Group, float]:
        """Return the groups whose range may be over a threshold, with how many times."""
        found, usual = {}, self._thresholds.each[place].error_ratio
        for group, (bad, total) in self._quick_counts(seconds, among).items():
            limit = self.thresholds_of(group).each[place].error_ratio if self._by_target else usual
            if bad > limit * total:
                found[group] = (min(1, bad / total) if total > 0 else 1) / limit
        return found

    def _quick_counts(self, seconds: int, among: Collection[Group] | None = None) -> dict[Group, Tally]:
        """Return those of the groups with bad events, all at once, so that only a few need their pieces."""
        if seconds in self._by_range:
            return self._by_range[seconds]
        if len(self._places) < len(self._objective.group_by):
            # An alert's group is several of the ledger's, of which some have only its good events.
            failing = {
                tuple(g[place] for place in self._places) for g in self._past.by_group(seconds, None, at_most=True)
            }
            whole = {
                group: added(p for p in self.pieces(group) if p.span.end > self._now - seconds) for group in failing
            }
            counts = {g: Tally(own.bad, after(self.pieces(g), self._now - seconds).total) for g, own in whole.items()}
            return self._by_range.setdefault(seconds, counts)
        counts = self._past.by_group(seconds, among, at_most=not self._has_many)
        return counts if among is not None else self._by_range.setdefault(seconds, counts)

    def _is_unmatched(self) -> bool:
        past = self._past
        groups = set(past.ledger.groups).union(*(bucket.groups or () for bucket in past.recent.values()))
        if not any("" in group for group in groups):
            return False
        unlabelled = {own: Tally() for group in groups if "" in (own := tuple(group[place] for place in self._places))}
        return _is_unmatched(unlabelled | self._quick_counts(self._thresholds.longest))

    def _in_maintenance(self) -> Callable[[Group], bool]:
        matches = [set(one.groups) for one in exclusions(self._past.maintenance, Span(self._now - 1, self._now))]
        return lambda group: any(match <= set(zip(self._group_by, group, strict=True)) for match in matches)

    async def ratio_if_met(self, threshold: Threshold, group: Group) -> float | None:
        """Return the error ratio of the long range, if the group meets the threshold."""
        highest = (self._bounds(threshold, group, seconds)[1] for seconds in (threshold.long, threshold.short))
        if not self._has_enough(threshold, group) or min(highest) <= threshold.error_ratio:
            return None
        if (ratio := await self._ratio_over(threshold, group, threshold.long)) <= threshold.error_ratio:
            return None
        if await self._ratio_over(threshold, group, threshold.short) <= threshold.error_ratio:
            return None
        seconds, unsettled = await self._unsettled(threshold, group)
        for length in (threshold.long, threshold.short) if seconds else ():
            # The range as it was before those seconds, and what is left of it now.
            tallies = [await self._last(group, length + earlier) for earlier in (seconds, 0)]
            settled = (Tally(bad - unsettled.bad, total - unsettled.total) for bad, total in tallies)
            if all(self._ratio(threshold, length, tally) <= threshold.error_ratio for tally in settled):
                return None
        return ratio

    async def looks_bad(self, group: Group) -> bool:
        bad, total = await self._last(group, self._thresholds.rate_range)
        return bad > self.thresholds_of(group).each[0].error_ratio * total > 0

    async def is_imminent(self, group: Group) -> bool:
        thresholds = self.thresholds_of(group)
        page, (bad, total) = thresholds.each[0], await self._last(group, self._thresholds.rate_range)
        return (
            self._has_enough(page, group)
            and await self._ratio_over(page, group, page.short) > page.error_ratio
            and _is_about_to_be_met(thresholds, await self._ratio_over(page, group, page.long), bad / total)
            and not await self._may_be_a_faulty_sample(group)
            and not await self._lag()
        )

    async def first_minutes(
        self, threshold: Threshold, group: Group, near: int
    ) -> tuple[int, tuple[Tally, int]] | None:
        """Return when a burn began that began near that time, and its pace in all groups."""
        since, raw = near - self._thresholds.rate_range, self._reader.indicator.raw
        if raw is None or self._has_many or exclusions(self._past.maintenance, Span(since, self._now)):
            return None
        steps = await read_steps(self._reader, since, self._thresholds.scrape_interval)
        own = pieces_by_group(steps, self._places).get(group, []) if group else pieces_of(steps)
        if (found := beginning_of(own, threshold.error_ratio / 2, self._thresholds.scrape_interval)) is None:
            return None
        return found.start, (added(p for p in pieces_of(steps) if p.span.overlaps(found.steady)), found.steady.seconds)

    async def _unsettled(self, threshold: Threshold, group: Group) -> tuple[int, Tally]:
        """Return the newest seconds whose bad events may yet turn out otherwise, and what to leave out for them."""
        if lag := await self._lag():
            under_way = min((await self._last(group, lag.seconds)).total, 2 * lag.backlog)
            return lag.seconds, Tally(under_way, under_way)
        if (threshold.is_fast, group) in self._memory.met:
            # Its errors have been found real. A missed scrape must not take the alert back and send it again.
            return 0, Tally()
        seconds, needed = self._thresholds.rate_range, after(self.pieces(group), self._now - threshold.long).total
        fewest = max(_HANDFUL, threshold.error_ratio * needed / 2)
        may_be_sudden = added(p for p in self.pieces(group) if p.span.end > self._now - seconds).bad > fewest
        if (
            may_be_sudden
            and (newest := await self._last(group, seconds)).bad > fewest
            and await self._may_be_a_faulty_sample(group)
        ):
            return seconds, newest
        return 0, Tally()

    async def _may_be_a_faulty_sample(self, group: Group) -> bool:
        """Such a sample adds bad events in one step and takes no good ones away. An outage does otherwise."""
        seconds, two_scrapes = self._thresholds.rate_range, math.ceil(2 * self._thresholds.scrape_interval)
        (bad, total), both = await self._last(group, seconds), await self._last(group, 2 * seconds)
        good, bad_before = total - bad, both.bad - bad
        good_before = both.total - total - bad_before
        if good <= 0 or bad_before > bad / 2 or good_before - good >= (bad - bad_before) / 2:
            return False
        newest = await self._last(group, two_scrapes)
        # A missed scrape moves events from one of those spans to the other, so the usual rate has a say too.
        longer = max(1, min(self._age, self._thresholds.each[0].long))
        usual = after(self.pieces(group), self._now - longer)
        missing = (usual.total - usual.bad) * two_scrapes / longer - (newest.total - newest.bad)
        is_outage = newest.bad > 0 and missing >= bad / 2
        is_still_growing = bad * two_scrapes / seconds / 2 <= newest.bad <= 0.8 * bad
        return not (is_outage or is_still_growing)

    async def _lag(self) -> Lag | None:
        """Look once an hour, and when a first sign of a lag is among the closed slices."""
        memory, past = self._memory, self._past
        signs = [piece.span for piece in pieces_of(past.recent) if makes_up_for_earlier(piece)]
        check = past.closed.hours, past.closed.slices if signs and not memory.lag else 0
        if self._reader.indicator.may_count_good_later and memory.lag_checked != check:
            memory.lag, memory.lag_checked = await find_lag(self._reader), check
        return memory.lag

    def _has_enough(self, threshold: Threshold, group: Group) -> bool:
        counts = after(self.pieces(group), self._now - threshold.long)
        return round(counts.total) >= threshold.fewest_events and round(counts.bad) >= threshold.fewest_bad

    def _bounds(self, threshold: Threshold, group: Group, seconds: int) -> tuple[float, float]:
        """The error ratio without the bad events of the piece that the range begins in, and with all of them."""
        start = self._now - seconds
        pieces = [piece for piece in self.pieces(group) if piece.span.end > start]
        total, sure = after(pieces, start).total, added(piece for piece in pieces if piece.span.start >= start).bad
        low, high = (self._ratio(threshold, seconds, Tally(bad, total)) for bad in (sure, added(pieces).bad))
        return low, high

    async def _ratio_over(self, threshold: Threshold, group: Group, seconds: int) -> float:
        """The backend is asked only if the pieces leave open on which side of the threshold it lies."""
        if self._aftermaths or self._bounds(threshold, group, seconds)[0] <= threshold.error_ratio:
            return self._ratio(threshold, seconds, await self._last(group, seconds))
        return self._ratio(threshold, seconds, after(self.pieces(group), self._now - seconds))

    async def _last(self, group: Group, seconds: int) -> Tally:
        """Return the exact counts of so many seconds."""
        span = Span(self._now - seconds, self._now)
        pieces = [piece for piece in self.pieces(group) if piece.span.end > span.start]
        bad, total = after(pieces, span.start)
        if self._has_many:
            return Tally(bad, total)
        if pieces and pieces[0].span.start < span.start and pieces[0].tally.bad:
            edge = await self._counted(group, Span(span.start, pieces[0].span.end))
            bad, total = edge.plus(added(pieces[1:]))
        for aftermath in self._aftermaths:
            if aftermath.overlaps(span) and any(p.tally.bad > 0 and p.span.overlaps(aftermath) for p in pieces):
                bad -= (await self._counted(group, aftermath.within(span))).bad
        return Tally(bad, total)

    async def _counted(self, group: Group, span: Span) -> Tally:
        if span not in self._read:
            bucket = await self._reader.read_one(span, looks=LOOKS_AT_RECENT)
            groups = pieces_by_group({span: bucket}, self._places)
            self._read[span] = {own: added(pieces) for own, pieces in groups.items()} | {(): bucket.tally}
        return self._read[span].get(group, Tally())

    def _ratio(self, threshold: Threshold, seconds: int, tally: Tally) -> float:
        """As in the rules, a long range counts the time before the first data as free of errors."""
        share = min(1, self._age / seconds) if threshold.is_eased and seconds == threshold.long else 1
        return share * min(1, tally.bad / tally.total) if tally.total > 0 else 0


def judged_groups(objective: Objective, buckets: Mapping[Span, Bucket]) -> dict[Group, list[Piece]] | None:
    """Return the counts of the groups that the verdict judges, or None if those are not known."""
    places = _places(objective)
    groups = pieces_by_group(buckets, places)
    if places and () in groups:
        return None
    if _is_unmatched({group: added(pieces) for group, pieces in groups.items()}):
        events = objective.indicator.events
        return ({} if events and events.part_is_good else groups) | {(): pieces_of(buckets)}
    return groups


def _is_unmatched(groups: Mapping[Group, Tally]) -> bool:
    """A side of the indicator that lacks a groupBy label leaves its events in a group without a total."""
    return any("" in group for group in groups) and any(bad and not total for bad, total in groups.values())


def _places(objective: Objective) -> list[int]:
    """Return where the labels of an alert's group stand among those of a ledger's."""
    return [objective.group_by.index(label) for label in objective.alert_group_by]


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
) -> tuple[Burn | None, BurnVerdict, Figures]:
    """The figures' past has the longest of the short ranges, in which any burn shows. It gains what is asked here."""
    now, reach = figures.through, thresholds.longest_short
    ratios = {reach: error_ratio(figures, reach)}
    least = min(
        one.error_ratio * min(1, (one.long if one.long <= reach else one.short) / reach) for one in thresholds.each
    )
    # Halved, since the bad time may have had less than its share of the traffic.
    if ratios[reach] <= least / 2:
        return None, BurnVerdict(now), figures

    async def with_ranges(ranges: set[int]) -> Figures:
        terms = {str(s): f"min(({query.query.over(s)}) > -Inf)" for s in ranges - ratios.keys()}
        answer = await backend.instant(tagged(terms), now) if terms else []
        ratios.update(dict.fromkeys(map(int, terms), 0.0))
        ratios.update({int(s.labels[TERM_LABEL]): min(max(1 - s.value, 0), 1) for s in answer})
        return replace(figures, past=Past.of_ratios(ratios, now))

    page, pace = thresholds.each[0], thresholds.rate_range
    figures = await with_ranges({pace, *(seconds for one in thresholds.each for seconds in (one.long, one.short))})
    firing = _firing(thresholds, ratios.__getitem__, float(objective.target.allowed))
    looks_bad = min(ratios[pace], ratios[page.short]) > page.error_ratio and not any(one.is_fast for one in firing)
    is_imminent = looks_bad and _is_about_to_be_met(thresholds, ratios[page.long], ratios[pace])
    verdict = BurnVerdict(now, firing, looks_bad=looks_bad, is_page_imminent=is_imminent)
    if (met := page if is_imminent else first_met(thresholds.each, ratios.__getitem__)) is None:
        return None, verdict, figures
    span = Span(known_start or now, now)
    if known_start is None:
        sample, step = query_sampler(backend, query), max(thresholds.rate_range, thresholds.longest // 72)
        pieces = await sampled_pieces(sample, Span(now - thresholds.longest, now), step, thresholds.rate_range)
        span = await _dated(objective, thresholds, pieces, sample, None) if pieces else Span(now - met.long, now)
    figures = await with_ranges({max(thresholds.rate_range, min(now - span.start, figures.window.seconds))})
    return _burn(figures, met, span, is_imminent=is_imminent), verdict, figures
