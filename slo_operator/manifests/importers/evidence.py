"""Judges what a query gives when nothing happens, and keeps it from answering for time that the backend lacks.

The old tools judged only the time since their rules were loaded. A backfill goes back past the backend's retention
and a service's birth, where a fallback such as `or vector(0)` would invent good or bad minutes.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import reduce

from slo_operator.api.durations import parse_duration
from slo_operator.core.promql import tree
from slo_operator.core.promql.fallbacks import is_constant, may_be_empty, series_needed, value_with
from slo_operator.manifests.importers.counters import Side

# For a query that has no series of its own to go by while all is well.
_ANY_TARGET = tree.VectorSelector("up")


def only_while_seen(query: tree.Node, side: Side, sources: tuple[tree.Node, ...], span: str) -> tree.Node:
    """Require a series within the span. The sources are a share, or a part and its total."""
    if may_be_empty(query) or not any(map(tree.reads_series, sources)):
        return query
    series = next(filter(None, map(series_needed, reversed(sources))), [_ANY_TARGET])
    if is_silent_when_healthy(side, sources):
        series = [*series, _ANY_TARGET]
    counts: list[tree.Node] = [
        tree.Aggregation("count", (tree.Call("last_over_time", (one,)),))
        for one in dict.fromkeys(replace(one, range=_longer(one.range, span)) for one in series)
    ]
    seen = reduce(lambda left, right: tree.Binary("or", (left, right)), counts)
    vector = tree.Call("vector", (query,)) if tree.is_scalar(query) else query
    return tree.Binary("and", (tree.Parentheses((tree.unwrapped(vector),)), tree.Parentheses((seen,))), "on ()")


def is_silent_when_healthy(side: Side, sources: tuple[tree.Node, ...]) -> bool:
    return takes_absence_for_no_errors(side, sources[0] if len(sources) == 1 else tree.Binary("/", sources))


def is_outage_when_idle(side: Side, ratio: tree.Node) -> bool:
    """Whether a share of events shows errors while all of its series are missing, or all stand still."""
    shares = (value_with(ratio, series) for series in (None, 0.0))
    return any(share is not None and (share > 0 if side == "errors" else share < 1) for share in shares)


def takes_absence_for_no_errors(side: Side, ratio: tree.Node) -> bool:
    """Whether its series measure trouble alone, as ALERTS does, so that a healthy service may well have none."""
    divisors = (part.operands[1] for part in tree.binaries(ratio, "/"))
    perfect = 0 if side == "errors" else 1
    return all(map(is_constant, divisors)) and all(value_with(ratio, series) == perfect for series in (None, 0.0))


def _longer(own: str, span: str) -> str:
    """A query over a long range expects its samples that far apart."""
    with suppress(ValueError):
        return max(own, span, key=parse_duration)
    return span
