"""What the rules alone make of series that are not those of a plain, steady service."""

import json

import pytest

from tests.support.promtool import (
    ABSENT,
    NO_TRAFFIC,
    PAGE,
    answer,
    counter,
    firings,
    render,
    requests,
    run_command,
    slo,
)

GOOD, BAD = 'requests_total{code="200"}', 'requests_total{code="500"}'
LATENCY = {"latency": {"histogram": "took_seconds", "threshold": "1s"}}


def with_a_dip(samples, minute, start=5_000_000):
    samples = [start + sample for sample in samples]
    return [*samples[:minute], samples[minute - 1] - 3, *samples[minute + 1 :]]


def test_a_sample_just_under_the_last_does_not_hide_a_later_outage():
    good = with_a_dip(counter((70, 600), (6, 0)), 60)
    series = {GOOD: good, BAD: counter((70, 0), (6, 600)), 'took_seconds_bucket{le="1"}': good}
    series["took_seconds_count"] = with_a_dip(counter((76, 600)), 60)
    pages = firings(render(slo(), slo("latency", indicator=LATENCY)), series).named(PAGE)
    assert {page.labels["slo"]: page.first for page in pages} == pytest.approx({"api": 72, "latency": 72}, abs=1)


def test_such_a_sample_of_the_errors_pages_nobody():
    assert firings(render(slo()), {GOOD: counter((40, 600)), BAD: with_a_dip(counter((40, 0)), 30, 9000)}) == []


def test_errors_before_and_after_a_real_restart_all_count():
    series = {GOOD: counter((20, 600)), BAD: counter((15, 100)) + counter((5, 100))[1:]}
    ((_, ratio),) = answer(render(slo()), series, 'slo:errors:ratio{slo_range="1h"}', 1200)
    assert ratio == pytest.approx(1 / 7)


def test_rules_read_as_far_back_as_the_samples_are_late(tmp_path):
    config = tmp_path / "config.json"
    config.write_text(json.dumps({"datasources": {"default": {"url": "http://prometheus", "queryDelay": "8m"}}}))
    query = '1 - sum(rate(requests_total{code="500"}[{{window}}])) / sum(rate(requests_total[{{window}}]))'
    rules = render(slo(), slo("query", metricQuery=query), flags=["--config", config])
    # At minute 33 the ruler has the samples up to minute 25.
    found = firings(rules, requests((20, 0), (5, 1)), minutes=33)
    assert ([page.first for page in found.named(PAGE)], found.named(ABSENT)) == ([30, 30], [])


@pytest.mark.parametrize(
    ("phases", "minutes"),
    [
        ([(60, 600), (30, 0), (5, 600)], (70, 90)),
        ([(20, 600), (15, 0), (40, 600), (20, 0), (5, 600)], None),
        ([(20, 600), (15, 0), (40, 600), (40, 0)], (106, 115)),
        ([(60, 1), (30, 0)], None),
    ],
    ids=["busy", "has such lulls", "a far longer lull", "thin"],
)
def test_traffic_that_stops_is_reported_unless_such_a_lull_is_usual(phases, minutes):
    found = [(f.labels["alertname"], (f.first, f.last)) for f in firings(render(slo()), {GOOD: counter(*phases)})]
    assert found == ([(NO_TRAFFIC, pytest.approx(minutes, abs=2))] if minutes else [])


@pytest.mark.parametrize("side", ["errors", "good"])
@pytest.mark.parametrize("unlabelled", ["part_total", "all_total"])
def test_the_total_pages_when_one_side_lacks_the_group_label(side, unlabelled):
    part = [(10, 0), (5, 600)] if side == "errors" else [(10, 600), (5, 0)]
    series = {}
    for name, phases in {"part_total": part, "all_total": [(15, 600)]}.items():
        halves = {f'{name}{{route="{route}"}}': [n / 2 for n in counter(*phases)] for route in "ab"}
        series |= {name: counter(*phases)} if name == unlabelled else halves
    indicator = {"ratio": {side: "part_total", "total": "all_total"}}
    page = firings(render(slo(groupBy=["route"], indicator=indicator, alerting={"minEvents": 9})), series).one(PAGE)
    assert (page.first, "route" in page.labels) == (11, False)


def test_a_composite_says_that_a_member_has_no_data():
    def composite(name, *members):
        return slo(name, indicator={"composite": {"objectives": [{"name": member} for member in members]}})

    rules = render(slo(), composite("whole", "api"), composite("blind", "api", "missing"))
    assert firings(rules, requests((12, 0))).one(ABSENT).labels["slo"] == "blind"


def test_an_exported_label_reaches_the_alerts_unless_the_spec_sets_it():
    labels = {"team": "pay", "app.kubernetes.io/part-of": "shop", "tier": "1", "severity": "low"}
    slos = slo(labels=labels), slo("own", labels=labels, alerting={"labels": {"team": "core"}})
    rules = render(*slos, flags=["--export-labels", "team,app.kubernetes.io/part-of,severity"])
    pages = {page.labels["slo"]: page.labels for page in firings(rules, requests((3, 1))).named(PAGE)}
    shown = ("team", "app_kubernetes_io_part_of", "tier", "severity")
    assert [pages["api"].get(name) for name in shown] == ["pay", "shop", None, "critical"]
    assert pages["own"]["team"] == "core"


@pytest.mark.parametrize(
    ("alerting", "flags", "said"),
    [
        ({}, [], "only with --export-labels team"),
        ({"labels": {"team": "core"}}, ["--export-labels", "team"], "the page has team=core"),
        ({}, ["--export-labels", "team"], None),
        ({"labels": {"team": "pay"}}, [], None),
    ],
)
def test_validate_warns_of_a_team_that_would_not_get_the_page(alerting, flags, said):
    done = run_command("validate", [slo(labels={"team": "pay"}, alerting=alerting)], *flags)
    assert done.exit_code == 0
    assert said in done.output if said else "team" not in done.output
