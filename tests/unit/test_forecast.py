from zoneinfo import ZoneInfo

import pytest

from slo_operator.budget import Tally, Target
from slo_operator.figures import Terms, figures_of
from slo_operator.ledger.past import Past
from slo_operator.spending import exhaustion
from slo_operator.times import Span
from tests.support.slos import HOUR
from tests.support.stored import hourly_ledger

LAST_HOUR = Tally(30, 1000)


def of_ten_hours(errors, end, **terms):
    past = Past.of_hours(hourly_ledger(0, 10 * HOUR, lambda hour: errors[hour // HOUR]), 10 * HOUR)
    return figures_of(past, Terms(Span(0, end), ZoneInfo("UTC"), Target.of(99), **terms))


@pytest.mark.parametrize(("hours_left", "expected"), [(10, 16 * HOUR), (3, None)])
def test_a_period_that_ends_first_never_runs_out(hours_left, expected):
    assert exhaustion(of_ten_hours([2] * 10, (10 + hours_left) * HOUR), LAST_HOUR, HOUR) == expected


def test_errors_that_leave_a_rolling_window_put_its_exhaustion_off():
    # 30 are left and 40 come back, at 30 an hour.
    found = exhaustion(of_ten_hours([40, *[0] * 8, 30], 10 * HOUR, is_rolling=True), LAST_HOUR, HOUR)
    assert found == pytest.approx(10 * HOUR + HOUR * 70 / 30, abs=1)
