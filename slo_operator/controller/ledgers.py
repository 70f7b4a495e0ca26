"""Loads and saves an SLO's ledger and the log of its terms. A failure shows in their health."""

from __future__ import annotations

import asyncio
import logging
import math
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from slo_operator.api import names
from slo_operator.api.status import ConditionType, Phase, Reason
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.state import AcceptedSpec, SLOState
from slo_operator.figures import Outcome
from slo_operator.kube.client import Kube
from slo_operator.kube.events import EventRecorder
from slo_operator.kube.objects import KubeError, NotLeading, Unreachable, owner_reference
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.kubernetes import KubernetesStore
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import DamagedPage, unsaved_in
from slo_operator.ledger.past import GRACE
from slo_operator.ledger.store import NewerFormat, Page, by_slo, expired_pages, save_terms
from slo_operator.ledger.sync import LedgerSync
from slo_operator.ledger.terms import NO_TERMS, TERMS_KEY, LateData, TermsLog, Version, describe_change, describe_late
from slo_operator.retries import ChildConflict, ChildFailed
from slo_operator.status import ObservedCondition
from slo_operator.times import ALL_TIME, DAY, HOUR, MINUTE, Span

if TYPE_CHECKING:
    from slo_operator.controller.archiver import Archiver

log = logging.getLogger(__name__)

# An hour closes for all SLOs at once, five minutes after its end. Their saves are spread, and yet over by ten minutes.
SAVES_A_SECOND, LONGEST_SAVE_DELAY = 20, 3 * MINUTE
SAVES_AT_ONCE = 16
LATEST_CLOSING = 7 * DAY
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
    archiver: Archiver | None = None

    def store(self, slo: SLOState) -> KubernetesStore:
        return KubernetesStore(self.kube, self.cache, [owner_reference(slo.key, slo.uid)] if slo.deletes_ledger else ())

    def terms(self, slo: SLOState) -> TermsLog:
        """Return the log as it is to be. A page of it that cannot be read counts as empty."""
        with suppress(DamagedPage, NewerFormat):
            return slo.terms.unsaved or (page.decoded().terms if (page := self._terms_page(slo)) else NO_TERMS)
        return NO_TERMS

    def has_all_history(self, slo: SLOState, stored: StoredSLO) -> bool:
        """False while the archive may hold closed periods of an SLO that has none in the cluster."""
        return (
            self.archiver is None or self.archiver.is_restored(stored) or bool(slo.ledger and slo.ledger.ledger.periods)
        )

    def awaits_archive(self, stored: StoredSLO) -> bool:
        if self.archiver is None or self.archiver.is_restored(stored) or stored.status.ledger_keys:
            return False
        return self.archiver.is_worth_waiting_for(stored.key)

    async def release_if_retained(self, slo: SLOState) -> None:
        """Do it at once: until the owner references are gone, a foreground deletion would take the ledger along."""
        if not slo.deletes_ledger:
            # `save` tries again, and reports a failure.
            with suppress(KubeError):
                await self.store(slo).set_owners(slo.key, None)

    def note_terms(self, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec) -> AcceptedSpec:
        """Compare the SLO with its log. Return the spec with the key of the ledger that it is to count in."""
        maintenance, page = self.cache.maintenance_of(stored), self._terms_page(slo)
        if slo.terms.inputs == (inputs := (accepted, maintenance, page and page.version, slo.status.past_incidents)):
            return accepted
        objective, status = accepted.objective, stored.status
        scope = accepted.datasource.dialect.of(slo.key.namespace).scope
        version = Version.of(objective, maintenance, scope, int(time.time()))
        known = held = self.terms(slo)
        if not known.versions and status.ledger_keys and status.target not in (None, objective.target.percent):
            # An edit between the last evaluation of a release that kept no log, and now.
            known = known.with_version(
                version._replace(at=version.at - 1, spec=version.spec | {"target": status.target})
            )
        if (now := known.with_version(version).with_incidents(slo.status.past_incidents or ())) is not held:
            slo.terms.unsaved = now
            since = known.versions[-1].at if known.versions else version.at
            slo.terms.unannounced = [*slo.terms.unannounced, *now.changes(Span(since, ALL_TIME.end))]
        if (key := now.ledger_key(objective.counted_key)) != objective.ledger_key:
            accepted = replace(accepted, objective=replace(objective, ledger_key=key))
            slo.compiled = replace(slo.compiled, result=accepted)
        slo.terms.inputs = accepted, *inputs[1:]
        return accepted

    async def load(self, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec) -> bool:
        """Take up the ledger of today's indicator. Return False if the one before is to be saved first."""
        before, ledger_key = slo.ledger, accepted.objective.ledger_key
        held = {ledger.ledger_key: ledger for ledger in slo.ledgers}
        slo.ledger = (held.pop(ledger_key, None) or LedgerSync(slo.key, ledger_key)) if ledger_key else None
        slo.earlier_ledgers = tuple(held.values())
        if before in slo.earlier_ledgers or (ledger := slo.ledger) is None:
            return before not in slo.earlier_ledgers

        recount, store = stored.annotations.get(names.RECOUNT_ANNOTATION), self.store(slo)
        if recount is not None and recount not in (slo.status.last_handled_recount, ledger.recounting):
            ledger.recount(recount, accepted.datasource.now())
        # Thousands of groups are held only for the window and the periods that may still be open.
        lately = accepted.datasource.now() - LATEST_CLOSING
        since = min(accepted.objective.window.period(lately).start, accepted.objective.calendar.period(lately).start)
        for page in await ledger.load(store, stored.generation, since):
            await self._warn(
                slo,
                "LedgerDamaged",
                f"{names.LEDGER.name} {page.name} is damaged, and is rebuilt from what the backend still has.",
            )
        unsaved = unsaved_in(stored.status) if before is None and not ledger.recounting else None
        if unsaved and unsaved.ledger_key == ledger_key:
            ledger.filler.resume(unsaved)
        if stored.annotations.get(names.HISTORY_ANNOTATION) == "continue" and not slo.earlier_ledgers:
            await ledger.continue_from_earlier(store, slo.status.ledger_keys or (), accepted.objective.group_by)
        return True

    async def save(self, slo: SLOState, accepted: AcceptedSpec, outcome: Outcome | None) -> None:
        """Save the terms, the ledgers of earlier indicators, and today's if that is due."""
        objective, store, now = accepted.objective, self.store(slo), accepted.datasource.now()
        # Until it has had figures, an SLO is a draft whose edits are not kept.
        if slo.terms.unsaved and not ((outcome and outcome.figures) or self.cache.pages_of(slo.key)):
            slo.terms.unsaved, slo.terms.unannounced, slo.terms.inputs = None, (), ()
        if not slo.terms.health.is_resting:
            with slo.terms.health.attempt(objective.interval):
                await self._save_terms(slo)
        for earlier in slo.earlier_ledgers:
            if not earlier.health.is_resting:
                with earlier.health.attempt(objective.interval):
                    await self._announce_late(slo, await earlier.flush(store, now))
        slo.earlier_ledgers = tuple(earlier for earlier in slo.earlier_ledgers if earlier.health.fault)
        if (ledger := slo.ledger) is None:
            await store.set_owners(slo.key, None)
        elif outcome and not ledger.health.is_resting:
            ledger.has_had_figures |= outcome.figures is not None
            with ledger.health.attempt(objective.interval):
                if ledger.is_save_due(now, self._delay(slo), is_reading=outcome.reason is Reason.BACKFILLING):
                    await self._announce_late(slo, await ledger.save(store, now))
                    for page in await ledger.surplus_pages(store, slo.status.ledger_keys or (), now):
                        if store.is_owned(page):
                            await store.delete(page)
                if not ledger.is_read_only:
                    await store.set_owners(slo.key, ledger.ledger_key)
        if ledger and outcome and (at := outcome.at):
            ledger.filler.trim(min(objective.window.period(at).start, at - accepted.thresholds.longest))

    def seconds_to_next_save(self, slo: SLOState) -> float:
        """An SLO that is seldom evaluated is so once more for each hour."""
        accepted = slo.compiled.result
        if not (slo.ledger and isinstance(accepted, AcceptedSpec) and accepted.objective.interval > MINUTE):
            return math.inf
        return HOUR + 1 - (accepted.datasource.now() - GRACE - self._delay(slo)) % HOUR

    def findings(self, slo: SLOState) -> list[ObservedCondition]:
        found = [_NEWER_FORMAT] if slo.ledger and slo.ledger.is_read_only else []
        if self.archiver and (archived := self.archiver.finding(slo.key) or _held_archived(slo)):
            found.append(archived)
        return found

    async def announce_changes(self, slo: SLOState, was_frozen: bool) -> None:
        """Call it once the status is written. It waits for the new terms' figures, which may lift a freeze."""
        if slo.terms.unannounced and slo.status.phase is not Phase.EVALUATING:
            message = " ".join(f"{describe_change(change)}." for change in slo.terms.unannounced)
            is_lifted = was_frozen and not (slo.status.policy and slo.status.policy.frozen)
            slo.terms.unannounced, message = (), f"{message} That lifts the freeze." if is_lifted else message
            await self.events.record(names.SLO, slo.key, slo.uid, "TermsChanged", message, is_warning=is_lifted)

    async def finalize(self, slo: SLOState, *, orphan: bool) -> None:
        """Note the deletion and save all, or delete the pages if that was asked for. The archive loses nothing."""
        if (known := self.terms(slo)).versions:
            slo.terms.unsaved = known.with_version(known.versions[-1]._replace(at=int(time.time()), is_deleted=True))
        if self.archiver:
            terms = Ledger()
            terms.terms = slo.terms.unsaved or NO_TERMS
            self.archiver.keep(
                slo.key,
                [(TERMS_KEY, terms), *((one.ledger_key, one.ledger) for one in slo.ledgers if one.ledger.has_data)],
            )
        store, owned = self.store(slo), []
        if slo.deletes_ledger and not orphan:
            # Read afresh: the garbage collector may have orphaned them, and be done with its finalizer.
            pages = [page for listed in await store.list(*slo.key) if (page := await store.read(listed))]
            owned = list(filter(store.is_owned, pages))
            orphan = bool(pages) and not owned
        if slo.deletes_ledger and not orphan:
            for page in owned:
                await store.delete(page)
        else:
            slo.deletes_ledger = False
            await self.store(slo).set_owners(slo.key, None)
            await self.flush(slo)
        slo.ledger, slo.earlier_ledgers, slo.terms.unsaved = None, (), None

    async def flush(self, slo: SLOState) -> None:
        """Save all that is unsaved, for the last time. A namespace that is being deleted refuses that."""
        try:
            await self._save_terms(slo)
            for ledger in slo.ledgers:
                await self._announce_late(slo, await ledger.flush(self.store(slo), int(time.time())))
        except (NotLeading, Unreachable):
            raise
        except (KubeError, ChildConflict, ChildFailed) as error:
            log.warning("%s: the ledger's newest hours were not saved: %s", slo.key, error, extra={"slo": slo.key})

    async def save_all(self, slos: Iterable[SLOState], timeout: float) -> None:
        waiting = [slo for slo in slos if any(ledger.ledger.unsaved for ledger in slo.ledgers)]

        async def work() -> None:
            while waiting:
                await self.flush(waiting.pop())

        try:
            await asyncio.wait_for(asyncio.gather(*(work() for _ in range(SAVES_AT_ONCE))), timeout)
        except (TimeoutError, KubeError):
            log.warning("Some ledgers were not saved at the end. Their statuses hold the newest hours.")
            waiting.clear()

    async def expire(self) -> None:
        """Each day, delete the ledgers whose last hour is too old, whether or not their SLO exists."""
        store = KubernetesStore(self.kube, self.cache)
        while True:
            pages = by_slo(held.page for held in self.cache.pages.objects.values() if not held.is_foreign)
            for own in pages.values():
                with suppress(KubeError, ChildConflict):
                    for page in await expired_pages(store, own, time.time()):
                        await store.delete(page)
                await asyncio.sleep(0)
            await asyncio.sleep(DAY)

    async def _save_terms(self, slo: SLOState) -> None:
        if slo.terms.unsaved:
            try:
                if page := self._terms_page(slo):
                    page.decoded()
            except DamagedPage:
                await self._warn(slo, "LedgerDamaged", "The log of its terms is damaged, and begins anew.")
            except NewerFormat:
                raise ChildFailed("A later release wrote the log of its terms, so this change is not in it.") from None
            await save_terms(self.store(slo), slo.key, slo.terms.unsaved)
            slo.terms.unsaved = None

    async def _announce_late(self, slo: SLOState, found: Iterable[LateData]) -> None:
        for late in found:
            await self._warn(slo, "PeriodAmended", describe_late(late))

    async def _warn(self, slo: SLOState, reason: str, message: str) -> None:
        log.warning("%s: %s", slo.key, message, extra={"slo": slo.key})
        await self.events.record(names.SLO, slo.key, slo.uid, reason, message, is_warning=True)

    def _terms_page(self, slo: SLOState) -> Page | None:
        pages = (held.page for held in self.cache.pages_of(slo.key) if not held.is_foreign)
        return next((page for page in pages if page.ledger_key == TERMS_KEY), None)

    def _delay(self, slo: SLOState) -> int:
        return slo.offset % min(len(self.cache.slos.objects) // SAVES_A_SECOND + 1, LONGEST_SAVE_DELAY)


def _held_archived(slo: SLOState) -> ObservedCondition | None:
    """After a restart, what was known stands until the archive has been asked."""
    held = slo.status.condition(ConditionType.ARCHIVED)
    return ObservedCondition(ConditionType.ARCHIVED, held.status, held.reason, held.message) if held else None
