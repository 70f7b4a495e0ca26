"""Serves the status page on this machine, from the caller's own kubeconfig or from an archive."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field

import orjson

from slo_operator.agreement import Match
from slo_operator.api import names
from slo_operator.api.status import Status
from slo_operator.controller.cache import ClusterCache
from slo_operator.kube.cache import Informer
from slo_operator.kube.client import Kube, connect
from slo_operator.kube.objects import Denied, Key, KubeError
from slo_operator.ledger.archive import ArchiveUnavailable
from slo_operator.ledger.kubernetes import PAGE_METADATA
from slo_operator.ledger.store import LedgerStore
from slo_operator.record import Record, read_archived
from slo_operator.reports.statement import Statement
from slo_operator.status import NotCurrent
from slo_operator.times import DAY, MINUTE, Span
from slo_operator.web.clusters import ARCHIVED, Cluster, Entry, Silence, WatchedCluster, statement_of_window
from slo_operator.web.listener import serving
from slo_operator.web.live_view import LiveView
from slo_operator.web.pages import routes
from slo_operator.web.sign_in import Access

HOST = "127.0.0.1"
FIRST_LIST_SECONDS = 3
_ONLY_ARCHIVED = NotCurrent(ARCHIVED, "The archive has its counts up to the last hour that was saved.")
_READ_AGAIN_AFTER, _LONGEST_WINDOW = 5 * MINUTE, 401 * DAY


async def serve(
    contexts: Sequence[str | None],
    archived: Sequence[Cluster],
    namespace: str | None,
    port: int,
    on_ready: Callable[[str], None],
) -> None:
    """Run until cancelled. None is the current context. Raises OSError if the port cannot be had."""
    async with AsyncExitStack() as running:
        is_alone = len(contexts) + len(archived) == 1
        each = (_watched(context, "" if is_alone else context or "", namespace) for context in contexts)
        clusters = [*await asyncio.gather(*map(running.enter_async_context, each)), *archived]
        port = await running.enter_async_context(serving((HOST, port), routes(clusters, Access())))
        on_ready(f"http://{HOST}:{port}/")
        await asyncio.Event().wait()


@asynccontextmanager
async def _watched(context: str | None, name: str, namespace: str | None) -> AsyncIterator[Cluster]:
    async with AsyncExitStack() as running:
        try:
            kube = await running.enter_async_context(connect(context))
        except KubeError as error:
            yield UnreachableCluster(name, str(error))
            return

        def note() -> None:
            if all(informer.is_synced or informer.failure for informer in informers):
                has_tried.set()

        def why_unlisted() -> str | None:
            """Without the MaintenanceWindows or the ledgers, the charts would be wrong."""
            unlisted = (one.failure or "Its first lists are being read." for one in informers if not one.is_synced)
            return next(unlisted, None)

        cache, has_tried = ClusterCache(""), asyncio.Event()
        informers = [Informer(kube, cache.slos, note), Informer(kube, cache.windows, note)]
        informers.append(Informer(kube, cache.pages, note, only=PAGE_METADATA))
        running.callback(asyncio.create_task(_watch(kube, informers, namespace)).cancel)
        with suppress(TimeoutError):
            await asyncio.wait_for(has_tried.wait(), FIRST_LIST_SECONDS)
        yield WatchedCluster(LiveView(cache, kube), name, why_unlisted)


async def _watch(kube: Kube, informers: Sequence[Informer], namespace: str | None) -> None:
    """Somebody who may not list all namespaces gets that of their context."""
    try:
        await anext(kube.pages(names.SLO, namespace, metadata_only=True))
    except KubeError as error:
        namespace = namespace or (kube.namespace if isinstance(error, Denied) else None)
    await asyncio.gather(*(informer.run([namespace] if namespace else ()) for informer in informers))


@dataclass(frozen=True)
class UnreachableCluster:
    """One whose context cannot even be loaded."""

    name: str
    why: str

    async def silence(self) -> Silence:
        return Silence(self.name, None, self.why)

    def entries(self, now: float) -> Sequence[Entry]:
        return []

    async def one(self, key: Key, now: int, group: Match = ()) -> None:
        return None


@dataclass
class ArchivedCluster:
    store: LedgerStore
    name: str
    namespace: str | None
    _records: dict[Key, Record] = field(default_factory=dict)
    _read_at: float = 0

    async def silence(self) -> Silence | None:
        if (now := int(time.time())) > self._read_at + _READ_AGAIN_AFTER:
            try:
                self._records = await read_archived(self.store, self.namespace, Span(now - _LONGEST_WINDOW, now))
            except ArchiveUnavailable as error:
                return Silence(self.name, self._read_at or None, str(error))
            self._read_at = now
        return None

    def entries(self, now: float) -> Sequence[Entry]:
        return [entry for record in self._records.values() if not record.is_deleted and (entry := self._entry(record))]

    async def one(self, key: Key, now: int, group: Match = ()) -> tuple[Entry, Statement] | None:
        entry = self._entry(self._records[key]) if key in self._records else None
        return (entry, statement_of_window(self._records, key, now, group)) if entry else None

    def _entry(self, record: Record) -> Entry | None:
        if (objective := record.objective) is None:
            return None
        spec, status = orjson.dumps(objective.spec.to_wire()), Status(target=objective.target.percent)
        return Entry(*record.key, spec, status, _ONLY_ARCHIVED, self.name, record.labels)
