"""Recognises queries that only sum up counters: those become indicators that are counted exactly."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Literal

from slo_operator.core.promql import Matcher, Selector, tree
from slo_operator.manifests.importers.draft import DraftIndicator

Side = Literal["errors", "good"]

_BOUND = re.compile(r"[0-9]{1,15}(\.[0-9]{1,15})?([eE][-+]?[0-9]{1,2})?")
# How people match both spellings of a whole bound: 1(\.0)?, 1|1.0
_EITHER_SPELLING = re.compile(r"([0-9]+)(?:\((?:\?:)?\\?\.0\)\?|\|\1\\?\.0)")


def summed_counter(node: tree.Node) -> Selector | None:
    """Return the selector of sum(increase(selector[...])), with or without the sum."""
    match tree.unwrapped(node):
        case tree.Aggregation("sum", (operand,)):
            return summed_counter(operand)
        case tree.Call("increase", (tree.VectorSelector(name, matchers, _, ""),)) if name:
            return Selector(name, matchers)
    return None


def counter_measure(side: Side, part: Selector, total: Selector, group_by: tuple[str, ...]) -> DraftIndicator:
    bound = _bound(part)
    if side == "good" and bound and part.name.endswith("_bucket"):
        histogram = _without_bound(part).renamed(part.name.removesuffix("_bucket"))
        count = histogram.renamed(f"{histogram.name}_count")
        last_bucket = _without_bound(part).where(Matcher("le", "=", "+Inf"))
        if total.canonical() in (count.canonical(), last_bucket.canonical()):
            return DraftIndicator("latency", {"histogram": str(histogram), "threshold": bound}, group_by)
    return DraftIndicator(
        "ratio", {side: str(_in_both_spellings(part)), "total": str(_in_both_spellings(total))}, group_by
    )


def _bound(selector: Selector) -> str | None:
    match [matcher for matcher in selector.matchers if matcher.name == "le"]:
        case [Matcher(_, "=" | "=~", value)] if _BOUND.fullmatch(value):
            return f"{Decimal(value).normalize():f}"
        case [Matcher(_, "=~", value)] if either := _EITHER_SPELLING.fullmatch(value):
            return either[1]
    return None


def _without_bound(selector: Selector) -> Selector:
    return Selector(selector.name, tuple(matcher for matcher in selector.matchers if matcher.name != "le"))


def _in_both_spellings(selector: Selector) -> Selector:
    """Prometheus 2 stores le="1" as it is, and Prometheus 3 as le="1.0"."""
    bound = _bound(selector)
    if not bound or not bound.isdigit() or any(m.name == "le" and "e" in m.value for m in selector.matchers):
        return selector
    return _without_bound(selector).where(Matcher("le", "=~", rf"{bound}(\.0)?"))
