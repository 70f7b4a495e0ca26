"""Acts on the amend annotation. The ledger says whether that is done, so a restart or a restore repeats nothing."""

from __future__ import annotations

from dataclasses import dataclass

from slo_operator.api import names
from slo_operator.controller.state import AcceptedSpec, SLOState
from slo_operator.kube.client import Kube
from slo_operator.kube.events import EventRecorder
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.closing import AmendRefused, AmendRequest, amend_period
from slo_operator.ledger.filling import TimeBudget
from slo_operator.record import read_maintenance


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
        if not (slo.ledger and accepted.objective.ledger_key):
            raise AmendRefused("a composite or metricQuery has no ledger: amend a composite's members")
        if slo.ledger.is_read_only:
            raise AmendRefused("a later release wrote this ledger, so it is left untouched")
        filler = slo.ledger.filler
        if (record := request.pending_in(filler.ledger.periods.values())) is None:
            return True
        # Not from the cache: a window that was applied just before the annotation may not have reached it.
        windows = await read_maintenance(self.kube, slo.key.namespace)
        maintenance = [window for window in windows if window.selects(slo.key.namespace, stored.labels)]
        reader = filler.reader(accepted.objective, accepted.datasource, now)
        async with slo.interruptible():
            if not await amend_period(filler, record, request.reason, reader, maintenance, TimeBudget(seconds)):
                return False
        # After a change of indicator the report may rest on the earlier ledger's record, which is not held here.
        has_one_ledger = len(slo.status.ledger_keys or ()) <= 1
        amended = filler.ledger.periods[record.span]
        is_same = has_one_ledger and amended.amended_exclusions == record.amended_exclusions
        message = f"{request.period} was closed again with today's MaintenanceWindows."
        if is_same:
            message += " They change nothing in it. Apply the missing one, and then amend with another reason."
        await self.events.record(names.SLO, slo.key, slo.uid, "PeriodAmended", message, is_warning=is_same)
        return True
