"""Recognises the counters and buckets behind another tool's queries, and what those give when nothing happens."""

import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import reduce
from typing import Literal

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.manifests.importers.draft import DraftIndicator
from slo_operator.promql import Matcher, PromQLError, Selector, escape_regex, tree
from slo_operator.promql.fallbacks import is_constant, may_be_empty, series_needed, value_with
from slo_operator.times import parse_duration

# Bucket boundaries and quantiles in labels. Prometheus 2 stores le="1" as it is, and Prometheus 3 as le="1.0".
_NUMERIC_LABELS = ("le", "quantile")
_NUMBER = re.compile(r"[0-9]{1,15}(\.[0-9]{1,15})?([eE][-+]?[0-9]{1,2})?")
# How people match both spellings of a whole number.
_OPTIONAL_ZERO = re.compile(r"\((\?:)?\\?\.0\)\?$")
Side = Literal["errors", "good"]

# For a query that has no series of its own to go by while all is well.
_ANY_TARGET = tree.VectorSelector("up")


def boundary_in(matcher: Matcher) -> str | None:
    """The one number that a matcher asks for, however it is spelled."""
    numbers = set(_numbers(matcher))
    return f"{numbers.pop():f}" if len(numbers) == 1 and matcher.op in ("=", "=~") else None


def in_every_spelling(matcher: Matcher) -> Matcher:
    if matcher.name not in _NUMERIC_LABELS or not (numbers := _numbers(matcher)):
        return matcher
    patterns = [pattern for number in numbers for pattern in _spellings(number)]
    for written in _alternatives(matcher):
        if not re.fullmatch("|".join(patterns), written):
            patterns.append(escape_regex(written))
    if len(set(patterns)) == 1 and not _OPTIONAL_ZERO.search(patterns[0]):
        return matcher
    return Matcher(matcher.name, "=~" if matcher.op in ("=", "=~") else "!~", "|".join(dict.fromkeys(patterns)))


def with_every_spelling(query: tree.Node) -> tree.Node:
    def respelled(node: tree.Node) -> tree.Node:
        if isinstance(node, tree.VectorSelector):
            return replace(node, matchers=tuple(map(in_every_spelling, node.matchers)))
        return node

    return tree.rewrite(query, respelled)


def _alternatives(matcher: Matcher) -> list[str]:
    if "~" not in matcher.op:
        return [matcher.value]
    return [re.sub(r"\\([.+-])", r"\1", _OPTIONAL_ZERO.sub("", option)) for option in matcher.value.split("|")]


def _numbers(matcher: Matcher) -> list[Decimal]:
    """Empty unless it lists nothing but numbers."""
    texts = _alternatives(matcher)
    return [Decimal(text).normalize() for text in texts] if all(map(_NUMBER.fullmatch, texts)) else []


def _spellings(number: Decimal) -> list[str]:
    plain = escape_regex(f"{number:f}") + (r"(\.0)?" if number == number.to_integral_value() else "")
    mantissa, exponent = f"{number:e}".split("e")
    # Go writes an exponent only for very large and very small numbers.
    return [plain] if -4 <= int(exponent) < 6 else [plain, escape_regex(f"{mantissa}e{int(exponent):+03}")]


def events_of(selector: Selector, function: str = "increase") -> tree.Node:
    series = tree.VectorSelector(selector.name, selector.matchers, WINDOW_PLACEHOLDER)
    return tree.Aggregation("sum", (tree.Call(function, (series,)),))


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


def meaning_of(indicator: DraftIndicator) -> tuple[str, str, str] | None:
    """Return what is equal for all ways to write a ratio or a latency of the same series. None for other kinds."""
    fields = {name: str(value) for name, value in indicator.fields.items() if value}
    side = "errors" if "errors" in fields else "good"
    try:
        if indicator.kind == "ratio":
            part, total = Selector.parse(fields[side]), Selector.parse(fields["total"])
        elif indicator.kind == "latency" and "native" not in fields:
            histogram = Selector.parse(fields["histogram"])
            part = histogram.renamed(f"{histogram.name}_bucket").where(Matcher("le", "=", fields["threshold"]))
            total = _count_of(part)
        else:
            return None
    except PromQLError:
        return None
    if side == "errors" and part.name == total.name:
        part = part.where(*total.matchers)
    return side, _by_value(part).canonical(), _by_value(_as_count(total)).canonical()


def _by_value(selector: Selector) -> Selector:
    def plain(matcher: Matcher) -> Matcher:
        if matcher.name not in _NUMERIC_LABELS or not (numbers := sorted(set(_numbers(matcher)))):
            return matcher
        return Matcher(matcher.name, "!~" if "!" in matcher.op else "=~", "|".join(map(str, numbers)))

    return Selector(selector.name, tuple(map(plain, selector.matchers)))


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


def only_while_seen(query: tree.Node, side: Side, sources: tuple[tree.Node, ...], span: str) -> tree.Node:
    """Require a series within the span. The sources are a share, or a part and its total.

    The old tools judged only the time since their rules were loaded. A backfill goes back past the backend's retention
    and a service's birth, where a fallback such as `or vector(0)` would invent good or bad minutes.
    """
    if may_be_empty(query) or not any(map(tree.reads_series, sources)):
        return query
    series = next(filter(None, map(series_needed, reversed(sources))), [_ANY_TARGET])
    if is_silent_when_healthy(side, sources):
        series = [*series, _ANY_TARGET]
    counts: list[tree.Node] = [
        tree.Aggregation("count", (tree.Call("last_over_time", (one,)),))
        for one in dict.fromkeys(replace(one, range=_longer(one.range, span)) for one in series)
    ]
    seen = reduce(lambda left, right: tree.Binary("or", (left, right)), counts)
    vector = tree.Call("vector", (query,)) if tree.is_scalar(query) else query
    return tree.Binary("and", (tree.Parentheses((tree.unwrapped(vector),)), tree.Parentheses((seen,))), "on ()")


def is_silent_when_healthy(side: Side, sources: tuple[tree.Node, ...]) -> bool:
    return takes_absence_for_no_errors(side, sources[0] if len(sources) == 1 else tree.Binary("/", sources))


def is_outage_when_idle(side: Side, ratio: tree.Node) -> bool:
    """Whether a share of events shows errors while all of its series are missing, or all stand still."""
    shares = (value_with(ratio, series) for series in (None, 0.0))
    return any(share is not None and (share > 0 if side == "errors" else share < 1) for share in shares)


def takes_absence_for_no_errors(side: Side, ratio: tree.Node) -> bool:
    """Whether its series measure trouble alone, as ALERTS does, so that a healthy service may well have none."""
    divisors = (part.operands[1] for part in tree.binaries(ratio, "/"))
    perfect = 0 if side == "errors" else 1
    return all(map(is_constant, divisors)) and all(value_with(ratio, series) == perfect for series in (None, 0.0))


def _longer(own: str, span: str) -> str:
    """A query over a long range expects its samples that far apart."""
    with suppress(ValueError):
        return max(own, span, key=parse_duration)
    return span
