from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from slo_operator.budget import Budget, Tally, Target, error_ratio_of_sli
from slo_operator.problems import SLIOutOfRange
from slo_operator.times import Span, format_time, parse_time
from slo_operator.windows import CalendarWindow, RollingWindow
from tests.support.slos import maintenance


@pytest.mark.parametrize("written", [99.99, 0.9999])
def test_a_ratio_and_a_percentage_are_the_same_exact_target(written):
    target = Target.of(written)
    assert (target.allowed, target.percent, str(target)) == (Decimal("0.0001"), 99.99, "99.99%")


def test_one_event_too_many_misses_the_target_and_is_not_rounded_away():
    budget = Budget(Target.of(99.9), Tally(1_000_001, 10**9).error_ratio())
    assert (budget.met, budget.sli_percent, budget.remaining_percent) == (False, 99.8999, -0.01)


def test_an_sli_with_errors_is_never_shown_as_100():
    assert Budget(Target.of(99.99999), Tally(1, 10**10).error_ratio()).sli_percent == 99.9999999


def test_float_noise_in_a_query_does_not_miss_the_target():
    assert Budget(Target.of(0.3), error_ratio_of_sli(1 - 0.7 - 1e-16)).remaining == 0


@pytest.mark.parametrize("seconds", [60, 3600, 30_000, 86_400, 360_000, 30 * 86_400])
def test_rounding_moves_the_start_of_a_window_by_under_one_percent(seconds):
    for now in range(1_700_000_000, 1_700_007_200, 97):
        assert abs(RollingWindow(seconds).period(now).seconds - seconds) < seconds / 100


@pytest.mark.parametrize(
    ("unit", "zone", "now", "start", "end"),
    [
        ("month", "Europe/Berlin", "2026-03-15T00:00:00Z", "2026-02-28T23:00:00Z", "2026-03-31T22:00:00Z"),
        ("month", "UTC", "2026-12-01T00:00:00Z", "2026-11-01T00:00:00Z", "2026-12-01T00:00:00Z"),
        ("week", "Asia/Kathmandu", "2026-01-01T00:00:00Z", "2025-12-28T18:15:00Z", "2026-01-04T18:15:00Z"),
        ("quarter", "America/New_York", "2026-12-31T23:00:00Z", "2026-10-01T04:00:00Z", "2027-01-01T05:00:00Z"),
    ],
)
def test_a_calendar_period_runs_from_local_midnight_to_local_midnight(unit, zone, now, start, end):
    assert tuple(map(format_time, CalendarWindow(unit, ZoneInfo(zone)).period(int(parse_time(now))))) == (start, end)


def test_a_schedule_keeps_its_local_time_across_daylight_saving():
    window = maintenance(start="2026-10-17T00:00:00Z", schedule="0 4 * * SUN", duration="90m", timeZone="Europe/Berlin")
    spans = window.spans(Span(0, int(parse_time("2026-10-26T00:00:00Z"))))
    assert [(format_time(span.start), span.seconds) for span in spans] == [
        ("2026-10-18T02:00:00Z", 5400),
        ("2026-10-25T03:00:00Z", 5400),
    ]


@pytest.mark.parametrize(
    ("operator", "values", "selected"),
    [("In", ["a"], "a"), ("NotIn", ["a"], "b-"), ("Exists", None, "ab"), ("DoesNotExist", None, "-")],
)
def test_a_window_selects_as_kubernetes_does(operator, values, selected):
    selector = {"matchExpressions": [{"key": "team", "operator": operator, "values": values}]}
    window = maintenance(selector=selector, start="2026-01-01T00:00:00Z", end="2026-01-02T00:00:00Z")
    labels = {"a": {"team": "a"}, "b": {"team": "b"}, "-": {}}
    assert "".join(name for name in labels if window.selects("default", labels[name])) == selected
    assert not window.selects("other", labels[selected[0]])


def test_a_budget_that_is_spent_to_the_last_event_is_met():
    budget = Budget(Target.of(99.9), Tally(1, 1000).error_ratio())
    assert (budget.met, budget.remaining_percent) == (True, 0)


def test_early_in_a_period_errors_are_set_against_the_whole_periods_budget():
    assert Budget(Target.of(99), Decimal("0.02"), elapsed=Decimal("0.25")).remaining_percent == 50


def test_errors_without_a_total_are_not_taken_for_idle_time():
    with pytest.raises(SLIOutOfRange, match="errors but the total is 0"):
        Tally(5, 0).error_ratio()
