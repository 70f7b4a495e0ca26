"""What the pages and the API know beyond the cached status. None of it waits long on the API server."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from slo_operator.agreement import Match
from slo_operator.api import names
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.state import SLOState
from slo_operator.figures import Figures
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key, KubeError
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.kubernetes import KubernetesStore
from slo_operator.ledger.store import StoredLedgers, WantedGroups
from slo_operator.ledger.terms import TERMS_KEY
from slo_operator.objective import member_keys
from slo_operator.record import Record, objective_of
from slo_operator.retries import ChildConflict
from slo_operator.times import DAY, Span

TIMEOUT = 2
# Visitors must not use up the operator's share of the API server.
READERS_AT_ONCE = 2
ASK_API_SERVER_EVERY = 3


@dataclass
class LiveView:
    cache: ClusterCache
    kube: Kube
    state_of: Callable[[Key], SLOState | None] = lambda _: None
    """Only the leader has any."""
    _heard_at: float = field(default_factory=time.time)
    _reading: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(READERS_AT_ONCE))
    _asking: asyncio.Task[bool] | None = None
    _asked_at: float = 0

    async def silent_since(self) -> float | None:
        """Return when the API server was last heard, if it does not answer now. The cache may be that old."""

        async def ask() -> bool:
            with suppress(KubeError, TimeoutError):
                await asyncio.wait_for(self.kube.is_served(names.SLO), TIMEOUT * 0.75)
                self._heard_at = time.time()
                return True
            return False

        # Visitors share one answer.
        if self._asking is None or time.monotonic() - self._asked_at > ASK_API_SERVER_EVERY:
            self._asking, self._asked_at = asyncio.create_task(ask()), time.monotonic()
        return None if await asyncio.shield(self._asking) else self._heard_at

    async def records(self, slo: StoredSLO, wanted: Span | None = None, group: Match = ()) -> dict[Key, Record] | None:
        """Return what is stored of an SLO and its members, by default for its window. None if that is slow or fails."""
        store, found, waiting, now = (
            KubernetesStore(self.kube, self.cache),
            dict[Key, Record](),
            [slo],
            int(time.time()),
        )
        with suppress(KubeError, ChildConflict, TimeoutError):
            async with asyncio.timeout(TIMEOUT), self._reading:
                for stored in (one for one in waiting if one.key not in found):
                    objective = objective_of(stored)
                    # The status's window begins a little earlier than one that ends now.
                    span = wanted or Span(objective.window.period(now - DAY).start if objective else now, now)
                    pages = [
                        page
                        for page in await store.list(*stored.key)
                        if page.span.overlaps(span) or page.ledger_key == TERMS_KEY
                    ]
                    ledgers = await StoredLedgers.read(store, pages, span, WantedGroups(match=group))
                    found[stored.key] = Record.of(stored, ledgers, self.cache.maintenance_of(stored))
                    # Only the operator knows whether another namespace's SLO is open to it. Its figures say so.
                    is_open = slo.status.compliant is not None and slo.status.observed_generation == slo.generation
                    members = (key for key in member_keys(objective) if is_open or key.namespace == slo.key.namespace)
                    waiting += filter(None, map(self.cache.slos.objects.get, members))
                return found
        return None

    def figures(self, slo: StoredSLO) -> Figures | None:
        """Return those of the last evaluation, which only the leader has."""
        state = self.state_of(slo.key)
        return (
            state.outcome.figures
            if state and state.outcome and state.uid == slo.uid and state.compiled.is_of(slo)
            else None
        )
