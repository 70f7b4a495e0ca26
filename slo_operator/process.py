"""The operator process: it starts watching, then leads whenever it holds the Lease."""

import asyncio
import logging
import secrets
import signal
import socket
import time
from contextlib import suppress
from datetime import UTC, datetime

import orjson
from aiohttp import web
from prometheus_client import generate_latest

from slo_operator import __version__
from slo_operator.api import names
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.leadership import Leadership, run_other_kinds
from slo_operator.controller.metrics import OperatorMetrics
from slo_operator.controller.state import SLOState
from slo_operator.controller.watches import Watches
from slo_operator.kube.client import Kube, connect
from slo_operator.kube.lease import Lease
from slo_operator.kube.objects import Key, KubeError, Unreachable
from slo_operator.memory import collect_garbage, tune_memory
from slo_operator.prometheus.datasource import Datasources
from slo_operator.settings import Settings
from slo_operator.web.listener import listening
from slo_operator.web.metrics import exposition

log = logging.getLogger(__name__)

_FIELDS = ("slo", "from", "to", "reason")
# At debug level these print URLs and headers.
_LIBRARIES = ("kopf", "urllib3", "aiohttp", "kubernetes", "transitions", "asyncio", "prometheus_api_client")
DRAIN_SECONDS, SAVE_SECONDS = 2, 20
STUCK_AFTER = 300
WAIT_FOR_API_SERVER = 20
WAIT_FOR_CRDS = 4
_OUR_KINDS = (names.SLO, names.LEDGER, names.MAINTENANCE_WINDOW)


class JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{name: str(getattr(record, name)) for name in _FIELDS if hasattr(record, name)},
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return orjson.dumps(entry).decode()


def set_up_logs(level: str, style: str) -> None:
    handler = logging.StreamHandler()
    text = logging.Formatter("%(asctime)s %(levelname)-7s %(message)s")
    handler.setFormatter(JSONFormatter() if style == "json" else text)
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    for library in _LIBRARIES:
        logging.getLogger(library).setLevel(logging.WARNING)
    # It quotes a malformed answer's headers, and the URL.
    logging.getLogger("urllib3").setLevel(logging.ERROR)
    # It warns that it cannot take signals in a thread, which is the reason for the thread.
    logging.getLogger("kopf._core.reactor.running").setLevel(logging.ERROR)


async def run_operator(settings: Settings) -> None:
    """Return after SIGTERM or SIGINT. Raises KubeError or OSError if it cannot start."""
    tune_memory()
    async with connect() as kube:
        operator = Operator(settings, kube)
        async with listening(settings.listen, operator, operator.pages()):
            running = asyncio.create_task(operator.run())
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, lambda: running.cancelling() or running.cancel())
            with suppress(asyncio.CancelledError):
                await running


class Operator:
    def __init__(self, settings: Settings, kube: Kube) -> None:
        self._settings, self._kube = settings, kube
        self._metrics = OperatorMetrics()
        self._datasources = Datasources(settings.datasources, self._metrics.queried)
        self._cache = ClusterCache(settings.selector, rule_kind=settings.rule_kind)
        self._watches = Watches(kube, self._cache, settings)
        self._leadership: Leadership | None = None
        self._is_synced = False
        kube.on_write = self._metrics.wrote

    async def run(self) -> None:
        settings = self._settings
        log.info("slo-operator %s serves %s", __version__, ", ".join(settings.namespaces) or "all namespaces")
        timing = asyncio.create_task(self._metrics.time_the_event_loop())
        try:
            await self._check_crds()
            await self._watches.start()
            async with asyncio.TaskGroup() as tasks:
                self._is_synced = True
                tasks.create_task(self._watches.run())
                tasks.create_task(collect_garbage())
                await (self._lead_by_lease() if settings.leader_elect else self._lead(None))
        finally:
            timing.cancel()
            self._watches.stop()
            self._datasources.close()

    async def _check_crds(self) -> None:
        """The API server may still be starting, and CRDs that were just applied take a moment to be served."""
        began, kinds = time.monotonic(), (*_OUR_KINDS, *[names.SLO_TEMPLATE] * self._settings.templates)
        while True:
            try:
                missing = [kind.name for kind in kinds if not await self._kube.is_served(kind)]
            except Unreachable as error:
                if time.monotonic() - began > WAIT_FOR_API_SERVER:
                    raise
                log.warning("%s Trying again.", error)
            else:
                if not missing:
                    return
                if time.monotonic() - began > WAIT_FOR_CRDS:
                    install = "slo-operator crds | kubectl apply --server-side -f -"
                    raise KubeError(f"The CRD of {missing[0]} is not installed. Run: {install}")
            await asyncio.sleep(1)

    async def _lead_by_lease(self) -> None:
        key = Key(self._settings.lease_namespace or self._kube.namespace, self._settings.shard)
        lease = Lease(self._kube, key, f"{socket.gethostname()}_{secrets.token_hex(4)}")
        self._kube.may_write = lease.is_held
        try:
            while True:
                log.info("Standing by for Lease %s", key)
                await lease.acquire()
                log.info("Leading, as %s", lease.identity)
                await self._lead(lease)
                log.warning("Lease %s is lost", key)
        finally:
            await lease.release()

    async def _lead(self, lease: Lease | None) -> None:
        leadership = self._leadership = Leadership(
            self._settings, self._kube, self._cache, self._datasources, self._metrics
        )
        leadership.begin()
        try:
            async with asyncio.TaskGroup() as tasks:
                publishing = tasks.create_task(leadership.rules.run(leadership.states))
                others = tasks.create_task(
                    run_other_kinds(self._settings, self._kube, self._cache, self._datasources, leadership.states)
                )
                await (lease.keep() if lease else asyncio.Event().wait())
                others.cancel()
                publishing.cancel()
        finally:
            self._leadership = None
            # The Lease is kept until the ledgers are saved.
            keeping = asyncio.create_task(lease.keep()) if lease and lease.is_held() else None
            await leadership.end(*(DRAIN_SECONDS, SAVE_SECONDS) if self._kube.may_write() else (0, 0))
            if keeping:
                keeping.cancel()

    def pages(self) -> list[web.RouteDef]:
        if not (self._settings.ui or self._settings.api):
            return []
        # These cost memory that an operator without them need not spend.
        from slo_operator.web.api import api_routes
        from slo_operator.web.clusters import WatchedCluster
        from slo_operator.web.live_view import LiveView
        from slo_operator.web.pages import routes
        from slo_operator.web.sign_in import Access

        view, access = LiveView(self._cache, self._kube, self._state_of), Access(self._kube, self._settings.auth)
        pages = routes([WatchedCluster(view)], access, self._settings.export_labels) if self._settings.ui else []
        return [*api_routes(view, access, self.why_unready), *pages]

    def _state_of(self, key: Key) -> SLOState | None:
        return self._leadership.states.by_key.get(key) if self._leadership else None

    def why_unready(self) -> str | None:
        return None if self._is_synced else "the first lists are being read"

    def why_unhealthy(self) -> str | None:
        if self._is_synced and self._watches.is_stalled:
            return "watching has stalled"
        return "working has stalled" if self._leadership and self._leadership.workers.is_stalled else None

    async def exposition(self) -> list[bytes | bytearray]:
        leadership = self._leadership if self._kube.may_write() else None
        metrics, now = self._metrics, time.time()
        stored = list(self._cache.slos.objects.values()) if leadership else []
        metrics.leader.labels(self._settings.shard).set(leadership is not None)
        metrics.slos.set(len(stored))
        metrics.archive_behind.set(len(leadership.archiver.faults) if leadership and leadership.archiver else 0)
        metrics.queue_depth.set(leadership.workers.queue.depth if leadership else 0)
        metrics.generation_lag.set(
            sum(s.generation != s.status.observed_generation and not s.deleted_at for s in stored)
        )
        oldest = min(leadership.behind_since.values(), default=None) if leadership else None
        metrics.generation_lag_seconds.set(time.monotonic() - oldest if oldest else 0)
        metrics.stuck_deleting.set(sum(now - (slo.deleted_at or now) > STUCK_AFTER for slo in stored))
        for datasource in self._datasources:
            metrics.backend_up.labels(datasource.name).set(not datasource.breaker.is_open)
            metrics.concurrency.labels(datasource.name).set(datasource.concurrency.level)
        own, states = generate_latest(metrics.registry), leadership.states.by_key if leadership else {}
        return [own, *await exposition(stored, states, self._settings.export_labels)]
