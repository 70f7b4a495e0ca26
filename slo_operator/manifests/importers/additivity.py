"""Tells whether a query of counts gives over an hour the sum of what it gives over that hour's minutes."""

from __future__ import annotations

from slo_operator.core.promql import tree
from slo_operator.core.promql.fallbacks import is_constant, is_zero
from slo_operator.manifests.importers.counts import COMPARISONS, calls, is_guard


def is_additive(node: tree.Node) -> bool:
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
