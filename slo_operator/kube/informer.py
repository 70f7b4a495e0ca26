"""Keeps a cache current by listing and watching. Unlike kopf, it can ask for metadata alone."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Sequence
from typing import Any

from slo_operator.kube.client import Kube
from slo_operator.kube.errors import KubeError
from slo_operator.kube.object_cache import ObjectCache
from slo_operator.kube.objects import Key

log = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = 0.5, 10.0


class Informer:
    def __init__(
        self, kube: Kube, cache: ObjectCache[Any], on_state: Callable[[], None], *, metadata_only: bool
    ) -> None:
        """`on_state` is called when `is_synced` or `failure` has changed."""
        self._kube, self._cache, self._on_state, self._metadata_only = kube, cache, on_state, metadata_only
        self._failures: dict[str | None, str] = {}
        self._unlisted: set[str | None] = {None}

    @property
    def is_synced(self) -> bool:
        """Whether each namespace has been listed. Until then, an object that is not in the cache may exist."""
        return not self._unlisted

    @property
    def failure(self) -> str | None:
        """Why the latest list failed."""
        return min(self._failures.values(), default=None)

    async def run(self, namespaces: Sequence[str] = ()) -> None:
        self._unlisted = set(namespaces or (None,))
        await asyncio.gather(*map(self._follow, self._unlisted))

    async def _follow(self, namespace: str | None) -> None:
        wait = FIRST_WAIT
        while True:
            try:
                version = await self._list(namespace)
                while version := await self._watch(namespace, version):
                    wait = FIRST_WAIT
                    await asyncio.sleep(0.1)
            except KubeError as error:
                log.warning("%s cannot be watched: %s", self._cache.kind.plural, error)
            except Exception:
                log.exception("Watching %s crashed", self._cache.kind.plural)
            await asyncio.sleep(wait)
            wait = min(2 * wait, LONGEST_WAIT)

    async def _list(self, namespace: str | None) -> str:
        cache, listed, state = self._cache, set[Key](), (self.is_synced, self.failure)
        try:
            async for page in self._kube.pages(cache.kind, namespace, metadata_only=self._metadata_only):
                for item in page["items"]:
                    listed.add(Key.of(item))
                    cache.on_event(None, item)
        except KubeError as error:
            self._failures[namespace] = f"{cache.kind.plural} cannot be listed. {error}"
            raise
        else:
            for key in [key for key in cache.objects if namespace in (None, key.namespace) and key not in listed]:
                cache.set(key, None)
            self._failures.pop(namespace, None)
            self._unlisted.discard(namespace)
            return str(page["metadata"]["resourceVersion"])
        finally:
            if state != (self.is_synced, self.failure):
                self._on_state()

    async def _watch(self, namespace: str | None, version: str) -> str:
        """Return the version to go on from, or nothing if the server no longer has it."""
        async for event in self._kube.watch(self._cache.kind, namespace, version, metadata_only=self._metadata_only):
            if event["type"] == "ERROR":
                version = ""
                continue
            version = event["object"]["metadata"]["resourceVersion"]
            if event["type"] != "BOOKMARK":
                self._cache.on_event(event["type"], event["object"])
        return version
