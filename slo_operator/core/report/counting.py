"""Adds a ledger up under given terms, with the same pieces as an evaluation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from slo_operator.api.durations import DAY, HOUR
from slo_operator.core.budget import Budget
from slo_operator.core.figures import Excluded, Figures, GroupFigures, Groups
from slo_operator.core.ledger.bucket import Bucket
from slo_operator.core.ledger.layout import Frontier, Layout, lay_out
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.ledger.totals import FindBucket, WindowTotals, add_up, pieces
from slo_operator.core.problems import SLIOutOfRange
from slo_operator.core.reliability import MATERIAL, assess
from slo_operator.core.report.statement import Counts, Spending
from slo_operator.core.report.tail import Tail
from slo_operator.core.report.terms import Terms
from slo_operator.core.spans import Span, merge, round_out, round_up
from slo_operator.core.window_figures import elapsed_share


def count(ledger: Ledger, terms: Terms, now: int, tail: Tail | None = None) -> Counts | None:
    """None when no hour has data. Raises SLIOutOfRange."""
    span = terms.span
    # Hours that are still missing a day after the end are gaps. Until then they may just not be saved yet.
    through = span.end if terms.is_closed or span.end < now - DAY else min(span.end, ledger.span.end)
    tail = tail if tail and _belongs(tail, ledger, terms, now) else None
    saved = Span(span.start, tail.span.start if tail else through)
    if tail:
        through = min(span.end, tail.span.end)
    elif through <= span.start:
        return None
    held, find = round_up(saved.end, HOUR), (ledger.parts | tail.head if tail and tail.head else ledger.parts).get
    layout = lay_out(saved, merge(e.span for e in terms.exclusions), Frontier(held, held))
    if not saved.seconds:
        layout = layout._replace(cut_hours={})
    totals = add_up(layout, ledger, find, grouped=bool(ledger.group_by))
    totals = tail.added_to(totals) if tail else totals
    if not totals.covered and not any(totals.tally):
        return None

    elapsed = elapsed_share(totals, span.end - through) if terms.is_calendar else Decimal(1)
    budget, reliability = assess(terms.target, totals.tally, totals.quality, elapsed)
    windows = tuple(sorted({e.name for e in terms.exclusions if e.span.overlaps(Span(span.start, through))}))
    figures = Figures(
        budget,
        span,
        totals.tally,
        totals.coverage,
        groups=_groups(ledger, totals, budget),
        excluded=Excluded(totals.excluded_seconds, totals.excluded, windows) if windows else None,
        reliability=reliability,
    )
    hours = sorted(_counted_hours(layout, ledger, find), key=lambda pair: pair[0])
    if tail and tail.excluded_seconds < tail.span.seconds:
        hours.append((tail.span, Bucket(tail.tally, tail.covered, False, None)))
    share_of_one = float(1 - budget.remaining) / totals.tally.bad if totals.tally.bad > 0 else 0
    return Counts(
        figures,
        through,
        tuple(Spending(hour, b.tally.bad * share_of_one, b.tally) for hour, b in hours if b and b.tally.bad > 0),
        tuple(merge(hour for hour, bucket in hours if not (bucket and bucket.covered))),
        tuple(seam for seam in ledger.seams if span.start < seam <= through),
        tail.span if tail else None,
        lacks_newest=tail.span.start > max(span.start, ledger.span.end) if tail else through < min(span.end, now),
    )


def _belongs(tail: Tail, ledger: Ledger, terms: Terms, now: int) -> bool:
    """It cannot be split, so it must lie in the reported time. The operator's clock may be a little ahead."""
    span = terms.span
    if terms.is_closed or tail.span.start < span.start or min(tail.span.end, now) > span.end:
        return False
    # In the status's own window, the head and the tail add up to the right figure however they are divided.
    if not (tail.unplaced and terms.is_calendar):
        return True
    events = ledger.sum(round_out(span, HOUR)).tally.total + tail.tally.total
    return tail.unplaced < events * float(terms.target.allowed * MATERIAL)


def _counted_hours(layout: Layout, ledger: Ledger, find: FindBucket) -> Iterator[tuple[Span, Bucket | None]]:
    hourly = layout._replace(hours=[hour for run in layout.hours for hour in run.split(HOUR)])
    for piece, bucket in pieces(hourly, ledger, find, grouped=False):
        if not layout.is_excluded(piece):
            yield piece.within(layout.window), bucket


def _groups(ledger: Ledger, totals: WindowTotals, overall: Budget) -> Groups | None:
    if not totals.groups:
        return None
    groups = []
    for group, tally in sorted(totals.groups.items()):
        with suppress(SLIOutOfRange):
            if (error_ratio := tally.error_ratio()) is not None:
                labels = dict(zip(ledger.group_by, group, strict=False))
                groups.append(GroupFigures(labels, Budget(overall.target, error_ratio, overall.elapsed), None))
    groups.sort(key=lambda group: group.budget.remaining)
    return Groups(tuple(groups), len(groups), sum(not group.budget.met for group in groups))
