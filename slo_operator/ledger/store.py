"""One SLO's ledger pages in the cluster, under all the keys that it has had."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter

from slo_operator.api import names
from slo_operator.api.durations import HOUR
from slo_operator.backend import computed
from slo_operator.controller.cache import ClusterCache
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Conflict, Key, Raw, owner_reference
from slo_operator.ledger.kubernetes import NewerFormat, PageRef, page_name, page_object, read_page
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import KEEP, DamagedPage, encode_pages, longest_pages
from slo_operator.retries import ChildConflict
from slo_operator.spans import Span

EARLIER_KEYS_KEPT = 5
ATTEMPTS = 3


@dataclass(frozen=True, slots=True)
class LedgerPageStore:
    kube: Kube
    cache: ClusterCache
    slo: Key
    uid: str
    retain: bool
    keys_by_last_use: Sequence[str] = ()

    def pages(self, ledger_key: str | None = None) -> list[PageRef]:
        found = [p for p in self.cache.pages_of(self.slo) if not p.is_foreign and ledger_key in (None, p.ledger_key)]
        return sorted(found, key=attrgetter("version"))

    def earlier_keys(self, current: str | None) -> list[str]:
        """The most recently used first. After a restore only the order of writing is left to go by."""
        held = [page.ledger_key for page in reversed(self.pages())]
        return [key for key in dict.fromkeys([*self.keys_by_last_use, *held]) if key != current and key in held]

    async def read(self, page: PageRef) -> Ledger:
        """Raises NewerFormat or DamagedPage. A page that is gone reads as empty."""
        raw = await self.kube.get(names.LEDGER, page.key)
        return (
            await computed(len(raw.get("spec", {}).get("payload", "")) // 200, lambda: read_page(raw))
            if raw
            else Ledger()
        )

    async def read_all(self, ledger_key: str) -> Ledger:
        """What can be read of a key's pages."""
        ledger = Ledger()
        for page in self.pages(ledger_key):
            with suppress(NewerFormat, DamagedPage):
                ledger.absorb(await self.read(page), page.span)
        return ledger

    async def write(self, ledger_key: str, ledger: Ledger, now: float) -> list[PageRef]:
        """Merge the unsaved hours into their pages. Raises NewerFormat, ChildConflict or KubeError."""
        held = {page.span for page in self.pages(ledger_key)}
        written = []
        for longest in longest_pages(Span(ledger.unsaved[0].start, ledger.unsaved[-1].end)):
            for span in _pages_to_write(longest, held, ledger.unsaved):
                written += await self._merge_into(ledger_key, span, ledger, now)
        ledger.unsaved = []
        return written

    async def set_owners(self, ledger_key: str | None) -> None:
        """Take up the current key's pages, or let go of all that are to be retained."""
        for page in self.pages():
            if page.owners != (() if self.retain else (self.uid,)) and (page.ledger_key == ledger_key or page.owners):
                metadata = {"ownerReferences": self._owners or None, "resourceVersion": str(page.version)}
                try:
                    self._wrote(await self.kube.merge(names.LEDGER, page.key, {"metadata": metadata}))
                except Conflict:
                    await self.cache.pages.refresh(self.kube, page.key)
                    raise

    async def prune(self, ledger_key: str, now: float) -> None:
        """Delete pages that have aged out, and all but the last few keys. A key that a report rests on stays."""
        surplus = set()
        for key in self.earlier_keys(ledger_key)[EARLIER_KEYS_KEPT:]:
            periods = (await self.read_all(key)).periods.values()
            if all(period.is_from_history for period in periods):
                surplus.add(key)
        for page in self.pages():
            if (page.ledger_key in surplus or page.span.end < now - KEEP) and (self.retain or self.uid in page.owners):
                with suppress(NewerFormat):
                    with suppress(DamagedPage):
                        await self.read(page)
                    await self.delete(page)

    async def delete(self, page: PageRef) -> None:
        await self.kube.delete(names.LEDGER, page.key, page.uid)
        self.cache.pages.set(page.key, None, is_ours=True)

    @property
    def _owners(self) -> list[Raw]:
        return [] if self.retain else [owner_reference(self.slo, self.uid)]

    async def _merge_into(self, ledger_key: str, span: Span, ledger: Ledger, now: float) -> list[PageRef]:
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                raw = await self._get_ours(ledger_key, span)
                payloads = await asyncio.to_thread(_merged, raw, ledger, span)
                written = [
                    await self._put(
                        ledger_key, part, payload, raw if part == span else await self._get_ours(ledger_key, part), now
                    )
                    for part, payload in payloads
                ]
                break
            except Conflict:
                if not attempts_left:
                    raise
        if raw and payloads and payloads[0][0] != span:
            await self.delete(PageRef.of(raw))
        return written

    async def _get_ours(self, ledger_key: str, span: Span) -> Raw | None:
        name = page_name(self.slo, ledger_key, span)
        raw = await self.kube.get(names.LEDGER, name)
        ours = names.child_labels(self.slo.name) | {names.LEDGER_KEY_LABEL: ledger_key}
        if raw and (PageRef.of(raw).is_foreign or not ours.items() <= (raw["metadata"].get("labels") or {}).items()):
            raise ChildConflict(f"{names.LEDGER.name} {name.name} belongs to something else. Rename or delete it.")
        return raw

    async def _put(self, ledger_key: str, span: Span, payload: str, held: Raw | None, now: float) -> PageRef:
        body = page_object(self.slo, ledger_key, span, payload, self._owners, now)
        if held is None:
            return self._wrote(await self.kube.create(names.LEDGER, self.slo.namespace, body))
        if all(held.get("spec", {}).get(name) == body["spec"][name] for name in ("format", "payload")):
            return self._wrote(held)
        # Not an apply: the resourceVersion must hold, or a stale leader could overwrite its successor's counts.
        body["metadata"] = held["metadata"] | {"ownerReferences": self._owners}
        return self._wrote(await self.kube.replace(names.LEDGER, Key.of(held), body))

    def _wrote(self, raw: Raw) -> PageRef:
        page = PageRef.of(raw)
        self.cache.pages.wrote(page.key, page)
        return page


def _merged(raw: Raw | None, ledger: Ledger, span: Span) -> list[tuple[Span, str]]:
    stored = Ledger()
    with suppress(DamagedPage):
        stored = read_page(raw) if raw else stored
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
