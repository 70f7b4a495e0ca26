"""The reconcile: it takes a key, reads the latest state, and asks nothing about what woke it.

Each pass reports one outcome. A new SLO takes three in a row: Validating, FirstEvaluation, and its first figures.
"""

import asyncio
import math
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from slo_operator.alerts.outputs import RuleState
from slo_operator.api import names
from slo_operator.api.status import Phase, Reason
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.evaluation import EvaluationStep
from slo_operator.controller.freeze import FreezeStep
from slo_operator.controller.incidents import IncidentStep, next_look
from slo_operator.controller.ledgers import LedgerStep
from slo_operator.controller.rules import RuleStep
from slo_operator.controller.state import AcceptedSpec, CompiledSpec, SLOState, SLOStates
from slo_operator.controller.status import StatusStep
from slo_operator.figures import Outcome
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.phases import STALLED
from slo_operator.retries import FIRST_RETRY
from slo_operator.times import ALL_TIME, parse_duration, parse_time
from slo_operator.workqueue import Priority, Requeue, Result, Retry

# Each SLO has one of this many moments in its interval. That spreads the load, and yet lets SLOs run in small
# batches, which takes far less CPU than waking up for each.
MOMENTS = 60
SOON = Requeue(0.05, Priority.BACKGROUND)
_UNTIL_THE_SPEC_CHANGES = (Reason.SUSPENDED, *STALLED)
AT_ONCE = Requeue(0, Priority.URGENT)


def next_reconcile(slo: SLOState, reason: Reason, next_save: float) -> Result:
    status, spec, now = slo.status, slo.compiled.spec, time.time()
    latest = float("inf")
    if status.policy and status.policy.frozen and status.valid_until:
        latest = max(0, parse_time(status.valid_until) - now) + 1
    if reason in _UNTIL_THE_SPEC_CHANGES or spec is None:
        return Requeue(latest) if latest < float("inf") else None
    retries = (max(0, child.retry_at - time.monotonic()) for child in slo.child_health if child.is_resting)
    latest = min([latest, next_save, *retries])
    interval = parse_duration(spec.evaluation_interval)
    if status.phase is Phase.ERROR:
        return Retry(min(interval, FIRST_RETRY), latest)
    if status.phase is Phase.EVALUATING:
        return SOON
    latest = min(latest, next_look(slo))
    moment = _moment(slo) / MOMENTS * interval
    wait = interval - (now - moment) % interval
    priority = Priority.URGENT if next_look(slo) < math.inf else Priority.ROUTINE
    return Requeue(min(wait if wait > 0.01 else wait + interval, latest), priority)


def _moment(slo: SLOState) -> int:
    """SLOs with the same total have the same one, so that they can share its samples."""
    events = slo.compiled.objective.indicator.events if slo.compiled.objective else None
    raw = events.raw if events else None
    return (zlib.crc32(raw.counters.total.now().encode()) if raw else slo.offset) % MOMENTS


def _is_backfilling(stored: StoredSLO) -> bool:
    return stored.status.phase is Phase.EVALUATING and stored.status.observed_generation == stored.generation


VALIDATING = Outcome(Reason.VALIDATING, "The spec is being checked.")
FIRST_EVALUATION = Outcome(Reason.FIRST_EVALUATION, "The first evaluation is under way.", progress=0)
DELETING = Outcome(Reason.DELETING, "The children are being removed.")


@dataclass(frozen=True)
class Reconciler:
    cache: ClusterCache
    states: SLOStates
    compile_spec: Callable[[StoredSLO], CompiledSpec]
    rules: RuleStep
    ledgers: LedgerStep
    evaluation: EvaluationStep
    incidents: IncidentStep
    status: StatusStep
    freeze: FreezeStep

    async def reconcile(self, key: Key) -> Result:
        if (stored := self.cache.slos.objects.get(key)) is None:
            return await self._forget(key)
        is_first_turn = key not in self.states.by_key
        slo = await self._compile(stored)
        if stored.deleted_at is not None:
            return await self._finalize(slo, stored)
        if names.FINALIZER not in stored.finalizers:
            await self.status.set_finalizer(slo, present=True)

        accepted = VALIDATING if stored.status.phase is None else self.evaluation.accept(slo)
        if isinstance(accepted, AcceptedSpec):
            # Before the evaluation, so that alerts never wait on a slow query.
            slo.rules = await self.rules.publish(slo, stored, accepted)
        if accepted not in (None, VALIDATING):
            await self._withdraw_forbidden_rules(slo)
        if isinstance(accepted, AcceptedSpec):
            if is_first_turn and accepted.objective.ledger_key and _is_backfilling(stored):
                # After a restart its rules are due, but its backfill waits for all else that is.
                return Requeue(0, Priority.BACKGROUND)
            accepted = self.ledgers.note_terms(slo, stored, accepted)
            outcome, is_done = await self._evaluate(slo, stored, accepted)
            await self.ledgers.save(slo, accepted, outcome)
        else:
            outcome, is_done = accepted, True
        if outcome is None:
            # What it waits for wakes it.
            return Requeue(2) if is_done else AT_ONCE

        await self._report(slo, stored, outcome)
        if await self.freeze.note_revisions(slo):
            await self._report(slo, stored, outcome)
        if outcome is FIRST_EVALUATION and isinstance(accepted, AcceptedSpec) and accepted.objective.ledger_key:
            # Its backfill waits for the other new SLOs' rules, and for all that is due.
            return Requeue(0, Priority.BACKGROUND)
        if outcome in (VALIDATING, FIRST_EVALUATION) or self.rules.is_behind(slo) or slo.has_new_scrape_interval:
            return AT_ONCE
        due = next_reconcile(slo, outcome.reason, self.ledgers.seconds_to_next_save(slo))
        # Its old hours can wait behind other SLOs' backfills, but its next evaluation cannot.
        return due if is_done else replace(SOON, deadline=due if isinstance(due, Requeue) else None)

    async def _compile(self, stored: StoredSLO) -> SLOState:
        slo = self.states.of(stored)
        if not slo.compiled.is_of(stored):
            slo.compiled, slo.outcome = await asyncio.to_thread(self.compile_spec, stored), None
            self.states.note_members(slo)
            await self.ledgers.release_if_retained(slo)
        return slo

    async def _withdraw_forbidden_rules(self, slo: SLOState) -> None:
        """Rules that were not replaced since its access was narrowed would go on reading what it no longer may.

        This comes before the terms are noted, which would vouch for them.
        """
        if self.rules.is_forbidden(slo, lambda: self.ledgers.terms(slo).at(ALL_TIME.end)):
            await self.rules.withdraw(slo)
            slo.rules = RuleState(is_withdrawn=True, health=slo.rules.health)

    async def _evaluate(self, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec) -> tuple[Outcome | None, bool]:
        """Return the outcome, unless something else comes first, and whether nothing is left to do at once."""
        if slo.status.is_unvalidated:
            return FIRST_EVALUATION, True
        if self.evaluation.awaits_members(slo) or self.ledgers.awaits_archive(stored):
            return None, True
        if not await self.ledgers.load(slo, stored, accepted):
            return None, False
        outcome = await self.evaluation.evaluate(slo, stored, accepted)
        slo.incident, outcome = await self.incidents.follow(slo, accepted, outcome)
        return outcome, outcome.at is None or await self.evaluation.close_periods(slo, stored, accepted, outcome.at)

    async def _report(self, slo: SLOState, stored: StoredSLO, outcome: Outcome) -> None:
        """Run the state machine, write the status, and announce what has changed."""
        findings = [*self.rules.findings(slo), *self.ledgers.findings(slo)]
        was_frozen = bool(slo.status.policy and slo.status.policy.frozen)
        slo.status, slo.written = await self.status.report(slo, stored, outcome, findings)
        if outcome not in (VALIDATING, FIRST_EVALUATION):
            slo.outcome = outcome
        if slo.ledger and outcome.at:
            slo.ledger.note_violations(slo.status, outcome.at)
        slo.verdict = self.incidents.verdict_after(slo, outcome)
        await self.ledgers.announce_changes(slo, was_frozen)
        slo.incident = await self.incidents.announce(slo)

    async def _finalize(self, slo: SLOState, stored: StoredSLO) -> Result:
        """Remove the SLO's children and its finalizer, without waiting on the backend."""
        if names.FINALIZER in stored.finalizers:
            await self._report(slo, stored, DELETING)
            orphan = "orphan" in stored.finalizers
            await self.rules.withdraw(slo, orphan=orphan)
            await self.ledgers.finalize(slo, orphan=orphan)
            await self.status.set_finalizer(slo, present=False)
        return None

    async def _forget(self, key: Key) -> Result:
        """The SLO has gone to another shard, or was deleted with or without its finalizer."""
        self.rules.remove_files(key)
        if slo := self.states.by_key.get(key):
            await self.ledgers.flush(slo)
        self.states.forget(key)
        return None
