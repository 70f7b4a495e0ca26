"""An SLO's past: its counts up to an instant, and how a span of time is cut into them.

A span is closed hours, then five-minute slices, then the open minutes. These pieces depend only on the time, the span
and the maintenance. So a long-running operator, a fresh evaluation and a report add up the same ones.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from slo_operator.agreement import Match
from slo_operator.budget import Piece, Tally, added, after
from slo_operator.counting.bucket import EMPTY, Bucket, Group, combined, less
from slo_operator.ledger.ledger import Ledger
from slo_operator.maintenance import Exclusion, Maintenance, exclusions, spans_of
from slo_operator.times import HOUR, MINUTE, Span, merge, round_down, round_nearest, round_out, round_up

SLICE = 5 * MINUTE
GRACE = 5 * MINUTE
"""A span closes this long after its end, to let late samples arrive."""


class Closed(NamedTuple):
    """How far hours and slices are closed."""

    hours: int
    slices: int

    @classmethod
    def at(cls, now: int) -> Closed:
        return cls(round_down(now - GRACE, HOUR), round_down(now - GRACE, SLICE))


class Layout(NamedTuple):
    span: Span
    excluded: Sequence[Span]
    """Sorted and apart."""
    hours: list[Span]
    """Runs of whole closed hours."""
    cut_hours: dict[Span, list[Span]]
    """Closed hours with an edge inside them, and their parts."""
    recent: list[Span]
    """What follows the closed hours."""
    of_groups: Sequence[Exclusion] = ()
    """The maintenance that covers only some groups."""

    @property
    def parts(self) -> list[Span]:
        return [part for parts in self.cut_hours.values() for part in parts]

    def is_excluded(self, piece: Span) -> bool:
        index = bisect_left(self.excluded, (piece.end, 0))
        return index > 0 and self.excluded[index - 1].end > piece.start


@lru_cache(128)
def lay_out(whole: Span, found: tuple[Exclusion, ...], closed: Closed) -> Layout:
    """The result is shared, since all SLOs of one window have the same in the same second."""
    excluded, of_groups = spans_of(found), [exclusion for exclusion in found if exclusion.groups]
    cuts = (*excluded, *(exclusion.span for exclusion in of_groups))
    edges = sorted({*whole, *(edge for span in cuts for edge in span if whole.start < edge < whole.end)})

    def cut(span: Span) -> list[Span]:
        inside = edges[bisect_right(edges, span.start) : bisect_left(edges, span.end)]
        return [Span(*pair) for pair in pairwise([span.start, *inside, span.end])]

    hours = [Span(round_up(start, HOUR), round_down(min(end, closed.hours), HOUR)) for start, end in pairwise(edges)]
    ragged = (
        round_out(Span(edge, edge), HOUR) for edge in edges if edge < closed.hours and edge % HOUR and whole.seconds
    )
    sliced = Span(max(closed.hours, round_down(whole.start, SLICE)), closed.slices)
    recent = (*sliced.split(SLICE), Span(closed.slices, max(whole.end, closed.slices)))
    pieces = [piece for span in recent for piece in cut(span) if piece.seconds > 0 and piece.overlaps(whole)]
    runs = [run for run in hours if run.seconds > 0]
    return Layout(whole, excluded, runs, {hour: cut(hour) for hour in ragged}, pieces, of_groups)


@dataclass(frozen=True, slots=True)
class Past:
    ledger: Ledger
    until: int
    closed: Closed
    recent: Mapping[Span, Bucket] = field(default_factory=dict)
    """The pieces that no ledger holds: the newest minutes, and the ragged start of a short rolling window."""
    newest: Sequence[Span] = ()
    """The pieces of the last hour, and of any open hour before it."""
    maintenance: Sequence[Maintenance] = ()

    @classmethod
    def at(
        cls, ledger: Ledger, now: int, recent: Mapping[Span, Bucket], maintenance: Sequence[Maintenance] = ()
    ) -> Past:
        """Return the past as an evaluation at this instant has it."""
        closed = Closed.at(now)
        span = Span(min(round_nearest(now - HOUR, SLICE), closed.hours), now)
        newest = lay_out(span, exclusions(maintenance, span), Closed(span.start, closed.slices)).recent
        return cls(ledger, now, closed, recent, newest, maintenance)

    @classmethod
    def of_hours(cls, ledger: Ledger, until: int) -> Past:
        """Return the past that is all closed hours."""
        end = round_up(until, HOUR)
        return cls(ledger, until, Closed(end, end))

    @classmethod
    def of_ratios(cls, ratios: Mapping[int, float], now: int) -> Past:
        """Return the past that has these error ratios over so many seconds, with one event in each second."""
        recent = {}
        for shorter, longer in pairwise([0, *sorted(ratios)]):
            tally = Tally(ratios[longer] * longer - ratios.get(shorter, 0) * shorter, longer - shorter)
            recent[Span(now - longer, now - shorter)] = Bucket(tally, longer - shorter, True, {})
        calm = Span(0, now - max(ratios))
        recent[calm] = Bucket(Tally(0, calm.seconds), calm.seconds, True, {})
        return cls(Ledger(), now, Closed(0, 0), recent, sorted(recent))

    def groups_with(self, match: Match) -> set[Group]:
        """Return the groups that have these label values."""
        group_by = self.ledger.group_by
        if tuple(label for label, _ in match) == group_by:
            return {tuple(value for _, value in match)}
        if not self.is_grouped_by(match):
            return set()
        places = [(group_by.index(label), value) for label, value in match]
        return {group for group in self._groups() if all(group[place] == value for place, value in places)}

    def has_group(self, match: Match) -> bool:
        """Return whether any group that was counted has these label values."""
        return not self._groups().isdisjoint(self.groups_with(match))

    def is_grouped_by(self, match: Match) -> bool:
        return all(label in self.ledger.group_by for label, _ in match)

    def _groups(self) -> set[Group]:
        buckets = (*self.ledger.parts.values(), *self.recent.values())
        return set(self.ledger.groups).union(*(bucket.groups or () for bucket in buckets))

    def of_groups(self, match: Match) -> Past:
        """Return the past of the groups that have these label values, as if there were no others.

        Counts without these labels say nothing about them, so that past is unknown.
        """
        if not self.is_grouped_by(match):
            return replace(self, ledger=Ledger(), recent={})
        groups = self.groups_with(match)
        recent = {span: bucket.of_groups(groups) for span, bucket in self.recent.items()}
        return replace(self, ledger=self.ledger.of_groups(groups), recent=recent)

    def find(self, piece: Span) -> Bucket | None:
        return self.recent.get(piece) or self.ledger.parts.get(piece)

    def lay_out(self, span: Span, excluded: tuple[Exclusion, ...], *, is_rolling: bool = False) -> Layout:
        """Cut the span, up to `until`. A rolling window of up to an hour is counted in one piece."""
        span = Span(span.start, max(span.start, min(span.end, self.until)))
        is_one_piece = is_rolling and span.seconds <= HOUR and span.end > self.closed.hours
        return lay_out(span, excluded, Closed(span.start, span.start) if is_one_piece else self.closed)

    def last_hour(self) -> Layout:
        span = Span(round_nearest(self.until - HOUR, SLICE), self.until)
        return lay_out(span, exclusions(self.maintenance, span), Closed(span.start, self.closed.slices))

    def buckets(self, layout: Layout, only: Collection[Group] = ()) -> Iterator[tuple[Span, Bucket | None]]:
        """Yield the layout's pieces with their counts, in no order.

        A run of whole hours is one piece, which has `only` these of its groups.
        """
        for run in layout.hours:
            yield run, self.ledger.sum(run, only)
        for hour, parts in layout.cut_hours.items():
            found = {part: self.find(part) for part in parts}
            inside = {part: bucket for part, bucket in found.items() if part.overlaps(layout.span)}
            whole = self.ledger.get(hour, ())
            covered = sum(bucket.covered for bucket in found.values() if bucket)
            if whole is None or (all(inside.values()) and (None in found.values() or covered >= whole.covered / 2)):
                yield from inside.items()
            elif layout.span.start < (hour.start + hour.end) // 2 <= layout.span.end:
                # The backend no longer had the samples to cut this hour, so it goes one way as a whole.
                yield hour, self.ledger.get(hour)
        for piece in layout.recent:
            yield piece, self.find(piece)

    def add_up(self, layout: Layout, *, grouped: bool = False) -> tuple[Bucket, Tally, int]:
        """Return the sum of the pieces that count, and the events and seconds that maintenance takes out."""
        counted, excluded, seconds, windows = [], Tally(), 0, self._group_windows(layout)
        touched = set[Group]().union(*(groups for _, groups in windows))
        for piece, bucket in self.buckets(layout, touched or ()):
            if layout.excluded and layout.is_excluded(piece):
                excluded, seconds = excluded.plus((bucket or EMPTY).tally), seconds + piece.within(layout.span).seconds
                continue
            if bucket is None:
                continue
            if groups := _covered_groups(windows, piece):
                excluded, bucket = excluded.plus(bucket.of_groups(groups).tally), bucket.without_groups(groups)
            if piece.start < layout.span.start or piece.end > layout.span.end:
                bucket = bucket._replace(covered=bucket.covered * piece.within(layout.span).seconds // piece.seconds)
            counted.append(bucket if grouped or not bucket.groups else bucket._replace(groups={}))
        if grouped and self.ledger.groups:
            sums = self.ledger.group_sums([run for run in layout.hours if not layout.is_excluded(run)])
            counted.append(EMPTY._replace(groups={g: own for g, own in sums.items() if g not in touched}))
        return combined(counted), excluded, seconds

    def _group_windows(self, layout: Layout) -> list[tuple[Span, set[Group]]]:
        groups = {match: self.groups_with(match) for match in {exclusion.groups for exclusion in layout.of_groups}}
        return [(exclusion.span, groups[exclusion.groups]) for exclusion in layout.of_groups]

    def hour_by_hour(self, layout: Layout, *, keeps_events: bool = False, grouped: bool = False) -> dict[Span, Bucket]:
        """Return the layout's pieces in the order of time, without groups unless they are asked for.

        The last hour is in slices, also once it has closed. The events of a group's own maintenance are left out, or
        with `keeps_events` taken for good.
        """
        windows = self._group_windows(layout)

        def counted(span: Span, bucket: Bucket | None) -> Bucket | None:
            if bucket and (groups := _covered_groups(windows, span)):
                rest = bucket.without_groups(groups)
                bucket = rest._replace(tally=Tally(rest.tally.bad, bucket.tally.total)) if keeps_events else rest
            return bucket._replace(groups={}) if bucket and bucket.groups and not grouped else bucket

        each = (hour for run in layout.hours for hour in run.split(HOUR))
        hours = [(hour, self.ledger.get(hour, None if grouped else _covered_groups(windows, hour))) for hour in each]
        hours = [(span, counted(span, own)) for span, own in (*hours, *self.buckets(layout._replace(hours=[])))]
        fine = [(span, bucket) for span in self.newest if (bucket := counted(span, self.recent.get(span)))]
        found: dict[Span, Bucket] = {}
        for span, bucket in sorted(hours, key=lambda pair: pair[0]):
            is_sliced = fine and span.start < self.closed.hours and span.end > fine[0][0].start
            later = {part: own for part, own in fine if part.within(span) == part} if is_sliced else {}
            rest = less(bucket, combined(later.values())) if bucket and later else None
            # A query's slices need not add up to its hour, which is what counts.
            if (
                bucket
                and rest
                and merge(later)[0].end == span.end
                and combined([rest, *later.values()]).tally == bucket.tally
            ):
                before = Span(span.start, min(later).start)
                found |= {before: rest} | later if before.seconds else {span: bucket} if any(rest.tally) else later
            else:
                found[span] = bucket or EMPTY
        return found

    def hours(self, wanted: Span) -> dict[Span, Bucket]:
        """Return the counts of each hour that was read, maintenance included. The last may end early."""
        recent, found = {span: bucket for span in self.newest if (bucket := self.recent.get(span))}, {}
        held = Span(self.ledger.span.start or self.closed.hours, self.until)
        for hour in round_out(wanted.within(held), HOUR).split(HOUR) if wanted.overlaps(held) else ():
            # The open piece may have begun in the hour before.
            parts = [bucket for span, bucket in recent.items() if hour.start <= span.start < hour.end]
            if hour.start >= self.closed.hours and parts:
                found[Span(hour.start, self.until if max(recent).start < hour.end else hour.end)] = combined(parts)
            elif hour.start < self.closed.hours and (bucket := self.ledger.get(hour, ())):
                found[hour] = bucket
        return found

    def lately(self, seconds: int) -> dict[Span, Bucket]:
        """Return the pieces from the one that the range begins in. Maintenance keeps its events, as good ones."""
        start = self.until - seconds
        reach = Span(round_down(min(start, self.newest[0].start), HOUR), self.until)
        layout = lay_out(reach, exclusions(self.maintenance, reach), self.closed) if self.closed.hours else None
        if layout and start < self.newest[0].start:
            found = self.hour_by_hour(layout, keeps_events=True)
        elif layout and layout.of_groups:
            found = self.hour_by_hour(layout._replace(hours=[], cut_hours={}, recent=[*self.newest]), keeps_events=True)
        else:
            found = {span: self.recent.get(span, EMPTY) for span in self.newest}
        return {
            span: _without_errors(bucket) if layout and layout.is_excluded(span) else bucket
            for span, bucket in found.items()
            if span.end > start
        }

    def has_groups(self, seconds: int) -> bool:
        """Return whether the groups of the last so many seconds are known."""
        hours = Span(round_down(self.until - seconds, HOUR), self.closed.hours)
        recent = (self.recent.get(span, EMPTY) for span in self.newest)
        return self.ledger.has_groups(hours) and all(bucket.groups is not None for bucket in recent)

    def by_group(self, seconds: int, only: Collection[Group] | None, *, at_most: bool) -> dict[Group, Tally]:
        """Return quick counts of the last seconds for the groups that had bad events, maintenance included.

        The piece that they begin in counts in proportion, or for `at_most` with all its bad events.
        """
        start = self.until - seconds
        hours = Span(round_down(start, HOUR), self.closed.hours) if start < self.newest[0].start else Span(0, 0)
        each = (span for span in self.newest if span.end > start and span.start >= hours.end)
        pieces = [(min(1, (s.end - start) / s.seconds), self.recent.get(s, EMPTY).groups or {}) for s in each]
        bad, before = defaultdict[Group, float](float), (start - hours.start) / HOUR
        for share, groups in pieces:
            for group in [g for g, own in groups.items() if own[0]] if only is None else groups.keys() & only:
                bad[group] += groups[group].bad * (1 if at_most else share)
        columns = dict(self.ledger.columns(only)) if hours.seconds > 0 else {}
        for group, (column, _) in columns.items():
            if any(counts := column.read(hours)):
                bad[group] += sum(counts) - (0 if at_most else before * counts[0])

        def total_of(group: Group) -> float:
            total = sum([share * groups[group][1] for share, groups in pieces if group in groups])
            counts = columns[group][1].read(hours) if group in columns else [0]
            return total + sum(counts) - (1 if at_most else before) * counts[0]

        return {group: Tally(count, total_of(group)) for group, count in bad.items() if count > 0}

    def worst_ratio(self, seconds: int) -> float:
        """No stretch of whole pieces has a higher error ratio. This is all that a calm SLO pays for."""
        hours = Span(round_down(self.until - seconds, HOUR), round_down(self.until, HOUR))
        counts = [*zip(self.ledger.bad.read(hours), self.ledger.total.read(hours), strict=True)]
        for bucket in filter(None, map(self.recent.get, self.newest)):
            counts += (bucket.tally, *(bucket.groups or {}).values())
        for bad, total in self.ledger.groups.values():
            counts += zip(bad.read(hours), total.read(hours), strict=True)
        return max([bad / total for bad, total in counts if total > 0], default=0)

    def since(self, time: int) -> Tally:
        """The piece that the time falls in counts in proportion, but with all its bad events: they came after it."""
        found = pieces_of(self.lately(self.until - time))
        return Tally(added(found).bad, after(found, time).total)

    def error_ratio(self, seconds: int) -> float:
        """Return that of the last so many seconds, or 0 without events."""
        tally = after(pieces_of(self.lately(seconds)), self.until - seconds)
        return tally.bad / tally.total if tally.total > 0 else 0


def pieces_of(buckets: Mapping[Span, Bucket]) -> list[Piece]:
    return [Piece(span, bucket.tally) for span, bucket in buckets.items() if bucket.has_data]


def pieces_by_group(buckets: Mapping[Span, Bucket], places: Sequence[int]) -> dict[Group, list[Piece]]:
    """By the labels at these places of a group. Where some groups are not known, only the total is."""
    if not places or any(bucket.groups is None for bucket in buckets.values()):
        return {(): pieces_of(buckets)}
    found: dict[Group, dict[Span, Tally]] = defaultdict(lambda: defaultdict(Tally))
    for span, bucket in buckets.items():
        for group, tally in (bucket.groups or {}).items():
            own = found[tuple(group[place] for place in places)]
            own[span] = own[span].plus(tally)
    return {group: [Piece(*pair) for pair in own.items()] for group, own in found.items()}


def _without_errors(bucket: Bucket) -> Bucket:
    return bucket._replace(tally=Tally(0, bucket.tally.total))


def _covered_groups(windows: Sequence[tuple[Span, set[Group]]], piece: Span) -> Collection[Group]:
    return set[Group]().union(*(groups for span, groups in windows if span.overlaps(piece))) if windows else ()
