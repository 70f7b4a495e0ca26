"""The store in the cluster: one ErrorBudgetLedger object for each page."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from slo_operator.api import names
from slo_operator.api.ledger import LedgerSpec
from slo_operator.kube.cache import MetadataOnly, ObjectCache
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Conflict, Key, NotFound, Raw, owner_uids, version_of
from slo_operator.ledger.pages import format_of
from slo_operator.ledger.store import Page
from slo_operator.ledger.terms import TERMS_KEY
from slo_operator.retries import ChildConflict
from slo_operator.times import HOUR, Span, format_time

_HOURS_IN_NAME = re.compile(r"-([0-9]{1,7})-([0-9]{1,4})$")


@dataclass(frozen=True, slots=True)
class PageObject:
    """What is known of an ErrorBudgetLedger without its counts."""

    key: Key
    uid: str
    version: int
    page: Page
    owners: tuple[str, ...]
    is_foreign: bool
    """Something other than an SLO owns it, or it is not named and labelled as a page."""

    @classmethod
    def of(cls, raw: Raw) -> PageObject:
        key, metadata = Key.of(raw), raw["metadata"]
        labels, hours = metadata.get("labels") or {}, _HOURS_IN_NAME.search(key.name)
        start, length = (int(part) * HOUR for part in hours.groups()) if hours else (0, 0)
        label, name = labels.get(names.SLO_LABEL, ""), (raw.get("spec") or {}).get("slo", "")
        # The label holds a long name only in part.
        slo = Key(key.namespace, name if names.child_labels(name)[names.SLO_LABEL] == label else label)
        page = Page(slo, labels.get(names.LEDGER_KEY_LABEL, ""), Span(start, start + length), str(version_of(raw)))
        if page.ledger_key == TERMS_KEY:
            # It is small, and saves a request for each SLO at every start.
            page = _with_payload(page, raw)
        owners = metadata.get("ownerReferences") or ()
        is_ours = length and labels.get(names.MANAGED_BY_LABEL) == names.OPERATOR and page.name == key.name
        is_foreign = not is_ours or any(
            (owner["kind"], owner["name"]) != (names.SLO.name, slo.name) for owner in owners
        )
        return cls(key, metadata["uid"], version_of(raw), page, owner_uids(raw), is_foreign)


def _needs_whole(raw: Raw) -> bool:
    """The cache holds the terms. And where a label may have had to shorten the SLO's name, only the spec has it."""
    labels = raw["metadata"].get("labels") or {}
    is_shortened = re.search("-[0-9a-f]{10}$", labels.get(names.SLO_LABEL, "")) is not None
    return is_shortened or labels.get(names.LEDGER_KEY_LABEL) == TERMS_KEY


PAGE_METADATA = MetadataOnly(_needs_whole, f"{names.LEDGER_KEY_LABEL}={TERMS_KEY}")


class PageCache(Protocol):
    pages: ObjectCache[PageObject]

    def pages_of(self, slo: Key) -> list[PageObject]: ...


@dataclass(frozen=True, slots=True)
class KubernetesStore:
    kube: Kube
    cache: PageCache | None = None
    """The operator lists from its cache, and tells it of each write."""
    owners: Sequence[Raw] = ()
    """Of the pages that are written."""

    async def list(self, namespace: str | None, slo_name: str | None = None) -> Sequence[Page]:
        if self.cache and namespace and slo_name:
            found = [(held, held.page) for held in self.cache.pages_of(Key(namespace, slo_name))]
        else:
            labels = names.child_labels(slo_name) if slo_name else {names.MANAGED_BY_LABEL: names.OPERATOR}
            listed = await self.kube.list(names.LEDGER, namespace, ",".join(map("=".join, labels.items())))
            found = [(PageObject.of(raw), page_in(raw)) for raw in listed]
        found.sort(key=lambda pair: pair[0].version)
        return [page for held, page in found if not held.is_foreign and slo_name in (None, page.slo.name)]

    async def read(self, page: Page) -> Page | None:
        raw = await self.kube.get(names.LEDGER, _key(page))
        if raw and PageObject.of(raw).is_foreign:
            raise ChildConflict(f"{names.LEDGER.name} {page.name} belongs to something else. Rename or delete it.")
        return self._noted(raw) if raw else None

    async def write(self, page: Page) -> Page:
        body = page_object(page, self.owners, time.time())
        if page.version is None:
            return self._noted(await self.kube.create(names.LEDGER, page.slo.namespace, body))
        # Not an apply: the resourceVersion must hold, or a stale leader could overwrite its successor's counts.
        body["metadata"]["resourceVersion"] = page.version
        try:
            return self._noted(await self.kube.merge(names.LEDGER, _key(page), body))
        except NotFound:
            raise Conflict(f"{names.LEDGER.name} {page.name} was deleted.") from None

    async def delete(self, page: Page) -> None:
        if raw := await self.kube.get(names.LEDGER, _key(page)):
            await self.kube.delete(names.LEDGER, _key(page), raw["metadata"]["uid"])
        if self.cache:
            self.cache.pages.set(_key(page), None, is_ours=True)

    async def set_owners(self, slo: Key, ledger_key: str | None) -> None:
        """Take up the current key's pages, or let go of all if there are to be no owners."""
        assert self.cache, "only the operator owns pages"
        uids = tuple(owner["uid"] for owner in self.owners)
        for held in self.cache.pages_of(slo):
            if (
                not held.is_foreign
                and held.owners != uids
                and (held.page.ledger_key in (ledger_key, TERMS_KEY) or held.owners)
            ):
                metadata = {"ownerReferences": list(self.owners) or None, "resourceVersion": str(held.version)}
                try:
                    self._noted(await self.kube.merge(names.LEDGER, held.key, {"metadata": metadata}))
                except Conflict:
                    await self.cache.pages.refresh(self.kube, held.key)
                    raise

    def is_owned(self, page: Page) -> bool:
        """Whether the page has the owners that it would be written with."""
        held = self.cache.pages.objects.get(_key(page)) if self.cache else None
        return held is not None and held.owners == tuple(owner["uid"] for owner in self.owners)

    def _noted(self, raw: Raw) -> Page:
        if self.cache:
            self.cache.pages.wrote(Key.of(raw), PageObject.of(raw))
        return page_in(raw)


def page_in(raw: Raw) -> Page:
    return _with_payload(PageObject.of(raw).page, raw)


def _with_payload(page: Page, raw: Raw) -> Page:
    spec = raw.get("spec") or {}
    return replace(page, format=spec.get("format"), payload=spec.get("payload", ""))


def page_object(page: Page, owners: Sequence[Raw], now: float) -> Raw:
    labels = names.child_labels(page.slo.name) | {names.LEDGER_KEY_LABEL: page.ledger_key}
    start, end, written = map(format_time, (*page.span, now))
    spec = LedgerSpec(
        format=format_of(page.payload or ""),
        slo=page.slo.name,
        key=page.ledger_key,
        start=start,
        end=end,
        written=written,
        payload=page.payload or "",
    )
    metadata = {"name": page.name, "labels": labels, "ownerReferences": list(owners)}
    return {"apiVersion": names.API_VERSION, "kind": names.LEDGER.name, "metadata": metadata, "spec": spec.to_wire()}


def _key(page: Page) -> Key:
    return Key(page.slo.namespace, page.name)
