"""Merges a backup into a cluster. Counts merge by rank, and an object that exists is left as it is."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from slo_operator.api import names
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key, KubeError, Raw
from slo_operator.kube.slos import last_applied_policy
from slo_operator.ledger.copying import Copy
from slo_operator.ledger.kubernetes import KubernetesStore, PageObject, page_in
from slo_operator.ledger.store import LedgerStore, NewerFormat, Page, StoredLedgers, by_slo, save_terms
from slo_operator.ledger.terms import TERMS_KEY, TermsLog
from slo_operator.retries import ChildConflict

AT_ONCE = 8
_KINDS = {kind.name: kind for kind in (names.MAINTENANCE_WINDOW, names.SLO, names.SLO_TEMPLATE)}


@dataclass(frozen=True)
class Backup:
    store: LedgerStore | None
    """None if the pages hold their payloads."""
    pages: Sequence[Page]
    objects: Sequence[Raw]
    """MaintenanceWindows, SLOs and templates."""

    @classmethod
    def of_file(cls, text: bytes, namespace: str | None) -> Self:
        """Raises ValueError."""
        try:
            items = [raw for raw in json.loads(text)["items"] if namespace in (None, Key.of(raw).namespace)]
            stored = {"uid": "", "resourceVersion": "0"}
            ledgers = [
                raw | {"metadata": raw["metadata"] | stored} for raw in items if raw["kind"] == names.LEDGER.name
            ]
            pages = [page_in(raw) for raw in ledgers if not PageObject.of(raw).is_foreign]
            return cls(None, pages, [_as_new(raw) for raw in items if raw["kind"] in _KINDS])
        except (ValueError, TypeError, LookupError, AttributeError):
            raise ValueError("it is not a backup: give the JSON that `slo-operator backup` prints") from None

    @classmethod
    async def of_archive(cls, store: LedgerStore, namespace: str | None) -> Self:
        """An SLO that was not deleted comes back with its last spec and labels."""
        pages, objects = await store.list(namespace), []
        for page in (page for page in pages if page.ledger_key == TERMS_KEY):
            log = (await StoredLedgers.read(store, [page])).terms
            if log.versions and not log.is_deleted and not log.versions[-1].labels.get(names.TEMPLATE_LABEL):
                metadata = {**page.slo._asdict(), "labels": log.versions[-1].labels}
                objects.append(_as_new({"kind": names.SLO.name, "metadata": metadata, "spec": log.versions[-1].spec}))
        return cls(store, pages, objects)


@dataclass
class Restored:
    pages: int = 0
    objects: int = 0
    faults: list[str] = field(default_factory=list)


async def restore(kube: Kube, backup: Backup, on_progress: Callable[[int, int], None], *, is_dry_run: bool) -> Restored:
    """Ledgers go first, so that each SLO finds its own."""
    store, pages, done, turns = KubernetesStore(kube), by_slo(backup.pages), Restored(), asyncio.Semaphore(AT_ONCE)
    target = _DryRun(store) if is_dry_run else store
    namespaces = {key.namespace for key in (*pages, *map(Key.of, backup.objects))} - {""}
    held = by_slo([page for namespace in namespaces for page in await store.list(namespace)])

    async def ledgers_of(slo: Key) -> None:
        async with turns:
            try:
                copy = Copy(backup.store or store, pages[slo], target, held.get(slo, []))
                if late := await copy.amendments():
                    await save_terms(target, slo, TermsLog(late_data=tuple(late)))
                changed, faults = await copy.merge(mends=True)
            except NewerFormat:
                changed, faults = 0, ["A later release wrote the log of its terms. Restore with that release."]
            except (KubeError, ChildConflict) as error:
                changed, faults = 0, [str(error)]
        done.pages, done.faults = done.pages + changed, [*done.faults, *(f"{slo}: {fault}" for fault in faults)]

    async def create(raw: Raw) -> None:
        kind, key = _KINDS[raw["kind"]], Key.of(raw)
        async with turns:
            try:
                if await kube.get(kind, key) is None:
                    await (asyncio.sleep(0) if is_dry_run else kube.create(kind, key.namespace, raw))
                    done.objects += 1
            except KubeError as error:
                done.faults.append(f"{kind.name} {key}: {error}")

    for count, task in enumerate(asyncio.as_completed(map(ledgers_of, pages)), start=1):
        await task
        on_progress(count, len(pages))
    for kind in _KINDS:
        await asyncio.gather(*(create(raw) for raw in backup.objects if raw["kind"] == kind))
    return done


def _as_new(raw: Raw) -> Raw:
    """A Delete in a backup may be the default of an earlier CRD, and must not pass for one that somebody wrote."""
    spec = raw["spec"]
    if raw["kind"] == names.SLO.name and last_applied_policy(raw) != "Delete":
        spec = spec | {"deletionPolicy": "Retain"}
    metadata = {
        name: value for name, value in raw["metadata"].items() if name in ("name", "namespace", "labels", "annotations")
    }
    return {"apiVersion": names.API_VERSION, "kind": raw["kind"], "metadata": metadata, "spec": spec}


@dataclass(frozen=True)
class _DryRun:
    store: LedgerStore

    async def list(self, namespace: str | None, slo_name: str | None = None) -> Sequence[Page]:
        return await self.store.list(namespace, slo_name)

    async def read(self, page: Page) -> Page | None:
        return await self.store.read(page)

    async def write(self, page: Page) -> Page:
        return replace(page, version="unwritten")

    async def delete(self, page: Page) -> None:
        pass
