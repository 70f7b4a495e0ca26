"""Writes to the SLO itself: its finalizer, its status if that is worth a write, and the machine's announcements."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass

from slo_operator.api import names
from slo_operator.api.status import Status
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.metrics import OperatorMetrics
from slo_operator.controller.state import SLOState, SLOStates
from slo_operator.figures import Outcome
from slo_operator.kube.client import Kube
from slo_operator.kube.events import EventRecorder
from slo_operator.kube.slos import StoredSLO, set_finalizer
from slo_operator.kube.statuses import write_status
from slo_operator.phases import Announcement
from slo_operator.status import Facts, ObservedCondition, is_worth_writing, next_status

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StatusStep:
    """Its methods raise Superseded if the stored SLO is no longer the one that was compiled."""

    kube: Kube
    cache: ClusterCache
    states: SLOStates
    events: EventRecorder
    metrics: OperatorMetrics

    async def set_finalizer(self, slo: SLOState, *, present: bool) -> None:
        written = await set_finalizer(self.kube, self.states.latest(slo), present=present)
        self.cache.slos.updated(slo.key, StoredSLO.of(written))

    async def report(
        self, slo: SLOState, observed: StoredSLO, outcome: Outcome, findings: Sequence[ObservedCondition]
    ) -> tuple[Status, Status]:
        """Return the new status, and the one that is stored now."""
        stored = self.states.latest(slo)
        # Someone else may have written it, or our own write got through although it seemed to fail.
        is_ours = stored.status is slo.written or stored.status == slo.written
        previous = slo.status if is_ours else stored.status
        status, change = next_status(previous, _facts(slo, observed, outcome, findings, previous))
        if log.isEnabledFor(logging.DEBUG) and len(change.path) > 1:
            log.debug("%s passes %s", slo.key, " -> ".join(change.path), extra={"slo": slo.key})
        if not is_worth_writing(stored.status, status, slo.offset / 2**32):
            self.metrics.writes_skipped.inc()
            return status, stored.status
        if slo.ledger and outcome.figures and outcome.figures.past:
            status = status.model_copy(update={"unsaved_counts": slo.ledger.unsaved_counts(outcome.figures.past)})
        self.cache.slos.updated(
            slo.key, StoredSLO.of(await write_status(self.kube, names.SLO, slo.key, stored, status), status)
        )
        if change.announcement:
            await self._announce(slo, change.announcement, outcome.message)
        return status, status

    async def _announce(self, slo: SLOState, announcement: Announcement, message: str) -> None:
        before, after, reason, is_warning = announcement
        fields = {"slo": slo.key, "from": before or "", "to": after, "reason": reason}
        log.info("%s: %s -> %s (%s) %s", slo.key, before or "new", after, reason, message, extra=fields)
        await self.events.record(names.SLO, slo.key, slo.uid, str(after), f"{reason}: {message}", is_warning=is_warning)


def _facts(
    slo: SLOState, stored: StoredSLO, outcome: Outcome, findings: Sequence[ObservedCondition], previous: Status
) -> Facts:
    return Facts(
        outcome,
        time.time(),
        slo.compiled.spec,
        slo.compiled.generation,
        child_fault=next((health.fault for health in slo.child_health if health.fault), None),
        findings=findings,
        before_freeze=slo.before_freeze,
        deletion_policy="Delete" if stored.deletes_ledger else "Retain",
        ledger_key=slo.ledger.ledger_key if slo.ledger and outcome.figures else None,
        handled_reconcile=stored.annotations.get(names.RECONCILE_ANNOTATION),
        handled_recount=stored.annotations.get(names.RECOUNT_ANNOTATION)
        if outcome.at
        else previous.last_handled_recount,
    )
