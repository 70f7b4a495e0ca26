from collections import Counter
from decimal import Decimal
from itertools import pairwise

import pytest

from slo_operator.api.status import Reason, Status
from slo_operator.budget import Budget
from slo_operator.figures import Outcome, judge
from slo_operator.status import Facts, is_worth_writing, next_status
from slo_operator.times import Span
from tests.support.slos import figures, objective, spec

SLO = objective(
    spec("shop", evaluationInterval="1m", policy={"freeze": {"below": 10, "selector": {"matchLabels": {}}}})
)
OUTAGE = Outcome(Reason.BACKEND_UNAVAILABLE, "It is down.")
NEW = Status()


def after(previous, found, now=1000, generation=1):
    """`found` is an outcome, or the percentage of the budget that is left."""
    if not isinstance(found, Outcome):
        error_ratio = (100 - Decimal(str(found))) / 100 * SLO.target.allowed
        found = judge(figures(Budget(SLO.target, error_ratio), Span(0, now)), now)
    return next_status(previous, Facts(found, now, SLO.spec, generation))[0]


@pytest.mark.parametrize(
    ("found", "later", "is_written"),
    [(50, 599, False), (49.91, 60, False), (49.9, 60, True), (50, 600, True), (OUTAGE, 60, True)],
)
def test_a_status_is_written_for_a_tenth_of_a_point_a_condition_or_ten_minutes(found, later, is_written):
    stored = after(NEW, 50)
    assert is_worth_writing(stored, after(stored, found, 1000 + later), turn=400 / 600) == is_written


def test_statuses_that_were_written_together_spread_over_the_ten_minutes():
    def writes(turn):
        stored, times = after(NEW, 50, 0), [0]
        for now in range(60, 3600, 60):
            if is_worth_writing(stored, status := after(stored, 50, now), turn):
                stored, times = status, [*times, now]
        return times

    fleet = [writes(number / 100) for number in range(100)]
    assert all(300 <= later - earlier <= 600 for times in fleet for earlier, later in pairwise(times))
    assert {times[-1] - times[-2] for times in fleet} == {600}
    assert set(Counter(times[-1] for times in fleet).values()) == {10}


def test_an_error_keeps_the_figures_of_this_spec_only():
    good = after(NEW, 50)
    failed = after(good, OUTAGE, 1200)
    assert (failed.error_budget, failed.last_evaluation_time) == (good.error_budget, good.last_evaluation_time)
    assert after(good, OUTAGE, 1200, generation=2).error_budget is None


def test_a_freeze_does_not_flap_at_its_threshold():
    status, frozen = NEW, []
    for left in (10, 9.99, 10.01, 9.99, 10.9, 11, 10.5):
        status = after(status, left)
        frozen.append(status.policy.frozen)
    assert frozen == [False, True, True, True, True, False, False]


@pytest.mark.parametrize("blindness", [OUTAGE, Outcome(Reason.NO_DATA, "Nothing.", 1100)])
@pytest.mark.parametrize("generation", [1, 2])
def test_a_freeze_outlasts_an_outage_until_its_figures_are_stale(blindness, generation):
    held = after(after(after(NEW, 5), blindness, 1100, generation), blindness, 1899, generation)
    assert (held.policy.frozen, after(held, blindness, 1901, generation).policy.frozen) == (True, False)


def test_only_the_newest_ten_violations_are_kept_each_with_its_lowest_sli():
    status = NEW
    for number in range(1, 13):
        for left in (-10, -100 * number, -20, 50):
            status = after(status, left, 1000 * number)
    assert [violation.lowest_sli for violation in status.violations] == pytest.approx(
        [99.9 - n / 10 for n in range(12, 2, -1)]
    )
