import json

import pytest

from slo_operator.demo.sandbox import Prometheus
from slo_operator.times import parse_time
from tests.support.promtool import firings, planned, render, requests, run_command, slo

ORIGIN, MINUTES = 1_700_006_400, 400
# An outage, a planned one, a slow burn, and a burn that only the second pair pages for.
PAY = (60, 0), (5, 1), (55, 0), (20, 1), (60, 0), (90, 0.008), (60, 0), (50, 0.02)
SERIES = requests(*PAY, labels=',route="/pay"') | requests((MINUTES, 0), labels=',route="/"')
SHARE = '(sum(rate(requests_total{code="500"}[{{window}}])) or vector(0)) / sum(rate(requests_total[{{window}}]))'
SLOS = [
    slo("routes", window="7d", groupBy=["route"], labels={"planned": "yes"}),
    slo("query", window="7d", metricQuery=f"1 - {SHARE}"),
    slo("both", window="7d", indicator={"composite": {"objectives": [{"name": "routes"}, {"name": "query"}]}}),
]
SELECTOR = {"matchLabels": {"planned": "yes"}}


@pytest.fixture(scope="module")
def backtest():
    def history():
        for name, samples in SERIES.items():
            if points := [(ORIGIN + 60 * minute, value) for minute, value in enumerate(samples) if value != "_"]:
                yield name, *zip(*points, strict=True)

    def run(manifests, *flags, first=0):
        span = "--from", ORIGIN + first * 60, "--to", ORIGIN + MINUTES * 60
        return run_command("backtest", manifests, "--prometheus-url", prometheus.url, *span, *flags)

    with Prometheus(history=history(), retention="100y") as prometheus:
        yield run


def items(result):
    assert result.exit_code == 0, result.output
    return {item["metadata"]["name"]: item for item in json.loads(result.stdout)["items"]}


def test_its_alerts_are_those_of_the_rendered_rules_to_within_two_minutes(backtest):
    expected = {}
    for firing in firings(render(*SLOS, planned(120, 140, selector=SELECTOR)), SERIES):
        key = firing.labels["slo"], firing.labels["alertname"], firing.labels.get("route")
        edges = set(firing.minutes) ^ {minute + 1 for minute in firing.minutes}
        expected[key] = sorted(edges - {MINUTES + 1})
    found = {}
    for name, item in items(backtest([*SLOS, planned(120, 140, ORIGIN, selector=SELECTOR)], "-o", "json")).items():
        for alert in item["backtest"]["alerts"]:
            edges = [(parse_time(time) - ORIGIN) / 60 for time in (alert["start"], alert["end"]) if time]
            found.setdefault((name, alert["alertname"], alert["labels"].get("route")), []).extend(edges)
    assert len(expected) == 6
    assert found == {key: pytest.approx(edges, abs=2) for key, edges in expected.items()}


def test_an_slos_own_windows_for_and_min_bad_events_are_replayed_too(backtest):
    page = {"windows": [{"long": "20m", "short": "4m", "burnRate": 3}], "for": "6m", "minBadEvents": 2000}
    own = slo(window="7d", alerting={"page": page, "ticket": {"enabled": False}})
    (firing,) = firings(render(own), SERIES)
    starts = [minute for minute in firing.minutes if minute - 1 not in firing.minutes]
    found = [
        (parse_time(alert["start"]) - ORIGIN) / 60
        for alert in items(backtest([own], "-o", "json"))["api"]["backtest"]["alerts"]
    ]
    assert (len(starts), found) == (3, pytest.approx(starts, abs=2))


def test_it_counts_the_span_to_the_event_and_names_the_tightest_round_target(backtest):
    item = items(backtest([slo()], "-o", "json", first=200))["api"]
    assert item["status"]["events"] == {"bad": 90 * 48 + 50 * 120, "total": 200 * 12_000}
    assert item["backtest"]["burnDown"][-1]["remaining"] == item["status"]["errorBudget"]["remaining"] == -330
    assert item["backtest"]["tightestTarget"] == 99.5


def test_the_tightest_target_holds_in_every_window_of_a_longer_span(backtest):
    assert items(backtest([slo(window="1h")], "-o", "json", first=200))["api"]["backtest"]["tightestTarget"] == 99


def test_the_terminal_shows_figures_a_burn_down_and_each_alert(backtest):
    text = backtest([slo(target=95, window="1d")]).stdout
    assert "Budget left      33.2% (met)" in text
    assert "100% |█" in text
    assert text.count("\npage ") == text.count("\nticket ") == 1


def test_an_slo_without_data_cannot_be_told_and_the_others_are_still_shown(backtest):
    result = backtest([slo("typo", indicator={"boolGauge": {"metric": "nothing"}}), slo()])
    assert result.exit_code == 3
    assert "NoData" in result.stdout
    assert "Tightest target  95%" in result.stdout


def test_a_query_that_knows_only_the_present_is_not_passed_off_as_history(backtest):
    result = backtest([slo(metricQuery="vector(1)")])
    assert (result.exit_code, "has no past" in result.stdout) == (3, True)
