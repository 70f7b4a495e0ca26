"""Loads and saves an SLO's ledger. A failure shows in the ledger's health."""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass

from slo_operator.api import names
from slo_operator.api.status import ConditionType, Reason
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.state import AcceptedSpec, SLOState
from slo_operator.figures import Outcome
from slo_operator.kube.client import Kube
from slo_operator.kube.events import EventRecorder
from slo_operator.kube.objects import KubeError, owner_reference
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.kubernetes import KubernetesStore
from slo_operator.ledger.pages import unsaved_in
from slo_operator.ledger.sync import LedgerSync
from slo_operator.retries import ChildConflict
from slo_operator.status import ObservedCondition

log = logging.getLogger(__name__)

_NEWER_FORMAT = ObservedCondition(
    ConditionType.LEDGER_HEALTHY,
    "False",
    "NewerFormat",
    "A later release wrote this ledger, so it is left untouched. The figures come from the backend's history alone.",
)


@dataclass(frozen=True)
class LedgerStep:
    kube: Kube
    cache: ClusterCache
    events: EventRecorder

    async def release_if_retained(self, slo: SLOState) -> None:
        """Do it at once: until the owner references are gone, a foreground deletion would take the ledger along."""
        if slo.compiled.spec and slo.compiled.spec.deletion_policy == "Retain":
            # `save` tries again, and reports a failure.
            with suppress(KubeError):
                await self._store(slo).set_owners(slo.key, None)

    async def load(self, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec) -> bool:
        """Take up the ledger of today's indicator. Return False if the one before is to be saved first."""
        before, ledger_key = slo.ledger, accepted.objective.ledger_key
        held = {ledger.ledger_key: ledger for ledger in slo.ledgers}
        slo.ledger = (held.pop(ledger_key, None) or LedgerSync(slo.key, ledger_key)) if ledger_key else None
        slo.earlier_ledgers = tuple(held.values())
        if before in slo.earlier_ledgers or (ledger := slo.ledger) is None:
            return before not in slo.earlier_ledgers

        recount, store = stored.annotations.get(names.RECOUNT_ANNOTATION), self._store(slo)
        if recount is not None and recount not in (slo.status.last_handled_recount, ledger.recounting):
            ledger.recount(recount, accepted.datasource.now())
        for page in await ledger.load(store, stored.generation):
            message = f"{names.LEDGER.name} {page.name} is damaged, and is rebuilt from what the backend still has."
            log.warning("%s: %s", slo.key, message, extra={"slo": slo.key})
            await self.events.record(names.SLO, slo.key, slo.uid, "LedgerDamaged", message, is_warning=True)
        if (
            before is None
            and (unsaved := unsaved_in(stored.status))
            and unsaved.ledger_key == ledger_key
            and not ledger.recounting
        ):
            ledger.filler.resume(unsaved)
        if stored.annotations.get(names.HISTORY_ANNOTATION) == "continue" and not slo.earlier_ledgers:
            await ledger.continue_from_earlier(store, slo.status.ledger_keys or (), accepted.objective.group_by)
        return True

    async def save(self, slo: SLOState, accepted: AcceptedSpec, outcome: Outcome | None) -> None:
        """Save the ledgers of earlier indicators, and today's if that is due."""
        objective, store, now = accepted.objective, self._store(slo), time.time()
        for earlier in slo.earlier_ledgers:
            if not earlier.health.is_resting:
                with earlier.health.attempt(objective.interval):
                    await earlier.flush(store, now)
        slo.earlier_ledgers = tuple(earlier for earlier in slo.earlier_ledgers if earlier.health.fault)
        if (ledger := slo.ledger) is None:
            await store.set_owners(slo.key, None)
        elif outcome and not ledger.health.is_resting:
            ledger.has_had_figures |= outcome.figures is not None
            with ledger.health.attempt(objective.interval):
                if ledger.is_save_due(now, is_reading=outcome.reason is Reason.BACKFILLING):
                    await ledger.save(store, now)
                    for page in await ledger.surplus_pages(store, slo.status.ledger_keys or (), now):
                        if store.is_owned(page):
                            await store.delete(page)
                if not ledger.is_read_only:
                    await store.set_owners(slo.key, ledger.ledger_key)
        if ledger and outcome and (at := outcome.at):
            ledger.filler.trim(min(objective.window.period(at).start, at - accepted.thresholds.longest))

    def findings(self, slo: SLOState) -> list[ObservedCondition]:
        return [_NEWER_FORMAT] if slo.ledger and slo.ledger.is_read_only else []

    async def finalize(self, slo: SLOState, *, orphan: bool) -> None:
        store = self._store(slo)
        if not store.owners:
            await store.set_owners(slo.key, None)
            try:
                for ledger in slo.ledgers:
                    await ledger.flush(store, time.time())
            except (KubeError, ChildConflict) as error:
                # The next SLO of this name reads these few hours from the backend.
                log.warning("%s: the ledger's newest hours were not saved: %s", slo.key, error, extra={"slo": slo.key})
        elif not orphan:
            for page in filter(store.is_owned, await store.list(*slo.key)):
                await store.delete(page)

    def _store(self, slo: SLOState) -> KubernetesStore:
        # When the policy cannot be read, deleting history is the one choice that cannot be undone.
        retain = slo.compiled.spec is None or slo.compiled.spec.deletion_policy == "Retain"
        return KubernetesStore(self.kube, self.cache, () if retain else [owner_reference(slo.key, slo.uid)])
