"""Rewrites a query of rates into one of counts, which add up from bucket to bucket, where algebra allows it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from slo_operator.api.durations import parse_duration
from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.core.promql import tree
from slo_operator.core.promql.fallbacks import COUNTS, PROPORTIONAL, RATES, constant, is_constant

COMPARISONS = (">", ">=", "<", "<=", "==", "!=")


@dataclass(frozen=True)
class EventCounters:
    """A rewritten query. Its value grows as window ** growth, and is the original's times window ** scaling."""

    node: tree.Node
    growth: int = 0
    scaling: int = 0


def as_counts(node: tree.Node) -> EventCounters | None:
    counts = _rewritten(node)
    return counts if counts and counts.growth == 1 else None


def ranges_in(node: tree.Node) -> set[str]:
    return {part.range for part in tree.walk(node) if isinstance(part, tree.Ranged) and part.range}


def calls(node: tree.Node, *functions: str) -> bool:
    return any(isinstance(part, tree.Call) and part.function in functions for part in tree.walk(node))


def with_range(node: tree.Node, old: str, new: str) -> tree.Node:
    """The window is also replaced where it is a subquery's step, an offset or a number. A fixed duration is not."""

    def change(part: tree.Node) -> tree.Node:
        if isinstance(part, tree.Ranged) and part.range == old:
            part = replace(part, range=new)
        if old != WINDOW_PLACEHOLDER:
            return part
        if isinstance(part, tree.Number) and old in part.text:
            return tree.Number(part.text.replace(old, f"{parse_duration(new):.15g}"))
        if isinstance(part, tree.Subquery) and part.step == old:
            part = replace(part, step=new)
        return replace(part, timing=part.timing.replace(old, new)) if isinstance(part, tree.Ranged) else part

    return tree.rewrite(node, change)


def is_guard(node: tree.Binary) -> bool:
    """A comparison with 0 holds for a count just when it holds for the rate."""
    return node.operator in COMPARISONS and not node.modifiers and constant(node.operands[1]) == 0


def _rewritten(node: tree.Node) -> EventCounters | None:
    if WINDOW_PLACEHOLDER not in str(node):
        # Anything else would be read once, at the end of a bucket, and applied to all of it.
        return EventCounters(node) if is_constant(node) else None
    match node:
        case tree.Call(name, (operand,)) if name in (*RATES, *COUNTS) and _spans_the_window(operand):
            return EventCounters(replace(node, function="increase"), 1, 1) if name in RATES else EventCounters(node, 1)
        case tree.Call("histogram_fraction", operands) if all(map(_rewritten, operands)):
            return EventCounters(node)
        case tree.Call("clamp_min", (_, floor)) if constant(floor) == 0:
            return _through_first_operand(node)
        case tree.Call(name) | tree.Aggregation(name) if name in PROPORTIONAL:
            return _through_first_operand(node)
        case tree.Parentheses():
            return _through_first_operand(node)
        case tree.Binary():
            return _binary(node)
    return None


def _spans_the_window(node: tree.Node) -> bool:
    is_range = isinstance(node, tree.Ranged) and node.range == WINDOW_PLACEHOLDER
    return is_range and str(node).count(WINDOW_PLACEHOLDER) == 1


def _through_first_operand(node: tree.Call | tree.Aggregation | tree.Parentheses | tree.Binary) -> EventCounters | None:
    first = _rewritten(node.operands[0])
    return first and replace(first, node=replace(node, operands=(first.node, *node.operands[1:])))


def _binary(node: tree.Binary) -> EventCounters | None:
    # `== 0` asks for idle time, and an hour is seldom idle where a minute is.
    if is_guard(node) and node.operator in (">", ">=", "!="):
        return _through_first_operand(node)
    left, right = map(_rewritten, node.operands)
    if left is None or right is None:
        return None
    joined = replace(node, operands=(left.node, right.node))
    if node.operator in ("*", "/"):
        sign = 1 if node.operator == "*" else -1
        return EventCounters(joined, left.growth + sign * right.growth, left.scaling + sign * right.scaling)
    units = {(side.growth, side.scaling) for side in (left, right) if constant(side.node) != 0}
    return EventCounters(joined, *units.pop()) if node.operator in ("+", "-", "or") and len(units) == 1 else None
