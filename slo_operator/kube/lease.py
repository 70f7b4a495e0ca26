"""Leader election on a Lease. The client library's own elector never releases it."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from slo_operator.api import names
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Conflict, Key, KubeError, Raw

log = logging.getLogger(__name__)

DURATION = 15
WRITE_FOR = 10
"""A leader stops writing this long after it sent its last good renewal, well before another may take over."""
RENEW_EVERY = 2
LOOK_EVERY = 1


@dataclass
class Lease:
    """Expiry is judged by how long the object has looked the same from here, so clocks need not agree."""

    kube: Kube
    key: Key
    identity: str
    clock: Callable[[], float] = time.monotonic
    _renewed: float = field(default=-float("inf"), init=False)
    _seen: tuple[Raw | None, float] = field(default=(None, 0), init=False)

    def is_held(self) -> bool:
        return self.clock() - self._renewed < WRITE_FOR

    async def acquire(self) -> None:
        while not await self._claim(WRITE_FOR / 2):
            await asyncio.sleep(LOOK_EVERY)

    async def keep(self) -> None:
        """Return when the Lease is lost."""
        while self.is_held():
            await asyncio.sleep(RENEW_EVERY)
            if self.is_held():
                await self._claim(RENEW_EVERY * 2)

    async def release(self) -> None:
        self._renewed = -float("inf")
        with suppress(KubeError, TimeoutError):
            async with asyncio.timeout(RENEW_EVERY):
                lease = await self.kube.get(names.LEASE, self.key)
                if lease and lease["spec"].get("holderIdentity") == self.identity:
                    lease["spec"] |= {"holderIdentity": "", "leaseDurationSeconds": 1}
                    await self.kube.replace(names.LEASE, self.key, lease)

    async def _claim(self, timeout: float) -> bool:
        asked = self.clock()
        try:
            async with asyncio.timeout(timeout):
                lease = await self.kube.get(names.LEASE, self.key)
                if lease and not self._is_free(lease.get("spec") or {}):
                    self._renewed = -float("inf")
                    return False
                await self._write(lease)
        except Conflict:
            return False
        except (KubeError, TimeoutError) as error:
            log.warning("Lease %s cannot be claimed: %s", self.key, str(error) or "no answer in time")
            return False
        self._renewed = asked
        return True

    def _is_free(self, spec: Raw) -> bool:
        if spec != self._seen[0]:
            self._seen = spec, self.clock()
        has_expired: bool = self.clock() - self._seen[1] > spec.get("leaseDurationSeconds", DURATION)
        return has_expired or spec.get("holderIdentity", "") in ("", self.identity)

    async def _write(self, lease: Raw | None) -> None:
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        held = (lease or {}).get("spec") or {}
        spec = held | {"holderIdentity": self.identity, "leaseDurationSeconds": DURATION, "renewTime": now}
        if held.get("holderIdentity") != self.identity:
            spec |= {"acquireTime": now, "leaseTransitions": held.get("leaseTransitions", -1) + 1}
        if lease:
            await self.kube.replace(names.LEASE, self.key, lease | {"spec": spec})
        else:
            await self.kube.create(names.LEASE, self.key.namespace, {"metadata": {"name": self.key.name}, "spec": spec})
