"""Evaluates an SLO inside the operator, where its ledger outlives the evaluation."""

import logging
import time
from dataclasses import dataclass, field

from slo_operator.api import names
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.state import AcceptedSpec, SLOState, SLOStates
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.figures import Outcome
from slo_operator.kube.client import Kube
from slo_operator.kube.events import EventRecorder
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.closing import AmendRefused, AmendRequest, amend_period, close_periods, open_period
from slo_operator.ledger.filling import TimeBudget
from slo_operator.objective import Objective, check_members, member_names
from slo_operator.problems import InvalidSpec, Problem
from slo_operator.record import read_maintenance
from slo_operator.status import is_stale
from slo_operator.times import MINUTE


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


log = logging.getLogger(__name__)

# A reconcile starts no further chunk of history after this long, so that a backfill takes turns with other SLOs.
HISTORY_SECONDS = 1.5
# Only this many SLOs read old hours again at a time, as after an upgrade. One that stops loses its turn after a while.
REVIEWING_AT_ONCE, TURN_SECONDS = 2, 10
REVIEWS_A_SECOND, LONGEST_REVIEW_DELAY = 5, 30 * MINUTE


@dataclass
class EvaluationStep:
    cache: ClusterCache
    states: SLOStates
    amendments: AmendStep
    _turns: dict[Key, float] = field(default_factory=dict)

    def accept(self, slo: SLOState) -> AcceptedSpec | Outcome | None:
        """A composite can be invalid because of its members. None while one of their specs has not had its turn."""
        names = [*member_names(slo.compiled.objective)]
        for name in names:
            if member := self.states.member(slo, name):
                if member.compiled.generation < 0:
                    return None
                names += set(member_names(member.compiled.objective)).difference(names)
        try:
            if objective := slo.compiled.objective:
                check_members(objective, lambda name: self._objective_of(slo, name))
        except InvalidSpec as problem:
            return Outcome.of_problem(problem)
        return slo.compiled.result

    def awaits_members(self, slo: SLOState) -> bool:
        """Whether a member has not had its turn since the operator started or the member was edited."""
        members = (self.states.member(slo, name) for name in member_names(slo.compiled.objective))
        return any(member and member.outcome is None for member in members)

    async def evaluate(self, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec) -> Outcome:
        context = EvaluationContext(
            self.cache.maintenance_of(stored),
            lambda name: self._objective_of(slo, name),
            lambda name: self._fresh_outcome_of(slo, name),
            accepted.thresholds,
            slo.incident.start if slo.incident else None,
        )
        filler, now = slo.ledger.filler if slo.ledger else None, accepted.datasource.now()
        budget = TimeBudget(
            HISTORY_SECONDS, has_spare_time=self._takes_turn_to_review(slo), review_delay=self._review_delay(slo)
        )
        self.states.latest(slo)
        async with slo.interruptible():
            return await evaluate_objective(accepted.objective, accepted.backend, now, context, filler, budget)

    async def close_periods(self, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec, now: int) -> bool:
        """Close and amend past periods. Return False while history is left to read, for these or for the review."""
        filler, objective = slo.ledger and slo.ledger.filler, accepted.objective
        try:
            if filler and filler.closed_through != open_period(objective, now).start:
                if slo.status.last_evaluation_time is None:
                    # The first figures do not wait for this.
                    return False
                reader, maintenance = (
                    filler.reader(objective, accepted.datasource, now),
                    self.cache.maintenance_of(stored),
                )
                self.states.latest(slo)
                async with slo.interruptible():
                    if not await close_periods(filler, objective, reader, maintenance, TimeBudget(HISTORY_SECONDS)):
                        return False
            if not await self.amendments.amend(slo, stored, accepted, now, HISTORY_SECONDS):
                return False
        except Problem as problem:
            log.warning("%s: a past period cannot be closed yet: %s", slo.key, problem, extra={"slo": slo.key})
        return not self._takes_turn_to_review(slo)

    def _review_delay(self, slo: SLOState) -> int:
        """Spreads the second readings, since an hour closes for all SLOs at once."""
        return slo.offset % min(len(self.cache.slos.objects) // REVIEWS_A_SECOND + 1, LONGEST_REVIEW_DELAY)

    def _takes_turn_to_review(self, slo: SLOState) -> bool:
        self._turns.pop(slo.key, None)
        if slo.ledger and slo.ledger.filler.review.has_backlog:
            now = time.monotonic()
            self._turns = {key: since for key, since in self._turns.items() if since > now - TURN_SECONDS}
            if len(self._turns) < REVIEWING_AT_ONCE:
                self._turns[slo.key] = now
        return slo.key in self._turns

    def _fresh_outcome_of(self, composite: SLOState, name: str) -> Outcome | None:
        member = self.states.member(composite, name)
        return member.outcome if member and not is_stale(member.status, time.time()) else None

    def _objective_of(self, composite: SLOState, name: str) -> Objective | None:
        return member.compiled.objective if (member := self.states.member(composite, name)) else None
