"""Merges one store's pages of an SLO into another's, and finds what that does to closed periods."""

import asyncio
import time
from collections.abc import Collection, Iterable, Sequence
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
from slo_operator.ledger.sync import LATE_DATA, late_data_in
from slo_operator.ledger.terms import TERMS_KEY, LateData
from slo_operator.times import HOUR, Span, round_out

RESTORE = "Restore"


@dataclass(frozen=True)
class Copy:
    """Some of an SLO's pages in one store, on their way into another."""

    source: LedgerStore
    pages: Sequence[Page]
    target: LedgerStore
    held: Sequence[Page]
    """All of the SLO's pages in the target."""
    alike: Collection[str] = ()
    """The names of pages that are known to be the same in both."""

    async def amendments(self) -> list[LateData]:
        """Return a note for each closed period whose merged counts differ from those that either store reported."""
        back = Copy(self.target, self.held, self.source, self.pages, self.alike)
        found = (*await back._changes(LATE_DATA), *await self._changes(RESTORE))
        return list({(one.ledger_key, one.period): one for one in found}.values())

    async def merge(self, *, mends: bool) -> tuple[int, list[str]]:
        """Return how many pages changed, and a sentence for each page that was left alone since it cannot be read."""
        versions, changed, faults = {(page.ledger_key, page.span, page.version) for page in self.held}, 0, []
        for page in self._differing:
            try:
                ledger = await read_page(self.source, page)
                written = await save_hours(
                    self.target, page.slo, page.ledger_key, ledger, [page.span], self.held, mends=mends
                )
                changed += sum((one.ledger_key, one.span, one.version) not in versions for one in written)
            except (DamagedPage, NewerFormat) as error:
                faults.append(describe_unreadable(page, error))
        return changed, faults

    async def identical(self) -> set[str]:
        """Return the names of the pages that both stores have alike."""
        held, found = {page.name for page in self.held}, set()
        for page in (page for page in self.pages if page.name in held):
            ours, theirs = await self.source.read(page), await self.target.read(page)
            if ours and theirs and ours.payload and (ours.format, ours.payload) == (theirs.format, theirs.payload):
                found.add(page.name)
        return found

    @property
    def _differing(self) -> list[Page]:
        return [page for page in self.pages if page.name not in self.alike]

    async def _changes(self, reason: str) -> list[LateData]:
        """Return how it would change the closed periods that the target holds. One period is in memory at a time."""
        if all(page.ledger_key == TERMS_KEY for page in self._differing):
            return []
        stored, found = await StoredLedgers.read(self.target, self.held, Span(0, 0), NO_GROUPS), []
        if not (closed := stored.closed_periods()):
            return []
        incoming = await StoredLedgers.read(self.source, self._differing, Span(0, 0), NO_GROUPS)
        first_closed = {period.span: period.closed_at for _, period in incoming.closed_periods()}
        explained = {(key, period) for key, period, _ in _notes(incoming) - _notes(stored)}
        for key, period in closed:
            span, pages = period.span, _overlapping(self._differing, key, period.span)
            # A record that came first, or a change that brings its own note, amends nothing.
            if not pages or first_closed.get(span, period.closed_at) < period.closed_at or (key, span) in explained:
                continue
            # Nor does bringing back a page that was damaged or lost.
            held = _overlapping(self.held, key, span)
            if (reported := await StoredLedgers.read(self.target, held, span)).unreadable:
                continue
            before, lost = reported.of(key), [page for page in pages if not _overlapping(held, key, page.span)]
            before.absorb((await StoredLedgers.read(self.source, lost, span)).of(key), round_out(span, HOUR))
            newer = await StoredLedgers.read(self.source, pages, span)
            note = LateData(int(time.time()), reason, key, span, span)
            if late := await asyncio.to_thread(late_data_in, before, newer.of(key), period, note):
                found.append(late)
        return found


def _notes(stored: StoredLedgers) -> set[tuple[str, Span, int]]:
    return {(one.ledger_key, one.period, one.at) for one in stored.terms.late_data}


def _overlapping(pages: Iterable[Page], ledger_key: str, span: Span) -> list[Page]:
    return [page for page in pages if page.ledger_key == ledger_key and page.span.overlaps(span)]
