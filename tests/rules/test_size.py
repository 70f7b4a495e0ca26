"""An SLO's rules stay within what rulers take."""

import yaml

from tests.support.promtool import PAGE, answer, firings, render, requests, slo


def test_a_ratio_is_one_group_within_mimirs_twenty_rules_and_about_twelve_kilobytes():
    text = render(slo())
    (group,) = yaml.safe_load(text)["groups"]
    assert len(group["rules"]) == 17
    assert len(text) < 12_000


def test_every_range_goes_on_from_the_rates_that_the_rules_before_recorded():
    rules, series = render(slo()), requests((400, 0.01))
    ((labels, _),) = answer(rules, requests((3, 0)), "slo:events:rate", 120)
    earlier = f'{{slo_namespace="shop",slo="api",slo_indicator="{labels["slo_indicator"]}"}}'
    history = {"slo:events:rate": 100, "slo:bad_events:rate": 1, "slo:recording_start:timestamp_seconds": -3 * 86_400}
    series |= {name + earlier: ["_"] + [value] * 399 for name, value in history.items()}
    # These rules are first evaluated at the start and then at minute 400, so all between is the earlier rules'.
    found = answer(rules, series, '{__name__=~"slo:(errors:ratio|events:increase)"}', 24_000, evaluation=24_000)
    values = {(labels["__name__"], labels["slo_range"]): value for labels, value in found}
    minutes = {"5m": 5, "30m": 30, "1h": 60, "2h": 120, "6h": 360, "1d": 400, "3d": 400}
    for length, count in minutes.items():
        assert abs(values["slo:errors:ratio", length] - 0.01) < 1e-4
        assert abs(values["slo:events:increase", length] / (6000 * count) - 1) < 0.04


def test_the_pages_fastest_ranges_do_not_depend_on_the_rule_that_reads_days():
    file = yaml.safe_load(render(slo()))
    file["groups"][0]["rules"] = [rule for rule in file["groups"][0]["rules"] if "[3d]" not in rule["expr"]]
    assert firings(yaml.safe_dump(file), requests((70, 0), (5, 1))).one(PAGE).first <= 72
