"""Keeps one SLO's ledger in memory in step with its stored pages."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from slo_operator.api.status import Status
from slo_operator.backend import computed
from slo_operator.budget import Tally
from slo_operator.counting.bucket import MAX_GROUPS
from slo_operator.kube.objects import Key
from slo_operator.ledger.filling import LedgerFiller
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import KEEP, DamagedPage, UnsavedCounts, encode_unsaved
from slo_operator.ledger.past import GRACE, Closed, Past
from slo_operator.ledger.periods import ClosedPeriod, PastViolation
from slo_operator.ledger.store import (
    NO_GROUPS,
    LedgerStore,
    NewerFormat,
    Page,
    StoredLedgers,
    read_page,
    save_hours,
    save_terms,
)
from slo_operator.ledger.terms import MOST_LATE_GROUPS, TERMS_KEY, LateData, TermsLog
from slo_operator.retries import ChildHealth
from slo_operator.times import HOUR, MINUTE, Span, merge, round_out

SAVE_BACKFILL_EVERY = 5 * MINUTE
# More unsaved hours than this did not come from the passing of time, but from a backfill or a repair.
ROUTINE_UNSAVED = 12 * HOUR
# A page with more groups than this is far past the limit for a window. They stay stored, and out of memory.
MOST_GROUPS_HELD = 4 * MAX_GROUPS
EARLIER_KEYS_KEPT = 5
LATE_DATA, RECOUNT = "Late data", "Recount"


def late_data_in(stored: Ledger, newer: Ledger, period: ClosedPeriod, note: LateData) -> LateData | None:
    """Merge the period's newer counts into `stored`. If that changed them, return the note with the counts before."""
    past = Past.of_hours(stored, period.span.end)
    layout = past.lay_out(period.span, period.amended_exclusions)
    before = past.add_up(layout, grouped=True)[0]
    stored.absorb(newer, round_out(period.span, HOUR))
    after = past.add_up(layout, grouped=True)[0]

    def differ(one: Tally, other: Tally) -> bool:
        return any(abs(a - b) >= 0.01 for a, b in zip(one, other, strict=True))

    groups = None
    if before.groups is not None and after.groups is not None:
        held = ((group, before.groups.get(group, Tally())) for group in sorted({*before.groups, *after.groups}))
        groups = tuple((group, own) for group, own in held if differ(own, after.groups.get(group, Tally())))
    if not (differ(before.tally, after.tally) or before.covered != after.covered or groups):
        return None
    kept = groups if len(groups or ()) <= MOST_LATE_GROUPS else None
    return note._replace(before=before.tally, covered_before=before.covered, groups_before=kept)


@dataclass(slots=True, eq=False)
class LedgerSync:
    slo: Key
    ledger_key: str
    filler: LedgerFiller = field(default_factory=LedgerFiller)
    health: ChildHealth = field(default_factory=ChildHealth)
    is_read_only: bool = False
    has_had_figures: bool = False
    recounting: str | None = None
    """The value of the recount annotation that is being acted on."""
    _generation: int = 0
    _seen: dict[Span, str | None] = field(default_factory=dict)
    """The version of each stored page, when it was last read or written."""
    _saved_at: float = 0
    _must_save: bool = False
    _has_continued: bool = False
    _is_recounted: bool = False

    @property
    def ledger(self) -> Ledger:
        return self.filler.ledger

    async def load(self, store: LedgerStore, generation: int, groups_since: int = 0) -> list[Page]:
        """Take in the pages that are new to us, and return those that are damaged."""
        pages = await self._pages(store)
        versions = {page.span: page.version for page in pages}
        if generation == self._generation and versions == self._seen:
            return []
        held, damaged = self.ledger.span, []
        self.is_read_only = False
        for page in pages:
            is_new = page.version != self._seen.get(page.span)
            try:
                stored = await read_page(store, page, () if page.span.end > groups_since else None)
            except NewerFormat:
                self.is_read_only = True
                continue
            except DamagedPage as damage:
                if is_new:
                    damaged.append(page)
                self.ledger.absorb(damage.intact, page.span)
                self._rewrite(page.span)
                continue
            if len(stored.groups) > MOST_GROUPS_HELD:
                stored.drop_groups()
            if is_new:
                await computed(len(stored.groups), partial(self.ledger.absorb, stored, page.span))
                self._rewrite(page.span.within(held))
            else:
                # A longer window may need hours that were dropped from memory.
                self.ledger.absorb(stored, page.span.within(Span(0, held.start)))
        for span in self._seen.keys() - versions.keys():
            self._rewrite(span.within(held))
        self._seen, self._generation = versions, generation
        self.filler.closed_through = 0
        return damaged

    async def continue_from_earlier(self, store: LedgerStore, keys: Sequence[str], group_by: tuple[str, ...]) -> None:
        """Take the previous indicator's counts for the time before this one's first. `keys` are by last use."""
        own, pages = self.ledger, await store.list(*self.slo)
        if self._has_continued or own.indicator_changes or not (earlier := self._earlier_keys(pages, keys)):
            return
        # Memory holds only the window, so the stored pages may begin earlier.
        both = await StoredLedgers.read(
            store, (page for page in pages if page.ledger_key in (earlier[0], self.ledger_key))
        )
        previous, stored = both.of(earlier[0]), both.of(self.ledger_key)
        self._has_continued = True
        changed_at = min(
            [previous.end_of_data, *(mine.first_data(mine.span) for mine in (own, stored) if mine.has_data)]
        )
        before = Span(previous.span.start, changed_at)
        if before.seconds > 0 and previous.first_data(before) < changed_at:
            previous.regroup(group_by)
            previous.indicator_changes.append(changed_at)
            own.absorb(previous, before)
            self._rewrite(before)

    def recount(self, token: str, now: int) -> None:
        self.recounting, self._generation = token, 0
        self.filler.recount(now)
        self._must_save = self._is_recounted = True

    def note_violations(self, status: Status, now: int) -> None:
        found = {past.start: past for past in map(PastViolation.of, status.violations or ())}
        if not self.ledger.unsaved:
            # An open violation's lowest SLI may fall at every evaluation, and can wait for the next hour's save.
            found |= {
                start: v for start, v in self.ledger.violations.items() if start in found and found[start].end is None
            }
        # A status that was lost, as in a restore, leaves its open violation behind.
        orphans = (v for v in self.ledger.violations.values() if v.end is None and v.start not in found)
        self.ledger.note_violations([*found.values(), *(PastViolation(v.start, now, v.lowest_sli) for v in orphans)])

    def unsaved_counts(self, past: Past) -> str | None:
        """Return what a reader needs beside the stored pages to add up this past."""
        if sum(hours.seconds for hours in self.ledger.unsaved) > 2 * ROUTINE_UNSAVED:
            return None
        closed, group_by = self.ledger.unsaved_buckets(), self.ledger.group_by
        return encode_unsaved(UnsavedCounts(self.ledger_key, past.until, group_by, closed, past.recent))

    def is_save_due(self, now: int, delay: int, *, is_reading: bool) -> bool:
        """An hour is saved `delay` seconds after it has closed. Whatever touches a closed period is saved at once."""
        if self.is_read_only or not (unsaved := self.ledger.unsaved):
            return False
        if is_reading:
            self._saved_at = self._saved_at or now
            return now - self._saved_at > SAVE_BACKFILL_EVERY
        is_much = sum(hours.seconds for hours in unsaved) > ROUTINE_UNSAVED
        is_closed = any(period.overlaps(hours) for period in self.ledger.periods for hours in unsaved)
        hours_end = Closed.at(now - delay).hours
        has_waited = unsaved[0].start < hours_end and self._saved_at < hours_end + GRACE + delay
        return self._must_save or is_closed or is_much or not self._seen or has_waited

    async def save(self, store: LedgerStore, now: int) -> list[LateData]:
        """Return what that changed in closed periods.

        A ledger that has never had data is not stored, so that typos push no real one out of the cluster.
        """
        is_real = self._seen or self.has_had_figures or self.ledger.has_data
        if self.is_read_only or not self.ledger.unsaved or not is_real:
            return []
        try:
            # The trace comes first. If the counts then fail to follow, it is made again, and counts once.
            if late := await self._late_data(store, pages := await store.list(*self.slo), now):
                await save_terms(store, self.slo, TermsLog(late_data=tuple(late)))
            written = await save_hours(store, self.slo, self.ledger_key, self.ledger, self.ledger.unsaved, pages)
        except NewerFormat:
            self.is_read_only = True
            return []
        seen = self._seen | {page.span: page.version for page in written}
        self._seen = {page.span: seen[page.span] for page in await self._pages(store) if page.span in seen}
        self.ledger.unsaved, self._saved_at, self._must_save = [], now, False
        self._is_recounted &= self.filler.backfill.is_recounting
        return late

    async def surplus_pages(self, store: LedgerStore, keys: Sequence[str], now: float) -> list[Page]:
        """Return the pages that have aged out, and those of old keys that no report rests on."""
        pages, found = [page for page in await store.list(*self.slo) if page.ledger_key != TERMS_KEY], []
        surplus = self._earlier_keys(pages, keys)[EARLIER_KEYS_KEPT:]
        ledgers = await StoredLedgers.read(
            store, (page for page in pages if page.ledger_key in surplus), groups=NO_GROUPS
        )
        unreadable = {page.ledger_key for page, _ in ledgers.unreadable}
        surplus = [
            key for key in {*surplus} - unreadable if all(p.is_from_history for p in ledgers.of(key).periods.values())
        ]
        for page in pages:
            if page.ledger_key in surplus or page.span.end < now - KEEP:
                with suppress(NewerFormat):
                    with suppress(DamagedPage):
                        await read_page(store, page, None)
                    found.append(page)
        return found

    async def flush(self, store: LedgerStore, now: int) -> list[LateData]:
        """The last save. A page may have been changed from outside since it was looked at."""
        await self.load(store, self._generation)
        return await self.save(store, now)

    async def _pages(self, store: LedgerStore) -> list[Page]:
        return [page for page in await store.list(*self.slo) if page.ledger_key == self.ledger_key]

    def _earlier_keys(self, pages: Sequence[Page], by_last_use: Sequence[str]) -> list[str]:
        """The most recently used first. After a restore only the order of writing is left to go by."""
        held = [page.ledger_key for page in reversed(pages) if page.ledger_key != TERMS_KEY]
        return [key for key in dict.fromkeys([*by_last_use, *held]) if key != self.ledger_key and key in held]

    async def _late_data(self, store: LedgerStore, pages: Sequence[Page], now: int) -> list[LateData]:
        """Return how the unsaved hours would change the periods that were closed when they were last saved."""
        found = []
        for span in self.ledger.periods:
            if not (hours := [own.within(span) for own in self.ledger.unsaved if own.overlaps(span)]):
                continue
            changed, near = Span(hours[0].start, hours[-1].end), [page for page in pages if page.span.overlaps(span)]
            stored = await StoredLedgers.read(store, near, span)
            key, period = next((one for one in stored.closed_periods() if one[1].span == span), (None, None))
            is_rebuilt = any(page.ledger_key == key for page, _ in stored.unreadable) or not any(
                page.ledger_key == key and page.span.overlaps(changed) for page in near
            )
            if period is None or key != self.ledger_key or is_rebuilt:
                continue
            note = LateData(now, RECOUNT if self._is_recounted else LATE_DATA, key, span, changed)
            if late := await asyncio.to_thread(late_data_in, stored.of(key), self.ledger, period, note):
                found.append(late)
        return found

    def _rewrite(self, hours: Span) -> None:
        if hours.seconds:
            self.ledger.unsaved = merge([*self.ledger.unsaved, hours])
            self._must_save = True
