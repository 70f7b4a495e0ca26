"""Windows, `for`, minBadEvents and scrapeInterval, and series that increase() alone gets wrong."""

import pytest

from tests.support.promtool import PAGE, TICKET, counter, firings, render, requests, run_command, slo

GOOD, BAD = 'requests_total{code="200",instance="a"}', 'requests_total{code="500",instance="a"}'
OWN = {"windows": [{"long": "10m", "short": "3m", "burnRate": 50}]}


def pages(manifest, series, **options):
    return firings(render(manifest), series, **options).named(PAGE)


@pytest.mark.parametrize("page", [{}, OWN], ids=["default windows", "own windows"])
def test_an_error_series_that_first_appears_at_3000_pages_within_three_minutes(page):
    series = {GOOD: counter((80, 100)), BAD: ["_"] * 70 + [3000] * 11}
    (firing,) = pages(slo(alerting={"page": page}), series)
    assert 70 <= firing.first <= 73


@pytest.mark.parametrize("target", ["a new target", "a relabelled target"])
def test_an_old_error_counter_that_is_scraped_for_the_first_time_does_not(target):
    new = ',instance="b"' if target == "a new target" else ',instance="a",zone="z"'
    series = {
        GOOD: counter((80, 100)) if target == "a new target" else [*counter((69, 100)), "stale"],
        f'requests_total{{code="200"{new}}}': ["_"] * 70 + [10**6 + 100 * minute for minute in range(11)],
        f'requests_total{{code="500"{new}}}': ["_"] * 70 + [3000] * 11,
    }
    assert not pages(slo(), series)


def test_a_missed_scrape_is_no_birth_where_pods_share_an_address():
    series = {GOOD: counter((80, 100)), BAD: [3000] * 70 + ["stale", "_"] + [3000] * 9}
    assert not pages(slo(), series)


def test_a_written_range_that_cannot_hold_two_scrapes_is_lengthened():
    page = {"windows": [{"long": "1h", "short": "5m", "burnRate": 14.4}]}
    assert pages(slo(scrapeInterval="10m", alerting={"page": page}), requests((120, 0), (60, 1), step=600), step=600)


def test_own_windows_replace_the_default_ones_and_are_not_rescaled():
    assert not pages(slo(window="1d", alerting={"page": OWN}), requests((60, 0.04)))
    (firing,) = pages(slo(window="1d", alerting={"page": OWN}), requests((30, 0), (20, 0.1), (10, 0)))
    assert (firing.first, firing.last) == (pytest.approx(36, abs=1), pytest.approx(52, abs=1))


def test_for_holds_an_alert_back():
    series = requests((70, 0), (10, 1))
    assert pages(slo(alerting={"page": {"for": "4m"}}), series)[0].first == pages(slo(), series)[0].first + 4


def test_min_bad_events_counts_the_long_range():
    series = {GOOD: counter((90, 10)), BAD: counter((70, 0), (20, 1))}
    found = firings(render(slo(alerting={"page": {"minBadEvents": 15}, "ticket": {"minBadEvents": 1000}})), series)
    assert (found.one(PAGE).first, found.named(TICKET)) == (pytest.approx(85, abs=1), [])


@pytest.mark.parametrize("minutes", [5, 10])
def test_a_slowly_scraped_outage_pages_once_its_scrape_interval_is_set(minutes):
    series, step = requests((120, 0), (60, 1), step=60 * minutes), {"step": 60 * minutes}
    assert not pages(slo(), series, **step) or minutes == 5
    assert 120 < pages(slo(scrapeInterval=f"{minutes}m"), series, **step)[0].first <= 120 + 2 * minutes


def test_grouping_by_the_label_that_defines_errors_alerts_by_the_total():
    assert not pages(slo(groupBy=["code"]), requests((30, 0.0005)))
    (firing,) = pages(slo(groupBy=["code", "route"]), requests((10, 0.5), labels=',route="/"'))
    assert (firing.labels["route"], "code" in firing.labels) == ("/", False)


def test_a_latency_alert_speaks_of_slow_requests_and_names_the_threshold():
    rules = render(slo(indicator={"latency": {"histogram": "took_seconds", "threshold": "300ms"}}))
    assert (rules.count("Requests slower than 300ms come"), "Errors" in rules) == (2, False)


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        (
            {"alerting": {"page": {"windows": [{"long": "5m", "short": "1h", "burnRate": 2}]}}},
            "windows[0].short: is longer",
        ),
        (
            {"target": 90, "alerting": {"page": {"windows": [{"long": "1h", "short": "5m", "burnRate": 14.4}]}}},
            "only 10",
        ),
        ({"metricQuery": "up", "alerting": {"ticket": {"minBadEvents": 3}}}, "minBadEvents: metricQuery"),
    ],
)
def test_settings_that_cannot_work_are_mistakes(spec, said):
    done = run_command("validate", [slo(**spec)])
    assert (done.exit_code, said in done.output) == (1, True)
