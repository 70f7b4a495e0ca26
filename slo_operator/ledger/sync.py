"""Keeps one SLO's ledger in memory in step with its pages in the cluster."""

from __future__ import annotations

import random
from dataclasses import dataclass, field

from slo_operator.api.durations import HOUR, MINUTE
from slo_operator.api.status import ConditionType, Status
from slo_operator.conditions import ObservedCondition
from slo_operator.counting.bucket import MAX_GROUPS
from slo_operator.evaluate import WindowEvaluator
from slo_operator.ledger.kubernetes import NewerFormat, PageRef
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import DamagedPage
from slo_operator.ledger.periods import PastViolation
from slo_operator.ledger.store import LedgerPageStore
from slo_operator.retries import ChildHealth
from slo_operator.spans import Span, merge

SAVE_EVERY = 6 * HOUR
SAVE_BACKFILL_EVERY = 5 * MINUTE
# More unsaved hours than this did not come from the passing of time, but from a backfill or a repair.
ROUTINE_UNSAVED = 12 * HOUR
# A page with more groups than this is far past the limit for a window. They stay stored, and out of memory.
MOST_GROUPS_HELD = 10 * MAX_GROUPS

_NEWER_FORMAT = ObservedCondition(
    ConditionType.LEDGER_HEALTHY,
    "False",
    "NewerFormat",
    "A later release wrote this ledger, so it is left untouched. The figures come from the backend's history alone.",
)


@dataclass(slots=True)
class LedgerSync:
    ledger_key: str
    evaluator: WindowEvaluator = field(default_factory=WindowEvaluator)
    health: ChildHealth = field(default_factory=ChildHealth)
    is_read_only: bool = False
    has_had_figures: bool = False
    recounting: str | None = None
    """The value of the recount annotation that is being acted on."""
    _closings: int = 0
    _generation: int = 0
    _seen: dict[str, PageRef] = field(default_factory=dict)
    _saved_at: float = 0
    _must_save: bool = False
    _has_continued: bool = False

    @property
    def ledger(self) -> Ledger:
        return self.evaluator.ledger

    @property
    def findings(self) -> list[ObservedCondition]:
        return [_NEWER_FORMAT] if self.is_read_only else []

    def is_in_step(self, page_store: LedgerPageStore) -> bool:
        return self._seen == {page.key.name: page for page in page_store.pages(self.ledger_key)}

    async def load(self, page_store: LedgerPageStore, generation: int) -> list[str]:
        """Take in the pages that are new to us, and return the names of those that are damaged."""
        if generation == self._generation and self.is_in_step(page_store):
            return []
        pages = {page.key.name: page for page in page_store.pages(self.ledger_key)}
        held, damaged = self.ledger.span, []
        self.is_read_only = False
        for name, page in pages.items():
            try:
                stored = await page_store.read(page)
            except NewerFormat:
                self.is_read_only = True
                continue
            except DamagedPage:
                damaged += [name] * (page != self._seen.get(name))
                self._rewrite(page.span)
                continue
            if len(stored.groups) > MOST_GROUPS_HELD:
                stored.drop_groups()
            if page == self._seen.get(name):
                # A longer window may need hours that were dropped from memory.
                self.ledger.absorb(stored, page.span.within(Span(0, held.start)))
            else:
                self.ledger.absorb(stored, page.span)
                self._rewrite(page.span.within(held))
        for name in self._seen.keys() - pages.keys():
            self._rewrite(self._seen[name].span.within(held))
        self._seen, self._generation, self._closings = pages, generation, self._count_closings()
        self.evaluator.closed_through = 0
        return damaged

    async def continue_from_earlier(self, page_store: LedgerPageStore, group_by: tuple[str, ...]) -> None:
        """Take the previous indicator's counts for the time before this one's first."""
        own = self.ledger
        if self._has_continued or own.seams or not (earlier := page_store.earlier_keys(self.ledger_key)):
            return
        # Memory holds only the window, so the stored pages may begin earlier.
        previous, stored = await page_store.read_all(earlier[0]), await page_store.read_all(self.ledger_key)
        self._has_continued = True
        seam = min([previous.end_of_data, *(mine.first_data(mine.span) for mine in (own, stored) if mine.has_data)])
        before = Span(previous.span.start, seam)
        if before.seconds > 0 and previous.first_data(before) < seam:
            previous.regroup(group_by)
            previous.seams.append(seam)
            own.absorb(previous, before)
            self._rewrite(before)

    def recount(self, token: str, now: int) -> None:
        self.recounting, self._generation = token, 0
        self.evaluator.recount(now)
        self._must_save = True

    def note_records(self, status: Status, now: int) -> bool:
        """Note the violations, and return whether a period has been closed or amended since the last call."""
        found = {past.start: past for past in map(PastViolation.of, status.violations or ())}
        # A status that was lost, as in a restore, leaves its open violation behind.
        orphans = (v for v in self.ledger.violations.values() if v.end is None and v.start not in found)
        self.ledger.note_violations([*found.values(), *(PastViolation(v.start, now, v.lowest_sli) for v in orphans)])
        closings = self._count_closings()
        has_closed, self._closings = closings > self._closings, closings
        self._must_save |= has_closed
        return has_closed

    def is_save_due(self, now: float, *, is_reading: bool) -> bool:
        if not self._saved_at:
            # A restart must not make every ledger due at once.
            self._saved_at = now - (0 if is_reading else random.uniform(0, SAVE_EVERY / 2))
        if self.is_read_only or not self.ledger.unsaved:
            return False
        if is_reading:
            return now - self._saved_at > SAVE_BACKFILL_EVERY
        is_much = sum(hours.seconds for hours in self.ledger.unsaved) > ROUTINE_UNSAVED
        return self._must_save or is_much or not self._seen or now - self._saved_at > SAVE_EVERY

    async def save(self, page_store: LedgerPageStore, now: float) -> None:
        """A ledger that has never had data is not stored, so that typos push no real one out of the cluster."""
        if (
            self.is_read_only
            or not self.ledger.unsaved
            or not (self._seen or self.has_had_figures or self.ledger.has_data)
        ):
            return
        try:
            written = await page_store.write(self.ledger_key, self.ledger, now)
        except NewerFormat:
            self.is_read_only = True
            return
        await page_store.prune(self.ledger_key, now)
        still_there = {page.key.name for page in page_store.pages(self.ledger_key)}
        seen = self._seen | {page.key.name: page for page in written}
        self._seen = {name: page for name, page in seen.items() if name in still_there}
        self._saved_at, self._must_save = now, False

    async def flush(self, page_store: LedgerPageStore, now: float) -> None:
        """The last save. A page may have been changed from outside since it was looked at."""
        await self.load(page_store, self._generation)
        await self.save(page_store, now)

    def _count_closings(self) -> int:
        return sum(1 + len(period.amendments) for period in self.ledger.periods.values())

    def _rewrite(self, hours: Span) -> None:
        if hours.seconds:
            self.ledger.unsaved = merge([*self.ledger.unsaved, hours])
            self._must_save = True
