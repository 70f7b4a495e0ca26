"""Keeps the archive in step with the cluster's ledgers, beside the reconciles, so that its outage stops none.

When it first meets an SLO, it merges both ways. From then on it copies each page that changes in the cluster.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from slo_operator.api import names
from slo_operator.api.status import ConditionType
from slo_operator.controller.cache import ClusterCache
from slo_operator.kube.cache import Change
from slo_operator.kube.client import Kube
from slo_operator.kube.events import EventRecorder
from slo_operator.kube.objects import Key, KubeError
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.archive import ArchiveStore, ArchiveUnavailable, open_archive
from slo_operator.ledger.copying import Copy
from slo_operator.ledger.kubernetes import KubernetesStore, PageObject
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import KEEP, PAGE, DamagedPage
from slo_operator.ledger.store import NewerFormat, Page, save_hours, save_terms
from slo_operator.ledger.terms import TERMS_KEY, LateData, TermsLog, describe_late
from slo_operator.retries import ChildConflict
from slo_operator.settings import Settings
from slo_operator.status import ObservedCondition
from slo_operator.times import Span
from slo_operator.workqueue import Priority, Result, Retry, Workers

log = logging.getLogger(__name__)

WORKERS = 8
RETRY = Retry(1, latest=60)
_ARCHIVED = ObservedCondition(ConditionType.ARCHIVED, "True", "InStep", "The archive has the stored ledger.")


class Archiver:
    def __init__(
        self, settings: Settings, kube: Kube, cache: ClusterCache, events: EventRecorder, wake: Callable[[Key], None]
    ) -> None:
        objects = open_archive(settings.archive or "", create=True)
        self._archive, self._cluster = ArchiveStore(objects, settings.cluster_name or ""), KubernetesStore(kube, cache)
        self._settings, self._cache, self._events, self._wake = settings, cache, events, wake
        self._workers: Workers[Key] = Workers(self.work, WORKERS, lambda _: "")
        self._copied: dict[Key, set[Page]] = {}
        """The cluster's pages, in the versions that the archive has."""
        self._restored: dict[Key, str] = {}
        """The uid of the SLO for which the archive's pages were merged into the cluster."""
        self._of_deleted: dict[Key, list[tuple[str, Ledger]]] = {}
        """The ledgers in memory of a deleted SLO, whose pages may be gone with its namespace."""
        self._unread: set[Key] = set()
        self._due: set[Key] = set()
        self._is_down = False
        self.faults: dict[Key, tuple[str, str]] = {}

    def begin(self) -> None:
        self._cache.pages.observers.append(self._page_changed)
        for held in self._cache.pages.objects.values():
            self._add(held.page.slo, Priority.BACKGROUND)
        self._workers.start()

    async def end(self, timeout: float) -> None:
        """Copy what is due, unless the archive is down."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while self._due - self.faults.keys() and not self._is_down:
                    await asyncio.sleep(0.05)
        self._cache.pages.observers.remove(self._page_changed)
        await self._workers.stop(0)

    def is_restored(self, slo: StoredSLO) -> bool:
        """Whether the cluster has what the archive holds of this SLO. If not, that is seen to."""
        if self._restored.get(slo.key) != slo.uid and slo.key not in self.faults:
            self._add(slo.key, Priority.ROUTINE if self._cache.pages_of(slo.key) else Priority.URGENT)
        return self._restored.get(slo.key) == slo.uid

    def is_worth_waiting_for(self, slo: Key) -> bool:
        return not self._is_down and slo not in self.faults

    def keep(self, slo: Key, ledgers: Iterable[tuple[str, Ledger]]) -> None:
        self._of_deleted.setdefault(slo, []).extend(ledgers)
        self._add(slo, Priority.URGENT)

    def finding(self, slo: Key) -> ObservedCondition | None:
        if fault := self.faults.get(slo):
            return ObservedCondition(ConditionType.ARCHIVED, "False", *fault)
        return _ARCHIVED if slo in self._restored else None

    async def work(self, slo: Key) -> Result:
        before = self.finding(slo)
        try:
            unreadable = await self._merge(slo)
            self._is_down, fault = False, ("Unreadable", " ".join(unreadable)) if unreadable else None
        except ArchiveUnavailable as error:
            self._is_down, fault = True, ("Unavailable", str(error))
        except (KubeError, ChildConflict) as error:
            fault = "CopyFailed", str(error)
        if fault and self.faults.get(slo) != fault:
            log.warning("%s: its ledger is not archived. %s", slo, fault[1], extra={"slo": slo})
        self.faults.pop(slo, None)
        self.faults |= {slo: fault} if fault else {}
        if self.finding(slo) != before and slo in self._cache.slos.objects:
            self._wake(slo)
        if not fault and set(await self._cluster.list(*slo)) <= self._copied[slo] and slo not in self._of_deleted:
            self._due.discard(slo)
            if slo not in self._cache.slos.objects:
                self._restored.pop(slo, None)
        return RETRY if fault else None

    async def _merge(self, slo: Key) -> list[str]:
        """Return a sentence for each object that cannot be read, and is left alone."""
        archive, cluster, unreadable = self._archive, self._cluster, list[str]()
        archived, live = await archive.list(*slo), self._cache.slos.objects.get(slo)
        # An object that could not be read is tried again, so that it stays named and is taken up once it is mended.
        if live and live.deleted_at is None and (self._restored.get(slo) != live.uid or slo in self._unread):
            unreadable += await self._restore(live, archived)
            self._restored[slo] = live.uid
            (self._unread.add if unreadable else self._unread.discard)(slo)
        copied = self._copied[slo] = self._copied.get(slo, set()) & set(pages := await cluster.list(*slo))
        for page in (page for page in pages if page not in copied):
            faults = (await Copy(cluster, [page], archive, archived).merge(mends=False))[1]
            unreadable += faults
            if not faults:
                copied.add(page)
        while ledgers := self._of_deleted.get(slo):
            key, ledger = ledgers[0]
            try:
                await save_hours(
                    archive,
                    slo,
                    key,
                    ledger,
                    [Span(0, PAGE) if key == TERMS_KEY else ledger.span],
                    archived,
                    mends=False,
                )
            except (DamagedPage, NewerFormat):
                log.warning("%s: an object of its archive cannot be read, so its last hours are not there", slo)
            del ledgers[0]
        self._of_deleted.pop(slo, None)
        return [
            f"{fault} It is left alone, in {archive.cluster}/{slo} or in the cluster."
            for fault in dict.fromkeys(unreadable)
        ]

    async def _restore(self, live: StoredSLO, archived: Sequence[Page]) -> list[str]:
        """Merge the archive's pages into the cluster. Return a sentence for each that cannot be read."""
        archive, cluster, pages = self._archive, self._cluster, await self._cluster.list(*live.key)
        young = [page for page in archived if page.ledger_key == TERMS_KEY or page.span.end > time.time() - KEEP]
        identical = await Copy(archive, young, cluster, pages).identical()
        self._copied[live.key] = {page for page in pages if page.name in identical}
        copy = Copy(archive, young, cluster, pages, identical)
        # The notes reach the archive with the terms.
        await self._amend(live, await copy.amendments())
        return (await copy.merge(mends=True))[1]

    async def _amend(self, slo: StoredSLO, found: Iterable[LateData]) -> None:
        for late in found:
            try:
                await save_terms(self._cluster, slo.key, TermsLog(late_data=(late,)))
            except NewerFormat:
                raise ChildConflict(
                    "A later release wrote the log of its terms, so no amendment can be noted."
                ) from None
            await self._events.record(
                names.SLO, slo.key, slo.uid, "PeriodAmended", describe_late(late), is_warning=True
            )

    def _page_changed(self, change: Change[PageObject]) -> None:
        if change.after and change.after.page != (change.before and change.before.page):
            self._add(change.after.page.slo, Priority.ROUTINE)

    def _add(self, slo: Key, priority: Priority) -> None:
        """Another shard's SLOs are its own business. One that is in no shard is deleted, and nobody else's."""
        if slo in self._cache.slos.objects or slo in self._of_deleted or self._settings.serves_all_of(slo.namespace):
            self._due.add(slo)
            self._workers.add(slo, priority)
