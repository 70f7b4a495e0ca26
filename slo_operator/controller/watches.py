"""Keeps the cluster's cache current. kopf watches the SLOs, and an Informer follows each other kind."""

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
from slo_operator.kube.cache import Informer, MetadataOnly, ObjectCache
from slo_operator.kube.client import SILENT_WATCH_SECONDS, WATCH_SECONDS, Kube
from slo_operator.kube.credentials import load_credentials
from slo_operator.kube.objects import Denied, Key, KubeError, Raw, version_of
from slo_operator.ledger.kubernetes import PAGE_METADATA
from slo_operator.memory import return_free_memory
from slo_operator.settings import Settings

log = logging.getLogger(__name__)

RESTART_AFTER = 2
STALLED_AFTER = 180
# Logging in again now and then picks up a rotated token before the old one is refused.
LOGIN_LASTS = timedelta(minutes=10)
RELIST_EVERY = 300
# kopf gets this long to bring what a list has shown.
WATCH_LAG = 10
STALLED_AFTER_RELISTS = 2
RULE_KIND_CHECK_EVERY = 5


class Watches:
    def __init__(self, kube: Kube, cache: ClusterCache, settings: Settings) -> None:
        self._kube, self._cache, self._settings = kube, cache, settings
        self._kopf = KopfWatch(cache.slos, settings.namespaces)
        self._informers: dict[names.Kind, tuple[Informer, asyncio.Task[None]]] = {}
        self._relists_behind = 0

    @property
    def is_stalled(self) -> bool:
        return (
            self._kopf.is_stalled
            or self._relists_behind >= STALLED_AFTER_RELISTS
            or any(informer.broken_for > STALLED_AFTER for informer, _ in self._informers.values())
        )

    async def start(self) -> None:
        """Return once the cache holds all that exists. Raises KubeError if a kind cannot be listed."""
        self._kopf.start()
        await self._relist_slos()
        await self._follow(self._cache.windows)
        await self._follow(self._cache.pages, PAGE_METADATA)
        if self._settings.rules == "auto":
            self._cache.may_use_config_maps = await self._may_list(names.CONFIG_MAP)
        if self._settings.rules in ("auto", "configmap") and self._cache.may_use_config_maps:
            await self._follow(self._cache.config_maps)
        await self._check_rule_kind()

    async def run(self) -> None:
        await asyncio.gather(self._keep_relisting_slos(), self._keep_checking_rule_kind())

    def stop(self) -> None:
        self._kopf.stop()
        for _, task in self._informers.values():
            task.cancel()

    async def _follow(self, cache: ObjectCache[Any], only: MetadataOnly | None = None) -> None:
        """Start an Informer, and wait for its first list. Raises KubeError if that fails, while it keeps trying."""
        has_listed = asyncio.Event()
        informer = Informer(self._kube, cache, has_listed.set, only=only)
        self._informers[cache.kind] = informer, asyncio.create_task(informer.run(self._settings.namespaces))
        await has_listed.wait()
        if informer.failure:
            raise KubeError(informer.failure)

    async def _may_list(self, kind: names.Kind) -> bool:
        with suppress(Denied):
            for namespace in self._settings.namespaces or (None,):
                await anext(self._kube.pages(kind, namespace, metadata_only=True, name=names.OPERATOR))
            return True
        return False

    async def _relist_slos(self) -> None:
        for namespace in self._settings.namespaces or (None,):
            await self._cache.slos.relist(self._kube, namespace)

    async def _keep_relisting_slos(self) -> None:
        """When kopf lists again after a broken watch, it does not report what was deleted meanwhile."""
        while True:
            await asyncio.sleep(RELIST_EVERY)
            try:
                await self._relist_slos()
            except KubeError as error:
                log.warning("The SLOs cannot be listed: %s", error)
                continue
            return_free_memory()
            known = [(key.namespace, slo.version) for key, slo in self._cache.slos.objects.items()]
            await asyncio.sleep(WATCH_LAG)
            is_behind = any(version > self._kopf.newest.get(namespace, 0) for namespace, version in known)
            self._relists_behind = self._relists_behind + 1 if is_behind else 0

    async def _keep_checking_rule_kind(self) -> None:
        while True:
            await asyncio.sleep(RULE_KIND_CHECK_EVERY)
            with suppress(KubeError):
                await self._check_rule_kind()

    async def _check_rule_kind(self) -> None:
        """Follow the objects that hold rules while their CRD is served. It may be installed later, or removed."""
        if (kind := self._settings.rule_kind) is None:
            return
        is_served = await self._kube.is_served(kind)
        if is_served == self._cache.is_rule_kind_served:
            return
        if is_served:
            # A lack of rights is logged by the Informer, and shows in each SLO's status.
            with suppress(KubeError):
                await self._follow(self._cache.rule_objects)
        else:
            _, task = self._informers.pop(kind)
            task.cancel()
        log.info("The %s CRD is %s", kind.name, "served" if is_served else "gone")
        self._cache.set_rule_kind_served(is_served)


class KopfWatch:
    """Feeds a cache from kopf, in a thread: kopf takes the main thread's signals, and cancels its loop's tasks."""

    def __init__(self, cache: ObjectCache[Any], namespaces: Sequence[str]) -> None:
        self.newest: dict[str, int] = {}
        """The highest resourceVersion that kopf has brought, by namespace."""
        self._cache, self._namespaces = cache, namespaces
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
        async def on_event(event: kopf.RawEvent, **_: Any) -> None:
            if not self._stopping.is_set():
                self._loop.call_soon_threadsafe(self._feed, event["type"], dict(event["object"]))

        registry, settings, plural = kopf.OperatorRegistry(), _settings(), self._cache.kind.plural
        group, _, version = self._cache.kind.api_version.rpartition("/")
        kopf.on.login(registry=registry)(_login)
        kopf.on.event(group, version, plural, registry=registry, id=plural)(on_event)
        if self._cache.selector:
            settings.watching.label_selectors[group, version, plural] = self._cache.selector
        await kopf.operator(
            registry=registry,
            settings=settings,
            standalone=True,
            clusterwide=not self._namespaces,
            namespaces=self._namespaces,
            stop_flag=self._stopping,
        )

    def _feed(self, kind_of_event: str | None, raw: Raw) -> None:
        namespace = Key.of(raw).namespace
        self.newest[namespace] = max(version_of(raw), self.newest.get(namespace, 0))
        self._cache.on_event(kind_of_event, raw)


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
    settings.watching.inactivity_timeout = SILENT_WATCH_SECONDS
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
