"""An SLO's past: its counts up to an instant, and how a span of time is cut into them.

A span is closed hours, then five-minute slices, then the open minutes. These pieces depend only on the time, the span
and the maintenance. So a long-running operator, a fresh evaluation and a report add up the same ones.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from slo_operator.budget import Piece, Tally, added, after
from slo_operator.counting.bucket import EMPTY, Bucket, Group, combined, less
from slo_operator.ledger.ledger import Ledger
from slo_operator.maintenance import Exclusion, Maintenance, exclusions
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

    @property
    def parts(self) -> list[Span]:
        return [part for parts in self.cut_hours.values() for part in parts]

    def is_excluded(self, piece: Span) -> bool:
        index = bisect_left(self.excluded, (piece.end, 0))
        return index > 0 and self.excluded[index - 1].end > piece.start


@lru_cache(128)
def lay_out(whole: Span, excluded: tuple[Span, ...], closed: Closed) -> Layout:
    """The result is shared, since all SLOs of one window have the same in the same second."""
    edges = sorted({*whole, *(edge for span in excluded for edge in span if whole.start < edge < whole.end)})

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
    return Layout(whole, excluded, [run for run in hours if run.seconds > 0], {h: cut(h) for h in ragged}, pieces)


def spans_of(found: Iterable[Exclusion]) -> tuple[Span, ...]:
    return tuple(merge(exclusion.span for exclusion in found))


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
        newest = lay_out(span, spans_of(exclusions(maintenance, span)), Closed(span.start, closed.slices)).recent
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

    def find(self, piece: Span) -> Bucket | None:
        return self.recent.get(piece) or self.ledger.parts.get(piece)

    def lay_out(self, span: Span, excluded: tuple[Span, ...], *, is_rolling: bool = False) -> Layout:
        """Cut the span, up to `until`. A rolling window of up to an hour is counted in one piece."""
        span = Span(span.start, max(span.start, min(span.end, self.until)))
        is_one_piece = is_rolling and span.seconds <= HOUR and span.end > self.closed.hours
        return lay_out(span, excluded, Closed(span.start, span.start) if is_one_piece else self.closed)

    def last_hour(self) -> Layout:
        span = Span(round_nearest(self.until - HOUR, SLICE), self.until)
        return lay_out(span, spans_of(exclusions(self.maintenance, span)), Closed(span.start, self.closed.slices))

    def buckets(self, layout: Layout, *, grouped: bool = False) -> Iterator[tuple[Span, Bucket | None]]:
        """Yield the layout's pieces with their counts, in no order. A run of whole hours is one piece."""
        for run in layout.hours:
            yield run, self.ledger.sum(run, grouped=grouped)
        for hour, parts in layout.cut_hours.items():
            found = {part: self.find(part) for part in parts}
            inside, whole = {p: bucket for p, bucket in found.items() if p.overlaps(layout.span)}, self.ledger.get(hour)
            covered = sum(bucket.covered for bucket in found.values() if bucket)
            if whole is None or (all(inside.values()) and (None in found.values() or covered >= whole.covered / 2)):
                yield from inside.items()
            elif layout.span.start < (hour.start + hour.end) // 2 <= layout.span.end:
                # The backend no longer had the samples to cut this hour, so it goes one way as a whole.
                yield hour, whole
        for piece in layout.recent:
            yield piece, self.find(piece)

    def add_up(self, layout: Layout, *, grouped: bool = False) -> tuple[Bucket, Tally, int]:
        """Return the sum of the pieces that count, and the events and seconds that maintenance takes out."""
        counted, excluded, seconds = [], Tally(), 0
        for piece, bucket in self.buckets(layout, grouped=grouped):
            if layout.excluded and layout.is_excluded(piece):
                excluded, seconds = excluded.plus((bucket or EMPTY).tally), seconds + piece.within(layout.span).seconds
            elif bucket and (piece.start < layout.span.start or piece.end > layout.span.end):
                counted.append(
                    bucket._replace(covered=bucket.covered * piece.within(layout.span).seconds // piece.seconds)
                )
            elif bucket:
                counted.append(bucket)
        return combined(counted), excluded, seconds

    def hour_by_hour(self, layout: Layout) -> dict[Span, Bucket]:
        """Return the layout's pieces in the order of time. The last hour is in slices, also once it has closed."""
        hours = [(hour, self.ledger.get(hour)) for run in layout.hours for hour in run.split(HOUR)]
        fine, found = (
            [(span, bucket) for span in self.newest if (bucket := self.recent.get(span))],
            dict[Span, Bucket](),
        )
        for span, bucket in sorted([*hours, *self.buckets(layout._replace(hours=[]))], key=lambda pair: pair[0]):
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
            elif hour.start < self.closed.hours and (bucket := self.ledger.get(hour)):
                found[hour] = bucket
        return found

    def lately(self, seconds: int) -> dict[Span, Bucket]:
        """Return the pieces from the one that the range begins in. Maintenance keeps its events, as good ones."""
        start = self.until - seconds
        reach = Span(round_down(min(start, self.newest[0].start), HOUR), self.until)
        layout = (
            lay_out(reach, spans_of(exclusions(self.maintenance, reach)), self.closed) if self.closed.hours else None
        )
        if layout and start < self.newest[0].start:
            found = self.hour_by_hour(layout)
        else:
            found = {span: self.recent.get(span, EMPTY) for span in self.newest}
        return {
            span: _without_errors(bucket) if layout and layout.is_excluded(span) else bucket
            for span, bucket in found.items()
            if span.end > start
        }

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
    groups = bucket.groups and {group: Tally(0, tally.total) for group, tally in bucket.groups.items()}
    return bucket._replace(tally=Tally(0, bucket.tally.total), groups=groups)
