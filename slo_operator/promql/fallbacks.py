"""What a query gives when its series are missing or stand still: a fallback, as `or vector(0)`, answers even then."""

import math
import operator
from dataclasses import replace

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.promql import tree

RATES = ("rate", "irate")
COUNTS = ("increase", "sum_over_time", "count_over_time", "changes", "resets")
# Scaling their operand scales their result.
PROPORTIONAL = ("sum", "avg", "min", "max", "abs", "label_replace", "label_join", "histogram_count", "histogram_sum")

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_KEEPING_ZERO = (*PROPORTIONAL, *RATES, *COUNTS, *(f"{name}_over_time" for name in ("avg", "min", "max", "last")))
_TESTS = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
}


def series_behind_fallback(node: tree.Node) -> list[tree.VectorSelector]:
    """The series that carry a query's value. None if it has no fallback, or if their presence now would not tell."""
    carrying = _carrying(node)
    series = [part for part in carrying if isinstance(part, tree.VectorSelector)]
    # A subquery may count minutes, not events.
    is_plain = not any(isinstance(part, tree.Subquery) for part in carrying) and not any(one.timing for one in series)
    return series if is_plain and any(map(_is_fallback, carrying)) else []


def _carrying(node: tree.Node) -> list[tree.Node]:
    """A node and those below it, less conditions and fallbacks."""
    if isinstance(node, tree.Leaf):
        return [node]
    operands = node.operands
    if isinstance(node, tree.Binary):
        if node.operator in ("and", "unless") or "group_left" in node.modifiers or _is_fallback(node):
            operands = operands[:1]
        elif "group_right" in node.modifiers:
            operands = operands[1:]
    return [node, *(part for operand in operands for part in _carrying(operand))]


def _is_fallback(node: tree.Node) -> bool:
    match node:
        case tree.Binary("or", (_, fallback)):
            return is_zero(fallback) or not tree.reads_series(fallback)
    return False


def may_answer_without_series(node: tree.Node) -> bool:
    calls = (part.function for part in tree.walk(node) if isinstance(part, tree.Call))
    return any(function in ("vector", "absent", "absent_over_time") for function in calls)


def without_nan_verdict(node: tree.Node) -> tree.Node:
    """Make a `bool` comparison say nothing of NaN, where PromQL has it say 0 or 1."""
    if not (isinstance(node, tree.Binary) and node.operator in _TESTS and "bool" in node.modifiers.split()):
        return node
    if tree.unwrapped(node.operands[0]) == tree.unwrapped(node.operands[1]):
        # This is how a query asks for NaN.
        return node
    read = [operand for operand in node.operands if tree.reads_series(operand)]
    numbers = (
        _enclosed(">=", operand, tree.Negation((tree.Number("Inf"),)))
        if operand in read and not tree.is_scalar(operand)
        else operand
        for operand in node.operands
    )
    verdict: tree.Node = replace(node, operands=tuple(numbers))
    for scalar in filter(tree.is_scalar, read):
        # A scalar cannot be left out, so it makes the verdict NaN: this factor is 1 / 1 or 0 / 0.
        is_number = _enclosed("==", scalar, scalar, "bool")
        verdict = _enclosed("*", verdict, _enclosed("/", is_number, is_number))
    return verdict


def _enclosed(operator: str, left: tree.Node, right: tree.Node, modifiers: str = "") -> tree.Node:
    operands = (tree.Parentheses((one,)) if isinstance(one, tree.Binary) else one for one in (left, right))
    return tree.Parentheses((tree.Binary(operator, tuple(operands), modifiers),))


def is_zero(node: tree.Node) -> bool:
    node = tree.unwrapped(node)
    factors = node.operands if isinstance(node, tree.Binary) and node.operator == "*" else (node,)
    return any(constant(factor) == 0 for factor in factors)


def constant(node: tree.Node) -> float | None:
    """Return the value of a number, or of vector(number)."""
    node = tree.unwrapped(node)
    if isinstance(node, tree.Call) and node.function == "vector":
        return constant(node.operands[0])
    return float(node.text) if isinstance(node, tree.Number) and WINDOW_PLACEHOLDER not in node.text else None


def is_constant(node: tree.Node) -> bool:
    """Whether a query reads neither a series nor the clock."""
    return not any(
        isinstance(part, tree.VectorSelector) or (isinstance(part, tree.Call) and not part.operands)
        for part in tree.walk(node)
    )


def series_needed(node: tree.Node) -> list[tree.VectorSelector]:
    """Return the series that a query reads, but for those that it only wants to be absent."""
    if isinstance(node, tree.Leaf):
        return [node] if isinstance(node, tree.VectorSelector) else []
    if isinstance(node, tree.Call) and node.function.startswith("absent"):
        return []
    return [series for operand in node.operands for series in series_needed(operand)]


def may_be_empty(node: tree.Node) -> bool:
    return value_with(node, None) is None


def value_with(node: tree.Node, series: float | None) -> float | None:
    """A query's value if every series has this one. None is empty. NaN is PromQL's own, or not told by the text."""
    if (number := constant(node)) is not None:
        return number
    if isinstance(node, tree.Leaf):
        return series if isinstance(node, tree.VectorSelector) else math.nan
    values = [value_with(operand, series) for operand in node.operands]
    match node, values:
        case tree.Binary(), [left, right]:
            return _combined(node, left, right)
        case tree.Call("absent" | "absent_over_time"), [value]:
            return 1.0 if value is None else None
        case _ if None in values:
            return None
        case tree.Call("clamp_min" | "clamp_max" as name), [float(value), float(limit)]:
            return max(value, limit) if name == "clamp_min" else min(value, limit)
        case tree.Call("clamp"), [float(value), float(floor), float(ceiling)]:
            return min(max(value, floor), ceiling)
        case tree.Call(name) | tree.Aggregation(name), [value, *_] if name in _KEEPING_ZERO:
            return value
        case tree.Parentheses() | tree.Subquery(), [value]:
            return value
    return math.nan


def _combined(node: tree.Binary, left: float | None, right: float | None) -> float | None:
    if node.operator == "or":
        return right if left is None else left
    if node.operator == "unless":
        return left if right is None else None
    if left is None or right is None:
        return None
    if test := _TESTS.get(node.operator):
        holds = test(left, right)
        return float(holds) if "bool" in node.modifiers.split() else left if holds else None
    if node.operator in _ARITHMETIC and (right or node.operator != "/"):
        return float(_ARITHMETIC[node.operator](left, right))
    return left if node.operator == "and" else math.nan
