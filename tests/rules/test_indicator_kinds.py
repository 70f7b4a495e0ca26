import pytest

from tests.support.promtool import ABSENT, PAGE, RATIO, TICKET, counter, firings, lazy, render, requests, slo

ERRORS, TOTAL = 'sum(increase(requests_total{code="500"}[{{window}}]))', "sum(increase(requests_total[{{window}}]))"
KINDS = {
    "errors": {"indicator": RATIO},
    "good": {"indicator": {"ratio": {"good": 'requests_total{code="200"}', "total": "requests_total"}}},
    "latency": {"indicator": {"latency": {"histogram": "duration_seconds", "threshold": "1s"}}},
    "expression": {"indicator": {"expression": {"errors": ERRORS, "total": TOTAL}}},
    "query": {"metricQuery": f"1 - ({ERRORS} or vector(0)) / {TOTAL}"},
    "gauge": {"indicator": {"boolGauge": {"metric": "probe_success"}}},
    "slices": {"indicator": {"timeSlices": {"query": "min(probe_success)"}}},
}


@pytest.fixture(scope="module")
def rules():
    return render(*(slo(name, **spec) for name, spec in KINDS.items()))


def service(*phases, step=60, per_minute=6000):
    """Probes fail only in a total outage."""
    series = requests(*phases, step=step, per_minute=per_minute)
    return series | {
        'duration_seconds_bucket{le="1"}': series['requests_total{code="200"}'],
        "duration_seconds_count": counter(*((minutes, per_minute) for minutes, _ in phases), step=step),
        "probe_success": [1, *(int(ratio < 1) for minutes, ratio in phases for _ in range(minutes * 60 // step))],
    }


def by_slo(found):
    return {firing.labels["slo"]: firing for firing in found}


@pytest.mark.parametrize("step", [60, 15])
def test_a_total_outage_pages_within_three_minutes_though_the_error_series_is_born_in_it(rules, step):
    series = service((60, 0), (3, 1), step=step)
    pages = by_slo(firings(rules, series, step=step).named(PAGE))
    assert pages.keys() == KINDS.keys()
    assert all(60 < page.first <= 63 for page in pages.values()), pages


@pytest.mark.parametrize("ending", [[], ["stale"]])
def test_a_total_outage_pages_when_the_good_series_vanishes(ending):
    rules = render(slo(indicator={"ratio": {"good": "ok_total", "total": "all_total"}}))
    series = {"ok_total": counter((60, 600)) + ending, "all_total": counter((125, 600))}
    page = firings(rules, series).one(PAGE)
    assert page.first <= 63
    assert page.minutes == list(range(int(page.first), 126))


@pytest.mark.parametrize(
    "bucket", [["_"] * 30 + counter((15, 600)), [*counter((29, 600)), "stale"]], ids=["added", "removed"]
)
def test_a_boundary_that_a_pod_gains_or_loses_does_not_page(bucket):
    restarted = counter((29, 600)) + counter((15, 600))
    series = {"duration_seconds_count": restarted, 'duration_seconds_bucket{le="1"}': bucket}
    found = firings(render(slo(**KINDS["latency"])), series)
    assert found.named(PAGE) + found.named(TICKET) == []


def test_a_nan_does_not_hide_a_gauges_outage():
    series = {"probe_success": [1] * 58 + ["NaN", 1, 1, 0, 0, 0]}
    assert firings(render(slo(**KINDS["gauge"])), series).one(PAGE).first <= 63


def test_a_blip_raises_nothing(rules):
    assert firings(rules, service((20, 0), (2, 0.05), (10, 0))) == []


def test_no_traffic_raises_nothing(rules):
    assert firings(rules, service((15, 0), per_minute=0)) == []


def test_a_new_slo_does_not_take_its_first_minutes_for_days(rules):
    assert firings(rules, service((20, 0.012))) == []


def test_a_metric_that_stops_is_reported_after_absent_after(rules):
    found = firings(rules, {name: [*samples, "stale"] for name, samples in service((5, 0)).items()}, minutes=20)
    assert {firing.labels["alertname"] for firing in found} == {ABSENT}
    assert by_slo(found).keys() == KINDS.keys()
    # An increase() needs two samples, so on Prometheus 3 an expression's ends a minute sooner.
    assert all(14 <= firing.first <= 17 for firing in found), found


def test_a_metric_that_never_existed_is_reported_no_earlier(rules):
    assert [firing.first for firing in firings(rules, {"other": [1]}, minutes=11)] == [10] * len(KINDS)


def test_a_slow_burn_opens_a_ticket_and_no_page():
    kinds = KINDS.keys() - {"slices"}
    rules = render(*(slo(name, target=99, window="1d", **KINDS[name]) for name in kinds))
    series = service((55, 0), (45, 0.04))
    series |= {f'probe_success{{n="{n}"}}': [int(m <= 55 or n > 0) for m in range(101)] for n in range(24)}
    found = firings(rules, series)
    assert {firing.labels["alertname"] for firing in found} == {TICKET}
    assert by_slo(found).keys() == kinds
    assert all(91 <= firing.first <= 97 for firing in found), found


def test_scattered_bad_slices_open_a_ticket_and_no_page():
    rules = render(slo(target=97, window="7d", **KINDS["slices"]))
    found = firings(rules, {"probe_success": [int(m < 60 or m % 8 > 0) for m in range(360)]})
    assert [firing.labels["alertname"] for firing in found] == [TICKET]


def test_slices_longer_than_the_short_range_still_page():
    rules = render(slo(indicator={"timeSlices": {"query": "min(probe_success)", "slice": "10m"}}))
    page = firings(rules, {"probe_success": [1] * 75 + [0] * 30}).one(PAGE)
    assert page.minutes == list(range(80, 105))


def test_a_query_without_a_window_has_no_burn_alerts_but_is_missed():
    found = firings(render(slo(metricQuery="avg(probe_success)")), {"probe_success": [0] * 30 + ["stale"]}, minutes=45)
    assert [firing.labels["alertname"] for firing in found] == [ABSENT]


def test_a_boundary_that_changes_its_spelling_during_a_restart_raises_nothing_and_still_pages():
    count, good = counter((100, 600)), counter((90, 600), (10, 0))
    series = {
        "duration_seconds_count": [*count[:70], "_", "_", *count[72:]],
        'duration_seconds_bucket{le="1"}': good[:70],
        'duration_seconds_bucket{le="1.0"}': ["_"] * 72 + good[72:],
    }
    assert 90 < firings(render(slo(target=99.99, **KINDS["latency"])), series).one(PAGE).first <= 93


def test_a_boundary_in_two_spellings_at_once_counts_once():
    good = counter((70, 600), (10, 300))
    series = {f'duration_seconds_bucket{{le="{le}"}}': good for le in ("1", "1.0")}
    assert firings(render(slo(**KINDS["latency"])), series | {"duration_seconds_count": counter((80, 600))}).one(PAGE)


@pytest.mark.parametrize(
    ("bucket", "minute"), [([], 10), ([*counter((10, 600)), "stale"], 20)], ids=["never", "dropped"]
)
def test_a_histogram_without_the_boundary_is_absent_and_not_taken_for_slow(bucket, minute):
    series = {"duration_seconds_count": counter((30, 600)), 'duration_seconds_bucket{le="2"}': counter((30, 600))}
    series['duration_seconds_bucket{le="1"}'] = bucket or ["_"]
    (firing,) = firings(render(slo(**KINDS["latency"])), series)
    assert (firing.labels["alertname"], firing.first) == (ABSENT, pytest.approx(minute, abs=1))


def test_a_counter_reset_is_no_outage():
    restarted = counter((40, 600)) + lazy(counter((40, 600)))[1:]
    rules = render(slo(indicator={"ratio": {"good": "ok_total", "total": "all_total"}}))
    assert firings(rules, {"ok_total": restarted, "all_total": restarted}) == []


def test_a_nan_sample_does_not_silence_the_other_probes():
    rules = render(slo(**KINDS["gauge"]))
    series = {'probe_success{instance="a"}': [1] * 61 + [0] * 3, 'probe_success{instance="b"}': ["NaN"] * 64}
    assert firings(rules, series).one(PAGE).first <= 63
