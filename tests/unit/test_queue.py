from itertools import pairwise

import pytest

from slo_operator.retries import LONGEST, backoff
from slo_operator.workqueue import URGENT_EXTRA, Priority, WorkQueue

URGENT, ROUTINE, BACKGROUND = Priority


class Clock:
    now = 0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def queue(clock):
    return WorkQueue(clock, limit=4, lane_of=lambda key: key[0])


def taken(queue):
    return [item.key for item in iter(queue.take, None)]


def test_a_key_added_twice_runs_once(queue):
    queue.add("a", ROUTINE)
    queue.add("a", ROUTINE)
    assert taken(queue) == ["a"]
    queue.done("a")
    assert taken(queue) == []


def test_a_key_added_while_it_runs_waits_for_itself(queue):
    queue.add("a", ROUTINE)
    queue.take()
    queue.add("a", URGENT)
    queue.add("a", ROUTINE, after=60)
    assert taken(queue) == []
    queue.done("a")
    assert queue.take().priority is URGENT


def test_the_sooner_of_two_requests_stands(queue, clock):
    for after in (30, 10, 20):
        queue.add("a", ROUTINE, after)
    assert (taken(queue), queue.seconds_to_next()) == ([], 10)
    clock.now = 10
    assert taken(queue) == ["a"]
    queue.done("a")
    clock.now = 100
    assert taken(queue) == []


def test_an_edit_overtakes_routine_work_that_is_already_waiting(queue):
    for number in range(9):
        queue.add(f"a{number}", ROUTINE)
    assert (taken(queue), queue.depth) == (["a0", "a1", "a2", "a3"], 5)
    queue.add("a8", URGENT)
    assert taken(queue) == ["a8"]


@pytest.mark.parametrize(("priority", "at_once"), [(URGENT, 4 + URGENT_EXTRA), (ROUTINE, 4), (BACKGROUND, 2)])
def test_a_full_lane_holds_up_no_other(queue, priority, at_once):
    for number in range(20):
        queue.add(f"a{number}", priority)
    assert len(taken(queue)) == at_once
    queue.add("b", BACKGROUND)
    assert taken(queue) == ["b"]


def test_backoff_doubles_with_jitter_up_to_five_minutes():
    waits = [backoff(10, failures) for failures in range(1, 7)]
    assert all(before < after for before, after in pairwise(waits))
    assert 9 <= waits[0] <= 10
    assert 270 <= backoff(10, 10_000) <= LONGEST
    assert backoff(10, 1) != backoff(10, 1)


@pytest.mark.parametrize("priority", list(Priority))
def test_tenants_whose_work_hangs_leave_room_for_another(priority):
    queue = WorkQueue(lambda: 0, 16, tenant_of=lambda key: key[0])
    queue.add("c", ROUTINE, after=60)
    for key in (f"{tenant}{number}" for tenant in "ab" for number in range(200)):
        queue.add(key, priority)
    hanging = [item.key[0] for item in iter(queue.take, None)]
    assert abs(hanging.count("a") - hanging.count("b")) <= 1 < len(hanging)
    queue.add("c", max(priority, ROUTINE))
    assert queue.take().key == "c"


def test_a_deadline_raises_the_priority_of_a_key_that_still_waits_and_of_no_other(queue, clock):
    for key in ("a1", "a2", "a3"):
        queue.add(key, BACKGROUND)
        queue.add_deadline(key, ROUTINE, 60)
    assert taken(queue) == ["a1", "a2"]
    clock.now = 60
    assert taken(queue) == ["a3"]
    queue.done("a1")
    assert taken(queue) == []
