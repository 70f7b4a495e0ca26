"""Loads and saves an SLO's ledger. A failure shows in the ledger's health."""

from __future__ import annotations

import logging
import time
from contextlib import suppress
from dataclasses import dataclass

from slo_operator.api import names
from slo_operator.api.status import Reason
from slo_operator.controller.cache import ClusterCache, StoredMaintenance
from slo_operator.controller.state import AcceptedSpec, SLOState
from slo_operator.evaluate import amend_period
from slo_operator.figures import Outcome
from slo_operator.kube.client import Kube
from slo_operator.kube.events import EventRecorder
from slo_operator.kube.objects import KubeError
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.filling import TimeBudget
from slo_operator.ledger.periods import AmendRefused, AmendRequest
from slo_operator.ledger.store import LedgerPageStore
from slo_operator.ledger.sync import LedgerSync
from slo_operator.maintenance import Maintenance
from slo_operator.objective import Objective
from slo_operator.retries import ChildConflict

# Acts on the amend annotation. The ledger says whether that is done, so a restart or a restore repeats nothing.


@dataclass(frozen=True)
class AmendStep:
    kube: Kube
    events: EventRecorder

    async def amend(self, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec, now: int, seconds: float) -> bool:
        """Return False if there is more to read than these seconds allowed. Raises Problem if the backend fails."""
        annotation = stored.annotations.get(names.AMEND_ANNOTATION)
        if annotation is None:
            slo.refused_amendment = None
            return True
        try:
            return await self._apply(AmendRequest.of(annotation), slo, stored, accepted, now, seconds)
        except AmendRefused as why:
            if annotation != slo.refused_amendment:
                slo.refused_amendment = annotation
                message = f"{names.AMEND_ANNOTATION}: {why}."
                await self.events.record(names.SLO, slo.key, slo.uid, "AmendRefused", message, is_warning=True)
            return True

    async def _apply(
        self, request: AmendRequest, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec, now: int, seconds: float
    ) -> bool:
        if not (slo.ledger and (events := accepted.objective.indicator.events)):
            raise AmendRefused("a composite or metricQuery has no ledger: amend a composite's members")
        if slo.ledger.is_read_only:
            raise AmendRefused("a later release wrote this ledger, so it is left untouched")
        evaluator = slo.ledger.evaluator
        if (record := request.pending_in(evaluator.ledger.periods.values())) is None:
            return True
        maintenance, reader = await self._maintenance_of(stored), evaluator.reader(accepted.datasource, events, now)
        async with slo.interruptible():
            if not await amend_period(evaluator, record, request.reason, reader, maintenance, TimeBudget(seconds)):
                return False
        # After a change of indicator the report may rest on the earlier ledger's record, which is not held here.
        has_one_ledger = len(slo.status.ledger_keys or ()) <= 1
        amended = evaluator.ledger.periods[record.span]
        is_same = has_one_ledger and amended.amended_exclusions == record.amended_exclusions
        message = f"{request.period} was closed again with today's MaintenanceWindows."
        if is_same:
            message += " They change nothing in it. Apply the missing one, and then amend with another reason."
        await self.events.record(names.SLO, slo.key, slo.uid, "PeriodAmended", message, is_warning=is_same)
        return True

    async def _maintenance_of(self, stored: StoredSLO) -> list[Maintenance]:
        """Not from the cache: a window that was applied just before the annotation may not have reached it."""
        listed = await self.kube.list(names.MAINTENANCE_WINDOW, stored.key.namespace)
        windows = (StoredMaintenance.of(raw).compiled for raw in listed)
        return [w for w in windows if isinstance(w, Maintenance) and w.selects(stored.key.namespace, stored.labels)]


log = logging.getLogger(__name__)


def ledgers_for(slo: SLOState, ledger_key: str | None) -> tuple[LedgerSync | None, tuple[LedgerSync, ...]]:
    """The ledger to count in, and the others that are still held."""
    held = {ledger.ledger_key: ledger for ledger in slo.ledgers}
    return (held.pop(ledger_key, None) or LedgerSync(ledger_key)) if ledger_key else None, tuple(held.values())


@dataclass(frozen=True)
class LedgerStep:
    kube: Kube
    cache: ClusterCache
    events: EventRecorder

    async def release_if_retained(self, slo: SLOState) -> None:
        """At once: until the owner references are gone, a foreground deletion would take the ledger along."""
        if slo.compiled.spec and slo.compiled.spec.deletion_policy == "Retain":
            # `save_if_due` tries again, and reports a failure.
            with suppress(KubeError):
                await self._pages(slo).set_owners(None)

    async def save_earlier(self, slo: SLOState, objective: Objective) -> tuple[LedgerSync, ...]:
        """Return the earlier indicators' ledgers that are still not saved."""
        for ledger in slo.earlier_ledgers:
            if not ledger.health.is_resting:
                with ledger.health.attempt(objective.interval):
                    await ledger.flush(self._pages(slo), time.time())
        return tuple(ledger for ledger in slo.earlier_ledgers if ledger.health.fault)

    async def load(self, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec) -> None:
        if (ledger := slo.ledger) is None:
            return
        recount, pages = stored.annotations.get(names.RECOUNT_ANNOTATION), self._pages(slo)
        if recount is not None and recount not in (slo.status.last_handled_recount, ledger.recounting):
            ledger.recount(recount, accepted.datasource.now())
        for name in await ledger.load(pages, stored.generation):
            message = f"{names.LEDGER.name} {name} is damaged, and is rebuilt from what the backend still has."
            log.warning("%s: %s", slo.key, message, extra={"slo": slo.key})
            await self.events.record(names.SLO, slo.key, slo.uid, "LedgerDamaged", message, is_warning=True)
        if stored.annotations.get(names.HISTORY_ANNOTATION) == "continue" and not slo.earlier_ledgers:
            await ledger.continue_from_earlier(pages, accepted.objective.group_by)

    async def save_if_due(self, slo: SLOState, objective: Objective, outcome: Outcome) -> None:
        ledger, pages, now = slo.ledger, self._pages(slo), time.time()
        if ledger is None:
            await pages.set_owners(None)
            return
        ledger.has_had_figures |= outcome.figures is not None
        if not ledger.health.is_resting:
            with ledger.health.attempt(objective.interval):
                if ledger.is_save_due(now, is_reading=outcome.reason is Reason.BACKFILLING):
                    await ledger.save(pages, now)
                if not ledger.is_read_only:
                    await pages.set_owners(ledger.ledger_key)

    async def save_records(self, slo: SLOState, objective: Objective, outcome: Outcome) -> None:
        """Take in what reports need besides the counts. A period that was just closed is saved at once."""
        if slo.ledger and outcome.at:
            if slo.ledger.note_records(slo.status, outcome.at):
                await self.save_if_due(slo, objective, outcome)
            slo.ledger.evaluator.trim(objective, outcome.at)

    async def finalize(self, slo: SLOState, *, orphan: bool) -> None:
        pages = self._pages(slo)
        if pages.retain:
            await pages.set_owners(None)
            try:
                for ledger in slo.ledgers:
                    await ledger.flush(pages, time.time())
            except (KubeError, ChildConflict) as error:
                # The next SLO of this name reads these few hours from the backend.
                log.warning("%s: the ledger's newest hours were not saved: %s", slo.key, error, extra={"slo": slo.key})
        elif not orphan:
            for page in pages.pages():
                if slo.uid in page.owners:
                    await pages.delete(page)

    def _pages(self, slo: SLOState) -> LedgerPageStore:
        # When the policy cannot be read, deleting history is the one choice that cannot be undone.
        retain = slo.compiled.spec is None or slo.compiled.spec.deletion_policy == "Retain"
        return LedgerPageStore(self.kube, self.cache, slo.key, slo.uid, retain, slo.status.ledger_keys or ())
