"""Merges one store's pages of an SLO into another's, and finds what that does to closed periods."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from slo_operator.ledger.pages import DamagedPage
from slo_operator.ledger.store import (
    NO_GROUPS,
    LedgerStore,
    NewerFormat,
    Page,
    StoredLedgers,
    describe_unreadable,
    read_page,
    save_hours,
)
from slo_operator.ledger.sync import late_data_in
from slo_operator.ledger.terms import TERMS_KEY, LateData
from slo_operator.times import Span

RESTORE = "Restore"


@dataclass(frozen=True)
class Copy:
    """Some of an SLO's pages in one store, on their way into another."""

    source: LedgerStore
    pages: Sequence[Page]
    target: LedgerStore
    held: Sequence[Page]
    """All of the SLO's pages in the target."""

    async def amendments(self, reason: str) -> list[LateData]:
        """Return how it would change the closed periods that the target holds. One period is in memory at a time."""
        if not any(page.ledger_key != TERMS_KEY for page in self.pages):
            return []
        stored, found = await StoredLedgers.read(self.target, self.held, Span(0, 0), NO_GROUPS), []
        if not (closed := stored.closed_periods()):
            return []
        incoming = await StoredLedgers.read(self.source, self.pages, Span(0, 0), NO_GROUPS)
        first_closed = {period.span: period.closed_at for _, period in incoming.closed_periods()}
        for key, period in closed:
            pages, held = _overlapping(self.pages, key, period.span), _overlapping(self.held, key, period.span)
            # Bringing back a lost or damaged page, or the record that came first, amends nothing.
            is_lost = not all(_overlapping(held, key, page.span) for page in pages)
            if not pages or is_lost or first_closed.get(period.span, period.closed_at) < period.closed_at:
                continue
            if (before := await StoredLedgers.read(self.target, held, period.span)).unreadable:
                continue
            newer = await StoredLedgers.read(self.source, pages, period.span)
            note = LateData(int(time.time()), reason, key, period.span, period.span)
            if late := await asyncio.to_thread(late_data_in, before.of(key), newer.of(key), period, note):
                found.append(late)
        return found

    async def merge(self, *, mends: bool) -> tuple[int, list[str]]:
        """Return how many pages changed, and a sentence for each page that was left alone since it cannot be read."""
        versions, changed, faults = {(page.ledger_key, page.span, page.version) for page in self.held}, 0, []
        for page in self.pages:
            try:
                ledger = await read_page(self.source, page)
                written = await save_hours(
                    self.target, page.slo, page.ledger_key, ledger, [page.span], self.held, mends=mends
                )
                changed += sum((one.ledger_key, one.span, one.version) not in versions for one in written)
            except (DamagedPage, NewerFormat) as error:
                faults.append(describe_unreadable(page, error))
        return changed, faults

    async def amended_in_one(self) -> set[tuple[str, Span]]:
        """Return the ledger keys and periods with late data that only one of the stores has on record."""
        notes = []
        for store, pages in ((self.source, self.pages), (self.target, self.held)):
            stored = await StoredLedgers.read(store, (page for page in pages if page.ledger_key == TERMS_KEY))
            notes.append({(one.ledger_key, one.period, one.at) for one in stored.terms.late_data})
        return {(key, period) for key, period, _ in notes[0] ^ notes[1]}

    async def identical(self) -> set[str]:
        """Return the names of the pages that both stores have alike."""
        held, found = {page.name for page in self.held}, set()
        for page in (page for page in self.pages if page.name in held):
            ours, theirs = await self.source.read(page), await self.target.read(page)
            if ours and theirs and ours.payload and (ours.format, ours.payload) == (theirs.format, theirs.payload):
                found.add(page.name)
        return found


def _overlapping(pages: Iterable[Page], ledger_key: str, span: Span) -> list[Page]:
    return [page for page in pages if page.ledger_key == ledger_key and page.span.overlaps(span)]
