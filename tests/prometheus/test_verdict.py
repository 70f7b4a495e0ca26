"""Which alerts the operator's own counts raise."""

from itertools import accumulate

import pytest

from slo_operator.demo.sandbox import Prometheus
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.times import format_time
from tests.support.promtool import run_command, slo
from tests.support.slos import HOUR, NOW, datasource, maintenance, objective, spec
from tests.support.timelapse import Timelapse

EVENT = NOW - 2 * HOUR
TIMES = range(EVENT - 4 * HOUR - 55, NOW + HOUR, 15)
JOBS = {"ratio": {"good": "jobs_done_total", "total": "jobs_started_total"}}


def series(name, value):
    return name, TIMES, [value(time - EVENT) for time in TIMES]


def outage(job, seconds, labels="", share=1):
    def failed(t):
        return 20 * share * min(max(t, 0), seconds)

    yield series(f'requests_total{{job="{job}",code="200"{labels}}}', lambda t: 10**7 + 20 * t - failed(t))
    yield series(f'requests_total{{job="{job}",code="500"{labels}}}', lambda t: 9000 + failed(t))


def history():
    yield from outage("outage", HOUR)
    yield from outage("blip", 30)
    for name, times, values in outage("after-a-gap", HOUR):
        kept = [index for index, time in enumerate(times) if not -120 < time - EVENT < -70]
        yield name, [times[index] for index in kept], [values[index] for index in kept]
    yield from outage("quarter", HOUR, share=0.25)
    for route, seconds in (("a", HOUR), ("b", HOUR), ("c", 0)):
        yield from outage("routes", seconds, f',route="{route}"')
    for number in range(8):
        yield from outage("broad", 600, f',customer="c{number}"', 0.3 + number / 20)
        yield from outage("narrow", 600 * (number < 2), f',customer="c{number}"', 1 if number else 0.02)
    yield series('requests_total{job="narrow",code="500",customer="tiny"}', lambda t: min(max(t // 60, 0), 3))
    yield series('failures_total{job="routes"}', lambda t: 40 * max(t, 0))
    for job, extra in (("high", lambda t: 2000 * (0 <= t < 45)), ("storm", lambda t: 40 * max(t, 0))):
        yield series(f'requests_total{{job="{job}",code="200"}}', lambda t: 10**7 + 20 * t)
        yield series(f'requests_total{{job="{job}",code="500"}}', lambda t, extra=extra: 9000 + extra(t))
    times = [*range(EVENT - 4 * HOUR, EVENT - 20, 60), *range(EVENT - 10, EVENT + 100)]
    yield 'requests_total{job="faster",code="200"}', times, [10**7 + 20 * (time - EVENT) for time in times]
    yield 'requests_total{job="faster",code="500"}', times, [0 if time == EVENT else 9000 for time in times]
    # A batch each half hour takes ten minutes. The one that begins an hour after the event fails.
    starts = [(time - EVENT) % 1800 < 15 for time in TIMES]
    ends = [(time - EVENT - 600) % 1800 < 15 and not 0 <= time - EVENT - HOUR < 1800 for time in TIMES]
    for name, steps in (("jobs_started_total", starts), ("jobs_done_total", ends)):
        yield name, TIMES, [5000 + 100 * count for count in accumulate(steps)]
    for code, each in ((200, 0), (500, 600)):
        times = range(EVENT - 4 * HOUR, NOW, 300)
        values = accumulate(each if time > EVENT else 600 - each for time in times)
        yield f'requests_total{{job="seldom",code="{code}"}}', times, list(values)


@pytest.fixture(scope="module")
def prometheus():
    with Prometheus(history=history()) as prometheus:
        yield prometheus


@pytest.fixture
def judged(prometheus):
    async def judge(seconds, job, planned=(), **fields):
        shop = objective(spec(job, **fields))
        return await evaluate_objective(shop, backend, EVENT + seconds, EvaluationContext(planned))

    with datasource(prometheus.url) as backend:
        yield judge


def pages(outcome):
    return sorted(alert.labels for alert in outcome.verdict.firing if alert.is_fast)


async def test_an_outage_is_left_to_the_raw_rule_just_before_it_pages_and_is_burning_by_then(judged):
    calm, early, paging = [await judged(seconds, "outage") for seconds in (0, 36, 70)]
    assert (calm.burning, calm.verdict.looks_bad) == (None, False)
    assert (pages(early), early.verdict.is_page_imminent, early.burning.is_fast) == ([], True, True)
    assert pages(paging) == [()]
    assert paging.verdict.firing[0].burn_rate == pytest.approx(65 / 3.6, rel=0.05)


async def test_missed_scrapes_before_an_outage_do_not_make_it_look_like_a_faulty_sample(judged):
    assert (await judged(36, "after-a-gap")).verdict.is_page_imminent


async def test_a_partial_outage_pages_as_soon_as_its_hour_is_over_the_threshold(judged):
    assert [pages(await judged(seconds, "quarter")) for seconds in (205, 220)] == [[], [()]]


async def test_a_blip_too_short_to_page_is_soon_not_burning_again(judged):
    assert [pages(await judged(seconds, "blip")) for seconds in (45, 90)] == [[], []]
    assert (await judged(180, "blip")).burning is None


async def test_errors_on_top_of_the_usual_traffic_page_only_once_they_have_lasted(judged):
    for seconds in (10, 40, 70, 200):
        high = await judged(seconds, "high")
        assert (high.verdict.firing, high.verdict.is_page_imminent) == ((), False)
    assert [pages(await judged(seconds, "storm")) for seconds in (60, 100)] == [[], [()]]


async def test_a_sample_of_zero_is_set_aside_also_just_after_the_scrapes_became_more_frequent(judged):
    outcome = await judged(60, "faster")
    assert (outcome.figures.tally.bad, outcome.verdict.firing) == (0, ())


async def test_each_burning_group_has_its_own_page(judged):
    assert pages(await judged(120, "routes", groupBy=["route"])) == [(("route", "a"),), (("route", "b"),)]


async def test_the_total_pages_when_the_errors_lack_the_group_label(judged):
    indicator = {"ratio": {"errors": "failures_total", "total": 'requests_total{job="routes"}'}}
    assert pages(await judged(120, "", groupBy=["route"], indicator=indicator)) == [()]


async def test_errors_of_the_first_minutes_after_maintenance_page_nobody(judged):
    planned = [maintenance(start=format_time(EVENT), end=format_time(EVENT + 600))]
    assert [pages(await judged(seconds, "outage", planned)) for seconds in (300, 760, 900)] == [[], [], [()]]


async def test_jobs_under_way_do_not_page_and_a_batch_that_never_ends_does(judged):
    for minutes in (1, 6, 9, 12, 31, 38, 65):
        outcome = await judged(60 * minutes, "", indicator=JOBS)
        assert (verdict := outcome.verdict), (minutes, outcome.message, outcome.burn_problem)
        assert (verdict.firing, verdict.is_page_imminent) == ((), False), minutes
    assert pages(await judged(HOUR + 20 * 60, "", indicator=JOBS)) == [()]


def test_validate_warns_of_good_events_that_are_counted_late(prometheus):
    done = run_command("validate", [slo(target=90, indicator=JOBS)], "--prometheus-url", prometheus.url)
    assert "spec.indicator.ratio.good: warning: is counted up to 15m after total" in done.output


def test_the_operator_measures_slow_scrapes_and_keeps_that_through_a_restart(prometheus, monkeypatch):
    with Timelapse(monkeypatch, prometheus.url, EVENT + 900) as operator:
        operator.apply("seldom", spec("seldom"))
        for _ in range(2):
            operator.reconcile()
            (state,) = operator.leadership.states.by_key.values()
            assert (operator.status("seldom")["scrapeInterval"], state.compiled.result.thresholds.rate_range) == (
                "5m",
                1200,
            )
            assert "AlertsEffective" not in [one["type"] for one in operator.status("seldom")["conditions"]]
            assert state.verdict.firing[0].is_fast
            operator.loop.run_until_complete(operator.leadership.end(0))
            operator.restart()


EACH = {"groupBy": ["customer"], "groups": {"judge": "Each"}}


async def test_where_each_group_is_judged_a_broad_outage_is_one_page_throughout(judged):
    found = [pages(await judged(seconds, "broad", **EACH)) for seconds in (100, 200, 600, 2200, 2330, 3000)]
    assert ({labels for alerts in found for labels in alerts}, found[2], found[-1]) == ({()}, [()], [])


async def test_a_group_pages_by_its_own_target_and_not_for_three_requests_or_in_its_maintenance(judged):
    def paged(outcome):
        return [dict(labels)["customer"] for labels in pages(outcome)]

    strict = EACH | {"groups": {"judge": "Each", "targets": [{"match": {"customer": "c0"}, "target": 99.99}]}}
    planned = [maintenance(start=format_time(EVENT), end=format_time(EVENT + 600), groups={"customer": "c1"})]
    assert paged(await judged(590, "narrow", **EACH)) == ["c1"]
    assert paged(await judged(590, "narrow", **strict)) == ["c0", "c1"]
    assert [paged(await judged(seconds, "narrow", planned, **strict)) for seconds in (590, 700)] == [["c0"], ["c0"]]


async def test_outside_its_hours_an_outage_counts_for_nothing(judged):
    clock = (format_time(EVENT + hours * HOUR)[11:16] for hours in (-3, 0))
    outcome = await judged(600, "outage", hours=dict(zip(("from", "to"), clock, strict=True)))
    assert (pages(outcome), outcome.burning, outcome.figures.tally.bad) == ([], None, 0)


async def test_a_page_that_was_raised_is_not_taken_back_when_its_errors_begin_to_look_like_a_faulty_sample(prometheus):
    shop, raised = objective(spec("high")), EvaluationContext()
    raised.memory.met = {(True, ())}
    with datasource(prometheus.url) as backend:
        found = [await evaluate_objective(shop, backend, EVENT + 40, own) for own in (EvaluationContext(), raised)]
    assert list(map(pages, found)) == [[], [()]]
