"""Recognises queries that only sum up counters: those become indicators that are counted exactly."""

from __future__ import annotations

from typing import Literal

from slo_operator.core.promql import Matcher, Selector, tree
from slo_operator.manifests.importers.boundaries import boundary_in, in_every_spelling
from slo_operator.manifests.importers.draft import DraftIndicator

Side = Literal["errors", "good"]


def summed_counter(node: tree.Node) -> Selector | None:
    """Return the selector of sum(increase(selector[...])), with or without the sum."""
    match tree.unwrapped(node):
        case tree.Aggregation("sum", (operand,)):
            return summed_counter(operand)
        case tree.Call("increase", (tree.VectorSelector(name, matchers, _, ""),)) if name:
            return Selector(name, matchers)
    return None


def counter_measure(side: Side, part: Selector, total: Selector, group_by: tuple[str, ...]) -> DraftIndicator:
    if side == "good" and is_bucket_of(part, total):
        histogram = _without_bound(part).renamed(part.name.removesuffix("_bucket"))
        return DraftIndicator("latency", {"histogram": str(histogram), "threshold": _bound(part)}, group_by)
    return DraftIndicator(
        "ratio", {side: str(_in_both_spellings(part)), "total": str(_in_both_spellings(total))}, group_by
    )


def is_bucket_of(part: Selector, total: Selector) -> bool:
    return part.name.endswith("_bucket") and bool(_bound(part)) and is_same_count(_count_of(part), total)


def is_same_count(one: Selector, other: Selector) -> bool:
    return _as_count(one).canonical() == _as_count(other).canonical()


def is_among(part: Selector, whole: Selector) -> bool:
    """Whether every event of the part is one of the whole's."""
    whole = _as_count(whole)
    if part.name.endswith("_bucket") and _bound(part) and whole.name.endswith("_count"):
        part = _count_of(part)
    return part.name == whole.name and set(whole.matchers) <= set(part.matchers)


def _as_count(selector: Selector) -> Selector:
    """A histogram's last bucket is its count."""
    is_last = {Matcher("le", "=", "+Inf"), Matcher("le", "=~", r"\+Inf")} & set(selector.matchers)
    return _count_of(selector) if is_last and selector.name.endswith("_bucket") else selector


def _count_of(bucket: Selector) -> Selector:
    return _without_bound(bucket).renamed(f"{bucket.name.removesuffix('_bucket')}_count")


def _bound(selector: Selector) -> str | None:
    matchers = [matcher for matcher in selector.matchers if matcher.name == "le"]
    return boundary_in(matchers[0]) if len(matchers) == 1 else None


def _without_bound(selector: Selector) -> Selector:
    return Selector(selector.name, tuple(matcher for matcher in selector.matchers if matcher.name != "le"))


def _in_both_spellings(selector: Selector) -> Selector:
    return Selector(selector.name, tuple(map(in_every_spelling, selector.matchers)))
