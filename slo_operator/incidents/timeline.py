"""Finds incidents in counts over time: the stretches with clearly more bad events than is usual."""

import math
from collections.abc import Iterator, Sequence

from slo_operator.budget import Piece, Tally, added, span_of
from slo_operator.times import MINUTE

# This much calm ends an incident, unless its bad events are always far apart.
CALM_GAP = 15 * MINUTE
FEWEST_BAD = 3
# In standard deviations of chance. A month has 40,000 minutes in which to be unlucky.
SUSPICIOUS, SIGNIFICANT = 3.5, 5
# Enough just before an incident, since many begin slowly.
FAINT = 2.5


def usual_ratio(pieces: Sequence[Piece], allowed: float) -> float:
    """That of the calm pieces. They are told by the lower quartile, so that an incident may fill most of the time."""
    busy = sorted((piece for piece in pieces if piece.tally.total > 0), key=lambda p: p.tally.bad / p.tally.total)
    quarter, seconds = sum(piece.span.seconds for piece in busy) / 4, 0
    for piece in busy:
        if (seconds := seconds + piece.span.seconds) >= quarter:
            rough = max(piece.tally.bad / piece.tally.total, allowed / 10)
            calm = added(piece for piece in busy if not _stands_out(piece.tally, rough, SUSPICIOUS))
            return max(0, calm.bad) / calm.total
    return 0


def suspicious_runs(pieces: Sequence[Piece], usual: float, allowed: float) -> list[range]:
    """The indices of adjacent pieces that stand out."""
    runs: list[range] = []
    for index, piece in enumerate(pieces):
        is_sparse = usual * piece.tally.total < 1 and piece.tally.bad > max(
            0.5, 10 * max(usual, allowed) * piece.tally.total
        )
        if is_sparse or _stands_out(piece.tally, usual, SUSPICIOUS):
            is_next = runs and runs[-1].stop == index and pieces[index - 1].span.end == piece.span.start
            runs.append(range(runs.pop().start if is_next else index, index + 1))
    return runs


def incidents_in(pieces: Sequence[Piece], usual: float, allowed: float) -> Iterator[Sequence[Piece]]:
    """The pieces are of one suspicious run and its surroundings, as fine as can be had."""
    raised = [piece for piece in pieces if piece.tally.bad > 2 * usual * piece.tally.total]
    if (level := added(raised)).total <= 0:
        return
    # Low enough to catch the foot of a slow rise, and high enough that the usual noise adds up to less than nothing.
    limit = min(max(2.5 * usual, allowed / 2), (usual + level.bad / level.total) / 2)
    gap = max(CALM_GAP, 5 * span_of(raised).seconds / max(1, level.bad))
    for cluster in _clusters(pieces, limit, gap):
        yield from _densest(cluster, limit, usual, allowed)


def _clusters(pieces: Sequence[Piece], limit: float, gap: float) -> Iterator[Sequence[Piece]]:
    over = [index for index, piece in enumerate(pieces) if piece.tally.bad > limit * piece.tally.total]
    first = 0
    for place, index in enumerate(over):
        if place + 1 == len(over) or pieces[over[place + 1]].span.start - pieces[index].span.end >= gap:
            yield pieces[over[first] : index + 1]
            first = place + 1


def _densest(pieces: Sequence[Piece], limit: float, usual: float, allowed: float) -> Iterator[Sequence[Piece]]:
    """The stretch with the most bad events over the limit, and then those on either side of it."""
    found = _most_over(pieces, limit)
    tally = added(stretch := pieces[found.start : found.stop])
    if tally.bad >= FEWEST_BAD and _stands_out(tally, usual, SIGNIFICANT):
        yield from _densest(pieces[: found.start], limit, usual, allowed)
        # What burns at less than half the allowed rate is no incident.
        yield from [_trimmed(stretch, usual)] * (tally.bad > allowed * tally.total / 2)
        yield from _densest(pieces[found.stop :], limit, usual, allowed)


def _most_over(pieces: Sequence[Piece], limit: float) -> range:
    best, found, running, start = 0.0, range(0), 0.0, 0
    for index, piece in enumerate(pieces):
        if running <= 0:
            running, start = 0, index
        if (running := running + piece.tally.bad - limit * piece.tally.total) > best:
            best, found = running, range(start, index + 1)
    return found


def _trimmed(stretch: Sequence[Piece], usual: float) -> Sequence[Piece]:
    """With little traffic, a stray error is over any limit. So a faint edge has to stand out by itself."""
    tally = added(stretch)
    if usual <= 0 or tally.total <= 0:
        return stretch
    # Over this ratio, a piece is likelier part of the incident than of the calm.
    level = tally.bad / tally.total
    if not (core := _most_over(stretch, (level - usual) / math.log(level / usual))):
        return stretch
    has_head = _stands_out(added(stretch[: core.start]), usual, FAINT)
    has_tail = _stands_out(added(stretch[core.stop :]), usual, SUSPICIOUS)
    return stretch[0 if has_head else core.start : None if has_tail else core.stop]


def _stands_out(tally: Tally, usual: float, deviations: float) -> bool:
    """By the likelihood ratio of Poisson counts, which also holds for a handful."""
    bad, expected = tally.bad, max(usual * tally.total, 0.01)
    return bad > 1.15 * expected and 2 * (bad * math.log(bad / expected) - bad + expected) > deviations**2
