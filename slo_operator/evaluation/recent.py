"""The pieces of a window that are not in the ledger: the newest minutes, and a rolling window's ragged start."""

from __future__ import annotations

from collections.abc import Collection

from slo_operator.core.counting.traces import LOOKAHEAD
from slo_operator.core.ledger.bucket import Bucket
from slo_operator.core.ledger.layout import SLICE
from slo_operator.core.spans import Span, merge
from slo_operator.evaluation.backfill import LOOKS_AT_RECENT
from slo_operator.evaluation.counting.reader import BucketReader


class RecentPieces:
    __slots__ = ("_closed", "_read_at", "buckets")

    def __init__(self) -> None:
        self.buckets: dict[Span, Bucket] = {}
        self._closed = self._read_at = 0

    async def refresh(self, reader: BucketReader, wanted: Collection[Span], closed: int) -> None:
        """Read the open pieces. A closed one is read once more when the next closes, and then only if it has a gap.

        Until then it is also read again while the samples after it may change what its last ones mean.
        """
        kept = {span: bucket for span, bucket in self.buckets.items() if span in wanted and span.end <= self._closed}
        newest = kept.get(Span(closed - SLICE, closed))
        # When the last closed slice is empty too, an empty answer is no surprise worth asking another replica about.
        looks = 0 if newest and not newest.covered else LOOKS_AT_RECENT
        read = {span: await reader.read_one(span, looks=looks) for span in sorted(wanted)[::-1] if span.end > closed}

        due = {span for span in wanted if span not in kept and span not in read}
        if closed != self._closed:
            due |= {span for span, bucket in kept.items() if not bucket.whole or span.end > self._closed - SLICE}
        if reader.profile.unsettled_at >= self._read_at:
            due |= {span for span in kept if span.end + LOOKAHEAD > self._read_at}
        slices = {span for span in due if span.seconds == SLICE and span.end % SLICE == 0}
        read |= {span: await reader.read_one(span, looks=looks) for span in due - slices}
        for run in merge(slices):
            read |= {span: bucket async for span, bucket in reader.read(run, SLICE, looks=LOOKS_AT_RECENT)}
        kept |= {span: kept[span].updated(new) if span in kept else new for span, new in read.items()}
        # By the caller's spans, which SLOs share.
        self.buckets = {span: kept[span] for span in wanted}
        self._closed, self._read_at = closed, reader.now
