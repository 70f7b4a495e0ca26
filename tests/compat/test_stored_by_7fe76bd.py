"""What the operator of 7fe76bd left in a cluster opens whole, and holds the true counts of its traffic."""

import json
import math
from fractions import Fraction

import pytest

from slo_operator.api.maintenance import MaintenanceWindow
from slo_operator.api.objective import ServiceLevelObjective
from tests.compat.released import stored_objects
from tests.compat.traffic_4bebf84 import FIRST_MINUTE, UPGRADE, at, checkout, search, true_counts
from tests.compat.traffic_7fe76bd import GLITCH, LATE_HOUR, jobs, payments, probes, replicas
from tests.support.stored import ledger_in

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

RELEASE = "7fe76bd"
HOUR, WEEK = 3600, 7 * 86_400
END = at("2026-12-30T10:00")
TRAFFIC = {
    "checkout": checkout,
    "orders": checkout,
    "payments": payments,
    "search": search,
    "jobs": jobs,
    "probes": probes,
    "uptime": probes,
}
NOVEMBER = range(at("2026-11-01"), at("2026-12-01"))
NOVEMBER_IN_BERLIN = range(at("2026-10-31T23:00"), at("2026-11-30T23:00"))
PLANNED = [UPGRADE, *(range(start, start + 1800) for start in range(at("2026-11-01T02:15"), NOVEMBER.stop, WEEK))]
# It was applied after November was closed, and selects only orders.
MIGRATION = range(at("2026-11-12T10:10"), at("2026-11-12T11:45"))


@pytest.fixture(scope="module")
def release():
    return RELEASE


def by_name(result):
    return {item["metadata"]["name"]: item for item in json.loads(result.stdout)["items"]}


def november(run_on_stored, **options):
    return by_name(run_on_stored("report", "--period", "2026-11", "-o", "json", **options))


def hours_of(run_on_stored, name):
    """Bad events, all events and seconds with data, by the start of each hour that has data."""
    rows = by_name(run_on_stored("history", f"slo/{name}", "-o", "json"))[name]["history"]
    return {at(row["start"][:-1]): (row["bad"], row["total"], row["covered"]) for row in rows if row["covered"]}


def true_events(traffic, spans, without=(), route=None):
    counts = [(1, span) for span in spans] + [(-1, span) for span in without]
    counts = [(sign, *true_counts(traffic, span.start, span.stop, route)) for sign, span in counts]
    return {"bad": sum(sign * bad for sign, bad, _ in counts), "total": sum(sign * total for sign, _, total in counts)}


def error_ratio(events):
    return Fraction(events["bad"], events["total"])


def true_figures(errors, target):
    left = 1 - errors / (1 - Fraction(str(target)) / 100)
    return {
        "currentSLI": math.floor((1 - errors) * 10**6) / 10**4,
        "errorBudget": {"remaining": math.floor(left * 10**4) / 100},
    }


def figures(status):
    return {field: status[field] for field in ("currentSLI", "errorBudget")}


@pytest.mark.parametrize("name", TRAFFIC)
def test_every_hour_holds_its_true_counts(run_on_stored, name):
    hours = range(FIRST_MINUTE if name == "orders" else NOVEMBER.start, END, HOUR)
    true = {hour: (*true_counts(TRAFFIC[name], hour, hour + HOUR), HOUR) for hour in hours}
    if name == "orders":
        # The first scrape, which found zeros, lies in the hour before the traffic.
        true[FIRST_MINUTE - HOUR] = (0, 0, 300)
    assert hours_of(run_on_stored, name) == true


def test_an_hour_of_time_slices_that_was_read_before_a_failing_series_arrived_is_stored_as_good(run_on_stored):
    """7fe76bd ranks it by 120 samples, its slices and its good ones. The true reading has 90, so it never wins."""
    assert true_counts(replicas, LATE_HOUR, LATE_HOUR + HOUR) == (30, 60)
    assert hours_of(run_on_stored, "replicas") == dict.fromkeys(range(END - 24 * HOUR, END, HOUR), (0, 60, HOUR))


@pytest.mark.parametrize("now", ["2026-12-30T10:20", "2036-01-01"])
@pytest.mark.parametrize("name", TRAFFIC)
def test_the_closed_month_is_reported_with_its_true_figures(run_on_stored, name, now):
    month, excluded = (NOVEMBER_IN_BERLIN, [*PLANNED, MIGRATION]) if name == "orders" else (NOVEMBER, PLANNED)
    target = {"checkout": 99.5, "orders": 99.5, "payments": 99.95}.get(name, 99)
    item, events = november(run_on_stored, now=now)[name], true_events(TRAFFIC[name], [month], excluded)
    status, window = item["status"], item["status"]["window"]
    assert (item["closed"], item["attainment"], status["target"]) == (True, "Met", target)
    assert (at(window["start"][:-1]), at(window["end"][:-1]), window["coverage"]) == (month.start, month.stop, 100)
    assert (status["events"], status["excluded"]["events"]) == (events, true_events(TRAFFIC[name], excluded))
    assert figures(status) == true_figures(error_ratio(events), target)


def test_each_group_has_its_true_figures_in_the_closed_month(run_on_stored):
    groups = november(run_on_stored)["checkout"]["status"]["groups"]
    assert {group["labels"]["route"]: figures(group) for group in groups} == {
        route: true_figures(error_ratio(true_events(checkout, [NOVEMBER], PLANNED, route)), 99.5)
        for route in ("/cart", "/pay")
    }


def test_the_composite_is_reported_as_the_weighted_mean_of_its_members(run_on_stored):
    heavy, light = (error_ratio(true_events(traffic, [NOVEMBER], PLANNED)) for traffic in (checkout, search))
    assert figures(november(run_on_stored)["storefront"]["status"]) == true_figures((3 * heavy + light) / 4, 99)


def test_the_amended_month_keeps_its_reason_and_its_first_figures(run_on_stored):
    items = november(run_on_stored)
    assert [name for name, item in items.items() if item.get("amendments")] == ["orders"]
    (amendment,) = items["orders"]["amendments"]
    assert (amendment["time"], amendment["reason"]) == ("2026-12-30T10:19:20Z", "Agreed downtime")
    before = true_events(checkout, [NOVEMBER_IN_BERLIN], PLANNED)
    assert (amendment["before"]["events"], figures(amendment["before"])) == (
        before,
        true_figures(error_ratio(before), 99.5),
    )


def test_the_hour_of_the_glitch_remembers_its_repair():
    (page,) = (ledger_in(raw) for raw in stored_objects("ledgers", release=RELEASE) if raw["spec"]["slo"] == "checkout")
    (quality,) = (found for hour in page.span.split(HOUR) if (found := page.get(hour).quality))
    assert (quality.repairs, quality.repair.time, quality.repair.cause) == (1, GLITCH + 30, "glitch")


def test_the_gate_is_closed_only_for_the_violated_slo(run_on_stored):
    result = run_on_stored("gate", "-o", "json")
    verdicts = {name: item["gate"]["verdict"] for name, item in by_name(result).items()}
    assert verdicts == dict.fromkeys([*TRAFFIC, "reachable", "replicas", "storefront"], "Open") | {"payments": "Closed"}
    assert result.exit_code == 1


def test_the_violated_slo_is_frozen_and_burning_with_an_open_violation(run_on_stored):
    overspent = ("gate", "payments", "--min-budget=-10")
    assert [run_on_stored(*overspent, *flags).exit_code for flags in ((), ("--not-burning",))] == [0, 1]
    status = by_name(run_on_stored(*overspent, "-o", "json"))["payments"]["status"]
    assert (status["phase"], status["policy"]) == ("Violated", {"frozen": True})
    assert status["violations"] == [{"start": "2026-12-30T10:18:31Z", "lowestSLI": 99.9491}]
    assert [cause["labels"] for cause in status["incident"]["causes"]] == [{"provider": "card"}]


@pytest.mark.parametrize(("file", "model"), [("objectives", ServiceLevelObjective), ("maintenance", MaintenanceWindow)])
def test_every_stored_status_parses_and_gives_back_the_same_wire_data(file, model):
    stored = stored_objects(file, release=RELEASE)
    assert [model.model_validate(raw).to_wire()["status"] for raw in stored] == [raw["status"] for raw in stored]
