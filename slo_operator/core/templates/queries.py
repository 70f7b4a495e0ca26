"""Fills the placeholders of a query. The template alone decides the query's shape, whatever the values are."""

from __future__ import annotations

import re
from dataclasses import dataclass

from slo_operator.core.promql import PromQLError, escape_regex, quote
from slo_operator.core.promql.literals import unquote
from slo_operator.core.promql.tokens import Token, split
from slo_operator.core.templates.placeholders import BadPlaceholder, Lookup, MarkedText, UnfitMatch

_NAME = re.compile("(?!__)[a-zA-Z_][a-zA-Z0-9_:]*")
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
_KEYWORD = re.compile(
    "and|or|unless|atan2|by|without|on|ignoring|group_left|group_right|offset|bool|inf|nan|start|end|default|if|ifnot"
    "|sum|avg|count|min|max|group|stddev|stdvar|topk|bottomk|count_values|quantile|limitk|limit_ratio|limit|with",
    re.IGNORECASE,
)
_BEFORE_A_NUMBER = {"+", "-", "*", "/", "%", "^", "==", "!=", "<", ">", "<=", ">=", "bool"}
# What a regular expression may have before a placeholder: no open class, quotation, count or flags, and no lone \.
_WHOLE_REGEX_ITEMS = re.compile(
    r"(?:\\Q.*?\\E|\\[^Q]|\[\^?+\]?+(?:\[:\w+:\]|\\.|[^\]\\])*+\]|\{[^}]*+\}|\(\?[^:)>]*+[:)>]|\((?!\?)|[^\\\[{(])*+",
    re.DOTALL,
)
_REPLACEMENT, _REGEX = ("label_replace", 2), ("label_replace", 4)


@dataclass
class _Bracket:
    function: str
    argument: int = 0


def fill_query(text: str, lookup: Lookup, number_lookup: Lookup | None = None) -> str:
    """`number_lookup` gives other values to the placeholders that stand for numbers."""
    marked = MarkedText(text)
    if not marked.is_in(marked.text):
        return marked.text
    tokens = split(marked.text)
    filled = [token.text for token in tokens]
    places = [index for index, token in enumerate(tokens) if token.kind != "space"]
    texts = ["", *(tokens[index].text for index in places), ""]
    brackets = [_Bracket("")]
    for index, before, after in zip(places, texts, texts[2:], strict=False):
        token, inner = tokens[index], brackets[-1]
        if token.text in ("(", "{", "["):
            is_plain = token.text == "(" and not before.isidentifier()
            # Brackets around an argument do not change what it is.
            brackets.append(_Bracket(inner.function, inner.argument) if is_plain else _Bracket(before))
        elif token.text in (")", "}", "]") and len(brackets) > 1:
            brackets.pop()
        elif token.text == ",":
            inner.argument += 1
        elif token.kind == "string" and marked.is_in(token.text):
            place = _REGEX if before in ("=~", "!~") else (inner.function, inner.argument)
            filled[index] = _string(marked, token, place, lookup)
            if before in ("=", "=~") and not unquote(filled[index]):
                raise UnfitMatch(
                    "InvalidValue",
                    f"{marked.spelled(token.text)} is empty, which would select all series that lack the label: "
                    "give it a value",
                )
        elif marked.is_in(token.text):
            filled[index] = _word(marked, token, before, after, lookup, number_lookup or lookup)
    return "".join(filled)


def _string(marked: MarkedText, token: Token, place: tuple[str, int], lookup: Lookup) -> str:
    def value(placeholder: str, before: str, after: str) -> str:
        if place == _REPLACEMENT:
            if re.search(r"\$\{?\w*\Z", before.replace("$$", "")):
                raise BadPlaceholder(f"$({placeholder}) would be part of a group's name: write ${{1}}, not $1")
            return lookup(placeholder).replace("$", "$$")
        if place != _REGEX:
            return lookup(placeholder)
        if not _WHOLE_REGEX_ITEMS.fullmatch(before):
            raise BadPlaceholder(f"in a regular expression, $({placeholder}) cannot be in [] or {{}}, or follow a \\")
        escaped = escape_regex(lookup(placeholder))
        return f"(?:{escaped})" if after.startswith(("?", "*", "+", "{")) else escaped

    try:
        return quote(marked.fill(unquote(token.text), value))
    except PromQLError:
        raise BadPlaceholder(
            f"{marked.spelled(token.text)} holds an escape that PromQL does not know: double the backslash"
        ) from None


def _word(marked: MarkedText, token: Token, before: str, after: str, lookup: Lookup, number_lookup: Lookup) -> str:
    spelled = marked.spelled(token.text)
    if token.kind != "word" or after == "(" or before in ("[", ":", "offset", "@"):
        raise BadPlaceholder(f"outside quotes, {spelled} can only be a number or part of a metric's or label's name")
    is_alone = re.fullmatch(r"\$\([^()]*\)", spelled) and after not in ("{", "[")
    if is_alone and before in _BEFORE_A_NUMBER:
        if not _NUMBER.fullmatch(number := marked.fill_plain(token.text, number_lookup)):
            raise UnfitMatch("InvalidValue", f"{spelled} stands for a number in a query: give one such as 0.5")
        return number
    name = marked.fill_plain(token.text, lookup)
    if not _NAME.fullmatch(name) or _KEYWORD.fullmatch(name):
        raise UnfitMatch(
            "InvalidValue",
            f"{spelled} is outside quotes in a query, so it must give a name of letters, digits and _ that is no "
            "keyword: change the value, or put the placeholder in quotes",
        )
    return name
