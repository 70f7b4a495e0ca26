from slo_operator.concurrency import Concurrency
from slo_operator.workqueue import Priority, WorkQueue


class Backend:
    """It answers in 10 ms while it has no more than `cores` queries, slower with more, and refuses above `most`."""

    def __init__(self, cores, most=1000):
        self.cores, self.most, self.now = cores, most, 0
        self.concurrency = Concurrency(64, lambda: self.now)

    def levels(self, seconds, *, is_busy=True):
        found = []
        for second in range(int(self.now) + 1, int(self.now) + 1 + seconds):
            level, self.now, self.concurrency.was_reached = self.concurrency.level, second, is_busy
            for query in range(level):
                self.concurrency.began(query)
            self.now += 0.01 * max(1, level / self.cores) ** 2
            for query in range(level):
                self.concurrency.ended(query, is_refused=level > self.most)
            found.append(self.concurrency.level)
        return found


def test_it_rises_to_the_ceiling_while_work_waits_and_goes_back_when_none_does():
    backend = Backend(cores=1000)
    assert backend.levels(20)[-1] == 64
    assert backend.levels(60, is_busy=False)[-1] == 16


def test_it_stays_under_the_ceiling_where_latency_rises():
    backend = Backend(cores=12)
    assert 12 <= max(backend.levels(40)[20:]) < 64


def test_it_stays_about_where_the_backend_begins_to_refuse():
    levels = Backend(cores=1000, most=6).levels(60)[10:]
    assert 3 <= sum(levels) / len(levels) <= 6


def test_it_does_not_rise_while_a_query_hangs():
    backend = Backend(cores=1000)
    backend.concurrency.began("hanging")
    backend.now = 5
    assert max(backend.levels(20)) == 16


def test_a_lane_follows_its_level_and_tells_it_of_due_work_but_not_of_backfills():
    level = Concurrency(2)
    queue = WorkQueue(lambda: 0, 100, lambda _: "backend", levels={"backend": level})
    for key in "abc":
        queue.add(key, Priority.BACKGROUND)
    assert ([item.key for item in iter(queue.take, None)], level.was_reached) == (["a"], False)
    for key in "de":
        queue.add(key, Priority.ROUTINE)
    assert ([item.key for item in iter(queue.take, None)], level.was_reached) == (["d"], True)
