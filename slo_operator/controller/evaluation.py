"""Evaluates an SLO inside the operator, where its ledger outlives the evaluation."""

import logging
import time
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from slo_operator.api import names
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.ledgers import LedgerStep
from slo_operator.controller.state import AcceptedSpec, SLOState, SLOStates
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.figures import Outcome
from slo_operator.kube.client import Kube
from slo_operator.kube.events import EventRecorder
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.closing import AmendRefused, AmendRequest, amend_period, close_periods, open_period
from slo_operator.ledger.filling import TimeBudget
from slo_operator.ledger.store import StoredLedgers
from slo_operator.ledger.sync import LedgerSync
from slo_operator.objective import Objective, check_members, member_keys
from slo_operator.problems import InvalidSpec, Problem
from slo_operator.record import read_maintenance
from slo_operator.status import is_stale
from slo_operator.times import MINUTE, Span


@dataclass(frozen=True)
class AmendStep:
    kube: Kube
    events: EventRecorder
    ledgers: LedgerStep

    async def amend(
        self, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec, now: int, seconds: float, *, has_closed: bool
    ) -> bool:
        """Return False if there is more to read than these seconds allowed. Raises Problem if the backend fails."""
        annotation = stored.annotations.get(names.AMEND_ANNOTATION)
        if annotation in (None, slo.amendment):
            slo.refused_amendment = None
            return True
        # A refused one is looked at again only when a period has closed, since that takes all of the SLO's pages.
        if annotation == slo.refused_amendment and not has_closed:
            return True
        try:
            if is_done := await self._apply(AmendRequest.of(annotation or ""), slo, stored, accepted, now, seconds):
                slo.amendment = annotation
            return is_done
        except AmendRefused as why:
            if annotation != slo.refused_amendment:
                slo.refused_amendment = annotation
                message = f"{names.AMEND_ANNOTATION}: {why}."
                await self.events.record(names.SLO, slo.key, slo.uid, "AmendRefused", message, is_warning=True)
            return True

    async def _apply(
        self, request: AmendRequest, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec, now: int, seconds: float
    ) -> bool:
        """The period is amended in the ledger that it is reported from, which may be that of an earlier indicator."""
        if slo.ledger is None:
            raise AmendRefused("a composite or metricQuery has no ledger: amend a composite's members")
        store = self.ledgers.store(slo)
        known = await StoredLedgers.read(store, await store.list(*slo.key), Span(0, 0))
        known.by_key[slo.ledger.ledger_key] = slo.ledger.ledger
        keys = {record.span: key for key, record in known.closed_periods()}
        if (record := request.pending_in(record for _, record in known.closed_periods())) is None:
            return True
        ledger, objective = slo.ledger, accepted.objective
        if (key := keys[record.span]) != ledger.ledger_key:
            ledger = next((held for held in slo.earlier_ledgers if held.ledger_key == key), None) or LedgerSync(
                slo.key, key
            )
            await ledger.load(store, stored.generation)
        if ledger.is_read_only:
            raise AmendRefused("a later release wrote this ledger, so it is left untouched")
        dialect, terms = accepted.datasource.dialect.of(slo.key.namespace), known.terms
        earlier = (
            v
            for v in reversed(terms.versions)
            if (v.spec.get("datasource"), v.matchers) == (objective.spec.datasource, dialect.scope)
        )
        each = chain([objective], (terms.objective(version, slo.key, dialect) for version in earlier))
        its = next((one for one in each if one and one.ledger_key == key), None)

        # Not from the cache: a window that was applied just before the annotation may not have reached it.
        windows = await read_maintenance(self.kube, slo.key.namespace)
        maintenance = [window for window in windows if window.selects(slo.key.namespace, stored.labels)]
        reader = ledger.filler.reader(its, accepted.datasource, now) if its else None
        async with slo.interruptible():
            is_done = await amend_period(
                ledger.filler, record, request.reason, reader, maintenance, TimeBudget(seconds), now
            )
        if ledger not in slo.ledgers:
            slo.earlier_ledgers = (*slo.earlier_ledgers, ledger)
        if is_done:
            # Today's ledger may have closed the period too, and tells the MaintenanceWindows whether they count.
            if twin := slo.ledger.ledger.periods.get(record.span):
                slo.ledger.ledger.close(twin.with_amendments(ledger.ledger.periods[record.span].amendments))
            is_same = ledger.ledger.periods[record.span].amended_exclusions == record.amended_exclusions
            message = f"{request.period} was closed again with today's MaintenanceWindows."
            if is_same:
                message += " They change nothing in it. Apply the missing one, and then amend with another reason."
            await self.events.record(names.SLO, slo.key, slo.uid, "PeriodAmended", message, is_warning=is_same)
        return is_done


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
        keys = [*member_keys(slo.compiled.objective)]
        for key in keys:
            if member := self.states.member(slo, key):
                if member.compiled.generation < 0:
                    return None
                keys += set(member_keys(member.compiled.objective)).difference(keys)
        try:
            if objective := slo.compiled.objective:
                check_members(objective, partial(self._objective_of, slo))
        except InvalidSpec as problem:
            return Outcome.of_problem(problem)
        return slo.compiled.result

    def awaits_members(self, slo: SLOState) -> bool:
        """Whether a member has not had its turn since the operator started or the member was edited."""
        members = (self.states.member(slo, key) for key in member_keys(slo.compiled.objective))
        return any(member and member.outcome is None for member in members)

    async def evaluate(self, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec) -> Outcome:
        context = EvaluationContext(
            self.cache.maintenance_of(stored),
            partial(self._objective_of, slo),
            partial(self._fresh_outcome_of, slo),
            accepted.thresholds,
            slo.incident.start if slo.incident else None,
            accepted.memory,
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
        filler, objective = slo.ledger.filler if slo.ledger else None, accepted.objective
        try:
            ledgers = self.amendments.ledgers
            is_due = filler is not None and filler.closed_through != open_period(objective, now).start
            if filler and is_due and ledgers.has_all_history(slo, stored):
                if slo.status.last_evaluation_time is None:
                    # The first figures do not wait for this.
                    return False
                reader, maintenance = (
                    filler.reader(objective, accepted.datasource, now),
                    self.cache.maintenance_of(stored),
                )
                self.states.latest(slo)
                async with slo.interruptible():
                    if not await close_periods(
                        filler, objective, reader, maintenance, TimeBudget(HISTORY_SECONDS), ledgers.terms(slo)
                    ):
                        return False
            if not await self.amendments.amend(slo, stored, accepted, now, HISTORY_SECONDS, has_closed=is_due):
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

    def _fresh_outcome_of(self, composite: SLOState, key: Key) -> Outcome | None:
        member = self.states.member(composite, key)
        if member is None or member.outcome is None or is_stale(member.status, time.time()):
            return None
        # A member must not pass on what it may see and the composite may not.
        behind = member.outcome.figures.far_members if member.outcome.figures else ()
        return member.outcome if all(self.states.member(composite, own) for own in behind) else None

    def _objective_of(self, composite: SLOState, key: Key) -> Objective | None:
        return member.compiled.objective if (member := self.states.member(composite, key)) else None
