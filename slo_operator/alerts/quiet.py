"""The maintenance that is written into the rules, so that it holds with the operator down."""

from collections.abc import Sequence

from slo_operator.api.durations import DAY, HOUR
from slo_operator.maintenance import Maintenance
from slo_operator.spans import Span, merge, round_down

# Errors stay in the longest alert range for three days.
_LOOK_BACK = 4 * DAY
_LOOK_AHEAD = 35 * DAY
MOST_PAST, MOST_COMING = 24, 48
MOST_RETROACTIVE = 3


class Retroactive(Span):
    """Maintenance that may have been declared after its errors were recorded.

    The rules have to cut it out whenever they read their recordings, which is too costly to do for every span.
    """

    __slots__ = ()


def quiet_spans(maintenance: Sequence[Maintenance], now: int) -> tuple[Span, ...]:
    """The result changes when a one-off window begins, and once a day: once an hour for a very dense schedule."""
    if not maintenance:
        return ()
    today = round_down(now, DAY)
    during = Span(today - _LOOK_BACK, today + _LOOK_AHEAD)
    spans = merge(span for window in maintenance for span in window.spans(during))
    is_dense = sum(span.overlaps(Span(today, today + 2 * DAY)) for span in spans) > MOST_COMING
    turn = round_down(now, HOUR) if is_dense else today
    past = sum(span.end < turn for span in spans)
    spans = spans[max(0, past - MOST_PAST) : past + MOST_COMING]
    so_far = Span(during.start, today + DAY)
    one_offs = [span for window in maintenance if window.schedule is None for span in window.spans(so_far)]
    candidates = [span for span in spans if any(map(span.overlaps, one_offs))]
    retroactive = [span for span in candidates if span.start <= now][-MOST_RETROACTIVE:]
    return tuple(Retroactive(*span) if span in retroactive else span for span in spans)


def quiet_spans_of_a_file(maintenance: Sequence[Maintenance], now: int) -> tuple[Span, ...]:
    """Nobody renews a rendered file, so it also holds one-off and ended windows that lie further from now."""
    distant = merge(
        span
        for window in maintenance
        if window.schedule is None or window.bounds.end < now
        for span in window.spans(window.bounds)
    )
    nearest = sorted(distant, key=lambda span: abs(span.end - now))[:MOST_PAST]
    current = quiet_spans(maintenance, now)
    retroactive = [span for span in current if isinstance(span, Retroactive)]
    return tuple(Retroactive(*s) if any(map(s.overlaps, retroactive)) else s for s in merge([*current, *nearest]))


def unless_during(query: str, spans: Sequence[Span], and_after: float = 0) -> str:
    """The query, giving nothing during the spans and for some seconds after each."""
    return f"({query}) unless on () ({during(spans, and_after)})" if spans else query


def during(spans: Sequence[Span], and_after: float = 0) -> str:
    longer = merge(Span(span.start, span.end + round(and_after)) for span in spans)
    return " or ".join(f"vector(time()) >= {span.start} <= {span.end}" for span in longer)
