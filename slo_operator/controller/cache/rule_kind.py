"""Watches the objects that hold rules while their CRD is served: it may be installed after the operator, or removed."""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress

from slo_operator.controller.cache.cluster import ClusterCache
from slo_operator.controller.cache.resync import Resync
from slo_operator.controller.cache.watches import Watch
from slo_operator.controller.process.settings import Settings
from slo_operator.kube.client import Kube
from slo_operator.kube.errors import KubeError

log = logging.getLogger(__name__)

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
