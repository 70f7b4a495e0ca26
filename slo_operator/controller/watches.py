"""Keeps the caches current: kopf's watches, and the lists that find what a watch missed."""

from __future__ import annotations

import asyncio
import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import aiohttp
import kopf
import uvloop

from slo_operator.api import names
from slo_operator.controller.cache import ClusterCache
from slo_operator.kube.cache import ObjectCache
from slo_operator.kube.client import Kube
from slo_operator.kube.credentials import load_credentials
from slo_operator.kube.objects import Key, KubeError
from slo_operator.memory import return_free_memory
from slo_operator.settings import Settings

# kopf watches, and only feeds the caches.
# It runs in a thread with its own event loop: it takes the signals of the main thread, and cancels every task of its
# loop when it ends.

log = logging.getLogger(__name__)

RESTART_AFTER = 2
STALLED_AFTER = 180
# Logging in again now and then picks up a rotated token before the old one is refused.
LOGIN_LASTS = timedelta(minutes=10)
# The server ends each watch after this long, with a bookmark. One that says nothing for longer is dead.
WATCH_SECONDS = 20


class Watch:
    def __init__(self, caches: Sequence[ObjectCache[Any]], namespaces: Sequence[str]) -> None:
        self._caches, self._namespaces = caches, namespaces
        self._loop = asyncio.get_running_loop()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watch", daemon=True)
        self._failing = (0.0, 0.0)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    @property
    def is_stalled(self) -> bool:
        first, last = self._failing
        return not self._thread.is_alive() or (last - first > STALLED_AFTER and time.monotonic() - last < STALLED_AFTER)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                uvloop.run(self._watch())
            except Exception as error:
                log.warning("Watching failed and starts again: %s", type(error).__name__)
            first, last = self._failing
            now = time.monotonic()
            self._failing = (first if last and now - last < STALLED_AFTER else now, now)
            self._stopping.wait(RESTART_AFTER)

    async def _watch(self) -> None:
        registry, settings = kopf.OperatorRegistry(), _settings()
        kopf.on.login(registry=registry)(_login)
        for object_cache in self._caches:
            group, _, version = object_cache.kind.api_version.rpartition("/")
            kopf.on.event(group, version, object_cache.kind.plural, registry=registry, id=object_cache.kind.plural)(
                self._feed(object_cache)
            )
            if object_cache.selector:
                settings.watching.label_selectors[group, version, object_cache.kind.plural] = object_cache.selector
        await kopf.operator(
            registry=registry,
            settings=settings,
            standalone=True,
            clusterwide=not self._namespaces,
            namespaces=self._namespaces,
            stop_flag=self._stopping,
        )

    def _feed(self, object_cache: ObjectCache[Any]) -> Any:
        async def on_event(event: kopf.RawEvent, **_: Any) -> None:
            if not self._stopping.is_set():
                self._loop.call_soon_threadsafe(object_cache.on_event, event["type"], dict(event["object"]))

        return on_event


class _NoDiffBase(kopf.DiffBaseStorage):
    """kopf copies each event's object to compare it with the last, for kinds of handler that are not used here."""

    def build(self, **_: Any) -> kopf.BodyEssence:
        return {}

    def fetch(self, **_: Any) -> None:
        return None

    def store(self, **_: Any) -> None:
        return None


def _settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    # With only event handlers kopf removes the finalizer of this name, so it must be one that nobody uses.
    settings.persistence.finalizer = f"{names.GROUP}/unused"
    settings.persistence.diffbase_storage = _NoDiffBase()
    settings.scanning.disabled = True
    settings.posting.enabled = False
    settings.process.ultimate_exiting_timeout = None
    settings.watching.server_timeout = WATCH_SECONDS
    settings.watching.inactivity_timeout = WATCH_SECONDS + 5
    settings.watching.connect_timeout = 5
    settings.watching.reconnect_backoff = 0.5
    settings.watching.chunk_size = 100
    settings.networking.request_timeout = 60
    settings.networking.error_backoffs = (1, 1, 2, 2, 3)
    # An idle worker holds its last object in memory.
    settings.queueing.idle_timeout = 0.05
    return settings


async def _login(**_: Any) -> kopf.ConnectionInfo | kopf.AiohttpSession:
    found = await load_credentials()
    scheme, _space, token = (found.authorization or "").partition(" ")
    info = kopf.ConnectionInfo(
        server=found.server,
        ca_path=found.ca_path,
        insecure=found.insecure,
        scheme=scheme or None,
        token=token or None,
        certificate_path=found.certificate_path,
        private_key_path=found.private_key_path,
        proxy_url=found.proxy,
        expiration=datetime.now(UTC) + LOGIN_LASTS,
    )
    if not (name := found.configuration.tls_server_name):
        return info

    async def with_server_name(
        request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        request.server_hostname = name
        return await send(request)

    # kopf has no setting for the kubeconfig's tls-server-name.
    session = aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, ssl=info.as_ssl_context()),
        headers=info.as_http_headers(),
        proxy=info.proxy_url,
        middlewares=[with_server_name],
    )
    return kopf.AiohttpSession(server=info.server, expiration=info.expiration, aiohttp_session=session)


# Compares the caches with the API server now and then: a watch that lists again reports no deletions.


EVERY = 300
# The watch gets this long without progress before what it has not brought is fetched.
WATCH_LAG = 10
STALLED_AFTER_ROUNDS = 2


class Resync:
    def __init__(self, kube: Kube, cache: ClusterCache, namespaces: Sequence[str]) -> None:
        self._kube, self._cache, self._namespaces = kube, cache, namespaces
        self._rounds_behind = 0

    @property
    def is_stalled(self) -> bool:
        """Whether the watches keep missing changes."""
        return self._rounds_behind >= STALLED_AFTER_ROUNDS

    async def run(self) -> None:
        while True:
            await asyncio.sleep(EVERY)
            cache = self._cache
            caches = [*cache.caches, *[cache.rule_objects] * cache.is_rule_kind_served]
            try:
                missed = [await self.catch_up(object_cache) for object_cache in caches]
            except KubeError as error:
                log.warning("Resync failed: %s", error)
            else:
                return_free_memory()
                self._rounds_behind = self._rounds_behind + 1 if any(missed) else 0

    async def catch_up(self, object_cache: ObjectCache[Any]) -> bool:
        """Return, once the cache is as new as a list made now, whether the watch had missed something."""
        behind: dict[Key, int] = {}
        for namespace in self._namespaces or (None,):
            behind |= await object_cache.compare(self._kube, namespace)
        progressed = time.monotonic()
        while behind and time.monotonic() - progressed < WATCH_LAG:
            await asyncio.sleep(0.05)
            if len(still := object_cache.behind(behind)) < len(behind):
                behind, progressed = still, time.monotonic()
        for key in behind:
            await object_cache.refresh(self._kube, key)
        return any(key in object_cache.objects for key in behind)


# Watches the objects that hold rules while their CRD is served: it may be installed after the operator, or removed.


LOOK_EVERY = 5


class RuleKindWatch:
    def __init__(self, kube: Kube, cache: ClusterCache, resync: Resync, settings: Settings) -> None:
        self._kube, self._cache, self._resync, self._settings = kube, cache, resync, settings
        self._watch: Watch | None = None

    @property
    def is_stalled(self) -> bool:
        return self._watch is not None and self._watch.is_stalled

    async def run(self) -> None:
        try:
            while True:
                await asyncio.sleep(LOOK_EVERY)
                with suppress(KubeError):
                    await self.look()
        finally:
            self._stop()

    async def look(self) -> None:
        """Raises KubeError if it cannot be told whether the CRD is served."""
        object_cache = self._cache.rule_objects
        is_served = await self._kube.is_served(object_cache.kind)
        if is_served == self._cache.is_rule_kind_served:
            return
        if is_served:
            self._watch = Watch([object_cache], self._settings.namespaces)
            self._watch.start()
            try:
                await self._resync.catch_up(object_cache)
            except KubeError as error:
                # The watch keeps trying. If this is a lack of rights, it shows in each SLO's status too.
                log.warning("%s cannot be listed: %s", object_cache.kind.plural, error)
        else:
            self._stop()
            object_cache.objects.clear()
        log.info("The %s CRD is %s", object_cache.kind.name, "served" if is_served else "gone")
        self._cache.is_rule_kind_served = is_served
        if listener := self._cache.listener:
            for key in self._cache.slos.objects:
                listener.dependency_changed(key)

    def _stop(self) -> None:
        if self._watch:
            self._watch.stop()
        self._watch = None
