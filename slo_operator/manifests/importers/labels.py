"""Tells from a query's text whether it gives one result or several."""

from __future__ import annotations

from slo_operator.core.promql import tree
from slo_operator.manifests.importers.filters import FILTERS

_SELECTING = ("topk", "bottomk", "limitk", "limit_ratio")
_UNLABELLED = ("scalar", "vector", "absent", "absent_over_time")
# Stands for whatever labels the series have: the text does not tell.
ANY = "*"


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
        case tree.Binary(operator, (left, _), modifiers) if operator in FILTERS or "group_left" in modifiers:
            return result_labels(left)
        case tree.Binary(operator, _, "on ()") if operator != "or":
            return set()
    return {label for operand in node.operands for label in result_labels(operand)}
