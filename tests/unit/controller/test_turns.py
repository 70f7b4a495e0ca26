"""Which turn an SLO gets while many others backfill."""

import asyncio
import math
import time
from dataclasses import replace
from unittest.mock import Mock

import pytest

from slo_operator.api.status import Phase, Reason
from slo_operator.controller import evaluation
from slo_operator.controller.reconcile import next_reconcile
from slo_operator.workqueue import Priority, Workers
from tests.support.memory_cluster import KEY, MemoryCluster
from tests.support.shop import SPEC, Shop
from tests.support.slos import objective, spec


@pytest.fixture
def shop(monkeypatch):
    """Its SLO is new, and has not had a turn."""
    shop = Shop(monkeypatch)
    shop.cluster = MemoryCluster()
    shop.cluster.write_slo(SPEC | {"evaluationInterval": "1s"})
    shop.leadership = shop.cluster.start_operator(shop)
    return shop


def turn(shop):
    return asyncio.run(shop.leadership.work(KEY))


def begin_backfill(shop, monkeypatch):
    monkeypatch.setattr(evaluation, "HISTORY_SECONDS", -1)
    while not shop.cluster.slo.get("status", {}).get("backfillProgress"):
        turn(shop)


def test_with_past_periods_left_to_close_it_is_still_evaluated_when_due(shop):
    while "errorBudget" not in shop.cluster.slo.get("status", {}):
        result = turn(shop)
    assert result.priority is Priority.BACKGROUND

    async def among_backfills():
        turns, again = [], asyncio.Event()

        async def work(key):
            if key != KEY:
                await asyncio.Event().wait()
            turns.append(time.monotonic())
            if len(turns) > 1:
                again.set()
            return result

        workers = Workers(work, 4, lambda _: "")
        for number in range(10):
            workers.add(number, Priority.BACKGROUND)
        workers.add(KEY, Priority.ROUTINE)
        workers.start()
        try:
            await asyncio.wait_for(again.wait(), 5)
        finally:
            await workers.stop(0)

    asyncio.run(among_backfills())


def test_after_a_restart_a_backfill_waits_for_a_background_turn(shop, monkeypatch):
    begin_backfill(shop, monkeypatch)
    shop.leadership, before = shop.cluster.start_operator(shop), shop.cluster.slo["status"]
    with monkeypatch.context() as patch:
        patch.setattr(evaluation, "evaluate_objective", Mock(side_effect=AssertionError("It was evaluated.")))
        assert turn(shop).priority is Priority.BACKGROUND
    assert shop.cluster.slo["status"] == before
    asyncio.run(shop.cluster.settle(shop.leadership))
    assert shop.cluster.slo["status"]["phase"] == Phase.COMPLIANT


def test_news_of_its_rules_does_not_put_a_backfill_among_those_that_are_due(shop, monkeypatch):
    begin_backfill(shop, monkeypatch)
    rules, woken = shop.leadership.rules, []
    monkeypatch.setattr(rules, "_finding", Mock())
    monkeypatch.setattr(rules, "_wake", woken.append)
    rules._wake_those_with_news(shop.leadership.states)
    assert not woken
    asyncio.run(shop.cluster.settle(shop.leadership))
    rules._wake_those_with_news(shop.leadership.states)
    assert woken == [KEY]


def test_slos_of_the_same_total_are_due_together(shop):
    shop.cluster.write_slo(SPEC | {"evaluationInterval": "1h"})
    asyncio.run(shop.cluster.settle(shop.leadership))
    slo = shop.leadership.states.by_key[KEY]

    def wait(offset, job, **fields):
        accepted = replace(slo.compiled.result, objective=objective(spec(job, **fields)))
        other = replace(slo, offset=offset, compiled=replace(slo.compiled, result=accepted))
        return next_reconcile(other, Reason.TARGET_MET, math.inf).after

    assert wait(0, "cart") == pytest.approx(wait(30, "cart", target=90), abs=5)
    assert wait(0, "cart") != pytest.approx(wait(0, "search"), abs=5)
