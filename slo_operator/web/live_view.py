"""What the pages and the API know beyond the cached status. None of it waits long on the API server or a backend."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from slo_operator.api import names
from slo_operator.api.durations import DAY
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.state import AcceptedSpec, CompiledSpec, SLOState
from slo_operator.evaluate import EvaluationContext, WindowEvaluator, evaluate_objective
from slo_operator.figures import Figures
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key, KubeError
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.filling import TimeBudget
from slo_operator.problems import Problem
from slo_operator.prometheus.datasource import Datasources
from slo_operator.reports.record import LedgerContents, read_pages
from slo_operator.spans import Span

T = TypeVar("T")

PATIENCE = 2
# Visitors must not use up the operator's share of the API server or a backend.
READERS_AT_ONCE = 2
ASK_API_SERVER_EVERY, KEEP_FIGURES_FOR = 3, 20


@dataclass
class LiveView:
    cache: ClusterCache
    kube: Kube
    datasources: Datasources | None = None
    state_of: Callable[[Key], SLOState | None] = lambda _: None
    """Only the leader has any."""
    _heard_at: float = field(default_factory=time.time)
    _reading: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(READERS_AT_ONCE))
    _shared: dict[object, asyncio.Task[Any]] = field(default_factory=dict)

    async def silent_since(self) -> float | None:
        """When the API server was last heard, if it does not answer now. The cache may be that old."""

        async def ask() -> bool:
            await asyncio.wait_for(self.kube.is_served(names.SLO), PATIENCE * 0.75)
            self._heard_at = time.time()
            return True

        return None if await self._once("api server", ask, ASK_API_SERVER_EVERY) else self._heard_at

    async def ledgers(self, slo: StoredSLO, wanted: Span) -> LedgerContents | None:
        """The stored ones. None if they cannot be read just now."""
        with suppress(KubeError, TimeoutError):
            async with asyncio.timeout(PATIENCE), self._reading:
                return await read_pages(self.kube, self.cache.pages_of(slo.key), wanted)
        return None

    async def figures(self, slo: StoredSLO) -> Figures | None:
        """Those of the last evaluation. A standby makes one of its own, from the stored ledger."""
        if (state := self.state_of(slo.key)) and state.uid == slo.uid:
            return state.outcome.figures if state.outcome and state.compiled.is_of(slo) else None
        return await self._once((slo.uid, slo.generation), lambda: self._evaluated(slo), KEEP_FIGURES_FOR)

    async def _evaluated(self, slo: StoredSLO) -> Figures | None:
        accepted = self.datasources and CompiledSpec.of(slo, self.datasources).result
        if not isinstance(accepted, AcceptedSpec) or not (key := accepted.objective.ledger_key):
            return None
        objective, now = accepted.objective, accepted.datasource.now()
        held = await self.ledgers(slo, Span(objective.window.period(now).start - 4 * DAY, now))
        if not held or key not in held.ledgers:
            return None
        context, evaluator = EvaluationContext(self.cache.maintenance_of(slo)), WindowEvaluator(held.ledgers[key])
        async with self._reading:
            budget = TimeBudget(PATIENCE, has_spare_time=False)
            return (await evaluate_objective(objective, accepted.datasource, now, context, evaluator, budget)).figures

    async def _once(self, key: object, work: Callable[[], Coroutine[Any, Any, T]], kept_for: float) -> T | None:
        """Visitors share one answer. One that comes too late for this visitor serves the next."""

        async def attempt() -> T | None:
            try:
                return await work()
            except (KubeError, Problem, TimeoutError):
                return None
            finally:
                asyncio.get_running_loop().call_later(kept_for, self._shared.pop, key)

        if key not in self._shared:
            self._shared[key] = asyncio.create_task(attempt())
        task: asyncio.Task[T | None] = self._shared[key]
        await asyncio.wait([task], timeout=PATIENCE)
        return task.result() if task.done() else None
