"""How often an SLO would have paged."""

from __future__ import annotations

from slo_operator.api.durations import HOUR, MINUTE
from slo_operator.core.alerts.burn_windows import Urgency
from slo_operator.core.alerts.event_measure import EventMeasure
from slo_operator.core.alerts.plan import Plan
from slo_operator.core.budget import Tally
from slo_operator.core.indicators.base import EventIndicator
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.spans import Span, round_down, round_out
from slo_operator.core.suggest.bad_hours import bad_hours
from slo_operator.evaluation.backend import Backend
from slo_operator.evaluation.backtest.alerts import past_alerts
from slo_operator.evaluation.backtest.tracks import Replay, event_tracks


async def count_pages(
    plan: Plan, indicator: EventIndicator, backend: Backend, ledger: Ledger, window: Span, tally: Tally
) -> int:
    """As `backtest` does, but only around the bad hours. The ledger and the tally are those of the window."""
    windows = [each for each in plan.windows if each.urgency is Urgency.PAGE]
    step, pages = min(MINUTE, max(1, plan.rate_range // 2)), 0
    for span in bad_hours(_hours(ledger, window, tally), windows, plan.objective.target):
        replay = Replay(backend, range(round_down(span.start, step), span.end + 1, step))
        alerts = past_alerts(plan, replay, await event_tracks(EventMeasure(plan, indicator), replay), window.start)
        pages += sum(alert.urgency is Urgency.PAGE for alert in alerts)
    return pages


def _hours(ledger: Ledger, window: Span, tally: Tally) -> dict[Span, Tally]:
    """The ledger lacks the newest minutes, so they get what the whole hours leave of the window's tally."""
    stored = {hour: bucket.tally for hour in round_out(window, HOUR).split(HOUR) if (bucket := ledger.get(hour))}
    inside = [own for hour, own in stored.items() if hour.start >= window.start]
    rest = Tally(tally.bad - sum(own.bad for own in inside), tally.total - sum(own.total for own in inside))
    newest = Span(max((hour.end for hour in stored), default=window.start), window.end)
    return stored | ({newest: rest} if newest.seconds > 0 else {})
