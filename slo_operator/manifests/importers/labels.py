"""Tells from a query's text whether it gives one result or several."""

from __future__ import annotations

import re
from collections.abc import Iterable

from slo_operator.core.promql import tree
from slo_operator.core.promql.fallbacks import is_constant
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
