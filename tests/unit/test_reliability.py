"""What doubt in the counts does to a verdict, a freeze and a composite."""

from decimal import Decimal

import pytest

from slo_operator.api.status import Reason, Status
from slo_operator.budget import Tally
from slo_operator.counting.bucket import Anomaly, Cause, DataQuality, merged
from slo_operator.figures import Outcome, assess, judge
from slo_operator.problems import SLIOutOfRange
from slo_operator.status import Facts, next_status
from slo_operator.times import Span
from tests.support.slos import condition, figures, objective, of_members, spec

# The budget is 1,000 bad events.
SLO = objective(spec("shop", policy={"freeze": {"below": 10, "selector": {"matchLabels": {}}}}))
WHOLE = objective(spec("", indicator={"composite": {"objectives": [{"name": "a"}, {"name": "b"}]}}))
ANOMALY = Anomaly(3600, Cause.JUMP, 'errors_total{pod="a"}')


def outcome(bad, fewer=0, more=0):
    quality = merged(DataQuality.of_doubt(ANOMALY, change, -change) for change in (-fewer, more) if change)
    budget, reliability = assess(SLO.target, Tally(bad, 10**6), quality, Decimal(1))
    return judge(figures(budget, Span(0, 7200), reliability=reliability), 7200)


def status(found, previous=None):
    return next_status(previous or Status(), Facts(found, 7200, SLO.spec, 1))[0]


@pytest.mark.parametrize(
    ("counts", "phase", "reliable", "readings"),
    [
        ((500,), "Compliant", "True", (None, None)),
        ((998, 0, 4), "Compliant", "True", (None, None)),
        ((500, 0, 5), "Compliant", "False", (49.5, 50)),
        ((998, 0, 5), "Pending", "False", (-0.3, 0.2)),
        ((1500, 600), "Pending", "False", (-50, 10)),
        ((1500, 400, 400), "Violated", "False", (-90, -10)),
    ],
)
def test_from_half_a_point_of_doubt_a_verdict_stands_only_if_every_reading_gives_it(counts, phase, reliable, readings):
    found = status(outcome(*counts)).to_wire()
    assert (found["phase"], condition(found, "DataReliable")["status"]) == (phase, reliable)
    assert (found["errorBudget"].get("lowest"), found["errorBudget"].get("highest")) == readings
    assert ("compliant" in found, condition(found)["reason"] == "UnreliableData") == (
        phase != "Pending",
        phase == "Pending",
    )


def test_the_message_names_the_series_and_the_time_and_outlasts_an_outage():
    held = status(Outcome(Reason.BACKEND_UNAVAILABLE, "It is down."), status(outcome(500, 100))).to_wire()
    assert 'errors_total{pod="a"} jumped at 1970-01-01T01:00:00Z' in condition(held, "DataReliable")["message"]
    assert held["errorBudget"] == {"remaining": 50, "lowest": 50, "highest": 60}


def test_doubt_neither_starts_a_freeze_nor_ends_one():
    found, frozen = None, []
    for counts in [(950, 100), (950, 10), (500, 0, 450), (500, 0, 100)]:
        found = status(outcome(*counts), found)
        frozen.append(found.policy.frozen)
    assert frozen == [False, True, True, False]


@pytest.mark.parametrize(
    ("other", "reason"), [(0, Reason.TARGET_MET), (700, Reason.UNRELIABLE_DATA), (1200, Reason.TARGET_MISSED)]
)
def test_a_composite_weighs_its_members_doubt(other, reason):
    found = of_members(WHOLE, a=outcome(900, 0, 600), b=outcome(other))
    assert found.reason is reason
    assert found.figures.reliability.best.remaining - found.figures.reliability.worst.remaining == Decimal("0.3")


def test_a_little_doubt_does_not_excuse_swapped_sides():
    with pytest.raises(SLIOutOfRange):
        assess(SLO.target, Tally(-5000, 1000), DataQuality.of_doubt(ANOMALY, 10, 0), Decimal(1))


def test_a_slice_that_is_neither_0_nor_1_gives_no_verdict():
    quality = DataQuality(doubt=Anomaly(0, Cause.OUT_OF_RANGE, ""))
    with pytest.raises(SLIOutOfRange, match="bool"):
        assess(SLO.target, Tally(0, 1000), quality, Decimal(1))
