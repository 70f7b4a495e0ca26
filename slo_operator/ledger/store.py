"""Where ledgers are kept: the one interface to every store, and reading and saving through it."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Protocol

from slo_operator.agreement import Match
from slo_operator.api import names
from slo_operator.backend import computed
from slo_operator.kube.objects import Conflict, Key
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import (
    FORMAT,
    KEEP,
    PAGE,
    DamagedPage,
    decode_page,
    encode_pages,
    format_of,
    longest_pages,
)
from slo_operator.ledger.periods import ClosedPeriod
from slo_operator.ledger.terms import NO_TERMS, TERMS_KEY, TermsLog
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
    format: object = None
    payload: str | None = None
    """A list may leave it out."""

    @property
    def name(self) -> str:
        return names.child_name(
            self.slo.name, f"-{self.ledger_key}-{self.span.start // HOUR}-{self.span.seconds // HOUR}"
        )

    def decoded(self, groups: Match | None = ()) -> Ledger:
        """Raises NewerFormat or DamagedPage."""
        if isinstance(self.format, int) and self.format > FORMAT:
            raise NewerFormat
        if self.format != format_of(self.payload or ""):
            raise DamagedPage
        return decode_page(self.payload or "", groups)


class LedgerStore(Protocol):
    async def list(self, namespace: str | None, slo_name: str | None = None) -> Sequence[Page]:
        """Return the pages of one SLO, of a namespace or of all, the least recently written first."""

    async def read(self, page: Page) -> Page | None:
        """Return the page as it is stored now, with its payload. None if there is no such page."""

    async def write(self, page: Page) -> Page:
        """Return the page with its new version. Raises Conflict unless the stored one has the page's version."""

    async def delete(self, page: Page) -> None:
        """A page that is gone is left at that."""


async def read_page(store: LedgerStore, page: Page, groups: Match | None = ()) -> Ledger:
    """Raises NewerFormat or DamagedPage. A page that is gone reads as empty."""
    stored = await store.read(page) if page.payload is None else page
    return await computed(len(stored.payload or "") // 200, partial(stored.decoded, groups)) if stored else Ledger()


def by_slo(pages: Iterable[Page]) -> dict[Key, list[Page]]:
    found: dict[Key, list[Page]] = {}
    for page in sorted(pages, key=lambda page: page.slo):
        found.setdefault(page.slo, []).append(page)
    return found


def describe_unreadable(page: Page, error: Exception) -> str:
    fault = "was written by a later release" if isinstance(error, NewerFormat) else "is damaged"
    return f"{names.LEDGER.name} {page.name} {fault}."


class WantedGroups(NamedTuple):
    """Which groups a reader needs of a ledger that has thousands, which take long to read."""

    during: Span = ALL_TIME
    match: Match = ()

    def of(self, page: Page) -> Match | None:
        return self.match if page.span.overlaps(self.during) else None


ALL_GROUPS, NO_GROUPS = WantedGroups(), WantedGroups(Span(0, 0))


@dataclass(slots=True)
class StoredLedgers:
    """An SLO's ledgers, under every key that it has had."""

    by_key: dict[str, Ledger] = field(default_factory=dict)
    unreadable: list[tuple[Page, str]] = field(default_factory=list)
    """With the reason."""
    terms: TermsLog = NO_TERMS

    @classmethod
    async def read(
        cls, store: LedgerStore, pages: Iterable[Page], wanted: Span = ALL_TIME, groups: WantedGroups = ALL_GROUPS
    ) -> StoredLedgers:
        """Keep the counts of the wanted time only, since a report may hold thousands of ledgers."""
        found = cls()
        for page in pages:
            try:
                stored = await read_page(store, page, groups.of(page) if page.span.overlaps(wanted) else None)
            except (DamagedPage, NewerFormat) as error:
                found.unreadable.append((page, describe_unreadable(page, error)))
                continue
            if page.ledger_key == TERMS_KEY:
                found.terms = stored.terms
                continue
            ledger = found.by_key.setdefault(page.ledger_key, Ledger())
            if (hours := page.span.within(round_out(wanted, HOUR))).seconds:
                ledger.absorb(stored, hours)
            ledger.periods = stored.periods | ledger.periods
            ledger.violations = stored.violations | ledger.violations
        return found

    def closed_periods(self) -> list[tuple[str, ClosedPeriod]]:
        """Return each closed period once, with its ledger's key, in the order of closing.

        A new indicator closes the same periods again from history. The first record is what was reported at the time,
        and has the amendments of the later ones.
        """
        each = ((key, period) for key, ledger in self.by_key.items() for period in ledger.periods.values())
        found: dict[Span, tuple[str, ClosedPeriod]] = {}
        for key, period in sorted(each, key=lambda pair: pair[1].closed_at):
            first_key, first = found.get(period.span, (key, period))
            found[period.span] = first_key, first.with_amendments(period.amendments)
        return list(found.values())

    def of(self, ledger_key: str | None) -> Ledger:
        return self.by_key.get(ledger_key or "") or Ledger()


async def save_hours(
    store: LedgerStore,
    slo: Key,
    ledger_key: str,
    ledger: Ledger,
    hours: Sequence[Span],
    held: Iterable[Page],
    *,
    mends: bool = True,
) -> list[Page]:
    """Merge these hours into their pages, and return those. `held` are the SLO's pages in the store.

    Raises NewerFormat or the store's own errors, and DamagedPage unless it `mends` a damaged page by writing it anew.
    """
    spans, written = {page.span for page in held if page.ledger_key == ledger_key}, []
    for longest in longest_pages(Span(hours[0].start, hours[-1].end)):
        for span in _pages_to_write(longest, spans, hours):
            written += await _merge_into(store, Page(slo, ledger_key, span), ledger, mends, ATTEMPTS)
    return written


async def save_terms(store: LedgerStore, slo: Key, terms: TermsLog, *, mends: bool = True) -> None:
    ledger = Ledger()
    ledger.terms = terms
    await save_hours(store, slo, TERMS_KEY, ledger, [Span(0, PAGE)], (), mends=mends)


async def _merge_into(store: LedgerStore, page: Page, ledger: Ledger, mends: bool, attempts: int) -> list[Page]:
    stored, written = await store.read(page), []
    try:
        for span, payload in await asyncio.to_thread(_merged, stored, ledger, page.span, mends):
            held = stored if span == page.span else await store.read(replace(page, span=span))
            new = replace(
                page, span=span, version=held.version if held else None, format=format_of(payload), payload=payload
            )
            written.append(new if new == held else await store.write(new))
    except Conflict:
        if attempts == 1:
            raise
        return await _merge_into(store, page, ledger, mends, attempts - 1)
    if stored and written and written[0].span != page.span:
        await store.delete(stored)
    return written


def _merged(page: Page | None, ledger: Ledger, span: Span, mends: bool) -> list[tuple[Span, str]]:
    try:
        stored = page.decoded() if page else Ledger()
    except DamagedPage as damage:
        if not mends:
            raise
        stored = damage.intact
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


async def expired_pages(store: LedgerStore, pages: Sequence[Page], now: float) -> list[Page]:
    """Return one SLO's pages of ledgers whose last hour is too old. A deleted SLO's terms go with the last."""
    by_key: dict[str, list[Page]] = defaultdict(list)
    for page in pages:
        by_key[page.ledger_key].append(page)
    terms, found = by_key.pop(TERMS_KEY, []), []
    for key, own in by_key.items():
        if (newest := max(own, key=lambda page: page.span)).span.start < now - KEEP:
            last = await StoredLedgers.read(store, [newest], groups=NO_GROUPS)
            found += own if not last.unreadable and last.of(key).span.end < now - KEEP else []
    if terms and len(found) + len(terms) == len(pages):
        log = (await StoredLedgers.read(store, terms)).terms
        found += terms if log.is_deleted and log.versions[-1].at < now - KEEP else []
    return found
