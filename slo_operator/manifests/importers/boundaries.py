"""Bucket boundaries and quantiles in labels. Prometheus 2 stores le="1" as it is, and Prometheus 3 as le="1.0"."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal

from slo_operator.core.promql import Matcher, escape_regex, tree

_NUMERIC_LABELS = ("le", "quantile")
_NUMBER = re.compile(r"[0-9]{1,15}(\.[0-9]{1,15})?([eE][-+]?[0-9]{1,2})?")
# How people match both spellings of a whole number.
_OPTIONAL_ZERO = re.compile(r"\((\?:)?\\?\.0\)\?$")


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
