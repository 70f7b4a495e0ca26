"""OpenSLO's `counter`: the queries give running totals, and their growth is what counts."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.core.promql import tree
from slo_operator.core.promql.fallbacks import PROPORTIONAL, RATES, constant, is_constant
from slo_operator.core.validation.mistakes import show
from slo_operator.manifests.importers import counts
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.manifests.importers.filters import FILTERS
from slo_operator.manifests.importers.queries import EventQueries
from slo_operator.manifests.importers.report import Report

_COUNTER_SUFFIXES = ("_total", "_count", "_bucket", "_sum")
# By convention a recording rule's name ends in what was done to it: job:errors:rate5m.
_RECORDED_RATE = re.compile(r":(\w*_)?(i?rate|increase|ratio)([0-9_]\w*)?$")

_Change = Callable[[tree.Node], tree.Node]


def as_growth(events: EventQueries, flag: Field, report: Report) -> EventQueries:
    """Put increase() around the counters that carry the value. Filters and the labels' side of a join stay."""
    if not _holds_counters(events.total, flag, report):
        return events
    values = [value for query in events.queries for value in _values(query)]
    counters = [value for value in values if isinstance(value, tree.VectorSelector) and not _is_recorded_rate(value)]
    for value in values:
        if value in counters:
            if not _is_named_like_a_counter(value):
                report.note(
                    flag, f"{value} is read as a counter, though not named like one: set this false if it falls"
                )
        elif not _is_recorded_rate(value) and not counts.ranges_in(value):
            raise Refusal(flag, f"the growth of {show(str(value))} cannot be told: write it with rate(), or set false")
        elif counters and not _is_increase(value):
            raise Refusal(flag, f"{counters[0]} is a running total and {show(str(value))} is not: use rate() in both")
        elif _is_recorded_rate(value):
            report.note(flag, f"by its name {value} is a recorded rate and no counter, so it is read as it stands")

    def grown(value: tree.Node) -> tree.Node:
        if isinstance(value, tree.VectorSelector) and value in counters:
            return tree.Call("increase", (replace(value, range=WINDOW_PLACEHOLDER),))
        return value

    return events.changed(lambda query: _with_values(query, grown))


def _holds_counters(total: tree.Node, flag: Field, report: Report) -> bool:
    values = _values(total)
    named_so = bool(values) and all(map(_is_named_like_a_counter, values))
    holds_counters = flag.flag(default=named_so)
    if not flag and not any(map(counts.ranges_in, values)):
        taken = "counters" if holds_counters else "gauges"
        report.note(flag, f"is not set, so by their names the series are taken for {taken}: set it to be sure")
    elif named_so and not holds_counters:
        report.note(flag, f"is false, so {values[0]} is read as a gauge: set it to true if that only goes up")
    return holds_counters


def _values(query: tree.Node) -> list[tree.Node]:
    found: list[tree.Node] = []

    def collect(value: tree.Node) -> tree.Node:
        found.append(value)
        return value

    _with_values(query, collect)
    return found


def _with_values(node: tree.Node, change: _Change) -> tree.Node:
    """Change the innermost parts that a query's value is proportional to."""
    if is_constant(node):
        return node
    if isinstance(node, tree.Leaf) or not (carriers := _carriers(node)):
        return change(node)
    operands = (_with_values(part, change) if at in carriers else part for at, part in enumerate(node.operands))
    return replace(node, operands=tuple(operands))


def _carriers(node: tree.Node) -> tuple[int, ...]:
    """Return the positions of the operands that carry the value, if that can be told."""
    match node:
        case tree.Call("histogram_fraction"):
            return (2,)
        case tree.Call("clamp_min", (_, floor)) if constant(floor) == 0:
            return (0,)
        case tree.Call(name) | tree.Aggregation(name) if name in PROPORTIONAL:
            return (0,)
        case tree.Parentheses():
            return (0,)
        case tree.Binary(operator) if operator in FILTERS or counts.is_guard(node):
            return (0,)
        case tree.Binary("+" | "-" | "or"):
            return (0, 1)
        case tree.Binary("/", (_, divisor)) if not _counts_events(divisor):
            return (0,)
        case tree.Binary("*"):
            return _factors(node)
    return ()


def _factors(product: tree.Binary) -> tuple[int, ...]:
    sides = [tree.unwrapped(side) for side in product.operands]
    is_fraction = any(isinstance(side, tree.Call) and side.function == "histogram_fraction" for side in sides)
    if is_fraction or any(map(is_constant, sides)):
        return (0, 1)
    if len(counting := tuple(at for at, side in enumerate(sides) if _counts_events(side))) == 1:
        return counting
    return tuple(at for at, many in enumerate(("group_left", "group_right")) if many in product.modifiers)


def _counts_events(node: tree.Node) -> bool:
    node = tree.unwrapped(node)
    if isinstance(node, tree.Binary) and node.operator in counts.COMPARISONS and not counts.is_guard(node):
        return False
    return any(
        _is_named_like_a_counter(part) or (isinstance(part, tree.Call) and part.function in (*RATES, "increase"))
        for part in tree.walk(node)
    )


def _is_named_like_a_counter(node: tree.Node) -> bool:
    return (
        isinstance(node, tree.VectorSelector) and node.name.endswith(_COUNTER_SUFFIXES) and not _is_recorded_rate(node)
    )


def _is_recorded_rate(node: tree.Node) -> bool:
    return isinstance(node, tree.VectorSelector) and bool(_RECORDED_RATE.search(node.name))


def _is_increase(node: tree.Node) -> bool:
    counted = counts.as_counts(node)
    return counted is not None and counted.scaling == 0
