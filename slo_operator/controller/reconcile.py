"""The reconcile: it takes a key, reads the latest state, and asks nothing about what woke it."""

from __future__ import annotations

import time
from dataclasses import dataclass

from slo_operator.api import names
from slo_operator.api.status import Reason, Status
from slo_operator.controller.cleanup import settle_ledger
from slo_operator.controller.evaluation_step import EvaluationStep
from slo_operator.controller.faults import ChildHealth
from slo_operator.controller.reporter import Reporter
from slo_operator.controller.rules.publisher import Publisher
from slo_operator.controller.schedule import SOON, next_reconcile
from slo_operator.controller.store import Store
from slo_operator.controller.tracked import Accepted, Tracked, Tracker
from slo_operator.core.figures import Outcome
from slo_operator.core.status.derive import Facts
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO, set_finalizer
from slo_operator.runtime.workers import Requeue, Result

VALIDATING = Outcome(Reason.VALIDATING, "The spec is being checked.")
FIRST_EVALUATION = Outcome(Reason.FIRST_EVALUATION, "The first evaluation is under way.")
DELETING = Outcome(Reason.DELETING, "The children are being removed.")


@dataclass(frozen=True)
class Reconciler:
    kube: Kube
    store: Store
    tracker: Tracker
    publisher: Publisher
    evaluation: EvaluationStep
    reporter: Reporter

    async def reconcile(self, key: Key) -> Result:
        stored = self.store.slos.objects.get(key)
        if stored is None:
            return self._forget(key)
        slo = self.tracker.of(stored)
        if stored.deleted_at is not None:
            return await self._finalize(slo, stored)
        if names.FINALIZER not in stored.finalizers:
            await self._set_finalizer(slo, present=True)
        if stored.status.phase is None:
            await self._report(slo, stored, VALIDATING)
        await self.evaluation.release_if_retained(slo)

        accepted = self.evaluation.verdict_on(slo)
        if not isinstance(accepted, Accepted):
            await self._report(slo, stored, accepted)
            return next_reconcile(slo, accepted.reason)
        await self.publisher.publish(slo, stored, accepted)
        if slo.status.is_unvalidated:
            await self._report(slo, stored, FIRST_EVALUATION)
        if self.evaluation.awaits_members(slo, accepted.objective):
            return Requeue(1)

        outcome = await self.evaluation.evaluate(slo, stored, accepted)
        await self.publisher.heed(slo, accepted, outcome)
        await self.evaluation.save_if_due(slo, accepted, outcome)
        status = await self._report(slo, stored, outcome)
        if not await self.evaluation.close_periods(slo, stored, accepted, status) or self.evaluation.is_reviewing(slo):
            return SOON
        return next_reconcile(slo, outcome.reason, self.child_health(slo))

    def child_health(self, slo: Tracked) -> list[ChildHealth]:
        return [self.publisher.health_of(slo), *(sync.health for sync in self.evaluation.syncs_of(slo))]

    async def _finalize(self, slo: Tracked, stored: StoredSLO) -> Result:
        if names.FINALIZER in stored.finalizers:
            await self._report(slo, stored, DELETING)
            orphan = "orphan" in stored.finalizers
            await self.publisher.withdraw(slo, orphan=orphan)
            await settle_ledger(self.evaluation, slo, orphan=orphan)
            await self._set_finalizer(slo, present=False)
        return None

    def _forget(self, key: Key) -> Result:
        self.tracker.forget(key)
        self.publisher.forget(key)
        self.evaluation.forget(key)
        return None

    async def _set_finalizer(self, slo: Tracked, *, present: bool) -> None:
        written = await set_finalizer(self.kube, slo.latest(self.store), present=present)
        self.store.slos.updated(slo.key, StoredSLO.of(written))

    async def _report(self, slo: Tracked, stored: StoredSLO, outcome: Outcome) -> Status:
        sync = self.evaluation.sync_of(slo)
        recount = stored.annotations.get(names.RECOUNT_ANNOTATION)
        facts = Facts(
            outcome,
            time.time(),
            slo.edition.spec,
            slo.edition.generation,
            child_fault=next((health.fault for health in self.child_health(slo) if health.fault), None),
            findings=[*self.publisher.findings(slo), *(sync.findings if sync else ())],
            ledger_key=sync.ledger_key if sync and outcome.figures else None,
            handled_reconcile=stored.annotations.get(names.RECONCILE_ANNOTATION),
            handled_recount=recount if outcome.at else slo.status.last_handled_recount,
        )
        status = await self.reporter.report(slo, facts)
        if outcome not in (VALIDATING, FIRST_EVALUATION):
            slo.outcome = outcome
        return status
