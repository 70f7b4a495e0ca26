import asyncio
import gc
import sys
import weakref

import pytest

from slo_operator import memory


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
async def hours_pass(monkeypatch):
    """Each collection of young objects stands for an hour."""
    monkeypatch.setattr(memory, "COLLECT_YOUNG_EVERY", 0.001)
    monkeypatch.setattr(memory, "WEIGH_HEAP_EVERY", 0.001)
    thresholds, collecting = gc.get_threshold(), asyncio.create_task(memory.collect_garbage())

    async def hours_pass():
        until = gc.get_stats()[1]["collections"] + 3
        while gc.get_stats()[1]["collections"] < until:
            await asyncio.sleep(0)

    yield hours_pass
    collecting.cancel()
    gc.set_threshold(*thresholds)


async def test_old_garbage_is_collected_once_the_heap_has_grown_and_not_before(hours_pass):
    cycle = Cycle()
    left = weakref.ref(cycle)
    await hours_pass()
    del cycle
    await hours_pass()
    assert left() is not None
    _grown = [object() for _ in range(sys.getallocatedblocks() // 5)]
    await hours_pass()
    assert left() is None
