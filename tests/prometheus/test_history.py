"""Reading history from backends that refuse, differ, or are asked again and again."""

import pytest

from slo_operator.counting import counter_reader
from slo_operator.demo.sandbox import Prometheus
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.ledger.filling import LedgerFiller, TimeBudget
from slo_operator.times import format_time, parse_time
from tests.support.faulty_backend import FaultyBackend
from tests.support.simulator import Story, simulate
from tests.support.slos import DAY, HOUR, NOW, condition, datasource, maintenance, objective, service, spec, status_of

MINUTES = 6 * 1440
END = NOW - HOUR
START = END - MINUTES * 60
FEBRUARY_IN_KOLKATA = int(parse_time("2024-02-01T00:00:00+05:30"))
NOTHING = {"status": "success", "data": {"resultType": "vector", "result": []}}
OUTAGES = [range(3010, 3030), range(5990, 6005)]


def replica(gaps):
    return simulate("shop", Story(outages=OUTAGES, gaps=gaps), START, MINUTES)


@pytest.fixture(scope="module")
def first():
    midnight = FEBRUARY_IN_KOLKATA
    one_error = service(
        "calendar", 10, lambda moment: int(moment == midnight + 60), midnight - HOUR, midnight + 3 * HOUR
    )
    with Prometheus(history=[*replica([range(2980, 3090)]).history, *one_error]) as server:
        yield server


@pytest.fixture(scope="module")
def second():
    with Prometheus(history=replica([range(5900, 6020), range(8600, 8632)]).history) as server:
        yield server


@pytest.mark.parametrize("order", [1, -1])
async def test_two_replicas_with_different_gaps_give_the_whole_truth(first, second, order):
    with FaultyBackend(*[first.url, second.url][::order]) as balancer:
        found = await status_of(balancer.url, spec("shop", window="5d"), END)
    bad, total = replica([]).truth(END - 5 * DAY, END)
    assert (found["events"], found["window"]["coverage"]) == ({"bad": bad, "total": total}, 100)


async def test_a_chunk_that_is_too_large_is_split(first):
    expected = await status_of(first.url, spec("shop", window="5d"), END)
    with FaultyBackend(first.url) as proxy:
        error = {"status": "error", "error": "query processing would load too many samples into memory"}
        refusal = proxy.answer("[59m59s999ms]", status=422, body=error, times=3)
        assert await status_of(proxy.url, spec("shop", window="5d"), END) == expected
        assert refusal.hits == 3
    assert await status_of(first.url, spec("shop", window="5d"), END, maxResponseBytes=8192) == expected


async def test_the_time_before_retention_is_asked_for_in_longer_pieces_but_not_all_at_once(first, monkeypatch):
    expected = await status_of(first.url, spec("shop"), END)
    # As for a busy service, one request holds only some hours.
    monkeypatch.setattr(counter_reader, "SAMPLES_PER_REQUEST", 2000)
    with FaultyBackend(first.url) as proxy:
        assert await status_of(proxy.url, spec("shop"), END) == expected
        ends = {float(request.params["time"]) for request in proxy.requests if request.query.startswith("requests")}
    assert 40 < sum(end < START for end in ends) < 70


async def test_once_the_history_is_read_a_calm_evaluation_is_one_query(second):
    filler, slo, now = LedgerFiller(), spec("shop", window="5d", target=90), END - 10 * HOUR + 660
    await status_of(second.url, slo, now, filler=filler)
    with FaultyBackend(second.url) as proxy:
        await status_of(proxy.url, slo, now + 60, filler=filler)
        assert [request.path for request in proxy.requests] == ["/api/v1/query"]


async def test_past_retention_maintenance_takes_out_whole_hours(second):
    filler, slo = LedgerFiller(), spec("shop", window="5d")
    before = await status_of(second.url, slo, END, filler=filler)
    window = maintenance(start=format_time(START + 3010 * 60), end=format_time(START + 3030 * 60))
    with FaultyBackend(second.url) as proxy:
        proxy.forget_before(START + 2 * DAY + 12 * HOUR)
        found = await status_of(proxy.url, slo, END, filler=filler, maintenance=[window])
    bad, total = replica([]).truth(START + 3000 * 60, START + 3060 * 60)
    assert (found["excluded"]["duration"], found["excluded"]["events"]) == ("1h", {"bad": bad, "total": total})
    assert await status_of(second.url, slo, END, filler=filler) == before


async def test_one_error_just_after_midnight_violates_no_calendar_budget(first):
    slo = spec("calendar", window="month", timeZone="Asia/Kolkata")
    early = await status_of(first.url, slo, FEBRUARY_IN_KOLKATA + 120)
    assert (early["events"], condition(early)["reason"]) == ({"bad": 1, "total": 21}, "TargetMet")
    later = await status_of(first.url, slo, FEBRUARY_IN_KOLKATA + 3 * HOUR)
    assert later["events"] == {"bad": 1, "total": 1801}
    assert later["window"] == {"start": "2024-01-31T18:30:00Z", "end": "2024-02-29T18:30:00Z", "coverage": 100}
    # 29 days at 10 events a minute allow 417 errors.
    assert later["errorBudget"]["remaining"] == 99.76


async def test_what_was_counted_survives_a_backend_that_comes_back_empty_within_the_hour(second):
    filler, slo, hour = LedgerFiller(), spec("shop", window="5d"), START + 3000 * 60
    before = await status_of(second.url, slo, hour + 3300, filler=filler)
    with FaultyBackend() as emptied:
        emptied.answer(body=NOTHING)
        after = await status_of(emptied.url, slo, hour + HOUR + 400, filler=filler)
    assert (after["phase"], after["events"]["bad"]) == ("Violated", pytest.approx(before["events"]["bad"], abs=10))


async def test_hours_outside_the_window_are_caught_up_on_after_a_stop_however_often_that_pauses(second):
    filler, slo = LedgerFiller(), objective(spec("shop", window="2h"))
    with datasource(second.url) as backend:
        await evaluate_objective(slo, backend, START + 3 * HOUR, EvaluationContext(), filler)
        outcomes = [
            await evaluate_objective(slo, backend, END, EvaluationContext(), filler, TimeBudget(0)) for _ in range(4)
        ]
    assert (outcomes[0].reason, outcomes[-1].figures.coverage > 0) == ("Backfilling", True)
    assert filler.ledger.unread(filler.ledger.span) == []
