"""One SLO's exact counts of any stretch of the past, read as far as its ledger lacks them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from slo_operator.api.durations import HOUR
from slo_operator.core.incidents.timeline import Piece
from slo_operator.core.ledger.layout import Frontier, Layout, lay_out
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.ledger.past import hour_by_hour, pieces_of
from slo_operator.core.ledger.totals import WindowTotals, add_up
from slo_operator.core.maintenance import Maintenance, exclusions
from slo_operator.core.objective import Objective
from slo_operator.core.problems import NoFigures
from slo_operator.core.spans import Span, merge, round_up
from slo_operator.core.window_figures import elapsed_share
from slo_operator.evaluation.backfill import Backfill, TimeBudget
from slo_operator.evaluation.counting.counters import FEW_SERIES
from slo_operator.evaluation.counting.reader import BucketReader
from slo_operator.evaluation.explain.window_total import estimates

# An estimate of the window's events serves if its standard error moves what was spent by no more points than this.
TOLERANCE = 0.15
LONGEST_RAW = 6 * HOUR


@dataclass(frozen=True)
class CountedHistory:
    objective: Objective
    reader: BucketReader
    ledger: Ledger
    maintenance: Sequence[Maintenance]
    time_budget: TimeBudget

    async def totals(self, span: Span) -> WindowTotals:
        return add_up(await self._read(span), self.ledger, self.ledger.parts.get)

    async def pieces(self, span: Span) -> list[Piece]:
        layout = await self._read(span)
        each = hour_by_hour(layout, self.ledger, self.ledger.parts.get)
        return pieces_of((piece, bucket) for piece, bucket in each if bucket and not layout.is_excluded(piece))

    async def budget(self, span: Span, bad: float, scrape_interval: float) -> tuple[float, bool]:
        """How many bad events the window that ends with the span allows, and whether that is an estimate."""
        period, allowed = self.objective.window.period(span.end), float(self.objective.target.allowed)
        window, rest = Span(period.start, span.end), Span(period.start, max(period.start, span.start))
        unread = sum(
            run.seconds for run in self.ledger.unread(Span(round_up(rest.start, HOUR), round_up(rest.end, HOUR)))
        )
        is_plain = period == window and not exclusions(self.maintenance, rest)
        if is_plain and unread > rest.seconds / 2:
            counted = (await self.totals(span)).tally.total
            async for estimate in estimates(self.reader.backend, self.reader.indicator, rest, scrape_interval):
                events = estimate.events + counted
                if (
                    estimate.events > 0
                    and 100 * bad / (allowed * events) * estimate.standard_error / events <= TOLERANCE
                ):
                    return allowed * events, True
        totals = await self.totals(window)
        if totals.tally.total <= 0:
            raise NoFigures("The window has no events, and so no budget.")
        return allowed * totals.tally.total / float(elapsed_share(totals, period.end - span.end)), False

    async def _read(self, span: Span) -> Layout:
        excluded, end = merge(one.span for one in exclusions(self.maintenance, span)), round_up(span.end, HOUR)
        layout, backfill = lay_out(span, excluded, Frontier(end, end)), Backfill(self.ledger)
        # For a few hours, raw samples cost the backend far less than the screen does.
        self.reader.profile.is_mostly_plain, self.reader.profile.recent_series = (
            span.seconds > LONGEST_RAW,
            FEW_SERIES + 1,
        )
        for hours in layout.hours:
            await backfill.fill(self.reader, hours, (), self.time_budget)
        parts = [part for parts in layout.cut_hours.values() for part in parts if part.overlaps(span)]
        await backfill.fill(self.reader, Span(end, end), parts, self.time_budget)
        return layout
