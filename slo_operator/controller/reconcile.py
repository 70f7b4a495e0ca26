"""The reconcile: it takes a key, reads the latest state, and asks nothing about what woke it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterable
from dataclasses import dataclass

from slo_operator.api import names
from slo_operator.api.durations import parse_duration
from slo_operator.api.status import Phase, Reason
from slo_operator.api.wire import parse_time
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.evaluation import EvaluationStep
from slo_operator.controller.incidents import IncidentStep
from slo_operator.controller.ledgers import LedgerStep, ledgers_for
from slo_operator.controller.rules import RuleStep
from slo_operator.controller.state import AcceptedSpec, CompiledSpec, SLOState, SLOStates
from slo_operator.controller.status import StatusStep
from slo_operator.figures import Outcome
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.prometheus.datasource import Datasources
from slo_operator.retries import FIRST_RETRY, ChildHealth
from slo_operator.workqueue import Priority, Requeue, Result, Retry

# When an SLO is reconciled next.

# Each SLO has one of this many moments in its interval. That spreads the load, and yet lets SLOs run in small
# batches, which takes far less CPU than waking up for each.
MOMENTS = 60
SOON = Requeue(0.05, Priority.BACKGROUND)
_UNTIL_THE_SPEC_CHANGES = (Reason.SUSPENDED, Reason.INVALID_SPEC)


def next_reconcile(slo: SLOState, reason: Reason, children: Iterable[ChildHealth] = ()) -> Result:
    status, spec, now = slo.status, slo.compiled.spec, time.time()
    latest = float("inf")
    if status.policy and status.policy.frozen and status.valid_until:
        latest = max(0, parse_time(status.valid_until) - now) + 1
    if reason in _UNTIL_THE_SPEC_CHANGES or spec is None:
        return Requeue(latest) if latest < float("inf") else None
    latest = min([latest, *(max(0, child.retry_at - time.monotonic()) for child in children if child.is_resting)])
    interval = parse_duration(spec.evaluation_interval)
    if status.phase is Phase.ERROR:
        return Retry(min(interval, FIRST_RETRY), latest)
    if status.phase is Phase.EVALUATING:
        return SOON
    moment = slo.offset % MOMENTS / MOMENTS * interval
    wait = interval - (now - moment) % interval
    return Requeue(min(wait if wait > 0.01 else wait + interval, latest))


VALIDATING = Outcome(Reason.VALIDATING, "The spec is being checked.")
FIRST_EVALUATION = Outcome(Reason.FIRST_EVALUATION, "The first evaluation is under way.")
DELETING = Outcome(Reason.DELETING, "The children are being removed.")


@dataclass(frozen=True)
class Reconciler:
    cache: ClusterCache
    datasources: Datasources
    states: SLOStates
    rules: RuleStep
    ledgers: LedgerStep
    evaluation: EvaluationStep
    incidents: IncidentStep
    status: StatusStep

    async def reconcile(self, key: Key) -> Result:
        if (stored := self.cache.slos.objects.get(key)) is None:
            self.rules.remove_files(key)
            self.states.forget(key)
            return None
        slo = await self._compiled(stored)
        if stored.deleted_at is not None:
            return await self._finalize(slo, stored)
        if names.FINALIZER not in stored.finalizers:
            await self.status.set_finalizer(slo, present=True)
        if stored.status.phase is None:
            await self._report(slo, stored, VALIDATING)
        await self.ledgers.release_if_retained(slo)

        if (accepted := self.evaluation.accept(slo)) is None:
            return Requeue(0.1)
        if not isinstance(accepted, AcceptedSpec):
            await self._report(slo, stored, accepted)
            return next_reconcile(slo, accepted.reason)
        slo.rules = await self.rules.publish(slo, stored, accepted)
        if slo.status.is_unvalidated:
            await self._report(slo, stored, FIRST_EVALUATION)
        if self.evaluation.awaits_members(slo):
            return Requeue(1)

        slo.ledger, slo.earlier_ledgers = ledgers_for(slo, accepted.objective.ledger_key)
        slo.earlier_ledgers = await self.ledgers.save_earlier(slo, accepted.objective)
        await self.ledgers.load(slo, stored, accepted)
        outcome = await self.evaluation.evaluate(slo, stored, accepted)
        slo.incident, outcome = self.incidents.follow(slo, accepted, outcome)
        if outcome.is_unparsable != slo.rules.is_withheld:
            slo.rules = await self.rules.publish(slo, stored, accepted, outcome)
        await self.ledgers.save_if_due(slo, accepted.objective, outcome)
        await self._report(slo, stored, outcome)
        slo.incident = await self.incidents.announce(slo)
        if slo.rules.is_behind(slo.status):
            slo.rules = await self.rules.publish(slo, stored, accepted, outcome)
        is_done = await self.evaluation.close_periods(slo, stored, accepted)
        await self.ledgers.save_records(slo, accepted.objective, outcome)
        return next_reconcile(slo, outcome.reason, slo.child_health) if is_done else SOON

    async def _compiled(self, stored: StoredSLO) -> SLOState:
        slo = self.states.of(stored)
        if not slo.compiled.is_of(stored):
            slo.compiled, slo.outcome = await asyncio.to_thread(CompiledSpec.of, stored, self.datasources), None
            self.states.note_members(slo)
        return slo

    async def _report(self, slo: SLOState, stored: StoredSLO, outcome: Outcome) -> None:
        slo.status, slo.written = await self.status.report(slo, stored, outcome, self.rules.findings(slo))
        if outcome is not VALIDATING and outcome is not FIRST_EVALUATION:
            slo.outcome = outcome

    async def _finalize(self, slo: SLOState, stored: StoredSLO) -> Result:
        """It never waits on the backend."""
        if names.FINALIZER in stored.finalizers:
            await self._report(slo, stored, DELETING)
            orphan = "orphan" in stored.finalizers
            await self.rules.withdraw(slo, orphan=orphan)
            await self.ledgers.finalize(slo, orphan=orphan)
            await self.status.set_finalizer(slo, present=False)
        return None
