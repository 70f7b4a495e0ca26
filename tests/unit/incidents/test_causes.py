import random

import pytest

from slo_operator.backend import Series
from slo_operator.budget import Tally
from slo_operator.incidents.cause_search import CauseSearch
from slo_operator.incidents.causes import find_causes
from slo_operator.incidents.explanation import causes_by_member
from slo_operator.problems import NoFigures
from slo_operator.times import Span
from tests.support.incident_simulator import KINDS, counts_by_series, plant
from tests.support.slos import objective, spec

NAMES = ("pod", "instance", "zone", "version", "route", "method")


def found_and_planted(kind, seed):
    chance = random.Random(f"{kind} {seed}")
    planted = plant(kind, chance, 0, minutes := chance.randint(10, 90))
    during, calm = (
        {labels: Tally(*own) for labels, own in counts_by_series(chance, one, minutes)} for one in (planted, None)
    )
    return [cause.labels for cause in find_causes(during, calm, NAMES)], [labels for labels, _ in planted.causes]


@pytest.mark.parametrize("kind", KINDS)
def test_exactly_the_planted_causes_are_named_in_their_order(kind):
    misses = [pair for seed in range(20) if (pair := found_and_planted(kind, seed))[0] != pair[1]]
    assert len(misses) <= 1, misses


def test_when_everything_fails_alike_nothing_is_named():
    assert [found_and_planted("everything", seed)[0] for seed in range(10)] == [[]] * 10


def pods(**bad):
    """Three pods in each of three zones."""
    names = [f"{zone}{number}" for zone in "abc" for number in range(3)]
    return {(("pod", name), ("zone", name[0])): Tally(bad.get(name, 0), 10_000) for name in names}


def named(during):
    return [(cause.labels, cause.share, cause.traffic_share) for cause in find_causes(during, pods(), ("pod", "zone"))]


def test_a_zone_is_named_for_all_its_pods_also_if_they_fail_unevenly():
    assert named(pods(b0=900, b1=1000, b2=1400)) == [({"zone": "b"}, 100, 33.3)]


def test_two_pods_of_one_zone_are_not_the_zone():
    assert named(pods(b0=600, b1=400)) == [({"pod": "b0"}, 60, 11.1), ({"pod": "b1"}, 40, 11.1)]


def test_a_handful_of_errors_proves_nothing():
    assert named(pods(a0=2)) == named(pods(a0=2, a1=1, c0=1)) == []


def test_a_composites_members_are_causes_unless_all_fail_alike():
    weights = {"api": 0.75, "web": 0.25}
    assert [(c.labels, c.share, c.traffic_share) for c in causes_by_member({"api": 0.2, "web": 9.8}, weights)] == [
        ({"slo": "web"}, 98, 25)
    ]
    assert causes_by_member({"api": 7, "web": 3}, weights) == []


def causes_of(during, before):
    return [cause.labels for cause in find_causes(during, before, ("pod", "zone"), allowed=0.001)]


def test_a_cause_that_was_already_burning_in_the_hours_before_is_named():
    assert causes_of(pods(a0=510, b1=3), pods(a0=500, c2=4)) == [{"pod": "a0"}]
    assert causes_of(pods(a0=510, b1=400), pods(a0=500)) == [{"pod": "b1"}]


def test_when_every_failure_rate_is_multiplied_alike_the_flaky_one_is_no_cause():
    usual = {dict(labels)["pod"]: 6 for labels in pods()} | {"a0": 300}
    assert causes_of(pods(**{pod: 8 * bad for pod, bad in usual.items()}), pods(**usual)) == []
    assert causes_of(pods(**usual | {"a0": 2400}), pods(**usual)) == [{"pod": "a0"}]


def test_a_small_series_that_always_fails_is_no_cause():
    flaky = {(("pod", "d0"), ("zone", "d")): Tally(20, 100)}
    assert causes_of(pods(b1=60) | flaky, pods() | flaky) == [{"pod": "b1"}]


class OneSeries:
    """A backend that gives this for every query."""

    def __init__(self, *answer):
        self.answer = list(answer)

    async def instant(self, query, time):
        return self.answer


@pytest.mark.parametrize(
    ("backend", "only", "why"),
    [(OneSeries(), (), "no series"), (OneSeries(Series({}, [(0, 1)])), ("rout",), "--by rout")],
)
async def test_with_nothing_to_search_the_causes_are_unknown_and_not_none(backend, only, why):
    with pytest.raises(NoFigures, match=why):
        await CauseSearch(backend, objective(spec("shop")).indicator.events, 120, only).causes(Span(90_000, 93_600))


def test_a_broad_cause_is_found_beside_a_narrow_one():
    during = {
        (("method", method), ("route", f"/{route}")): Tally(
            total * (0.2 * (route == 0) + 0.007 * (method == "GET")), total
        )
        for route in range(10)
        for method, total in (("GET", 60_000), ("POST", 40_000))
    }
    assert [cause.labels for cause in find_causes(during, {}, ("method", "route"))] == [
        {"route": "/0"},
        {"method": "GET"},
    ]
