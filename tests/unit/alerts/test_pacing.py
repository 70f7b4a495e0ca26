import pytest

from slo_operator.alerts.pacing import Pacing


def pauses(durations, idle=0):
    pacing, now, found = Pacing(shortest=10, longest=300), 1000, []
    for took in durations:
        found.append(pacing.pause_after(now, now + took))
        now += took + found[-1] + idle
    return found


def test_time_that_a_poller_waits_of_its_own_accord_counts_too():
    assert set(pauses([*[0.5] * 40, 2.5], idle=20)) == {10}


def test_a_slow_answer_now_and_then_does_not_put_off_the_next_poll():
    assert set(pauses([2.5, *[0.01] * 15] * 5)) == {10}


def test_polls_that_stay_slow_take_a_fiftieth_of_the_time():
    assert pauses([2] * 10)[2:] == pytest.approx([100] * 8)


def test_the_longest_pause_holds_and_the_shortest_returns_as_soon_as_the_answers_are_quick():
    assert pauses([20, 20, 20, 0.1]) == [300, 300, 300, 10]
