"""No hour is lost or counted twice, wherever saving, archiving or restoring fails or the operator dies.

The fakes are here to inject that. The backend keeps twelve hours, so a count that is dropped stays lost.
"""

import asyncio
import random
import re
import time

import pytest

from slo_operator.backend import Series
from slo_operator.kube.objects import Unreachable
from slo_operator.ledger.archive import ArchiveStore, ArchiveUnavailable, open_archive
from slo_operator.ledger.store import StoredLedgers
from slo_operator.times import parse_duration
from tests.support.memory_cluster import KEY, MemoryCluster
from tests.support.shop import SIDES
from tests.support.slos import HOUR

# Twenty hours before two pages meet.
START = 2048 * HOUR * 240 - 20 * HOUR
SPEC = {"target": 90, "window": "5d", "indicator": {"expression": SIDES}}
RETENTION, HOURS = 12 * HOUR, 40


class Killed(BaseException):
    pass


def errors_of(hour):
    return hour // HOUR % 97 + 1


class World:
    def __init__(self, seed, monkeypatch, folder):
        self.rng, self.now, self.is_calm = random.Random(seed), START + 400, True
        self.settings = {"archive": f"file://{folder}", "cluster_name": "eu"}
        monkeypatch.setattr(time, "time", lambda: self.now)
        monkeypatch.setattr(time, "monotonic", lambda: self.now)
        for owner, method, failure in [
            *((MemoryCluster, method, Unreachable) for method in ("get", "create", "merge", "replace")),
            *((ArchiveStore, method, ArchiveUnavailable) for method in ("list", "read", "write")),
        ]:
            monkeypatch.setattr(owner, method, self.failing(getattr(owner, method), failure))
        self.lose_the_cluster()

    def failing(self, method, failure):
        """Before it has done its work, or after."""

        async def call(*arguments, **options):
            self.maybe_fail(failure)
            result = await method(*arguments, **options)
            self.maybe_fail(failure)
            return result

        return call

    def maybe_fail(self, failure):
        if not self.is_calm and self.rng.random() < 0.06:
            raise self.rng.choice([Killed, failure])("injected")

    async def instant(self, query, at, **_):
        return await self.ranged(query, at, at, 1)

    async def ranged(self, query, first, last, step, **_):
        seconds, series = round(parse_duration(re.search(r"\[(\w+)[]:]", query)[1])), []
        for end in (end for end in range(first, last + 1, step) if end > max(START, self.now - RETENTION)):
            counts = {"total": 1000, "part": errors_of(end - HOUR), "probes": 12} if seconds == HOUR else {"total": 0}
            series += [Series({"slo_term": term}, [(end, count)]) for term, count in counts.items()]
        return series

    def lose_the_cluster(self):
        self.cluster = MemoryCluster()
        self.cluster.write_slo(SPEC)
        self.restart()

    def restart(self):
        self.leadership = self.cluster.start_operator(self, **self.settings)

    async def work(self):
        try:
            await self.leadership.archiver.work(KEY)
            await self.cluster.settle(self.leadership)
            await self.leadership.archiver.work(KEY)
        except Killed:
            self.restart()


@pytest.mark.parametrize("seed", range(8))
def test_every_hour_is_in_the_archive_and_the_status_once(seed, monkeypatch, tmp_path):
    async def story():
        world = World(seed, monkeypatch, tmp_path)
        for hour in range(1, HOURS + 1):
            world.now, world.is_calm = world.now + HOUR, False
            if hour % 5 == 1 and world.rng.random() < 0.5:
                world.lose_the_cluster()
            await world.work()
            if hour % 5 == 0:
                # It recovers within the backend's retention.
                world.is_calm = True
                world.restart()
                await world.work()
        world.lose_the_cluster()
        await world.work()
        store = ArchiveStore(open_archive(world.settings["archive"]), "eu")
        (ledger,) = (await StoredLedgers.read(store, await store.list(*KEY))).by_key.values()
        return world.cluster.slo["status"], ledger

    (status, ledger), hours = asyncio.run(story()), range(START, START + HOURS * HOUR, HOUR)
    assert [ledger.bad.get(hour) for hour in hours] == list(map(errors_of, hours))
    assert status["events"] == {"bad": sum(map(errors_of, hours)), "total": 1000 * HOURS}
