"""Each way of counting, and each way of being unknown."""

from itertools import cycle
from statistics import mean

import pytest

from slo_operator.demo.sandbox import Prometheus
from slo_operator.ledger.filling import LedgerFiller
from slo_operator.times import format_time, parse_time
from tests.support.backends import VictoriaMetrics
from tests.support.slos import DAY, HOUR, NOW, condition, counter, maintenance, ratio, service, spec, status_of

END = NOW - HOUR
START = END - 6 * DAY
MONDAY = (START - 30 * DAY) // (7 * DAY) * 7 * DAY + 4 * DAY
MIDDAY = END - 12 * HOUR
OUTAGE = (END - 30 * HOUR + 1200, END - 29 * HOUR + 2400)
NARROW = {
    "10us": ("9.999999747378752e-06", 100),
    "100ms": ("0.10000000149011612", 900),
    "300ms": ("0.30000000000000004", 950),
    "700ms": ("0.699999988079071", 990),
    "1s": ("0.9999999999999999", 999),
}


def gauge(series, value, start=START):
    times = range(start, END + 1, 60)
    return series, times, [value(moment) for moment in times]


def during(span, inside, outside):
    return lambda moment: inside if span[0] < moment <= span[1] else outside


def expiring(series, bursts, every, *, from_zero=False, kept=False, delay=0):
    """A series that is there for 15 minutes after each burst. With `kept`, it comes back with its old count too."""
    points, count = [], 0
    for born, burst in zip(range(END - 36 * HOUR + 420 + delay, END, every * 60), cycle(bursts), strict=False):
        count = burst + (count if kept else 0)
        points += [(born + 60 * minute, 0 if from_zero and not minute else count) for minute in range(15)]
    return series, *zip(*points, strict=True)


QUIET = {
    "same": ((10,), {}),
    "from-zero": ((8, 12), {"from_zero": True}),
    "uneven": ((8, 12), {}),
    "large": ((800, 1200), {"from_zero": True}),
    "kept": ((10,), {"kept": True}),
}


MAX_GROUPS = 500


def history():
    for job, (bursts, how) in QUIET.items():
        yield expiring(f'requests_total{{job="{job}",code="200"}}', bursts, 40, **how)
        errors = how | {"kept": False, "delay": 1200 if job == "uneven" else 0}
        yield expiring(f'requests_total{{job="{job}",code="500"}}', (2,), 400, **errors)
    series, times, values = gauge('requests_total{job="unscraped",code="200"}', lambda _: 10)
    seen = [time for time in times if not (MIDDAY < time < MIDDAY + 1500 or MIDDAY + 2400 < time < MIDDAY + 3900)]
    yield series, seen, values[: len(seen)]
    slow = during((MIDDAY - 600, MIDDAY), 300, 50)
    yield gauge("p99_milliseconds", lambda moment: float("nan") if MIDDAY < moment <= MIDDAY + 8400 else slow(moment))
    series, times, values = gauge("young_probe", lambda _: 1, END - 30 * HOUR + 1260)
    seen = [time for time in times if not MIDDAY < time <= MIDDAY + 3 * HOUR]
    yield series, seen, values[: len(seen)]
    yield counter("narrow_seconds_count", 1000, END - DAY - HOUR, END)
    for boundary, per_minute in NARROW.values():
        yield counter(f'narrow_seconds_bucket{{le="{boundary}"}}', per_minute, END - DAY - HOUR, END)
    yield from service("steady", 1999, 1, START, END)
    yield from service("exactly", 999, 1, START, END)
    yield from service("idle", 0, 0, START, END)
    yield from service("stopped", 1999, 1, START, END - HOUR)
    yield from service("stopped-broke", 90, 10, START, END - HOUR)
    yield from service("newborn", 1999, 1, END - 180, END)
    yield from service("half", 1999, 1, END - 60 * HOUR, END)
    yield from service("outage", during(OUTAGE, 0, 1000), during(OUTAGE, 1000, 0), START, END)
    burning = (END - HOUR, END)
    yield from service("burning", during(burning, 990, 1000), during(burning, 10, 0), START, END)
    yield counter('requests_total{job="routes",code="200",route="/cart"}', 1000, START, END)
    yield from service("routes", 998, 2, START, END, labels=',route="/pay"')
    for number in range(MAX_GROUPS + 1):
        yield from service("crowd", 9, 1, END - 1200, END, labels=f',route="/{number}"')
    for number in range(1200):
        born = END - HOUR * (1 + number // 100) + 60
        yield from service("churn", 9, 1, born, born + 1140, labels=f',route="/{number}",instance="{number}"')
    yield counter('requests_total{job="dip",code="200"}', 1000, START, END)
    yield gauge(
        'requests_total{job="dip",code="500"}', lambda t: 50_210 if t < MIDDAY else 50_209 if t == MIDDAY else 50_214
    )
    yield counter('requests_total{job="napping",code="200"}', 10, START, END - 6 * HOUR)
    for name, per_minute in {"zero": 0, "three": 3, "all": 10_000, "more": 10_001, "twice": 20_000}.items():
        yield counter(f"{name}_total", per_minute, START, END)
    yield counter("took_seconds_count", 1000, START, END)
    yield counter('took_seconds_bucket{le="+Inf"}', 1000, START, END)
    yield counter('took_seconds_bucket{le="0.3"}', 900, START, END)
    _, times, values = counter("", 990, START, END)
    change = times.index(MIDDAY + 600)
    yield 'took_seconds_bucket{le="1"}', times[:change], values[:change]
    yield 'took_seconds_bucket{le="1.0"}', times[change:], values[change:]
    yield gauge('probe_success{instance="a"}', during((MIDDAY, MIDDAY + 1800), 0, 1))
    yield gauge('probe_success{instance="b"}', lambda _: 1)
    yield gauge("flaky_probe", lambda moment: float("nan") if moment == MIDDAY else 1)
    down = during((MIDDAY, MIDDAY + 1800), 0, 1)
    yield gauge("spotty_probe", lambda moment: float("nan") if moment == MIDDAY + 2400 else down(moment))
    yield gauge("blank_probe", lambda _: float("nan"))
    yield counter("relayed_ok_total", during((MIDDAY + 600, MIDDAY + 1800), 0, 1000), START, END)
    _, times, values = counter("", 1000, START, END)
    gaps = {"relayed_total": (END - 20 * HOUR - 1500, 3000), "blinking_total": (MIDDAY + 2100, 900)}
    for series, (start, seconds) in gaps.items():
        first, last = times.index(start), times.index(start + seconds)
        yield series, [*times[:first], *times[last:]], values[:first] + values[last:]
    for day in range(3):
        yield from service(
            "daily", 90, 10, MONDAY + day * DAY + 60, MONDAY + day * DAY + HOUR, labels=f',instance="{day}"'
        )
    yield counter('requests_total{job="storm",code="200"}', 30, START, END)
    for series in ('requests_total{job="storm",code="500"}', 'storm_failures_total{job="storm"}'):
        yield counter(series, 0, MIDDAY + 600, END, first=20_000)
    yield gauge("lag_seconds", during((MIDDAY, MIDDAY + 600), 90, 5))


@pytest.fixture(scope="module", params=[Prometheus, VictoriaMetrics])
def url(request):
    with request.param(history=history()) as server:
        yield server.url


@pytest.fixture
def status(url):
    def evaluated(indicator, at=END, maintenance=(), **fields):
        slo = spec(
            "", **{"window": "5d", "indicator": ratio(indicator) if isinstance(indicator, str) else indicator} | fields
        )
        return status_of(url, slo, at, maintenance=maintenance)

    return evaluated


async def test_steady_traffic_gives_every_figure(status):
    found = await status("steady")
    assert (found["phase"], found["compliant"], condition(found)["reason"]) == ("Compliant", True, "TargetMet")
    assert found["events"] == {"bad": 7200, "total": 14_400_000}
    assert (found["currentSLI"], found["errorBudget"], found["burnRate"]) == (99.95, {"remaining": 50}, 0.5)
    assert found["window"] == {"start": format_time(END - 5 * DAY), "end": format_time(END), "coverage": 100}


@pytest.mark.parametrize("target", [99.9, 0.999])
async def test_999_of_1000_meets_the_target_with_nothing_left(status, target):
    found = await status("exactly", target=target)
    assert (found["phase"], found["target"], found["errorBudget"]["remaining"]) == ("Compliant", 99.9, 0)


@pytest.mark.parametrize(
    ("job", "phase", "reason"),
    [
        ("no-such-job", "Pending", "NoData"),
        ("idle", "Compliant", "NoTraffic"),
        ("stopped", "Pending", "MetricAbsent"),
        ("stopped-broke", "Violated", "TargetMissed"),
    ],
)
async def test_missing_series_and_missing_traffic_are_told_apart(status, job, phase, reason):
    found = await status(job)
    assert (found["phase"], condition(found)["reason"]) == (phase, reason)
    assert ("compliant" in found) == (phase != "Pending")
    assert bool(condition(found, "MetricPresent")) == (job == "stopped-broke")
    assert ("currentSLI" in found) == job.startswith("stopped")


async def test_a_service_may_scale_to_zero_for_as_long_as_absent_after_says(status):
    found = await status("napping", absentAfter="1d")
    assert (found["phase"], found["errorBudget"]["remaining"]) == ("Compliant", 100)


async def test_hours_without_data_lower_the_coverage(status):
    assert (await status("half"))["window"]["coverage"] == pytest.approx(50, abs=0.2)


async def test_a_service_that_is_minutes_old_does_not_cover_an_hour(status):
    assert (await status("newborn", at=END - 30, window="1h"))["window"]["coverage"] < 10


async def test_a_large_counter_that_dips_is_not_reset(status):
    assert (await status("dip"))["events"]["bad"] == 4


@pytest.mark.parametrize(
    ("sides", "hint"),
    [
        ({"errors": "three_total", "total": "zero_total"}, "total is 0"),
        ({"errors": "three_total", "total": "no_such_total"}, "total is 0"),
        ({"good": "twice_total", "total": "all_total"}, "swapped"),
        ({"errors": "twice_total", "total": "all_total"}, "swapped"),
    ],
)
async def test_counts_that_cannot_both_be_right_are_an_error(status, sides, hint):
    found = await status({"ratio": sides})
    assert (found["phase"], condition(found)["reason"]) == ("Error", "SLIOutOfRange")
    assert hint in condition(found)["message"]
    assert "errorBudget" not in found


async def test_slightly_more_good_than_total_is_rounding(status):
    found = await status({"ratio": {"good": "more_total", "total": "all_total"}})
    assert (found["currentSLI"], found["events"]["bad"]) == (100, 0)


async def test_each_group_has_its_own_budget_and_the_phase_follows_the_total(status):
    found = await status("routes", groupBy=["route"])
    assert (found["phase"], found["groupCount"], found["violatedGroups"]) == ("Compliant", 2, 1)
    assert [group.pop("burnRate") for group in found["groups"]] == [2, 0]
    assert found["groups"] == [
        {"labels": {"route": "/pay"}, "currentSLI": 99.8, "compliant": False, "errorBudget": {"remaining": -100}},
        {"labels": {"route": "/cart"}, "currentSLI": 100, "compliant": True, "errorBudget": {"remaining": 100}},
    ]


@pytest.fixture
def lower_limit(monkeypatch):
    """A tenth of the real one, which would take ten times as long to pass."""
    for module in ("counting.bucket", "figures"):
        monkeypatch.setattr(f"slo_operator.{module}.MAX_GROUPS", MAX_GROUPS)
    monkeypatch.setattr("slo_operator.ledger.ledger.MOST_GROUPS_KEPT", 2 * MAX_GROUPS)


@pytest.mark.usefixtures("lower_limit")
async def test_past_the_group_limit_the_total_stays_right(status):
    found = await status("crowd", groupBy=["route"], window="10m")
    assert found["events"] == {"bad": 10 * (MAX_GROUPS + 1), "total": 100 * (MAX_GROUPS + 1)}
    assert condition(found, "GroupsComplete")["reason"] == "TooManyGroups"
    each = await status("crowd", groupBy=["route"], window="10m", target=50, groups={"judge": "Each"})
    assert (found["phase"], each["phase"], condition(each)["reason"]) == ("Violated", "Pending", "UnreliableData")


@pytest.mark.usefixtures("lower_limit")
@pytest.mark.parametrize(("hours", "groups"), [(4, 400), (6, 600), (12, None)])
async def test_the_group_limit_holds_over_the_window_when_a_label_keeps_changing(url, hours, groups):
    filler, slo = LedgerFiller(), spec("churn", groupBy=["route"], window=f"{hours}h", absentAfter="2h")
    found = await status_of(url, slo, END, filler=filler)
    assert found["events"] == {"bad": 20 * 100 * hours, "total": 200 * 100 * hours}
    assert (found.get("groupCount"), condition(found, "GroupsComplete")["status"]) == (groups, str(hours == 4))
    assert len(filler.ledger.groups) <= 2 * MAX_GROUPS


@pytest.mark.parametrize(("threshold", "bad_per_minute"), [("300ms", 100), ("0.3", 100), ("1s", 10)])
async def test_latency_counts_both_spellings_of_a_boundary_once(status, threshold, bad_per_minute):
    found = await status({"latency": {"histogram": "took_seconds", "threshold": threshold}})
    assert found["events"] == {"bad": 7200 * bad_per_minute, "total": 7_200_000}


async def test_a_threshold_that_is_no_boundary_lists_the_boundaries(status):
    found = await status({"latency": {"histogram": "took_seconds", "threshold": "250ms"}})
    assert found["phase"] == "Error"
    assert "0.25 is not a bucket boundary of took_seconds. The boundaries are: 0.3, 1." in condition(found)["message"]


async def test_a_bool_gauge_counts_each_sample_once(status):
    assert (await status({"boolGauge": {"metric": "probe_success"}}))["events"] == {"bad": 30, "total": 14_400}


async def test_time_slices_count_each_slice_once(status):
    found = await status({"timeSlices": {"query": "max_over_time(lag_seconds[30s]) < bool 60"}})
    assert (found["events"], found["window"]["coverage"]) == ({"bad": 10, "total": 7200}, 100)


@pytest.mark.parametrize("query", ["lag_seconds", "0.4 * (lag_seconds > bool 60) + (lag_seconds <= bool 60)"])
async def test_a_time_slice_that_is_neither_0_nor_1_is_an_error_until_maintenance_covers_it(status, query):
    found = await status({"timeSlices": {"query": query}})
    assert (found["phase"], condition(found)["reason"]) == ("Error", "SLIOutOfRange")
    assert "bool" in condition(found)["message"]
    window = maintenance(start=format_time(MIDDAY - 300), end=format_time(MIDDAY + 900))
    covered = await status({"timeSlices": {"query": query}}, maintenance=[window])
    assert covered["phase"] == ("Error" if query == "lag_seconds" else "Compliant")


async def test_an_expression_adds_up_what_it_counts(status):
    sides = {"errors": "increase(three_total[{{window}}])", "total": "sum(increase(all_total[{{window}}]))"}
    assert (await status({"expression": sides}))["errorBudget"]["remaining"] == pytest.approx(70, abs=0.1)


def growth(selector):
    return f"sum(increase({selector}[{{{{window}}}}]))"


@pytest.mark.parametrize("fallback", ["vector(0)", "vector(1)", "0 * sum(lag_seconds)"])
@pytest.mark.parametrize(
    ("job", "reason"), [("half", "TargetMet"), ("misspelt", "NoData"), ("stopped", "MetricAbsent")]
)
async def test_a_fallback_in_an_expression_does_not_pass_for_data(status, job, reason, fallback):
    good, total = growth(f'requests_total{{job="{job}",code="200"}}'), growth(f'requests_total{{job="{job}"}}')
    plain = await status({"expression": {"good": good, "total": total}})
    found = await status({"expression": {"good": f"{good} or vector(0)", "total": f"{total} or {fallback}"}})
    assert (condition(plain)["reason"], condition(found)["reason"]) == (reason, reason)
    if "window" in plain:
        assert found["window"]["coverage"] == pytest.approx(plain["window"]["coverage"], abs=1)
        assert found["events"] == pytest.approx(plain["events"], abs=1)


async def test_good_events_in_a_gap_of_an_expressions_total_cancel_no_errors(status):
    found = await status({"expression": {"good": growth("relayed_ok_total"), "total": growth("relayed_total")}})
    # VictoriaMetrics adds the 26,000 events of the gap's first half to the total of the next hour.
    assert found["events"]["bad"] in (pytest.approx(20_000, rel=0.03), 46_000)
    assert (found["phase"], found["window"]["coverage"] < 100) == ("Violated", True)


async def test_a_gap_in_an_expressions_total_does_not_void_the_errors_of_its_hour(status):
    found = await status({"expression": {"good": growth("relayed_ok_total"), "total": growth("blinking_total")}})
    assert found["events"]["bad"] == pytest.approx(20_000, rel=0.03)


async def test_a_nan_does_not_take_the_rest_of_a_gauges_hour_with_it(status):
    found = await status({"boolGauge": {"metric": "spotty_probe"}})
    assert found["events"] == pytest.approx({"bad": 30, "total": 7199}, abs=1)


async def test_a_gauge_that_is_only_ever_nan_has_no_data(status):
    assert condition(await status({"boolGauge": {"metric": "blank_probe"}}))["reason"] == "NoData"


@pytest.mark.parametrize(
    ("query", "phase", "reason"),
    [
        ("avg(avg_over_time(probe_success[{{window}}]))", "Violated", "TargetMissed"),
        ("avg_over_time((lag_seconds < bool 600)[{{window}}:])", "Compliant", "TargetMet"),
        (
            'avg_over_time((requests_total{job="stopped",code="200"} > bool 0)[{{window}}:1h])',
            "Pending",
            "MetricAbsent",
        ),
        ("0.999", "Compliant", "TargetMet"),
        ("vector(1.01)", "Compliant", "TargetMet"),
        ("vector(1.02)", "Error", "SLIOutOfRange"),
        ("probe_success", "Error", "AmbiguousResult"),
        ("no_such_series", "Pending", "NoData"),
        ("vector(0) / 0", "Pending", "NoData"),
    ],
)
async def test_a_metric_query_is_the_sli(status, query, phase, reason):
    found = await status(None, metricQuery=query)
    assert (found["phase"], condition(found)["reason"]) == (phase, reason)


async def test_exhaustion_is_forecast_from_the_last_hour(status):
    found = await status("burning")
    assert found["burnRate"] == 10
    # 600 of 7,200 allowed errors are spent, and each further hour spends 600.
    assert parse_time(found["errorBudget"]["exhaustsAt"]) == pytest.approx(END + 11 * HOUR, abs=60)


async def test_a_burn_that_what_ages_out_makes_up_for_exhausts_nothing(status):
    assert "exhaustsAt" not in (await status("steady", target=99.949))["errorBudget"]


async def test_maintenance_leaves_the_budget_to_the_minute(status):
    start, end = OUTAGE[0] + 300, OUTAGE[1] + 600
    overlapping = [
        maintenance("first", start=format_time(start), end=format_time(start + 3000)),
        maintenance("second", start=format_time(start + 2000), end=format_time(end)),
    ]
    found = await status("outage", maintenance=overlapping)
    assert found["events"] == {"bad": 5000, "total": 7_200_000 - 85_000}
    excluded = {"duration": "1h25m", "events": {"bad": 75_000, "total": 85_000}, "windows": ["first", "second"]}
    assert (found["excluded"], found["window"]["coverage"]) == (excluded, 100)


async def test_a_recurring_window_excludes_each_occurrence(status):
    nightly = maintenance(start=format_time(START), schedule="10 2 * * *", duration="20m", timeZone="Asia/Kolkata")
    assert (await status("steady", maintenance=[nightly]))["excluded"]["events"] == {"bad": 100, "total": 200_000}


async def test_a_service_that_scales_to_zero_is_not_projected_to_run_all_day(status):
    found = await status("daily", at=MONDAY + 3 * DAY, window="week", absentAfter="2d")
    # A tenth of the 6,000 daily events fail, and seven days allow 42.
    assert (found["events"]["bad"], found["errorBudget"]["remaining"]) == (
        1800,
        pytest.approx(100 - 180_000 / 42, rel=0.01),
    )


@pytest.mark.parametrize("errors", ['requests_total{job="storm",code="500"}', "storm_failures_total"])
async def test_a_first_burst_of_errors_counts_however_large_it_is(status, errors):
    found = await status({"ratio": {"errors": errors, "total": 'requests_total{job="storm"}'}})
    assert found["events"]["bad"] == 20_000


async def test_a_nan_sample_is_not_a_failure(status):
    assert (await status({"boolGauge": {"metric": "flaky_probe"}}))["events"]["bad"] == 0


async def test_an_hour_that_gives_no_count_is_unknown_and_costs_no_other(status):
    sides = {
        "errors": "increase(three_total[{{window}}]) / on () (lag_seconds < bool 60)",
        "total": "increase(all_total[{{window}}])",
    }
    found = await status({"expression": sides}, at=MIDDAY + 1800, window="2h")
    assert (found["phase"], found["window"]["coverage"] < 95) == ("Compliant", True)


async def test_time_slices_are_fully_covered_between_two_slices(status):
    assert (await status({"timeSlices": {"query": "lag_seconds < bool 60"}}, at=END - 100))["window"]["coverage"] == 100


@pytest.mark.parametrize("job", QUIET)
async def test_a_service_whose_series_all_expire_when_idle_is_counted_in_full(status, job):
    found = await status(job, window="1d", target=95, absentAfter="1h")
    assert (found["events"], found["phase"]) == ({"bad": 8, "total": 8 + 36 * mean(QUIET[job][0])}, "Compliant")


async def test_gaps_in_the_scrapes_of_an_idle_service_are_no_expiry(status):
    found = await status("unscraped", window="1d")
    assert (found["events"]["total"], condition(found, "DataReliable")["reason"]) == (0, "Consistent")


@pytest.mark.parametrize(
    "query",
    [
        "p99_milliseconds <= bool 100",
        "1 - (100 < bool max(p99_milliseconds))",
        "scalar(p99_milliseconds) <= bool 100",
    ],
)
async def test_minutes_in_which_a_compared_gauge_is_nan_are_no_slices(request, status, query):
    found = await status({"timeSlices": {"query": query}}, window="1d")
    # VictoriaMetrics stores no NaN. It sees a gap, and repeats the last value for one more slice.
    bad, coverage = (11, 90.34) if request.node.callspec.params["url"] is VictoriaMetrics else (10, 100)
    assert (found["events"], found["window"]["coverage"]) == ({"bad": bad, "total": 1290 + bad}, coverage)


@pytest.mark.parametrize("query", ["min(young_probe) or vector(0)", "1 - (absent(young_probe) or vector(0))"])
async def test_a_fallback_judges_a_gap_but_not_the_time_before_the_backends_data(status, query):
    found = await status({"timeSlices": {"query": query}})
    # A backend goes on answering for up to five minutes into the gap.
    assert found["events"] == {"bad": pytest.approx(178, abs=3), "total": 1780}
    assert found["window"]["coverage"] == pytest.approx(24.7, abs=0.1)


@pytest.mark.parametrize("threshold", NARROW)
async def test_a_boundary_with_a_floats_rounding_error_is_the_thresholds_bucket(status, threshold):
    found = await status({"latency": {"histogram": "narrow_seconds", "threshold": threshold}}, window="1d")
    assert found["events"] == {"bad": 1440 * (1000 - NARROW[threshold][1]), "total": 1_440_000}
