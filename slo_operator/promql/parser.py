"""Has promql-parser check a query, and turns its answer into our tree."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import promql_parser as library

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.promql import tree
from slo_operator.promql.regexes import check_pattern, stand_in
from slo_operator.promql.tokens import PromQLError, Token, check_shape, excerpt, quote, significant, unquote
from slo_operator.times import format_duration

# What the library sees in place of {{window}}: a duration that nobody writes, and that a float holds exactly.
_WINDOW = timedelta(seconds=918_273_645, milliseconds=125)
_MATCH_OPERATORS: dict[str, tree.MatchOperator] = {"Equal": "=", "NotEqual": "!=", "Re": "=~", "NotRe": "!~"}
_FIXES = {
    "ranges only allowed for vector selectors": "a range after an expression is a subquery, so add a colon: {subquery}",
    "expected type matrix": "give the selector a range, as in [{{{{window}}}}]",
    "got matrix": "wrap the range in a function, such as increase() or avg_over_time()",
    "unknown function": "check its spelling; MetricsQL needs a datasource that is set to pass it through",
    "expected string": "put the label's value in double quotes",
    "BOOL modifier": "write bool after the operator",
    "duration": "write a whole number and a unit, such as 5m",
    "non-empty matcher": "give it a metric name",
}

# Prometheus 2 has this function, and the library only its later name.
library.register_extra_functions(
    [
        library.Function(
            "holt_winters",
            [library.ValueType.Matrix, library.ValueType.Scalar, library.ValueType.Scalar],
            library.ValueType.Vector,
        )
    ]
)


def parse(tokens: tuple[Token, ...]) -> tree.Node:
    check_shape(tokens)
    text, patterns = _for_library(tokens)
    try:
        return _Converter(iter(patterns)).node(library.parse(text))
    except PromQLError:
        raise
    except BaseException as error:
        # A panic in the library's Rust arrives as a BaseException that cannot be imported.
        if not isinstance(error, ValueError | OverflowError) and type(error).__name__ != "PanicException":
            raise
        raise PromQLError(_explain(str(error), tokens)) from None


def _for_library(tokens: tuple[Token, ...]) -> tuple[str, list[str]]:
    """Return text that the library reads as Prometheus would, and the regular expressions taken out of it."""
    pieces, patterns = [], []
    previous = ""
    for kind, text in tokens:
        if kind == "string" and previous in ("=~", "!~"):
            patterns.append(unquote(text))
            pieces.append(quote(stand_in(patterns[-1])))
        elif kind == "string":
            pieces.append(quote(unquote(text)))
        else:
            pieces.append(_duration_text(_WINDOW) if kind == "window" else text)
        previous = previous if kind == "space" else text
    return "".join(pieces), patterns


def _explain(complaint: str, tokens: tuple[Token, ...]) -> str:
    fix = next((fix for sign, fix in _FIXES.items() if sign in complaint), "look for a missing operator or comma")
    words = [token.text for token in significant(tokens)]
    ranges = (words[at + 2] for at in range(len(words) - 3) if words[at : at + 4 : 3] == [")", "]"])
    fix = fix.format(subquery=f"[{next(ranges, WINDOW_PLACEHOLDER)}:]")
    complaint = complaint.replace(_duration_text(_WINDOW), WINDOW_PLACEHOLDER)
    detail = "" if complaint == "invalid promql query" else f" ({excerpt(complaint)})"
    return f"the PromQL does not parse{detail}: {fix}"


def _duration_text(duration: timedelta) -> str:
    return format_duration(duration.total_seconds())


def _duration(duration: timedelta | None) -> str:
    if duration is None:
        return ""
    if duration < timedelta(0):
        return f"-{_duration(-duration)}"
    return WINDOW_PLACEHOLDER if duration == _WINDOW else _duration_text(duration)


def _number(value: float) -> str:
    if abs(value) == _WINDOW.total_seconds():
        return _duration(timedelta(seconds=value))
    return repr(value).removesuffix(".0").replace("inf", "Inf").replace("nan", "NaN")


def _variant(member: object) -> str:
    return str(member).rpartition(".")[2]


def _timing(node: Any) -> str:
    text = f" offset {_duration(node.offset)}" if node.offset else ""
    if node.at is None:
        return text
    moment = f"{_variant(node.at.type).lower()}()" if node.at.at is None else _number(node.at.at.timestamp())
    return f"{text} @ {moment}"


def _modifiers(modifier: Any) -> str:
    if modifier is None:
        return ""
    words = ["bool"] if modifier.return_bool else []
    if modifier.matching is not None:
        keyword = "on" if _variant(modifier.matching.type) == "Include" else "ignoring"
        words.append(f"{keyword} {tree.label_list(tuple(modifier.matching.labels))}")
    if side := {"ManyToOne": "group_left", "OneToMany": "group_right"}.get(_variant(modifier.card)):
        # The list is always printed, or a right operand in parentheses would be read as it.
        words.append(f"{side} {tree.label_list(tuple(modifier.group_labels or ()))}")
    fills = {"fill_left": modifier.fill_values.lhs, "fill_right": modifier.fill_values.rhs}
    words += [f"{keyword} ({_number(value)})" for keyword, value in fills.items() if value is not None]
    return " ".join(words)


class _Converter:
    """Visits nodes in the order of the text, and so meets the regular expressions in the order they were taken out."""

    def __init__(self, patterns: Iterator[str]) -> None:
        self._patterns = patterns

    def node(self, node: Any) -> tree.Node:
        match node:
            case library.VectorSelector():
                return self._series(node, "")
            case library.MatrixSelector():
                return self._series(node.vector_selector, _duration(node.range))
            case library.NumberLiteral():
                return tree.Number(_number(node.val))
            case library.StringLiteral():
                return tree.String(node.val)
            case library.Call():
                operands = self._all(*node.args)
                if node.func.name == "label_replace" and isinstance(last := tree.unwrapped(operands[-1]), tree.String):
                    check_pattern(last.value, anchored=True)
                return tree.Call(node.func.name, operands, _variant(node.func.return_type) == "Scalar")
            case library.AggregateExpr():
                return self._aggregation(node)
            case library.BinaryExpr():
                return tree.Binary(str(node.op), self._all(node.lhs, node.rhs), _modifiers(node.modifier))
            case library.UnaryExpr():
                return tree.Negation(self._all(node.expr))
            case library.SubqueryExpr():
                return tree.Subquery(self._all(node.expr), _duration(node.range), _duration(node.step), _timing(node))
        return tree.Parentheses(self._all(node.expr))

    def _all(self, *nodes: Any) -> tuple[tree.Node, ...]:
        return tuple(self.node(node) for node in nodes if node is not None)

    def _aggregation(self, node: Any) -> tree.Aggregation:
        operands = self._all(node.param, node.expr)
        if node.modifier is None:
            return tree.Aggregation(str(node.op), operands)
        by = _variant(node.modifier.type) == "By"
        return tree.Aggregation(str(node.op), operands, "by" if by else "without", tuple(node.modifier.labels))

    def _series(self, node: Any, span: str) -> tree.VectorSelector:
        if node.matchers.or_matchers:
            raise PromQLError('Prometheus has no `or` between matchers: use a regular expression, as in code=~"a|b"')
        name, matchers = node.name or "", []
        for matcher in node.matchers.matchers:
            op = _MATCH_OPERATORS[_variant(matcher.op)]
            value = next(self._patterns) if "~" in op else matcher.value
            if not name and value and (matcher.name, op) == (tree.NAME_LABEL, "="):
                name = value
            else:
                matchers.append(tree.Matcher(matcher.name, op, value))
        return tree.VectorSelector(name, tuple(matchers), span, _timing(node))
