"""When a budget would run out, if the recent events went on."""

from __future__ import annotations

from slo_operator.api.durations import HOUR
from slo_operator.budget import Budget, Tally
from slo_operator.figures import Figures
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.past import Layout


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
