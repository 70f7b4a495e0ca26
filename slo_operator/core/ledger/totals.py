"""Adds a window's pieces up."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from slo_operator.api.durations import HOUR
from slo_operator.core.budget import Tally
from slo_operator.core.counting.quality import DataQuality, merged
from slo_operator.core.ledger.bucket import Bucket, Group
from slo_operator.core.ledger.layout import Layout
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.spans import Span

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
