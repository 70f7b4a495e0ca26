"""A status that parses only in part, as one that a later release wrote."""

import copy
import time
from types import SimpleNamespace

import pytest

from slo_operator.api import names
from slo_operator.kube.statuses import slo_status_in
from slo_operator.problems import BackendUnavailable
from slo_operator.status import why_not_current
from slo_operator.times import format_time, parse_time
from tests.support.memory_cluster import MemoryCluster
from tests.support.slos import condition

OPEN = {"start": "2026-03-05T00:00:00Z", "lowestSLI": 98.5}
CLOSED = {"start": "2026-03-01T00:00:00Z", "end": "2026-03-02T00:00:00Z", "lowestSLI": 97.0}
CONDITION = {"status": "True", "reason": "TargetMet", "lastTransitionTime": OPEN["start"], "observedGeneration": 1}
DAMAGE = [
    {"phase": "Degraded"},
    {"events": {"bad": "many", "total": 1000}},
    {"errorBudget": {}},
    {"groups": [7]},
    {"conditions": "none"},
    {"observedGeneration": "one"},
    {"validUntil": 12},
    {"ledgerKeys": ["new", {"key": "later"}, "old"]},
    {"violations": [OPEN, None, CLOSED]},
]


def stored(**changes):
    return {
        "phase": "Compliant",
        "compliant": True,
        "observedGeneration": 1,
        "errorBudget": {"remaining": 4.0},
        "validUntil": format_time(time.time() + 600),
        "violations": [OPEN, CLOSED],
        "policy": {"frozen": True},
        "ledgerKeys": ["new", "old"],
        "conditions": [CONDITION | {"type": kind} for kind in ("Ready", "Compliant")],
    } | changes


def past_of(status):
    return status["violations"], status["policy"], status["ledgerKeys"]


def test_a_status_that_parses_is_current():
    assert why_not_current(slo_status_in({"status": stored()}), 1, time.time(), is_deleting=False) is None


@pytest.mark.parametrize("damage", DAMAGE, ids=lambda damage: next(iter(damage)))
def test_one_bad_field_costs_the_verdict_and_nothing_of_the_past(damage):
    raw = {"status": stored(**damage)}
    untouched = copy.deepcopy(raw)
    status = slo_status_in(raw)
    assert past_of(status.to_wire()) == past_of(stored())
    assert (status.compliant, status.observed_generation) == (None, 1)
    assert why_not_current(status, 1, time.time(), is_deleting=False).state == "Pending"
    assert raw == untouched


def test_a_bad_condition_leaves_the_others_and_the_doubt_says_why():
    conditions = [CONDITION | {"type": "Burning", "status": "Maybe"}, *stored()["conditions"]]
    status = slo_status_in({"status": stored(conditions=conditions)})
    assert [(c.type, c.status) for c in status.conditions] == [("Ready", "True"), ("Compliant", "Unknown")]
    assert status.error_budget.remaining == 4
    assert "cannot be read" in why_not_current(status, 1, time.time(), is_deleting=False).message


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        ({"lowestSLI": "low"}, {"start": CLOSED["start"], "end": CLOSED["end"]}),
        ({"end": 5}, CLOSED | {"end": OPEN["start"]}),
        ({"start": None}, CLOSED | {"start": CLOSED["end"]}),
    ],
)
def test_a_violation_with_a_bad_field_stays_and_stays_closed(damage, kept):
    status = slo_status_in({"status": stored(violations=[OPEN, CLOSED | damage])})
    assert status.to_wire()["violations"] == [OPEN, kept]


def test_a_status_that_is_no_object_is_pending():
    assert slo_status_in({"status": ["Compliant"]}).phase == "Pending"


@pytest.mark.parametrize("damage", DAMAGE, ids=lambda damage: next(iter(damage)))
async def test_a_reconcile_without_a_backend_writes_the_violations_and_the_freeze_back(damage):
    async def unavailable(*_, **__):
        raise BackendUnavailable("It is down.")

    cluster = MemoryCluster()
    freeze = {"below": 10, "selector": {"matchLabels": {"app": "checkout"}}}
    cluster.write_slo({"target": 99, "metricQuery": "vector(1)", "policy": {"freeze": freeze}})
    cluster.put(names.SLO, cluster.slo | {"status": stored(**damage)})
    leadership = cluster.start_operator(SimpleNamespace(instant=unavailable, ranged=unavailable))

    await cluster.settle(leadership)

    status = cluster.slo["status"]
    assert (status["phase"], condition(status)["reason"]) == ("Error", "BackendUnavailable")
    assert past_of(status) == past_of(stored())
    assert parse_time(status["validUntil"]) > time.time()
