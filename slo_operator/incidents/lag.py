"""Finds good events that are counted later than their total, as jobs are at their end and their start."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from slo_operator.budget import Piece
from slo_operator.counting.reader import BucketReader
from slo_operator.ledger.past import SLICE, pieces_of
from slo_operator.times import DAY, HOUR, Span, round_down

LOOK_BACK = DAY + 2 * HOUR
LONGEST_LAG = 2 * HOUR


class Lag(NamedTuple):
    seconds: int
    """No event that turned out good took longer."""
    backlog: float
    """The most events that were under way at once and turned out good."""


def makes_up_for_earlier(piece: Piece) -> bool:
    """Whether it has far more good events than events. Scrapes that are not simultaneous cause only a few."""
    return -piece.tally.bad > max(0.5, piece.tally.total / 4)


def lag_in(pieces: Sequence[Piece]) -> Lag | None:
    """Match each surplus of good events with the shortfalls before it, the newest first."""
    owed: list[tuple[int, float]] = []
    seconds, backlog, repaid = 0, 0.0, 0.0
    for piece in pieces:
        if piece.tally.bad > 0:
            owed.append((piece.span.start, piece.tally.bad))
            repaid = 0
        surplus = -piece.tally.bad
        while surplus > 0 and owed and piece.span.end - owed[-1][0] <= LONGEST_LAG:
            start, shortfall = owed.pop()
            if shortfall > surplus:
                owed.append((start, shortfall - surplus))
            if makes_up_for_earlier(piece):
                repaid += min(shortfall, surplus)
                seconds, backlog = max(seconds, piece.span.end - start), max(backlog, repaid)
            surplus -= shortfall
    return Lag(seconds, backlog) if backlog else None


async def find_lag(reader: BucketReader) -> Lag | None:
    if not reader.indicator.may_count_good_later:
        return None
    end = round_down(reader.now, SLICE)
    # Its own profile, since these spans say nothing about the routine ones.
    reader = replace(reader, profile=replace(reader.profile, begun=None))
    return lag_in(sorted(pieces_of(await reader.read(Span(end - LOOK_BACK, end), SLICE, looks=0))))
