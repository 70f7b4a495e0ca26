"""A slice is judged once, at its end, so its query has to look back over all of it."""

from __future__ import annotations

from slo_operator.api.durations import parse_duration
from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.core.promql import tree
from slo_operator.manifests.importers import queries, sampling
from slo_operator.manifests.importers.counts import ranges_in, with_range
from slo_operator.manifests.importers.queries import EventQueries, Share


def over_whole_slice(source: EventQueries | Share, length: str) -> EventQueries | Share:
    seconds = parse_duration(length)
    if all(_looks_back(query, seconds) for query in source.queries):
        return source
    ranges = {span for query in source.queries for span in ranges_in(query)}
    events = source if isinstance(source, EventQueries) else queries.as_events(source)
    if len(ranges) == 1 and events and queries.counted(events):
        return source.changed(lambda query: with_range(query, min(ranges), WINDOW_PLACEHOLDER))
    if seconds <= parse_duration(sampling.SAMPLING_STEP):
        return source
    if isinstance(source, Share):
        source = queries.events_to_sample(source) or source
    function = "sum_over_time" if isinstance(source, EventQueries) else "avg_over_time"
    span = min(length, sampling.SAMPLED_RANGE, key=parse_duration)
    return source.changed(lambda query: tree.Call(function, (sampling.samples(sampling.known(query), span),)))


def _looks_back(node: tree.Node, seconds: float) -> bool:
    if isinstance(node, tree.VectorSelector | tree.Subquery):
        return node.range == WINDOW_PLACEHOLDER or (bool(node.range) and parse_duration(node.range) >= seconds)
    if isinstance(node, tree.Number | tree.String):
        return True
    # A function without operands, such as hour(), reads the clock.
    return bool(node.operands) and all(_looks_back(operand, seconds) for operand in node.operands)
