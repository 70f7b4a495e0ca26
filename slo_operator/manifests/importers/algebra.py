"""What another tool's query means: whether it counts, adds up over time, filters, or gives several results."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.promql import tree
from slo_operator.promql.fallbacks import COUNTS, PROPORTIONAL, RATES, constant, is_constant, is_zero
from slo_operator.times import parse_duration

COMPARISONS = (">", ">=", "<", "<=", "==", "!=")
FILTERS = ("and", "unless")
_SELECTING = ("topk", "bottomk", "limitk", "limit_ratio")
_UNLABELLED = ("scalar", "vector", "absent", "absent_over_time")
# Stands for whatever labels the series have: the text does not tell.
ANY = "*"


@dataclass(frozen=True)
class EventCounters:
    """A rewritten query. Its value grows as window ** growth, and is the original's times window ** scaling."""

    node: tree.Node
    growth: int = 0
    scaling: int = 0


def as_counts(node: tree.Node) -> EventCounters | None:
    """Rewrite a query of rates into one of counts, which add up from bucket to bucket, where algebra allows it."""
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


def is_additive(node: tree.Node) -> bool:
    """Whether a query of counts gives over an hour the sum of what it gives over that hour's minutes."""
    match node:
        case tree.VectorSelector() | tree.Number() | tree.String() | tree.Subquery():
            # A subquery has its own steps, whatever the range around it.
            return True
        case tree.Aggregation("min" | "max" | "avg"):
            # The worst series, and the number of series, change within an hour.
            return False
        case tree.Call("abs" | "clamp_min", (operand, *_)) if may_be_negative(operand):
            return False
        case tree.Binary() if not _is_linear(node):
            return False
    return all(map(is_additive, node.operands))


def may_be_negative(node: tree.Node) -> bool:
    """A difference within one metric is taken for a whole less its part."""
    return any(len(set(map(_metric, tree.series_in(part)))) > 1 for part in tree.binaries(node, "-"))


def _metric(series: tree.VectorSelector) -> tuple[str, str]:
    return series.name.removesuffix("_bucket").removesuffix("_count"), series.timing


def _is_linear(node: tree.Binary) -> bool:
    left, right = node.operands
    match node.operator:
        case "/":
            return is_constant(right)
        case "*":
            return is_constant(left) or is_constant(right) or _is_part_of_one_histogram(node)
        case "or":
            # In `a > 0 or b`, an hour has one of the two where its minutes have either.
            return is_zero(right) or not any(map(is_guard, tree.binaries(left, *COMPARISONS)))
    return not (is_guard(node) and may_be_negative(left))


def _is_part_of_one_histogram(product: tree.Binary) -> bool:
    return calls(product, "histogram_fraction") and len(set(tree.series_in(product))) == 1


def is_filtered(node: tree.Node) -> bool:
    """Whether a condition can take a query's result away while its series are there.

    A condition holds at one instant only, and so cannot be judged once for a whole bucket.
    """
    factors = (factor for part in tree.binaries(node, "*", "/") for factor in part.operands)
    return bool(tree.binaries(node, *FILTERS)) or any(map(_is_condition, factors))


def has_threshold(node: tree.Node) -> bool:
    """Whether a query has a result only above or below some number other than 0, as in `rate(x[5m]) > 10`."""
    node = tree.unwrapped(node)
    return isinstance(node, tree.Binary) and _is_condition(node) and not is_guard(node)


def conditions_in(node: tree.Node) -> set[str]:
    """What can take the query's result away, whichever query it is applied to."""
    filters = {f"{part.operator} {tree.unwrapped(part.operands[1])}" for part in tree.binaries(node, *FILTERS)}
    return filters | {str(part) for part in tree.binaries(node, *COMPARISONS) if has_threshold(part)}


def is_joined(node: tree.Node) -> bool:
    """Whether a query is multiplied or divided by something that changes."""
    return any(not any(map(is_constant, part.operands)) for part in tree.binaries(node, "*", "/"))


def _is_condition(node: tree.Node) -> bool:
    match node := tree.unwrapped(node):
        case tree.Binary(operator, _, modifiers) if operator in COMPARISONS and "bool" not in modifiers.split():
            return not (operator == ">" and is_guard(node))
    return False


def result_labels(node: tree.Node) -> set[str]:
    """Return the labels that a query's results may differ in."""
    match node:
        case tree.VectorSelector() | tree.Aggregation(grouping="without"):
            return {ANY}
        case tree.Number() | tree.String():
            return set()
        case tree.Aggregation(operator, _, _, labels) if operator not in _SELECTING:
            return set(labels)
        case tree.Call(function) if function in _UNLABELLED:
            return set()
        case tree.Call("label_replace" | "label_join", (operand, tree.String(added), *_)):
            return result_labels(operand) | {added}
        case tree.Binary(operator, (left, _), modifiers) if operator in FILTERS or "group_left" in modifiers:
            joined = re.findall(r'"([^"]+)"|(\w+)', modifiers.partition("group_left")[2])
            return result_labels(left) | {quoted or plain for quoted, plain in joined}
        case tree.Binary(operator, _, "on ()") if operator != "or":
            return set()
    return {label for operand in node.operands for label in result_labels(operand)}


def may_keep(node: tree.Node, label: str) -> bool:
    """Whether a query's results may have this label. In a plain quotient, both sides must."""
    match tree.unwrapped(node):
        case tree.Binary("/", operands, ""):
            return all_may_keep(operands, label)
    labels = result_labels(node)
    return label in labels or (ANY in labels and not is_listed(node, "without", label))


def all_may_keep(queries: Iterable[tree.Node], label: str) -> bool:
    varying = [query for query in queries if not (is_constant(query) or tree.is_scalar(query))]
    return bool(varying) and all(may_keep(query, label) for query in varying)


def is_listed(node: tree.Node, clause: str, label: str) -> bool:
    """Whether any `by`, or any `without`, names the label."""
    return any(isinstance(p, tree.Aggregation) and p.grouping == clause and label in p.labels for p in tree.walk(node))
