"""Finds the parts of a query that hold at one instant only, and so cannot be judged once for a whole bucket."""

from __future__ import annotations

from slo_operator.core.promql import tree
from slo_operator.core.promql.fallbacks import is_constant
from slo_operator.manifests.importers.counts import COMPARISONS, is_guard

FILTERS = ("and", "unless")


def is_filtered(node: tree.Node) -> bool:
    """Whether a condition can take a query's result away while its series are there."""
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
