"""The ledgers that the operator of 4bebf84 wrote open whole, and hold the true counts of their traffic."""

import json
from itertools import pairwise

import pytest

from slo_operator.kube.slos import StoredSLO
from slo_operator.record import objective_of
from slo_operator.times import Span
from tests.compat.released import stored_objects
from tests.compat.traffic_4bebf84 import at, checkout, search, true_counts
from tests.support.stored import ledger_in

HOUR, WEEK = 3600, 7 * 86_400
TRAFFIC = {"checkout": checkout, "search": search}
FIRST_HOUR = {"checkout": at("2026-11-26T20:00"), "search": at("2026-10-31T22:00")}
END = at("2026-12-26T19:00")
NOVEMBER = {
    "checkout": Span(at("2026-11-01"), at("2026-12-01")),
    "search": Span(at("2026-10-31T23:00"), at("2026-11-30T23:00")),
}
UPGRADE = Span(at("2026-11-28T02:20"), at("2026-11-28T04:40"))
PATCHING = [Span(start, start + 1800) for start in range(at("2026-11-01T02:15"), END, WEEK)]

each_slo = pytest.mark.parametrize("name", TRAFFIC)


def pages_of(name):
    return [ledger_in(raw) for raw in stored_objects("ledgers") if raw["spec"]["slo"] == name]


def hours_of(name):
    buckets = ((hour, page.get(hour)) for page in pages_of(name) for hour in page.span.split(HOUR))
    return {hour: bucket for hour, bucket in buckets if bucket and bucket.covered}


def counts(tally):
    return tally.bad, tally.total


@pytest.mark.parametrize("now", ["2026-12-26T19:55", "2036-01-01"])
@pytest.mark.parametrize(
    ("name", "events", "excluded", "sli", "budget_left", "coverage"),
    [
        # Its window began on 26 November. Of the days before, it read only the hours that maintenance cuts.
        ("checkout", (294, 963_954), (2_818, 47_038), 99.9695, 69.5, 13.86),
        ("search", (85_790, 17_249_790), (13_210, 129_210), 99.5026, 50.26, 100.0),
    ],
)
def test_the_closed_month_is_reported_with_the_true_counts(
    run_on_stored, now, name, events, excluded, sli, budget_left, coverage
):
    items = json.loads(run_on_stored("report", "--period", "2026-11", "-o", "json", now=now).stdout)["items"]
    (item,) = (item for item in items if item["metadata"]["name"] == name)
    status = item["status"]
    assert item["closed"]
    assert (status["events"]["bad"], status["events"]["total"]) == events
    assert (status["excluded"]["events"]["bad"], status["excluded"]["events"]["total"]) == excluded
    assert (status["currentSLI"], status["errorBudget"]["remaining"]) == (sli, budget_left)
    assert status["window"]["coverage"] == coverage


def test_the_stored_slos_still_count_in_the_same_ledgers():
    keys = {raw["metadata"]["name"]: objective_of(StoredSLO.of(raw)).ledger_key for raw in stored_objects("objectives")}
    assert keys == {"checkout": "5833690403d3", "search": "a9f591f2fc04"}


@each_slo
def test_every_hour_holds_its_true_counts(name):
    found = {hour: (counts(bucket.tally), bucket.covered) for hour, bucket in hours_of(name).items()}
    hours = Span(FIRST_HOUR[name], END).split(HOUR)
    true = {hour: (true_counts(TRAFFIC[name], hour.start, hour.end), HOUR) for hour in hours}
    if name == "search":
        # The first scrape, which found zeros, lies in the hour before the traffic.
        true[Span(FIRST_HOUR[name] - HOUR, FIRST_HOUR[name])] = ((0, 0), 300)
    assert found == true


def test_every_hour_and_part_holds_the_true_counts_of_each_group():
    (page,) = pages_of("checkout")
    buckets = hours_of("checkout") | page.parts
    assert (page.group_by, len(buckets)) == (("route",), 719 + 28)
    for span, bucket in buckets.items():
        true = {(route,): true_counts(checkout, span.start, span.end, route) for route in ("/cart", "/pay")}
        assert {group: counts(tally) for group, tally in bucket.groups.items()} == true, span


@each_slo
def test_the_hours_that_maintenance_cuts_hold_the_true_counts_of_their_parts(name):
    edges = {edge for span in (UPGRADE, *PATCHING) for edge in (span.start, span.end)}
    true = {}
    for hour in {edge - edge % HOUR for edge in edges}:
        for start, end in pairwise(sorted({hour, hour + HOUR} | {e for e in edges if hour < e < hour + HOUR})):
            true[Span(start, end)] = true_counts(TRAFFIC[name], start, end)
    assert {span: counts(part.tally) for page in pages_of(name) for span, part in page.parts.items()} == true


@pytest.mark.parametrize(
    ("name", "zone", "target", "earlier"),
    [
        ("checkout", "UTC", 99.9, []),
        ("search", "Europe/Berlin", 99, [Span(at("2026-09-30T22:00"), at("2026-10-31T23:00"))]),
    ],
)
def test_the_closed_periods_keep_their_terms(name, zone, target, earlier):
    periods = {span: period for page in pages_of(name) for span, period in page.periods.items()}
    assert set(periods) == {*earlier, NOVEMBER[name]}
    assert {(p.unit, p.time_zone, p.target.percent) for p in periods.values()} == {("month", zone, target)}
    assert {(found.span, found.name, found.reason) for found in periods[NOVEMBER[name]].exclusions} == {
        (UPGRADE, "upgrade", "Database upgrade"),
        *((span, "weekly", "Patching") for span in PATCHING[:5]),
    }


def test_the_open_violation_is_remembered():
    (page,) = pages_of("checkout")
    violations = [(found.start, found.end, found.lowest_sli) for found in page.violations.values()]
    assert violations == [(at("2026-12-26T19:53") + 47, None, 99.7964)]
