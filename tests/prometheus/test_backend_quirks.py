"""Counting behind a query layer that loses a store, moves a range, or is busy."""

import math
from collections import Counter

import pytest

from slo_operator.demo.sandbox import Prometheus
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.ledger.closing import close_periods
from slo_operator.ledger.filling import LedgerFiller, TimeBudget
from slo_operator.ledger.ledger import Ledger
from slo_operator.times import Span, parse_time
from tests.support.quirky_backend import QuirkyBackend
from tests.support.slos import DAY, HOUR, NOW, condition, counter, datasource, objective, service, spec, status_of
from tests.support.stored import saved_and_loaded

END = NOW - 5 * HOUR
START = END - 5 * DAY
NOVEMBER, DECEMBER = (int(parse_time(f"2023-{month}-01T00:00:00Z")) for month in (11, 12))
SHOP = spec("shop", window="100h", groupBy=["instance"])
ROLLOUT = END - 3 * HOUR + 900


def history():
    yield from service("shop", 1000, 0, START + 7, NOW, labels=',instance="a"')
    yield from service("shop", 98, 2, START + 9, NOW, labels=',instance="b"')
    yield from service("fleet", 100, 0, END - 6 * HOUR + 7, END, labels=',instance="steady"')
    for pod in range(500):
        for life, times in enumerate([(END - 4 * HOUR + 7, ROLLOUT), (ROLLOUT + 7, END)]):
            yield from service("fleet", 9, 1, *times, labels=f',instance="{pod:08x}-{life:04x}-4c1d-9e3a-5b7f0c2d8e61"')
    month = (NOVEMBER - HOUR + 7, DECEMBER + 25 * DAY)
    yield counter('requests_total{job="monthly",code="200"}', 100, *month, step=240)
    outage = range(NOVEMBER + 3 * DAY, NOVEMBER + 4 * DAY)
    yield counter('requests_total{job="monthly",code="500"}', lambda moment: 10 * (moment in outage), *month, step=240)


@pytest.fixture(scope="module")
def prometheus():
    with Prometheus(history=history()) as server:
        yield server


@pytest.fixture
def proxy(prometheus):
    with QuirkyBackend(prometheus.url) as proxy:
        yield proxy


async def test_hours_of_a_store_that_was_missing_from_the_backfill_are_read_when_it_is_back(proxy):
    filler = LedgerFiller()
    proxy.forget_before(END - DAY)
    assert (await status_of(proxy.url, SHOP, END + 400, filler=filler))["window"]["coverage"] < 60
    proxy.forget_before(0)
    assert await status_of(proxy.url, SHOP, END + 760, filler=filler) == await status_of(proxy.url, SHOP, END + 760)


async def test_hours_that_lacked_one_of_two_stores_are_read_again_and_such_answers_replace_nothing(proxy):
    filler = LedgerFiller()
    whole = await status_of(proxy.url, SHOP, END - 6 * HOUR + 400, filler=filler)
    proxy.only = 'instance="a"'
    for hours in range(5, 0, -1):
        partial = await status_of(proxy.url, SHOP, END - hours * HOUR + 400, filler=filler)
    assert partial["events"]["bad"] == pytest.approx(whole["events"]["bad"] - 5 * 120, abs=15)
    proxy.only = None
    assert await status_of(proxy.url, SHOP, END + 400, filler=filler) == await status_of(proxy.url, SHOP, END + 400)


RESTART = None
FIRST_READ = Span(END - 48 * HOUR, END - 47 * HOUR)


async def evaluate_after(proxy, filler, seconds, delay, patience=math.inf):
    """Evaluate so many seconds after FIRST_READ has closed."""
    with datasource(proxy.url) as backend:
        at, budget = FIRST_READ.end + 310 + seconds, TimeBudget(patience, has_spare_time=False, review_delay=delay)
        return await evaluate_objective(objective(SHOP), backend, at, EvaluationContext(), filler, budget)


async def with_one_store(proxy, filler, seconds, delay):
    proxy.only = 'instance="a"'
    await evaluate_after(proxy, filler, seconds, delay)
    proxy.only = None


@pytest.mark.parametrize(
    ("steps", "delay"),
    [
        pytest.param([HOUR, HOUR + 59], 60, id="in the same hour"),
        pytest.param([HOUR, RESTART, HOUR + 30], 60, id="after a restart"),
        pytest.param([HOUR, 2 * HOUR - 90], HOUR, id="after another hour has closed"),
        pytest.param([HOUR, RESTART, 2 * HOUR, RESTART, 2 * HOUR + 30], 60, id="after two restarts"),
        pytest.param([3 * HOUR], 60, id="after an outage"),
        pytest.param([RESTART, 20 * HOUR], 60, id="after a long stop"),
        pytest.param([RESTART, 20 * HOUR, RESTART, 20 * HOUR + 30], 60, id="after a long stop and a restart"),
    ],
)
async def test_a_second_reading_that_may_wait_is_made_up_for(proxy, steps, delay):
    filler = LedgerFiller()
    await with_one_store(proxy, filler, 0, delay=0)
    for step in steps:
        if step is RESTART:
            filler = LedgerFiller(saved_and_loaded(filler.ledger))
        else:
            await evaluate_after(proxy, filler, step, delay)
            assert filler.ledger.get(FIRST_READ).tally.bad == 0
    await evaluate_after(proxy, filler, steps[-1] + delay, delay)
    assert filler.ledger.get(FIRST_READ).tally.bad == 120


async def test_what_a_long_stop_leaves_owed_is_read_twelve_hours_at_a_time_across_restarts(proxy):
    filler = LedgerFiller()
    await with_one_store(proxy, filler, 0, delay=0)
    await with_one_store(proxy, filler, 30 * HOUR, delay=60)
    hours, found = Span(FIRST_READ.start, FIRST_READ.end + 30 * HOUR), []
    for later in range(30, 33):
        filler = LedgerFiller(saved_and_loaded(filler.ledger))
        await evaluate_after(proxy, filler, later * HOUR + 60, delay=0)
        found.append(list(filler.ledger.bad.read(hours)))
    assert found == [[120] * 12 + [0] * 17 + [120, 0], [120] * 24 + [0] * 5 + [120] * 2, [120] * 31]


async def test_owed_hours_that_cannot_be_read_fail_no_evaluation_and_stay_owed(proxy):
    filler = LedgerFiller()
    await with_one_store(proxy, filler, 0, delay=0)
    await with_one_store(proxy, filler, 30 * HOUR, delay=60)
    proxy.down_before = FIRST_READ.end + 6 * HOUR
    assert (await evaluate_after(proxy, filler, 30 * HOUR + 60, delay=60)).figures
    assert filler.ledger.get(FIRST_READ).tally.bad == 0
    proxy.down_before = 0
    await evaluate_after(proxy, filler, 31 * HOUR, delay=0)
    assert filler.ledger.get(FIRST_READ).tally.bad == 120


async def test_hours_that_a_paused_catch_up_has_not_reached_still_get_a_second_reading(proxy):
    filler = LedgerFiller()
    await evaluate_after(proxy, filler, -60 * HOUR, delay=0)
    filler = LedgerFiller(saved_and_loaded(filler.ledger))
    await evaluate_after(proxy, filler, 0, delay=60, patience=0)
    (unread,) = filler.ledger.unread(filler.ledger.span)
    await with_one_store(proxy, filler, 60, delay=60)
    first = Span(unread.start, unread.start + HOUR)
    assert filler.ledger.get(first).tally.bad == 0
    await evaluate_after(proxy, filler, HOUR, delay=0)
    assert filler.ledger.get(first).tally.bad == 120


async def test_hours_that_have_left_the_window_stay_in_memory_until_their_second_reading(proxy):
    filler, slo, now = LedgerFiller(), SHOP | {"window": "1h"}, FIRST_READ.end + 310
    await status_of(proxy.url, slo, now - 60 * HOUR, filler=filler)
    await status_of(proxy.url, slo, now + 40 * HOUR, filler=filler)
    ledger, owed = filler.ledger, filler.ledger.reviewed_until
    ledger.unsaved, filler.closed_through = [], now + 40 * HOUR
    filler.trim(now + 39 * HOUR)
    assert ledger.span.start <= owed < now - 50 * HOUR


async def test_each_hour_is_read_twice_and_no_more(proxy, monkeypatch):
    filler, readings, record = LedgerFiller(), Counter(), Ledger.record
    await evaluate_after(proxy, filler, -HOUR, delay=0)

    def counted(ledger, span, reading, **how):
        readings[span] += 1
        record(ledger, span, reading, **how)

    monkeypatch.setattr(Ledger, "record", counted)
    for hour in range(15):
        for seconds in (0, 60, 1800):
            await evaluate_after(proxy, filler, hour * HOUR + seconds, delay=60)
    hours = Span(FIRST_READ.start - 2 * HOUR, FIRST_READ.start + 15 * HOUR).split(HOUR)
    assert [readings[hour] for hour in hours] == [0, 1] + [2] * 14 + [1]


async def test_a_new_slo_reads_only_one_hour_a_second_time(proxy):
    filler, budget = LedgerFiller(), TimeBudget(has_spare_time=False, review_delay=1200)
    with datasource(proxy.url) as backend:
        proxy.only = 'instance="a"'
        await evaluate_objective(objective(SHOP), backend, END - 600, EvaluationContext(), filler, budget)
        proxy.only = None
        await evaluate_objective(objective(SHOP), backend, END + 600, EvaluationContext(), filler, budget)
    assert list(filler.ledger.bad.read(Span(END - 12 * HOUR, END - HOUR))) == [0] * 10 + [120]


@pytest.mark.parametrize(
    "indicator", [SHOP["indicator"], {"boolGauge": {"metric": 'requests_total{instance="a",code="500"}'}}]
)
async def test_a_range_whose_start_is_moved_gives_the_counts_of_the_hours_that_were_asked_for(proxy, indicator):
    slo, filler, moved = SHOP | {"indicator": indicator}, LedgerFiller(), LedgerFiller()
    await status_of(proxy.url, slo, END, filler=filler)
    proxy.retention_start = END - 2 * DAY + 1234
    await status_of(proxy.url, slo, END, filler=moved)
    hours = filler.ledger.span.split(HOUR)
    assert [h for h in hours if h.end > proxy.retention_start and moved.ledger.get(h) != filler.ledger.get(h)] == []
    starts = [float(request.params["start"]) for request in proxy.requests if "start" in request.params]
    assert END - 2 * DAY + HOUR in starts


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (503, "cannot handle more than 8 concurrent search requests; increase -search.maxConcurrentRequests"),
        (503, "concurrency limit exceeded"),
        (500, "rpc error: code = ResourceExhausted desc = too busy"),
    ],
)
@pytest.mark.parametrize(
    "indicator", [SHOP["indicator"], {"boolGauge": {"metric": 'requests_total{job="shop",code="500",instance="a"}'}}]
)
async def test_a_busy_server_costs_no_hour_its_groups(proxy, status, error, indicator):
    slo, filler = SHOP | {"indicator": indicator}, LedgerFiller()
    with proxy.answer("[59m59s999ms]", status=status, body={"status": "error", "error": error}):
        assert condition(await status_of(proxy.url, slo, END, filler=filler))["reason"] == "BackendUnavailable"
    found = await status_of(proxy.url, slo, END, filler=filler)
    assert (found, condition(found, "GroupsComplete")["status"]) == (await status_of(proxy.url, slo, END), "True")


async def test_no_query_grows_with_the_number_of_pods_or_asks_for_resets(proxy):
    found = await status_of(proxy.url, spec("fleet", window="200m"), END)
    assert found["events"] == {"bad": 500 * 200, "total": 500 * 2000 + 20_000}
    assert max(map(len, proxy.queries())) < 3000
    assert proxy.queries("instance=~")
    assert not proxy.queries("resets(")


async def test_a_datasource_may_choose_another_resolution(prometheus, proxy):
    with datasource(proxy.url, params={"max_source_resolution": "auto"}) as backend:
        await backend.instant("vector(1)", END)
    assert proxy.requests[0].params["max_source_resolution"] == "auto"


async def test_a_rolling_slo_reads_a_whole_month_before_it_closes_it(proxy):
    slo, filler, now = spec("monthly"), LedgerFiller(), DECEMBER + 24 * DAY
    assert (await status_of(proxy.url, slo, now, filler=filler))["events"]["bad"] == 0
    with datasource(proxy.url) as backend:
        compiled = objective(slo)
        assert await close_periods(filler, compiled, filler.reader(compiled, backend, now), (), TimeBudget())
    (november,) = (span for span in filler.ledger.periods if span.start >= NOVEMBER)
    counted = filler.ledger.sum(november)
    assert (november.start, counted.tally.bad, counted.covered) == (NOVEMBER, 14_400, 30 * DAY)
