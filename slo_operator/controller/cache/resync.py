"""Compares the caches with the API server now and then: a watch that lists again reports no deletions."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Sequence
from typing import Any

from slo_operator.controller.cache.cluster import ClusterCache
from slo_operator.controller.process.memory import return_free_memory
from slo_operator.kube.client import Kube
from slo_operator.kube.errors import KubeError
from slo_operator.kube.object_cache import ObjectCache
from slo_operator.kube.objects import Key

log = logging.getLogger(__name__)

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
