from slo_operator.alerts.plan import Retroactive, quiet_spans, quiet_spans_of_a_file
from slo_operator.times import DAY, HOUR, Span, format_time
from tests.support.slos import maintenance

MIDNIGHT = 20_000 * DAY


def recurring(schedule, duration):
    return [maintenance(start=format_time(0), schedule=schedule, duration=duration)]


def test_a_nightly_window_is_written_weeks_ahead_and_changes_once_a_day():
    nightly = recurring("0 2 * * *", "1h")
    (spans,) = {quiet_spans(nightly, MIDNIGHT + hour * HOUR) for hour in range(24)}
    assert spans[0].start < MIDNIGHT - 3 * DAY
    assert spans[-1].start > MIDNIGHT + 28 * DAY


def test_a_dense_schedule_is_bounded_and_always_covers_the_coming_hours():
    dense = recurring("*/15 * * * *", "5m")
    for now in range(MIDNIGHT, MIDNIGHT + DAY, 5 * HOUR + 59):
        spans = quiet_spans(dense, now)
        assert len(spans) <= 72
        assert spans[0].start < now < spans[-1].end - 6 * HOUR


def test_a_past_window_stays_while_its_errors_are_in_a_range():
    past = [maintenance(start=format_time(MIDNIGHT), end=format_time(MIDNIGHT + HOUR))]
    assert quiet_spans(past, MIDNIGHT + 3 * DAY + 2 * HOUR) == (Span(MIDNIGHT, MIDNIGHT + HOUR),)
    assert quiet_spans(past, MIDNIGHT + 6 * DAY) == ()


def one_off(start, seconds=600):
    return maintenance(start=format_time(start), end=format_time(start + seconds))


def test_windows_planned_for_later_do_not_displace_one_declared_after_the_fact():
    spans = quiet_spans([one_off(MIDNIGHT + hour * HOUR) for hour in (1, 13, 14, 15)], MIDNIGHT + 2 * HOUR)
    assert [isinstance(span, Retroactive) for span in spans] == [True, False, False, False]


def test_a_rendered_file_holds_a_distant_window_whole():
    window = one_off(MIDNIGHT + 34 * DAY, 3 * DAY)
    assert quiet_spans_of_a_file([window], MIDNIGHT) == (window.bounds,)
