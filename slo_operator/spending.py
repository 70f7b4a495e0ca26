"""How a budget went over time, from the same pieces that its figures add up, and when it would run out.

A composite has no events. Its pieces hold each member's bad events as a share of that member's span, by weight.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from zoneinfo import ZoneInfo

from slo_operator.budget import Budget, Piece, Tally, added, span_of
from slo_operator.counting.bucket import Bucket
from slo_operator.figures import Figures
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.past import Layout, pieces_of
from slo_operator.times import HOUR, Span, merge, round_down
from slo_operator.windows import local_day

WORST_HOURS = WORST_DAYS = 5


def counted_buckets(figures: Figures, *, grouped: bool = False) -> dict[Span, Bucket]:
    """Return the pieces of figures that count events, in the order of time and without maintenance."""
    if not (figures.past and figures.tally):
        return {span: bucket for part in figures.parts for span, bucket in counted_buckets(part).items()}
    layout = figures.layout
    found = figures.past.hour_by_hour(layout, grouped=grouped)
    return {span.within(layout.span): bucket for span, bucket in found.items() if not layout.is_excluded(span)}


def timeline(figures: Figures) -> list[Piece]:
    """Return the pieces that have data. Members share only whole hours. A metricQuery has none."""
    if not figures.members or any(source.tally is None for _, source in figures.sources):
        return pieces_of(counted_buckets(figures))
    hours: dict[int, list[tuple[Span, float, float]]] = defaultdict(list)
    for weight, source in figures.sources:
        for span, (bad, total) in by_hour(timeline(source)):
            share, ratio = (float(weight) * bad / n if n > 0 else 0 for n in (source.expected_events, total))
            hours[round_down(span.start, HOUR)].append((span, share, ratio))
    pieces = []
    for _, parts in sorted(hours.items()):
        spans, shares, ratios = zip(*parts, strict=True)
        # The total is the one that gives the members' mean error ratio.
        tally = Tally(sum(shares), sum(shares) / sum(ratios) if sum(ratios) else 1)
        pieces.append(Piece(Span(min(spans).start, max(span.end for span in spans)), tally))
    return pieces


def by_hour(pieces: Iterable[Piece]) -> list[Piece]:
    hours = (list(own) for _, own in groupby(pieces, lambda piece: round_down(piece.span.start, HOUR)))
    return [Piece(span_of(own), added(own)) for own in hours]


def worst_hours(pieces: Iterable[Piece]) -> list[Piece]:
    return _worst(by_hour(pieces))[:WORST_HOURS]


def worst_days(pieces: Iterable[Piece], zone: ZoneInfo) -> list[Piece]:
    days = groupby(pieces, lambda piece: local_day((piece.span.start + piece.span.end) // 2, zone))
    return _worst(Piece(day, added(own)) for day, own in days)[:WORST_DAYS]


def gaps(figures: Figures) -> list[Span]:
    each = (pair for _, source in figures.sources for pair in counted_buckets(source).items())
    return merge(span for span, bucket in each if not bucket.covered)


def indicator_changes(figures: Figures) -> list[int]:
    """Return the times at which the counts went on from those of another indicator."""
    pasts = (part.past for _, source in figures.sources for part in source.parts or (source,) if part.past)
    times = {time for past in pasts for time in past.ledger.indicator_changes}
    return sorted(time for time in times if figures.window.start < time <= figures.through)


def error_ratio(figures: Figures, seconds: int) -> float:
    """Return that of the last so many seconds. As in the rules, a member that has none is free of errors."""
    known: dict[int, float] = {}

    def ratio_of(own: Figures) -> float:
        if id(own) not in known and own.members:
            known[id(own)] = own.combine.error_ratio([(float(w), ratio_of(one)) for w, one in own.members.values()])
        elif id(own) not in known:
            known[id(own)] = own.past.error_ratio(seconds) if own.past else 0
        return known[id(own)]

    return ratio_of(figures)


def ratio_since(figures: Figures, time: int) -> float:
    """Return what the bad events since then add to the error ratio of the whole window."""
    ratio = 0.0
    for weight, source in figures.sources:
        if source.past and source.expected_events > 0:
            seconds = max(1, source.through - max(time, source.window.start))
            if source.tally:
                bad = min(source.past.since(source.through - seconds).bad, source.tally.bad)
            else:
                bad = source.past.error_ratio(seconds) * seconds
            ratio += float(weight) * max(0, bad) / source.expected_events
    return ratio


def overspent_since(figures: Figures) -> int | None:
    """Return when the window's bad events passed its budget, if that can be told."""
    left = figures.allowed_bad
    for span, (bad, _) in pieces_of(counted_buckets(figures)):
        if bad > left:
            return span.start + int(span.seconds * left / bad)
        left -= bad
    return None


def _worst(pieces: Iterable[Piece]) -> list[Piece]:
    return sorted((piece for piece in pieces if piece.tally.bad > 0), key=lambda piece: -piece.tally.bad)


def exhaustion(figures: Figures, recent: Tally, seconds: int) -> int | None:
    """`recent` are the events of so many seconds, and those to come are like them."""
    if recent.bad <= 0 or not figures.budget.met or not seconds or not (figures.tally and figures.past):
        return None
    if figures.terms.is_rolling:
        return _while_rolling(figures.budget, figures.tally, recent, seconds, figures.layout, figures.past.ledger)
    # Nothing ages out of a calendar period, and its budget is renewed when it ends.
    at = figures.through + int((figures.allowed_bad - figures.tally.bad) * seconds / recent.bad)
    return at if at < figures.window.end else None


def _while_rolling(
    budget: Budget, tally: Tally, recent: Tally, seconds: int, layout: Layout, ledger: Ledger
) -> int | None:
    """Walk the window forward: new hours come in as the last one was, and the oldest ones leave."""
    allowed = float(budget.target.allowed)
    slack = allowed * tally.total - tally.bad
    gain = (allowed * recent.total - recent.bad) / seconds
    window = layout.span
    time = window.start
    for run in (run for run in layout.hours if not layout.is_excluded(run)):
        if gain < 0 and slack + gain * (run.start - time) < 0:
            return window.end + time - window.start + int(slack / -gain)
        slack += gain * (run.start - time)
        time = run.start
        hourly_gain = gain * HOUR
        bads, totals, length = ledger.bad.summary(run), ledger.total.summary(run), run.seconds // HOUR
        at_the_end = slack + length * hourly_gain + bads.sum - allowed * totals.sum
        # Most budgets are safe by a bound from either end of the run, which saves walking it.
        from_the_start = slack + length * min(0, hourly_gain + bads.least - allowed * totals.most)
        from_the_end = at_the_end - length * max(0, hourly_gain + bads.most - allowed * totals.least)
        if max(from_the_start, from_the_end) >= 0:
            slack, time = at_the_end, run.end
            continue
        for bad, total in zip(ledger.bad.read(run), ledger.total.read(run), strict=True):
            change = hourly_gain + bad - allowed * total
            if slack + change < -1e-6:
                return window.end + time - window.start + int(HOUR * slack / -change)
            slack += change
            time += HOUR
    # After one whole window only the recent burn is left in it.
    final = gain * window.seconds
    if final >= -1e-6:
        return None
    return window.end + time - window.start + int((window.end - time) * slack / (slack - final))
