"""A ledger that 4bebf84 wrote, on a Prometheus that holds its last three days."""

from itertools import accumulate

import pytest

from slo_operator.budget import Tally
from slo_operator.demo.sandbox import Prometheus
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.ledger.filling import LedgerFiller, TimeBudget
from slo_operator.ledger.ledger import Ledger
from slo_operator.times import Span
from tests.compat.released import stored_objects
from tests.compat.traffic_4bebf84 import FIRST_MINUTE, at, checkout, true_counts
from tests.support.faulty_backend import FaultyBackend
from tests.support.slos import DAY, HOUR, datasource, objective
from tests.support.stored import ledger_in, saved_and_loaded

NOW = at("2026-12-26T19:55")
KEPT = Span(NOW - 3 * DAY, NOW + HOUR)
CLOSED = Span(at("2026-11-29"), at("2026-11-30"))
GAP = Span(at("2026-12-25T03:21"), at("2026-12-25T03:24"))
SLO = objective(next(raw["spec"] for raw in stored_objects("objectives") if raw["metadata"]["name"] == "checkout"))


@pytest.fixture(scope="module")
def prometheus():
    """It also holds a day of the closed month, and has a short gap in one hour."""
    minutes, history = range(FIRST_MINUTE, KEPT.end, 60), []
    for route in ("/cart", "/pay"):
        counts = [checkout(minute)[route] for minute in minutes]
        for code, events in (("500", (bad for bad, _ in counts)), ("200", (total - bad for bad, total in counts))):
            samples = zip((minute + 30 for minute in minutes), accumulate(events), strict=True)
            kept = [sample for sample in samples if sample[0] > KEPT.start or CLOSED.start < sample[0] < CLOSED.end]
            kept = [sample for sample in kept if not GAP.start < sample[0] < GAP.end]
            history.append(
                (f'http_requests_total{{job="checkout",route="{route}",code="{code}"}}', *zip(*kept, strict=True))
            )
    with Prometheus(history=history) as server:
        yield server


def released_ledger(*miscounted):
    ledger = Ledger()
    for page in (ledger_in(raw) for raw in stored_objects("ledgers") if raw["spec"]["slo"] == "checkout"):
        ledger.absorb(page, Span(0, NOW + DAY))
    for hour in miscounted:
        ledger.put(hour, ledger.get(hour)._replace(tally=Tally(40_000, 50_000)))
    return ledger


async def figures(url, ledger, **budget):
    with datasource(url) as backend:
        return (
            await evaluate_objective(SLO, backend, NOW, EvaluationContext(), LedgerFiller(ledger), TimeBudget(**budget))
        ).figures


async def test_it_opens_whole(prometheus):
    found = await figures(prometheus.url, released_ledger())
    assert (tuple(found.tally), found.coverage) == (true_counts(checkout, *found.window), 1)
    assert [group.labels["route"] for group in found.groups.worst_first] == ["/pay", "/cart"]


async def test_its_hours_are_read_again_once_and_older_hours_and_closed_periods_stay(prometheus):
    recent, old, closed = (
        Span(start, start + HOUR) for start in (at("2026-12-25T03:00"), at("2026-12-05"), CLOSED.start + 5 * HOUR)
    )
    ledger = released_ledger(recent, old, closed)
    await figures(prometheus.url, ledger, has_spare_time=False)
    assert ledger.get(recent).tally.bad == 40_000
    await figures(prometheus.url, ledger)
    assert [tuple(ledger.get(hour).tally) for hour in (recent, old, closed)] == [
        true_counts(checkout, *recent),
        (40_000, 50_000),
        (40_000, 50_000),
    ]
    with FaultyBackend(prometheus.url) as proxy:
        await figures(proxy.url, saved_and_loaded(ledger))
    assert min(float(request.params.get("start") or request.params["time"]) for request in proxy.requests) > NOW - DAY
