"""A MaintenanceWindow's status, from the SLOs of its namespace."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from slo_operator.api import names
from slo_operator.api.maintenance import MAX_LISTED_PERIODS, MaintenanceShare, MaintenanceStatus
from slo_operator.api.wire import format_time
from slo_operator.core.labels import selects
from slo_operator.core.ledger.records import ClosedPeriod
from slo_operator.core.maintenance import Maintenance
from slo_operator.core.report.periods import Period
from slo_operator.core.shared_status import Truth, conditions_after, with_share
from slo_operator.core.spans import Span, merge


class SelectableSLO(NamedTuple):
    """An SLO that a window may select."""

    labels: Mapping[str, str]
    periods: tuple[ClosedPeriod, ...] | None
    """None until it has been reconciled."""
    has_unread_ledger: bool = False
    """One is stored that the operator does not hold: the SLO is suspended or invalid, or had another indicator."""


@dataclass
class WindowTally:
    """Kept up by differences, so that one SLO's change does not cost a pass over all."""

    window: Maintenance
    selected: int = 0
    pending: int = 0
    """How many have not been reconciled yet."""
    unknown: int = 0
    """How many may have closed a period without this window, in a ledger that is not read."""
    late_for: Counter[str] = field(default_factory=Counter)
    """By period, how many SLOs closed it without this window."""
    _spans: dict[Span, list[Span]] = field(default_factory=dict)

    def count(self, slo: SelectableSLO | None, sign: int = 1) -> None:
        if slo is None or not selects(self.window.selector, slo.labels):
            return
        self.selected += sign
        self.pending += sign * (slo.periods is None)
        if slo.has_unread_ledger:
            self.unknown += sign * (not slo.periods or any(map(self._may_rest_on_an_earlier_record, slo.periods)))
        for period in slo.periods or ():
            if self._is_missing_from(period):
                self.late_for[str(Period.of(period))] += sign

    def _spans_in(self, period: ClosedPeriod) -> list[Span]:
        if period.span not in self._spans:
            self._spans[period.span] = self.window.spans(period.span)
        return self._spans[period.span]

    def _may_rest_on_an_earlier_record(self, period: ClosedPeriod) -> bool:
        """A new indicator closes past periods again, with today's windows. Reports go by the first record."""
        return period.is_from_history and not period.amendments and bool(self._spans_in(period))

    def _is_missing_from(self, period: ClosedPeriod) -> bool:
        if not (spans := self._spans_in(period)):
            return False
        recorded = merge(exclusion.span for exclusion in period.amended_exclusions)
        return merge([*recorded, *spans]) != recorded

    def share(self, shard: str, generation: int, now: float) -> MaintenanceShare:
        return MaintenanceShare(
            name=shard,
            observed_generation=generation,
            renewed=format_time(now),
            selected=self.selected,
            unread=self.pending + (self.unknown if self.window.bounds.start < now else 0),
            closed_periods=sorted(+self.late_for)[-MAX_LISTED_PERIODS:] or None,
        )


def maintenance_status(
    previous: MaintenanceStatus, own: MaintenanceShare, now: float, *, is_sharded: bool
) -> MaintenanceStatus:
    generation = own.observed_generation
    shares = with_share(previous.shards, own, now) if is_sharded else [own]
    current = [share for share in shares if share.observed_generation == generation]
    selected, is_whole = sum(share.selected for share in current), len(current) == len(shares)
    periods = sorted({period for share in current for period in share.closed_periods or ()})
    found: dict[str, tuple[Truth, str, str]] = {
        "Ready": ("True", "Accepted", "The spec is valid."),
        "SelectsSLOs": _selection(selected, is_whole=is_whole),
        "InClosedPeriod": _lateness(periods, is_known=is_whole and not any(share.unread for share in current)),
    }
    return MaintenanceStatus(
        observed_generation=generation,
        selected=selected,
        conditions=conditions_after(previous.conditions, found, generation, now),
        shards=shares if is_sharded else None,
    )


def refused_status(previous: MaintenanceStatus, mistakes: str, generation: int, now: float) -> MaintenanceStatus:
    said = f"The window is ignored. {mistakes}"
    conditions = conditions_after(previous.conditions, {"Ready": ("False", "InvalidSpec", said)}, generation, now)
    return MaintenanceStatus(observed_generation=generation, selected=0, conditions=conditions)


def _selection(selected: int, *, is_whole: bool) -> tuple[Truth, str, str]:
    if selected:
        return "True", "Selected", f"It selects {selected} of this namespace's SLOs."
    if not is_whole:
        return "Unknown", "Progressing", "Another shard has yet to count its SLOs."
    return "False", "NoMatches", "No SLO in this namespace matches spec.selector, which goes by the SLOs' own labels."


def _lateness(periods: Sequence[str], *, is_known: bool) -> tuple[Truth, str, str]:
    if periods:
        said = (
            f"It falls in a period that was closed without it, whose report does not count it: {', '.join(periods)}. "
            f'To count it, annotate the selected SLOs with {names.AMEND_ANNOTATION}="{periods[-1]}: <reason>".'
        )
        return "True", "PeriodClosed", said
    if not is_known:
        said = (
            "The ledgers of some selected SLOs have not been read. That lasts for one that is suspended or invalid, "
            "or whose earlier indicator may have closed the period: see its report."
        )
        return "Unknown", "LedgersUnread", said
    return "False", "Counted", "No period was closed without it."
