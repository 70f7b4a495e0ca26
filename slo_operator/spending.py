"""How a budget went over time, from the same pieces that its figures add up, and when it would run out.

A composite has no events. Its pieces hold each member's bad events as a share of that member's span, by weight.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from operator import itemgetter, not_
from zoneinfo import ZoneInfo

from slo_operator.budget import Budget, Piece, Tally, added
from slo_operator.counting.bucket import Bucket
from slo_operator.figures import Figures
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.past import Layout, pieces_of
from slo_operator.times import ALL_TIME, HOUR, Span, merge, round_down
from slo_operator.windows import local_day

WORST_HOURS = WORST_DAYS = 5


def counted_buckets(figures: Figures, *, grouped: bool = False) -> dict[Span, Bucket]:
    """Return the pieces of figures that count events, in the order of time and without maintenance."""
    if not (figures.past and figures.tally):
        return {span: bucket for part in figures.parts for span, bucket in counted_buckets(part).items()}
    layout = figures.layout
    found = figures.past.hour_by_hour(layout, grouped=grouped)
    return {span.within(layout.span): bucket for span, bucket in found.items() if not layout.is_excluded(span)}


def _by_column(figures: Figures) -> Iterator[tuple[Ledger, list[Span], dict[Span, Bucket]]]:
    """Yield the runs of hours that count just as a ledger holds them, which is quick, and the other pieces."""
    if not (figures.past and figures.tally):
        yield from (found for part in figures.parts for found in _by_column(part))
        return
    past, layout = figures.past, figures.layout
    edge = 0 if layout.of_groups else round_down(past.newest[0].start, HOUR) if past.newest else layout.span.end
    plain, rest = (
        [own for run in layout.hours if (own := run.within(side)).seconds]
        for side in (Span(0, edge), Span(edge, ALL_TIME.end))
    )
    others = past.hour_by_hour(layout._replace(hours=rest))
    counted = {span.within(layout.span): bucket for span, bucket in others.items() if not layout.is_excluded(span)}
    yield past.ledger, [run for run in plain if not layout.is_excluded(run)], counted


def timeline(figures: Figures) -> list[Piece]:
    """Return the pieces that have data. Members share only whole hours. A metricQuery has none."""
    if not figures.members or any(source.tally is None for _, source in figures.sources):
        found: list[Piece] = []
        for ledger, runs, others in _by_column(figures):
            found += chain(*map(ledger.pieces, runs), pieces_of(others))
        return sorted(found, key=itemgetter(0))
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
    hours: list[Piece] = []
    last = None
    for piece in pieces:
        if (hour := piece[0][0] // HOUR) == last:
            before = hours.pop()
            piece = Piece(Span(before.span.start, piece.span.end), before.tally.plus(piece.tally))
        hours.append(piece)
        last = hour
    return hours


def worst_hours(pieces: Iterable[Piece]) -> list[Piece]:
    return _worst(by_hour(pieces), WORST_HOURS)


def worst_days(pieces: Sequence[Piece], zone: ZoneInfo) -> list[Piece]:
    """A piece belongs to the day of its middle."""
    middles, days, first = [(span[0] + span[1]) // 2 for span, _ in pieces], [], 0
    while first < len(pieces):
        day = local_day(middles[first], zone)
        last = bisect_left(middles, day.end, first + 1)
        days.append(Piece(day, added(pieces[first:last])))
        first = last
    return _worst(days, WORST_DAYS)


def gaps(figures: Figures) -> list[Span]:
    found: list[Span] = []
    for ledger, runs, others in (each for _, source in figures.sources for each in _by_column(source)):
        found += (span for span, bucket in others.items() if not bucket.covered)
        for run in runs:
            starts = compress(range(run.start, run.end, HOUR), map(not_, ledger.covered.read(run)))
            found += (Span(start, start + HOUR) for start in starts)
    return merge(found)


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
    for span, (bad, _) in () if figures.members else timeline(figures):
        if bad > left:
            return span.start + int(span.seconds * left / bad)
        left -= bad
    return None


def _worst(pieces: Sequence[Piece], most: int) -> list[Piece]:
    """Of those with as many bad events, the earlier comes first."""
    bad = [piece[1][0] for piece in pieces]
    return [
        pieces[index] for index in sorted(range(len(bad)), key=bad.__getitem__, reverse=True)[:most] if bad[index] > 0
    ]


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
