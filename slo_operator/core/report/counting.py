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
from slo_operator.core.ledger.totals import WindowTotals, add_up, pieces
from slo_operator.core.problems import SLIOutOfRange
from slo_operator.core.reliability import assess
from slo_operator.core.report.statement import Counts, Spending
from slo_operator.core.report.terms import Terms
from slo_operator.core.spans import Span, merge, round_up
from slo_operator.core.window_figures import elapsed_share


def count(ledger: Ledger, terms: Terms, now: int) -> Counts | None:
    """None when no hour has data. Raises SLIOutOfRange."""
    span = terms.span
    # Hours that are still missing a day after the end are gaps. Until then they may just not be saved yet.
    through = span.end if terms.is_closed or span.end < now - DAY else min(span.end, ledger.span.end)
    if through <= span.start:
        return None
    held = round_up(through, HOUR)
    layout = lay_out(Span(span.start, through), merge(e.span for e in terms.exclusions), Frontier(held, held))
    totals = add_up(layout, ledger, ledger.parts.get, grouped=bool(ledger.group_by))
    if not totals.covered and not any(totals.tally):
        return None

    elapsed = elapsed_share(totals, span.end - through) if terms.is_calendar else Decimal(1)
    budget, reliability = assess(terms.target, totals.tally, totals.quality, elapsed)
    windows = tuple(sorted({e.name for e in terms.exclusions if e.span.overlaps(layout.window)}))
    figures = Figures(
        budget,
        span,
        totals.tally,
        totals.coverage,
        groups=_groups(ledger, totals, budget),
        excluded=Excluded(totals.excluded_seconds, totals.excluded, windows) if windows else None,
        reliability=reliability,
    )
    hours = sorted(_counted_hours(layout, ledger), key=lambda pair: pair[0])
    share_of_one = float(1 - budget.remaining) / totals.tally.bad if totals.tally.bad > 0 else 0
    return Counts(
        figures,
        through,
        tuple(Spending(hour, b.tally.bad * share_of_one, b.tally) for hour, b in hours if b and b.tally.bad > 0),
        tuple(merge(hour for hour, bucket in hours if not (bucket and bucket.covered))),
        tuple(seam for seam in ledger.seams if span.start < seam <= through),
    )


def _counted_hours(layout: Layout, ledger: Ledger) -> Iterator[tuple[Span, Bucket | None]]:
    hourly = layout._replace(hours=[hour for run in layout.hours for hour in run.split(HOUR)])
    for piece, bucket in pieces(hourly, ledger, ledger.parts.get, grouped=False):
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
