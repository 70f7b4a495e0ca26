from decimal import Decimal

import pytest

from slo_operator.budget import Budget, Tally, Target
from slo_operator.counting.bucket import Bucket
from slo_operator.figures_more import exhaustion_in_period, exhaustion_while_rolling
from slo_operator.ledger.layout import Frontier, lay_out
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.past import WindowTotals
from slo_operator.spans import Span
from tests.support.slos import HOUR

TARGET = Target.of(99)
LAST_HOUR = WindowTotals(Tally(30, 1000), None, HOUR, HOUR, Tally(), 0)


@pytest.mark.parametrize(("hours_left", "expected"), [(10, 6 * HOUR), (5, None)])
def test_a_period_that_ends_first_never_runs_out(hours_left, expected):
    tally = Tally(20, 10_000)
    budget = Budget(TARGET, tally.error_ratio(), Decimal("0.5"))
    assert exhaustion_in_period(budget, tally, LAST_HOUR, Span(0, hours_left * HOUR)) == expected


def test_errors_that_leave_a_rolling_window_put_its_exhaustion_off():
    ledger, window, tally = Ledger(), Span(0, 10 * HOUR), Tally(70, 10_000)
    for hour, bad in zip(window.split(HOUR), [40, *[0] * 8, 30], strict=True):
        ledger.put(hour, Bucket(Tally(bad, 1000), HOUR, True, {}))
    layout = lay_out(window, [], Frontier(window.end, window.end))
    # 30 are left and 40 come back, at 30 an hour.
    found = exhaustion_while_rolling(Budget(TARGET, tally.error_ratio()), tally, LAST_HOUR, layout, ledger)
    assert found == pytest.approx(window.end + HOUR * 70 / 30, abs=1)
