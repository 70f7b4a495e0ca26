"""Fills a template's placeholders with a workload's values, in queries and in texts."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from slo_operator.api.labels import WORD_RULE, as_label_value, is_label_key, is_label_value
from slo_operator.mistakes import show
from slo_operator.promql import PromQLError, escape_regex, quote
from slo_operator.promql.go_template import literal
from slo_operator.promql.tokens import Token, split, unquote

# Finds the placeholders in a text, and looks their values up in a workload.

_PLACEHOLDER = re.compile(r"\$\$\(|\$\(([^()]*)(\)?)")
_KNOWN = "write $(name), $(namespace), $(labels.KEY) or $(annotations.KEY), or $$( for a plain $("

Lookup = Callable[[str], str]
"""Gives the value of a placeholder such as labels.team."""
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
_STRING = r""""(?:[^"\\]|\\.)*+"|`[^`]*+`"""
_ACTION = re.compile(rf"(\{{\{{(?:/\*.*?\*/|{_STRING}|'(?:[^'\\]|\\.)*+'|(?!\}}\}}).)*+(?:\}}\}})?)", re.DOTALL)


class BadPlaceholder(ValueError):
    """The template's fault: no workload could fill it."""


class UnfitMatch(Exception):
    """One match's fault."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Workload:
    namespace: str
    name: str
    labels: Mapping[str, str] = field(default_factory=dict)
    annotations: Mapping[str, str] = field(default_factory=dict)

    def value_of(self, placeholder: str) -> str:
        source, _, key = placeholder.partition(".")
        if not key:
            return self.name if source == "name" else self.namespace
        values, word = (self.labels, "label") if source == "labels" else (self.annotations, "annotation")
        if key not in values:
            raise UnfitMatch(f"Missing{word.title()}", f"it has no {word} {key}: add it")
        return values[key]


class MarkedText:
    """A text with a word in place of each placeholder, so that it can be split into tokens before values go in."""

    def __init__(self, text: str) -> None:
        # A text cannot hold its own hash. No escape sequence goes on with a z.
        self._stem = f"z{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}"
        self._placeholders: list[str] = []
        self.text = _PLACEHOLDER.sub(self._mark, text)

    def _mark(self, found: re.Match[str]) -> str:
        if found[1] is None:
            return "$("
        source, _, key = found[1].partition(".")
        is_known = found[1] in ("name", "namespace") or (source in ("labels", "annotations") and is_label_key(key))
        if not (is_known and found[2]):
            raise BadPlaceholder(f"{show(found[0])} is no placeholder: {_KNOWN}")
        self._placeholders.append(found[1])
        return f"{self._stem}z{len(self._placeholders) - 1}z"

    def is_in(self, part: str) -> bool:
        return self._stem in part

    def fill(self, part: str, value: Callable[[str, str, str], str]) -> str:
        """`value` is given the placeholder, and what stands before and after it in the part."""

        def replace(found: re.Match[str]) -> str:
            return value(self._placeholders[int(found[1])], part[: found.start()], part[found.end() :])

        return re.sub(f"{self._stem}z([0-9]+)z", replace, part) if self.is_in(part) else part

    def fill_plain(self, part: str, lookup: Lookup) -> str:
        return self.fill(part, lambda placeholder, _, __: lookup(placeholder))

    def spelled(self, part: str) -> str:
        """As its author wrote it."""
        return self.fill_plain(part, lambda placeholder: f"$({placeholder})")


# Fills the placeholders of a query. The template alone decides the query's shape, whatever the values are.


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


# Fills the placeholders of the texts that are no queries.


def fill_text(text: str, lookup: Lookup) -> str:
    marked = MarkedText(text)
    return marked.fill_plain(marked.text, lookup)


def fill_label(text: str, lookup: Lookup) -> str:
    filled = fill_text(text, lookup)
    if filled == text and not is_label_value(text):
        raise BadPlaceholder(f"is no label value: {WORD_RULE}")
    return as_label_value(filled)


def fill_selected_label(text: str, lookup: Lookup) -> str:
    """The nearest valid value would select nothing, unnoticed."""
    filled = fill_text(text, lookup)
    if filled != text and not is_label_value(filled):
        raise UnfitMatch("InvalidValue", f"{text} gives no label value: {WORD_RULE}")
    return filled


def fill_alert_text(text: str, lookup: Lookup) -> str:
    """Prometheus runs these as Go templates."""
    marked = MarkedText(text)

    def in_action(placeholder: str, _: str, __: str) -> str:
        # The string may be a query or a format in its turn, which no one escape is right for.
        if not re.fullmatch(r"[-\w./]*", value := lookup(placeholder)):
            raise UnfitMatch("InvalidValue", f"inside {{{{ }}}}, $({placeholder}) may hold only letters, digits, -_./")
        return value

    parts = _ACTION.split(marked.text)
    for index, part in enumerate(parts):
        if not marked.is_in(part):
            continue
        if index % 2 == 0:
            parts[index] = literal(marked.fill_plain(part, lookup))
        elif marked.is_in(re.sub(_STRING, "", part)):
            raise BadPlaceholder("a placeholder inside {{ }} must be in quotes: add them, or move it out")
        else:
            parts[index] = marked.fill(part, in_action)
    return "".join(parts)
