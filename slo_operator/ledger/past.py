"""The time before an evaluation, as the counts that it holds: five-minute slices for an hour, and hours before that."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from slo_operator.api.durations import HOUR
from slo_operator.budget import Budget, Tally
from slo_operator.counting.bucket import Bucket, Group, combined
from slo_operator.counting.quality import DataQuality, merged
from slo_operator.incidents.timeline import Piece, added
from slo_operator.ledger.layout import Frontier, Layout, lay_out
from slo_operator.ledger.ledger import Ledger
from slo_operator.maintenance import Maintenance, exclusions
from slo_operator.spans import Span, merge, round_down, round_out

# Adds a window's pieces up.

FindBucket = Callable[[Span], Bucket | None]


@dataclass(frozen=True, slots=True)
class WindowTotals:
    tally: Tally
    groups: dict[Group, Tally] | None
    seconds: int
    """The time that counts: the window less its maintenance."""
    covered: int
    excluded: Tally
    excluded_seconds: int
    unwatched: int = 0
    """How much of that lies before the first data."""
    quality: DataQuality | None = None

    @property
    def coverage(self) -> float:
        return min(1, self.covered / self.seconds) if self.seconds else 1


def add_up(layout: Layout, ledger: Ledger, find: FindBucket, *, grouped: bool = False) -> WindowTotals:
    bad = total = 0.0
    seconds = covered = excluded_seconds = 0
    excluded, qualities = Tally(), []
    start, end = layout.window
    first_data = end
    groups: dict[Group, Tally] | None = {} if grouped else None
    for piece, bucket in pieces(layout, ledger, find, grouped=grouped):
        length = min(piece.end, end) - max(piece.start, start)
        if layout.excluded and layout.is_excluded(piece):
            excluded_seconds += length
            excluded = excluded.plus(bucket.tally) if bucket else excluded
            continue
        seconds += length
        if bucket is None:
            continue
        bad += bucket.tally.bad
        total += bucket.tally.total
        if bucket.quality:
            qualities.append(bucket.quality)
        if bucket.covered and piece.start < first_data:
            first_data = min(first_data, ledger.first_data(piece) if piece.seconds > HOUR else piece.start)
        covered += bucket.covered * length // piece.seconds
        if groups is not None and bucket.groups is not None:
            for group, tally in bucket.groups.items():
                groups[group] = groups[group].plus(tally) if group in groups else tally
        else:
            groups = None
    before = Span(start, max(start, first_data))
    unwatched = before.seconds - sum(span.within(before).seconds for span in layout.excluded)
    return WindowTotals(
        Tally(bad, total), groups, seconds, covered, excluded, excluded_seconds, unwatched, merged(qualities)
    )


def pieces(layout: Layout, ledger: Ledger, find: FindBucket, *, grouped: bool) -> Iterator[tuple[Span, Bucket | None]]:
    for run in layout.hours:
        yield run, ledger.sum(run, grouped=grouped)
    for hour, parts in layout.cut_hours.items():
        inside = [(part, find(part)) for part in parts if part.overlaps(layout.window)]
        whole = ledger.get(hour)
        if whole is None or _parts_stand(whole, inside, [find(part) for part in parts]):
            yield from inside
        elif layout.window.start < (hour.start + hour.end) // 2 <= layout.window.end:
            # The backend no longer had the samples to cut this hour, so it goes one way as a whole.
            yield hour, whole
    for piece in layout.recent:
        yield piece, find(piece)


def _parts_stand(whole: Bucket, inside: list[tuple[Span, Bucket | None]], parts: list[Bucket | None]) -> bool:
    if any(bucket is None for _, bucket in inside):
        return False
    return None in parts or sum(part.covered for part in parts if part) >= whole.covered / 2


@dataclass(frozen=True, slots=True)
class CountedPast:
    ledger: Ledger
    find: FindBucket
    window: Layout
    last_hour: Layout
    maintenance: Sequence[Maintenance]
    tally: Tally
    budget: Budget

    @property
    def now(self) -> int:
        return self.window.window.end

    def worst_ratio(self, seconds: int) -> float:
        """No stretch of whole pieces has a higher one. This is all that a calm SLO pays for."""
        hours = Span(round_down(self.now - seconds, HOUR), round_down(self.now, HOUR))
        counts = [*zip(self.ledger.bad.read(hours), self.ledger.total.read(hours), strict=True)]
        for span in self.last_hour.recent:
            if bucket := self.find(span):
                counts += bucket.groups.values() if bucket.groups else (bucket.tally,)
        for bad, total in self.ledger.groups.values():
            counts += zip(bad.read(hours), total.read(hours), strict=True)
        return max([bad / total for bad, total in counts if total > 0], default=0)

    def buckets(self, seconds: int) -> list[tuple[Span, Bucket]]:
        """Oldest first, from the one that the range begins in. Those of maintenance keep their events, as good ones."""
        start, edge = self.now - seconds, self.last_hour.window.start
        fine = [(span, bucket) for span in self.last_hour.recent if (bucket := self.find(span))]
        reach = Span(round_down(min(start, edge), HOUR), self.now)
        excluded = merge(exclusion.span for exclusion in exclusions(self.maintenance, reach))
        layout = lay_out(reach, excluded, Frontier.at(self.now))
        found = []
        for span, bucket in hour_by_hour(layout, self.ledger, self.find) if start < edge else ():
            if bucket and span.start < edge:
                later = [own for part, own in fine if part.overlaps(span)]
                found.append((span.within(Span(span.start, edge)), _less(bucket, combined(later)) if later else bucket))
        return [
            (span, _without_errors(bucket) if layout.is_excluded(span) else bucket)
            for span, bucket in (*found, *fine)
            if span.end > start
        ]

    def in_window(self) -> list[Piece]:
        """As fine as they are held, without maintenance. They add up to the evaluation's own counts."""
        window = self.window.window
        if window.seconds > 2 * HOUR and window.start % HOUR == 0:
            found = self.buckets(window.seconds)
        else:
            found = [(span, bucket) for span, bucket in hour_by_hour(self.window, self.ledger, self.find) if bucket]
        return pieces_of(pair for pair in found if not self.window.is_excluded(pair[0]))

    def hours(self, wanted: Span) -> Iterator[tuple[int, Bucket]]:
        """Whole hours by their start, maintenance included. The last is counted up to the evaluation."""
        closed = Frontier.at(self.now).hours
        before = [span for span in self.window.recent if span.end <= self.last_hour.window.start]
        recent = [(span, self.find(span)) for span in (*before, *self.last_hour.recent) if span.start >= closed]
        for hour in round_out(wanted.within(Span(0, self.now)), HOUR).split(HOUR):
            parts = [bucket for span, bucket in recent if bucket and span.overlaps(hour)]
            if bucket := combined(parts) if parts else self.ledger.get(hour):
                yield hour.start, bucket

    def since(self, time: int) -> Tally:
        """The piece that the time falls in counts in proportion, but with all its bad events: they came after it."""
        found = pieces_of(self.buckets(self.now - time))
        return Tally(added(found).bad, within(found, time).total)

    def error_ratio(self, seconds: int) -> float:
        tally = within(pieces_of(self.buckets(seconds)), self.now - seconds)
        return tally.bad / tally.total if tally.total > 0 else 0

    def budget_ratio_since(self, time: int) -> float:
        bad = min(self.since(max(time, self.window.window.start)).bad, self.tally.bad)
        return max(0, bad) / self.tally.total * float(self.budget.elapsed) if self.tally.total > 0 else 0

    def overspent_since(self) -> int | None:
        left = float(self.budget.target.allowed / self.budget.elapsed) * self.tally.total
        for span, bucket in sorted(hour_by_hour(self.window, self.ledger, self.find), key=lambda pair: pair[0]):
            if bucket and not self.window.is_excluded(span):
                if bucket.tally.bad > left:
                    return max(self.window.window.start, span.start + int(span.seconds * left / bucket.tally.bad))
                left -= bucket.tally.bad
        return None


def hour_by_hour(layout: Layout, ledger: Ledger, find: FindBucket) -> Iterator[tuple[Span, Bucket | None]]:
    """In the order of time."""
    hours = [(hour, ledger.get(hour)) for run in layout.hours for hour in run.split(HOUR)]
    yield from sorted(
        [*hours, *pieces(layout._replace(hours=[]), ledger, find, grouped=False)], key=lambda pair: pair[0]
    )


def pieces_of(buckets: Iterable[tuple[Span, Bucket]]) -> list[Piece]:
    return [Piece(span, bucket.tally) for span, bucket in buckets if bucket.covered or any(bucket.tally)]


def pieces_by_group(buckets: Sequence[tuple[Span, Bucket]], places: Sequence[int]) -> dict[Group, list[Piece]]:
    """By the labels at these places of a group. Where some groups are not known, only the total is."""
    if not places or any(bucket.groups is None for _, bucket in buckets):
        return {(): pieces_of(buckets)}
    found: dict[Group, dict[Span, Tally]] = defaultdict(lambda: defaultdict(Tally))
    for span, bucket in buckets:
        for group, tally in (bucket.groups or {}).items():
            own = found[tuple(group[place] for place in places)]
            own[span] = own[span].plus(tally)
    return {group: [Piece(*pair) for pair in own.items()] for group, own in found.items()}


def within(found: Iterable[Piece], start: int) -> Tally:
    """What lies after this time. The piece that it falls in counts in proportion."""
    bad = total = 0.0
    for span, tally in found:
        share = min(1, max(0, (span.end - start) / span.seconds))
        bad, total = bad + share * tally.bad, total + share * tally.total
    return Tally(bad, total)


def _less(whole: Bucket, part: Bucket) -> Bucket:
    def minus(tally: Tally, other: Tally) -> Tally:
        return Tally(max(0, tally.bad - other.bad), max(0, tally.total - other.total))

    groups = None
    if whole.groups is not None and part.groups is not None:
        groups = {group: minus(tally, part.groups.get(group, Tally())) for group, tally in whole.groups.items()}
    return whole._replace(
        tally=minus(whole.tally, part.tally), groups=groups, covered=max(0, whole.covered - part.covered)
    )


def _without_errors(bucket: Bucket) -> Bucket:
    groups = bucket.groups and {group: Tally(0, tally.total) for group, tally in bucket.groups.items()}
    return bucket._replace(tally=Tally(0, bucket.tally.total), groups=groups)
