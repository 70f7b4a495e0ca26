"""The counts that the operator has not saved yet: what the status holds, less what the stored ledger does."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from slo_operator.api.durations import HOUR, parse_duration
from slo_operator.api.status import Events, Status
from slo_operator.core.budget import ROUNDING, Tally
from slo_operator.core.ledger.bucket import Bucket
from slo_operator.core.ledger.layout import Frontier, lay_out
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.ledger.totals import WindowTotals, add_up
from slo_operator.core.maintenance import exclusions
from slo_operator.core.report.reported_slo import ReportedSLO, evaluated_span
from slo_operator.core.spans import Span, merge, round_down, round_out, round_up

# A status rounds events to two places, and coverage down to a hundredth of a percent.
_EVENT_ROUNDING, _COVERAGE_ROUNDING = 0.011, 0.0001


@dataclass(frozen=True, slots=True)
class Tail:
    span: Span
    tally: Tally
    covered: int
    excluded: Tally
    excluded_seconds: int
    head: dict[Span, Bucket] = field(default_factory=dict)
    """An estimate of the window's first minutes. A short rolling window begins inside an hour, which is saved whole."""
    unplaced: float = 0
    """At most this many bad events may belong to the head in place of the tail, or the reverse."""

    def added_to(self, saved: WindowTotals) -> WindowTotals:
        return replace(
            saved,
            tally=saved.tally.plus(self.tally),
            seconds=saved.seconds + self.span.seconds - self.excluded_seconds,
            covered=saved.covered + self.covered,
            excluded=saved.excluded.plus(self.excluded),
            excluded_seconds=saved.excluded_seconds + self.excluded_seconds,
        )


def unsaved_tail(subject: ReportedSLO, ledger_key: str, now: int) -> Tail | None:
    """None unless the status and the ledger are known to have counted the same things before it."""
    status, ledger = subject.current_status(now), subject.holdings.ledgers.get(ledger_key) or Ledger()
    if not (status and status.events and (status.ledger_keys or [])[:1] == [ledger_key]):
        return None
    if (window := evaluated_span(status)) is None or ledger.span.end >= window.end:
        return None
    span = Span(max(window.start, ledger.span.end), window.end)
    before = Span(window.start, span.start)
    excluded = merge(exclusion.span for exclusion in exclusions(subject.maintenance, window))
    excluded_seconds = sum(part.seconds for part in excluded)
    if excluded_seconds != (parse_duration(status.excluded.duration) if status.excluded else 0):
        return None
    if (found := _saved_totals(ledger, before, excluded)) is None:
        return None
    saved, head = found
    if _is_doubtful(status) and not (saved.quality and saved.quality.doubt):
        return None
    tally = _less(status.events, saved.tally)
    left_out = _less(status.excluded.events, saved.excluded) if status.excluded else Tally()
    if tally is None or left_out is None:
        return None
    counted = span.seconds - (excluded_seconds - saved.excluded_seconds)
    tail = Tail(span, tally, _covered(status, saved, counted), left_out, span.seconds - counted)
    return _with_head(tail, head, ledger) if head else tail


def _saved_totals(ledger: Ledger, span: Span, excluded: list[Span]) -> tuple[WindowTotals, Span | None] | None:
    """The totals, and the first minutes if they are left out of them. None if any other piece is not saved."""
    held = round_up(span.end, HOUR)
    layout = lay_out(span, excluded, Frontier(held, held))
    parts = [part for cut in layout.cut_hours.values() for part in cut if span.seconds and part.overlaps(span)]
    lacking = [part for part in parts if part not in ledger.parts]
    head = lacking.pop(0) if lacking and lacking[0].start == span.start and span.start % HOUR else None
    if lacking or (span.seconds and ledger.unread(round_out(span, HOUR))):
        return None
    if not span.seconds:
        return WindowTotals(Tally(), None, 0, 0, Tally(), 0), None
    known = ledger.parts
    if head and (hour := _hour_of(head, ledger)):
        known = known | {head: Bucket(Tally(), hour.covered * head.seconds // HOUR, hour.whole, None)}
    return add_up(layout, ledger, known.get), None if head and layout.is_excluded(head) else head


def _with_head(tail: Tail, head: Span, ledger: Ledger) -> Tail:
    """The head gets its share of its hour, as far as the status has events left for it."""
    hour = _hour_of(head, ledger)
    assert hour
    share, (bad, total) = head.seconds / HOUR, tail.tally
    own_bad = min(bad, max(0, hour.tally.bad * share))
    own = Tally(own_bad, own_bad + max(0, min(total - bad, (hour.tally.total - hour.tally.bad) * share)))
    return replace(
        tail,
        tally=Tally(bad - own.bad, total - own.total),
        head={head: Bucket(own, int(hour.covered * share), hour.whole, None)},
        unplaced=min(bad, hour.tally.bad),
    )


def _hour_of(part: Span, ledger: Ledger) -> Bucket | None:
    start = round_down(part.start, HOUR)
    return ledger.get(Span(start, start + HOUR))


def _less(events: Events, saved: Tally) -> Tally | None:
    bad, total = events.bad - saved.bad, events.total - saved.total
    slack = _EVENT_ROUNDING + events.total * 1e-12
    # In a total outage, two series that are scraped apart can show a few more errors than events.
    if min(bad, total) < -slack or bad > total * float(1 + ROUNDING) + slack:
        return None
    return Tally(bad if bad > slack else 0, max(0, total))


def _covered(status: Status, saved: WindowTotals, seconds: int) -> int:
    whole, coverage = saved.seconds + seconds, (status.window and status.window.coverage) or 0
    missing = whole * (1 - coverage / 100) - (saved.seconds - saved.covered)
    return seconds if missing <= whole * _COVERAGE_ROUNDING else max(0, round(seconds - missing))


def _is_doubtful(status: Status) -> bool:
    return bool(status.error_budget and status.error_budget.lowest is not None)
