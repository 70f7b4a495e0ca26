"""Our own syntax tree. str() of a node is PromQL: the library's printer has changed the meaning of queries."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from slo_operator.promql.tokens import quote, spell_label

MatchOperator = Literal["=", "!=", "=~", "!~"]
NAME_LABEL = "__name__"

_METRIC_NAME = re.compile("[a-zA-Z_:][a-zA-Z0-9_:]*")
# Some versions of Prometheus do not read these as metric names.
_KEYWORD = re.compile(
    "and|or|unless|atan2|by|without|on|ignoring|group_left|group_right|bool|offset|start|end|step|inf|nan|sum|avg|count"
    "|min|max|group|stddev|stdvar|topk|bottomk|count_values|quantile|limitk|limit_ratio|fill|fill_left|fill_right"
    "|anchored|smoothed",
    re.IGNORECASE,
)


@dataclass(frozen=True, order=True)
class Matcher:
    name: str
    op: MatchOperator
    value: str

    def __str__(self) -> str:
        return spell_matcher(self.name, self.op, self.value)


@lru_cache(maxsize=256)
def spell_matcher(name: str, op: MatchOperator, value: str) -> str:
    """Cached, because the rules of one SLO name the same few matchers some 150 times."""
    return f"{spell_label(name)}{op}{quote(value)}"


@dataclass(frozen=True)
class VectorSelector:
    """A selector. Its range is a duration or {{window}}, and its timing is any offset and @."""

    name: str
    matchers: tuple[Matcher, ...] = ()
    range: str = ""
    timing: str = ""

    def __str__(self) -> str:
        name, matchers = self.name, self.matchers
        if name and (not _METRIC_NAME.fullmatch(name) or _KEYWORD.fullmatch(name)):
            name, matchers = "", (Matcher(NAME_LABEL, "=", name), *matchers)
        braces = f"{{{','.join(map(str, matchers))}}}" if matchers else ""
        return name + braces + (f"[{self.range}]" if self.range else "") + self.timing


@dataclass(frozen=True)
class Number:
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class String:
    value: str

    def __str__(self) -> str:
        return quote(self.value)


@dataclass(frozen=True)
class Call:
    function: str
    operands: tuple[Node, ...]
    returns_scalar: bool = False

    def __str__(self) -> str:
        return f"{self.function}({', '.join(map(str, self.operands))})"


@dataclass(frozen=True)
class Aggregation:
    operator: str
    operands: tuple[Node, ...]
    grouping: Literal["", "by", "without"] = ""
    labels: tuple[str, ...] = ()

    def __str__(self) -> str:
        clause = f" {self.grouping} {label_list(self.labels)} " if self.grouping else ""
        return f"{self.operator}{clause}({', '.join(map(str, self.operands))})"


@dataclass(frozen=True)
class Binary:
    """Two operands and an operator. Precedence is the builder's business: only Parentheses print any."""

    operator: str
    operands: tuple[Node, ...]
    modifiers: str = ""

    def __str__(self) -> str:
        left, right = self.operands
        return " ".join(filter(None, (str(left), self.operator, self.modifiers, str(right))))


@dataclass(frozen=True)
class Negation:
    operands: tuple[Node, ...]

    def __str__(self) -> str:
        return f"-{self.operands[0]}"


@dataclass(frozen=True)
class Parentheses:
    operands: tuple[Node, ...]

    def __str__(self) -> str:
        return f"({self.operands[0]})"


@dataclass(frozen=True)
class Subquery:
    operands: tuple[Node, ...]
    range: str
    step: str = ""
    timing: str = ""

    def __str__(self) -> str:
        return f"{self.operands[0]}[{self.range}:{self.step}]{self.timing}"


Ranged = VectorSelector | Subquery
Leaf = VectorSelector | Number | String
Node = Leaf | Call | Aggregation | Binary | Negation | Parentheses | Subquery


def label_list(labels: tuple[str, ...]) -> str:
    return f"({', '.join(map(spell_label, labels))})"


def walk(node: Node) -> Iterator[Node]:
    """Yield a node and all below it, in the order of the text."""
    yield node
    if not isinstance(node, Leaf):
        for operand in node.operands:
            yield from walk(operand)


def binaries(node: Node, *operators: str) -> list[Binary]:
    return [part for part in walk(node) if isinstance(part, Binary) and part.operator in operators]


def series_in(node: Node) -> list[VectorSelector]:
    return [part for part in walk(node) if isinstance(part, VectorSelector)]


def reads_series(node: Node) -> bool:
    return bool(series_in(node))


def rewrite(node: Node, change: Callable[[Node], Node]) -> Node:
    """Apply a change to every node, leaves first."""
    if not isinstance(node, Leaf):
        node = replace(node, operands=tuple(rewrite(operand, change) for operand in node.operands))
    return change(node)


def unwrapped(node: Node) -> Node:
    while isinstance(node, Parentheses):
        node = node.operands[0]
    return node


def is_scalar(node: Node) -> bool:
    if isinstance(node, Binary | Negation | Parentheses):
        return all(map(is_scalar, node.operands))
    return isinstance(node, Number) or (isinstance(node, Call) and node.returns_scalar)
