"""Evaluates an SLO inside the operator, where its ledger outlives the evaluation."""

from __future__ import annotations

import logging
import time
from contextlib import suppress
from dataclasses import dataclass, field

from slo_operator.api import names
from slo_operator.api.status import Reason, Status
from slo_operator.controller.events import Events
from slo_operator.controller.ledger.page_store import LedgerPageStore
from slo_operator.controller.ledger.sync import LedgerSync
from slo_operator.controller.store import Store
from slo_operator.controller.tracked import Accepted, Tracked, Tracker
from slo_operator.core.composite import check_members, member_names
from slo_operator.core.figures import Outcome
from slo_operator.core.indicators.base import EventIndicator
from slo_operator.core.objective import Objective
from slo_operator.core.problems import InvalidSpec, Problem
from slo_operator.core.status.derive import is_stale
from slo_operator.evaluation.backfill import TimeBudget
from slo_operator.evaluation.evaluate import Surroundings, evaluate
from slo_operator.evaluation.periods import close_periods, open_period
from slo_operator.evaluation.window import WindowEvaluator
from slo_operator.kube.client import Kube
from slo_operator.kube.errors import KubeError
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO

log = logging.getLogger(__name__)

# A reconcile starts no further chunk of history after this long, so that a backfill takes turns with other SLOs.
HISTORY_SECONDS = 1.5
# Only this many SLOs read old hours again at a time, as after an upgrade. One that stops loses its turn after a while.
REVIEWING_AT_ONCE, TURN_SECONDS = 2, 10


@dataclass
class EvaluationStep:
    kube: Kube
    store: Store
    tracker: Tracker
    events: Events
    syncs: dict[Key, LedgerSync] = field(default_factory=dict)
    unsaved: dict[Key, list[LedgerSync]] = field(default_factory=dict)
    """The ledgers of earlier indicators, until their last hours are saved."""
    _reviewing: dict[Key, float] = field(default_factory=dict)

    def forget(self, key: Key) -> None:
        self.syncs.pop(key, None)
        self.unsaved.pop(key, None)

    def syncs_of(self, slo: Tracked) -> list[LedgerSync]:
        """The current ledger's last."""
        held = (*self.unsaved.get(slo.key, ()), self.syncs.get(slo.key))
        return [sync for sync in held if sync and sync.uid == slo.uid]

    def is_reviewing(self, slo: Tracked) -> bool:
        return slo.key in self._reviewing

    def page_store_of(self, slo: Tracked) -> LedgerPageStore:
        spec = slo.edition.spec
        # When the policy cannot be read, deleting history is the one choice that cannot be undone.
        retain = spec is None or spec.deletion_policy == "Retain"
        return LedgerPageStore(self.kube, self.store, slo.key, slo.uid, retain, slo.status.ledger_keys or ())

    async def release_if_retained(self, slo: Tracked) -> None:
        """At once: until the owner references are gone, a foreground deletion would take the ledger along."""
        if slo.edition.spec and (page_store := self.page_store_of(slo)).retain:
            # `save_if_due` tries again, and reports a failure.
            with suppress(KubeError):
                await page_store.set_owners(None)

    def sync_of(self, slo: Tracked) -> LedgerSync | None:
        sync = self.syncs.get(slo.key)
        return sync if sync and sync.uid == slo.uid else None

    def verdict_on(self, slo: Tracked) -> Accepted | Outcome:
        """A composite can be invalid because of its members, whatever its own spec says."""
        try:
            if objective := slo.edition.objective:
                check_members(objective, lambda name: self._objective(Key(slo.key.namespace, name)))
        except InvalidSpec as problem:
            return Outcome.of_problem(problem)
        return slo.edition.verdict

    def awaits_members(self, slo: Tracked, objective: Objective) -> bool:
        """Whether a member has not had its turn since the operator started or the member was edited."""
        members = (self.tracker.find(Key(slo.key.namespace, name)) for name in member_names(objective))
        return any(member and member.outcome is None for member in members)

    async def evaluate(self, slo: Tracked, stored: StoredSLO, accepted: Accepted) -> Outcome:
        objective, namespace = accepted.objective, slo.key.namespace
        now = int(time.time() - accepted.datasource.delay)
        sync = await self._open_ledger(slo, stored, objective, now)
        surroundings = Surroundings(
            self.store.maintenance_of(stored),
            lambda name: self._objective(Key(namespace, name)),
            lambda name: self._fresh_outcome(Key(namespace, name)),
        )
        evaluator = sync.evaluator if sync else None
        budget = TimeBudget(HISTORY_SECONDS, has_spare_time=self._take_turn_to_review(slo.key, evaluator))
        async with slo.waiting_for_backend(self.store):
            outcome = await evaluate(objective, accepted.backend, now, surroundings, evaluator, budget)
        if outcome.at is None or not self._take_turn_to_review(slo.key, evaluator):
            self._reviewing.pop(slo.key, None)
        return outcome

    async def save_if_due(self, slo: Tracked, accepted: Accepted, outcome: Outcome) -> None:
        """Write the ledger if it is due. A failure shows in the sync's health."""
        sync, page_store, now = self.sync_of(slo), self.page_store_of(slo), time.time()
        await self._save_earlier_ledgers(slo, accepted.objective.interval)
        if sync is None:
            await page_store.set_owners(None)
            return
        sync.has_had_figures |= outcome.figures is not None
        if not sync.health.is_resting:
            with sync.health.attempt(accepted.objective.interval):
                if sync.is_save_due(now, is_reading=outcome.reason is Reason.BACKFILLING):
                    await sync.save(page_store, now)
                if not sync.is_read_only:
                    await page_store.set_owners(sync.ledger_key)

    async def close_periods(self, slo: Tracked, stored: StoredSLO, accepted: Accepted, status: Status) -> bool:
        """Record what reports need. Return False while more history is left to read for them."""
        sync, objective, outcome = self.sync_of(slo), accepted.objective, slo.outcome
        if not (sync and outcome and outcome.at and isinstance(objective.indicator, EventIndicator)):
            return True
        sync.note_violations(status, outcome.at)
        period = open_period(objective, outcome.at)
        if sync.closed_through != period.start:
            reader = sync.evaluator.reader(accepted.datasource, objective.indicator, outcome.at)
            maintenance, closed = self.store.maintenance_of(stored), len(sync.ledger.periods)
            try:
                async with slo.waiting_for_backend(self.store):
                    if not await close_periods(
                        sync.evaluator, objective, reader, maintenance, TimeBudget(HISTORY_SECONDS)
                    ):
                        return False
            except Problem as problem:
                log.warning("%s: a past period cannot be closed yet: %s", slo.key, problem, extra={"slo": slo.key})
                return True
            sync.closed_through = period.start
            if len(sync.ledger.periods) > closed:
                sync.save_soon()
                await self.save_if_due(slo, accepted, outcome)
        sync.trim(min(period.start, objective.window.period(outcome.at).start))
        return True

    async def _open_ledger(self, slo: Tracked, stored: StoredSLO, objective: Objective, now: int) -> LedgerSync | None:
        sync, page_store = self.sync_of(slo), self.page_store_of(slo)
        if (sync and sync.ledger_key) != objective.ledger_key:
            held = {one.ledger_key: one for one in self.syncs_of(slo)}
            self.forget(slo.key)
            if objective.ledger_key:
                sync = held.pop(objective.ledger_key, None) or LedgerSync(slo.uid, objective.ledger_key)
                self.syncs[slo.key] = sync
            self.unsaved[slo.key] = list(held.values())
            await self._save_earlier_ledgers(slo, objective.interval)
        if sync is None or objective.ledger_key is None:
            return None
        recount = stored.annotations.get(names.RECOUNT_ANNOTATION)
        if recount is not None and recount not in (slo.status.last_handled_recount, sync.recounting):
            sync.recount(recount, now)
        for name in await sync.load(page_store, stored.generation):
            message = f"{names.LEDGER.name} {name} is damaged, and is rebuilt from what the backend still has."
            log.warning("%s: %s", slo.key, message, extra={"slo": slo.key})
            await self.events.record(names.SLO, slo.key, slo.uid, "LedgerDamaged", message, is_warning=True)
        if stored.annotations.get(names.HISTORY_ANNOTATION) == "continue" and slo.key not in self.unsaved:
            await sync.continue_from_earlier(page_store, objective.group_by)
        return sync

    async def _save_earlier_ledgers(self, slo: Tracked, interval: float) -> None:
        earlier = self.unsaved.get(slo.key, [])
        for sync in [sync for sync in earlier if not sync.health.is_resting]:
            with sync.health.attempt(interval):
                await sync.flush(self.page_store_of(slo), time.time())
                earlier.remove(sync)
        if not earlier:
            self.unsaved.pop(slo.key, None)

    def _take_turn_to_review(self, key: Key, evaluator: WindowEvaluator | None) -> bool:
        if not (evaluator and evaluator.review.has_backlog):
            return False
        now = time.monotonic()
        self._reviewing = {other: since for other, since in self._reviewing.items() if since > now - TURN_SECONDS}
        if key in self._reviewing or len(self._reviewing) < REVIEWING_AT_ONCE:
            self._reviewing[key] = now
        return key in self._reviewing

    def _fresh_outcome(self, key: Key) -> Outcome | None:
        slo = self.tracker.find(key)
        return slo.outcome if slo and not is_stale(slo.status, time.time()) else None

    def _objective(self, key: Key) -> Objective | None:
        return slo.edition.objective if (slo := self.tracker.find(key)) else None
