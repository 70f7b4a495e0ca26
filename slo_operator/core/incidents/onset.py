"""Tells which of the recent pieces an ongoing burn consists of, and whether it is the one that was known before."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from slo_operator.core.incidents.thresholds import Thresholds
from slo_operator.core.incidents.timeline import CALM_GAP, Piece, added, span_of, suspicious_runs, usual_ratio

# Fewer bad events than this may be a slow burn's own scatter.
FEWEST_OF_A_RISE = 10
HIGHEST_USUAL_BURN_RATE = 5


class Onset(NamedTuple):
    run: range
    usual: float
    is_sharp: bool
    """False for a steady burn, in which no stretch stands out."""


def find_onset(pieces: Sequence[Piece], thresholds: Thresholds, allowed: float) -> Onset:
    """The newest rise that can keep an alert firing, or else the time up to now that is furthest over the budget."""
    usual = usual_ratio(pieces, allowed)
    # An outage on top of a slow burn is an incident of its own.
    if usual > min(HIGHEST_USUAL_BURN_RATE * allowed, thresholds.each[0].error_ratio / 3):
        usual = allowed
    reach = pieces[-1].span.end - thresholds.longest_short
    # No alert outlasts a calm that is longer than all its ranges.
    joined = _joined(pieces, suspicious_runs(pieces, usual, allowed), min(CALM_GAP, thresholds.longest))
    runs = [run for run in joined if pieces[run[-1]].span.end > reach]
    tallies = {run: added(pieces[run.start : run.stop]) for run in runs}
    # A stray error after an outage is not what keeps the alert firing.
    fewest = max([FEWEST_OF_A_RISE, *(tally.bad / 20 for tally in tallies.values())])
    page = thresholds.each[0]
    paging = page.error_ratio * _total_after(pieces, pieces[-1].span.end - page.long)
    for run, (bad, total) in reversed(tallies.items()):
        if bad > paging or (bad >= fewest and bad > 1.5 * max(usual, allowed) * total):
            return Onset(run, usual, is_sharp=True)
    stop = max((index + 1 for index, piece in enumerate(pieces) if piece.tally.bad > 0), default=len(pieces))
    limit = min(allowed, thresholds.lowest)
    over = list(accumulate(piece.tally.bad - limit * piece.tally.total for piece in reversed(pieces[:stop])))
    return Onset(range(stop - 1 - over.index(max(over)), stop), min(usual, allowed), is_sharp=False)


def continues(pieces: Sequence[Piece], onset: Onset, known_start: int) -> bool:
    """Only a clear step up after the known start is a new incident."""
    first = onset.run.start
    if not onset.is_sharp or first == 0 or known_start >= pieces[first - 1].span.start:
        return True
    span, tally = span_of(own := pieces[first : onset.run.stop]), added(own)
    gap = max(CALM_GAP, FEWEST_OF_A_RISE * span.seconds / tally.bad)
    before = added(piece for piece in pieces[:first] if piece.span.end > span.start - gap)
    return before.bad * tally.total > tally.bad * before.total / 3


def _joined(pieces: Sequence[Piece], runs: Sequence[range], gap: int) -> list[range]:
    joined: list[range] = []
    for run in runs:
        is_near = joined and pieces[run.start].span.start - pieces[joined[-1][-1]].span.end < gap
        joined.append(range(joined.pop().start if is_near else run.start, run.stop))
    return joined


def _total_after(pieces: Sequence[Piece], start: int) -> float:
    return sum(tally.total * min(1, (span.end - start) / span.seconds) for span, tally in pieces if span.end > start)
