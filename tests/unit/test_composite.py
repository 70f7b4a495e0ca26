from decimal import Decimal

import pytest

from slo_operator.api.status import Reason
from slo_operator.budget import Budget, Target
from slo_operator.figures import judge
from slo_operator.times import Span
from tests.support.slos import figures, objective, of_members, spec

WHOLE = objective(spec("", target=99.5, indicator={"composite": {"objectives": [{"name": "a"}, {"name": "b"}]}}))


def member(error_ratio="0", coverage=1, blind_for=None):
    return judge(figures(Budget(Target.of(99.9), Decimal(error_ratio)), Span(0, 1), coverage=coverage), 1, blind_for)


def combined(**members):
    return of_members(WHOLE, **members)


@pytest.mark.parametrize(
    ("error_ratio", "reason"),
    [("0", Reason.MEMBER_UNKNOWN), ("0.002", Reason.MEMBER_UNKNOWN), ("0.02", Reason.TARGET_MISSED)],
)
def test_a_member_whose_series_have_stopped_never_leaves_the_composite_good(error_ratio, reason):
    outcome = combined(a=member(error_ratio, blind_for="10m"), b=member())
    assert (outcome.reason, outcome.is_blind) == (reason, reason is Reason.TARGET_MISSED)


@pytest.mark.parametrize("coverage", [0.4, None])
def test_its_coverage_is_that_of_the_member_that_is_least_known(coverage):
    assert combined(a=member(coverage=coverage), b=member()).figures.coverage == coverage
