"""A metric name with matchers: what the exactly counted indicators are given."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from slo_operator.promql import tree
from slo_operator.promql.parser import parse
from slo_operator.promql.tokens import PromQLError, excerpt, tokenize
from slo_operator.promql.tree import Matcher as Matcher

_DONE_BY_THE_OPERATOR = ("sum", "rate", "irate", "increase")


@dataclass(frozen=True)
class Selector:
    """The name is empty only in a selector taken from a Template, where {job="x"} is allowed."""

    name: str
    matchers: tuple[Matcher, ...] = ()

    @staticmethod
    @lru_cache(maxsize=1024)
    def parse(text: str) -> Selector:
        node = tree.unwrapped(parse(tokenize(text)))
        if not isinstance(node, tree.VectorSelector):
            raise PromQLError(_why_no_selector(node))
        selector = Selector(node.name, node.matchers)
        if not node.name or any(matcher.name == tree.NAME_LABEL for matcher in node.matchers):
            raise PromQLError('the selector needs exactly one metric name, as in http_requests_total{job="shop"}')
        if node.range or node.timing:
            raise PromQLError(f"a selector here takes no range, offset or @: write {excerpt(str(selector))}")
        return selector

    def where(self, *matchers: Matcher) -> Selector:
        return Selector(self.name, tuple(dict.fromkeys((*self.matchers, *matchers))))

    def renamed(self, name: str) -> Selector:
        return Selector(name, self.matchers)

    def canonical(self) -> str:
        """Return a form that is the same however the selector was spelled. It keys stored ledgers: never change it."""
        matchers = sorted({(matcher.name, matcher.op, matcher.value) for matcher in self.matchers})
        return json.dumps([self.name, *matchers], separators=(",", ":"))

    def __str__(self) -> str:
        return str(tree.VectorSelector(self.name, self.matchers))


def parse_matchers(text: str) -> tuple[Matcher, ...]:
    """Read matchers such as a="b",c=~"d", with or without braces."""
    braced = text if text.lstrip().startswith("{") else f"{{{text}\n}}"
    node = parse(tokenize(f"any{braced}"))
    if not isinstance(node, tree.VectorSelector) or node.range or node.timing:
        raise PromQLError(f'{excerpt(text)} is no list of matchers: write them as in cluster="eu",env=~"prod.*"')
    return node.matchers


def parse_any_selector(text: str) -> tuple[Matcher, ...]:
    """Read a selector of any number of metrics, or bare matchers. A metric name becomes a matcher too."""
    with suppress(PromQLError):
        node = parse(tokenize(text))
        if isinstance(node, tree.VectorSelector) and not (node.range or node.timing):
            return (Matcher(tree.NAME_LABEL, "=", node.name), *node.matchers) if node.name else node.matchers
    return parse_matchers(text)


def _why_no_selector(node: tree.Node) -> str:
    while isinstance(node, tree.Call | tree.Aggregation):
        if (node.function if isinstance(node, tree.Call) else node.operator) not in _DONE_BY_THE_OPERATOR:
            break
        node = tree.unwrapped(node.operands[0])
    if isinstance(node, tree.VectorSelector):
        bare = excerpt(str(Selector(node.name, node.matchers)))
        return f"write the bare selector, without rate() or sum(), which the operator applies itself: {bare}"
    return "this takes one selector, not an expression: for other PromQL use the `expression` indicator"
