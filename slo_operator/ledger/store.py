"""Where ledgers are kept: the one interface to every store, and reading and saving through it."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Protocol

from slo_operator.api import names
from slo_operator.backend import computed
from slo_operator.kube.objects import Conflict, Key
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import FORMAT, DamagedPage, decode_page, encode_pages, longest_pages
from slo_operator.times import ALL_TIME, HOUR, Span, round_out

ATTEMPTS = 3


class NewerFormat(Exception):
    """A later release wrote this page."""


@dataclass(frozen=True, slots=True)
class Page:
    """One stretch of one ledger, as it is stored."""

    slo: Key
    ledger_key: str
    span: Span
    version: str | None = None
    """None for a page that is not stored yet."""
    format: object = FORMAT
    payload: str | None = None
    """A list may leave it out."""

    @property
    def name(self) -> str:
        return names.child_name(
            self.slo.name, f"-{self.ledger_key}-{self.span.start // HOUR}-{self.span.seconds // HOUR}"
        )

    def decoded(self) -> Ledger:
        """Raises NewerFormat or DamagedPage."""
        if isinstance(self.format, int) and self.format > FORMAT:
            raise NewerFormat
        if self.format != FORMAT:
            raise DamagedPage
        return decode_page(self.payload or "")


class LedgerStore(Protocol):
    async def list(self, namespace: str | None, slo_name: str | None = None) -> Sequence[Page]:
        """Return the pages of one SLO, of a namespace or of all, the least recently written first."""

    async def read(self, page: Page) -> Page | None:
        """Return the page as it is stored now, with its payload. None if there is no such page."""

    async def write(self, page: Page) -> Page:
        """Return the page with its new version. Raises Conflict unless the stored one has the page's version."""

    async def delete(self, page: Page) -> None:
        """A page that is gone is left at that."""


async def read_page(store: LedgerStore, page: Page) -> Ledger:
    """Raises NewerFormat or DamagedPage. A page that is gone reads as empty."""
    stored = await store.read(page) if page.payload is None else page
    return await computed(len(stored.payload or "") // 200, stored.decoded) if stored else Ledger()


@dataclass(frozen=True, slots=True)
class StoredLedgers:
    """An SLO's ledgers, under every key that it has had."""

    by_key: dict[str, Ledger] = field(default_factory=dict)
    unreadable: list[tuple[Page, str]] = field(default_factory=list)
    """With the reason."""

    @classmethod
    async def read(cls, store: LedgerStore, pages: Iterable[Page], wanted: Span = ALL_TIME) -> StoredLedgers:
        """Keep the counts of the wanted time only, since a report may hold thousands of ledgers."""
        found = cls()
        for page in pages:
            try:
                stored = await read_page(store, page)
            except (DamagedPage, NewerFormat) as error:
                fault = "is damaged" if isinstance(error, DamagedPage) else "was written by a later release"
                found.unreadable.append((page, f"{names.LEDGER.name} {page.name} {fault}."))
                continue
            ledger = found.by_key.setdefault(page.ledger_key, Ledger())
            if (hours := page.span.within(round_out(wanted, HOUR))).seconds:
                ledger.absorb(stored, hours)
            ledger.periods = stored.periods | ledger.periods
            ledger.violations = stored.violations | ledger.violations
        return found

    def of(self, ledger_key: str | None) -> Ledger:
        return self.by_key.get(ledger_key or "") or Ledger()


async def save_hours(
    store: LedgerStore, slo: Key, ledger_key: str, ledger: Ledger, hours: Sequence[Span]
) -> list[Page]:
    """Merge these hours into their pages, and return those. Raises NewerFormat, or the store's own errors."""
    held = {page.span for page in await store.list(*slo) if page.ledger_key == ledger_key}
    written = []
    for longest in longest_pages(Span(hours[0].start, hours[-1].end)):
        for span in _pages_to_write(longest, held, hours):
            written += await _merge_into(store, Page(slo, ledger_key, span), ledger)
    return written


async def _merge_into(store: LedgerStore, page: Page, ledger: Ledger, attempts: int = ATTEMPTS) -> list[Page]:
    stored, written = await store.read(page), []
    try:
        for span, payload in await asyncio.to_thread(_merged, stored, ledger, page.span):
            held = stored if span == page.span else await store.read(replace(page, span=span))
            new = replace(page, span=span, version=held.version if held else None, payload=payload)
            written.append(new if new == held else await store.write(new))
    except Conflict:
        if attempts == 1:
            raise
        return await _merge_into(store, page, ledger, attempts - 1)
    if stored and written and written[0].span != page.span:
        await store.delete(stored)
    return [replace(one, payload=None) for one in written]


def _merged(page: Page | None, ledger: Ledger, span: Span) -> list[tuple[Span, str]]:
    stored = Ledger()
    with suppress(DamagedPage):
        stored = page.decoded() if page else stored
    stored.absorb(ledger, span)
    return list(encode_pages(stored, span))


def _pages_to_write(span: Span, held: set[Span], unsaved: Sequence[Span]) -> Iterator[Span]:
    if not any(span.overlaps(hours) for hours in unsaved):
        return
    if span in held or span.seconds == HOUR or not any(span.overlaps(page) for page in held):
        yield span
    else:
        for half in span.split(span.seconds // 2):
            yield from _pages_to_write(half, held, unsaved)
