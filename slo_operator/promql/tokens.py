"""PromQL's tokens, string literals and names, as Prometheus reads them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from slo_operator.api.fields import MAX_QUERY_LENGTH

_ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\\": "\\"}
_SPELLINGS = {character: f"\\{letter}" for letter, character in _ESCAPES.items()} | {'"': '\\"'}
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffd-\uffff]')
_ESCAPE = re.compile(rb"\\(?:x([0-9a-fA-F]{2})|([0-3][0-7]{2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.))", re.DOTALL)
_REGEX_SYNTAX = re.compile(r"[\\.+*?()|\[\]{}^$]")
_LABEL_NAME = re.compile("[a-zA-Z_][a-zA-Z0-9_]*")

# Brackets and chained operators both deepen the tree. The parser takes quadratic time and native stack for depth.
MAX_NESTING = 100
_TOKEN = r"""(?P<space>[ \t\r\n]+)
    | (?P<comment>\#[^\r\n]*)
    | (?P<string>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`)
    | (?P<window>\{\{[ \t]*window[ \t]*\}\})
    | (?P<foreign>\{\{[^{}]{0,60}\}\}|\$\{?\w+\}?)
    | (?P<word>[0-9.]+[eE][-+][0-9]+|[\w.%s]+)
    | (?P<symbol>=~|!~|[=!<>]=|.)"""
_OUTSIDE_RANGE = re.compile(_TOKEN % ":", re.VERBOSE | re.DOTALL)
_INSIDE_RANGE = re.compile(_TOKEN % "", re.VERBOSE | re.DOTALL)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPERATORS = {"+", "-", "*", "/", "%", "^", "==", "!=", "<", ">", "<=", ">=", "and", "or", "unless", "atan2", "["}


class PromQLError(ValueError):
    """A query that cannot be used. The message says what is wrong, and the fix."""


def excerpt(text: str, limit: int = 200) -> str:
    """Fit a piece of a query into a one-line message."""
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[:limit]}..."


def quote(text: str) -> str:
    """Return a string literal. Whatever the text holds, it stays text."""
    return f'"{_NEEDS_ESCAPE.sub(_spell, text)}"'


def _spell(match: re.Match[str]) -> str:
    code = ord(match[0])
    # Half a surrogate pair has no UTF-8 form.
    return _SPELLINGS.get(match[0]) or f"\\u{0xFFFD if 0xD800 <= code <= 0xDFFF else code:04x}"


def unquote(literal: str) -> str:
    """Return the text of a literal in any of the three quote styles."""
    mark, body = literal[0], literal[1:-1]
    if mark == "`" or "\\" not in body:
        return body

    def decode(match: re.Match[bytes]) -> bytes:
        hexadecimal, octal, short, long, other = match.groups()
        if hexadecimal or octal:
            return bytes([int(hexadecimal, 16) if hexadecimal else int(octal, 8)])
        if short or long:
            return chr(int(short or long, 16)).encode()
        return (_ESCAPES | {mark: mark})[other.decode()].encode()

    try:
        return _ESCAPE.sub(decode, body.encode()).decode()
    except (KeyError, ValueError, OverflowError):
        raise PromQLError(
            f"{excerpt(literal)} holds an escape that PromQL does not know: double the backslash, as in \\\\d"
        ) from None


def escape_regex(text: str) -> str:
    """Return an RE2 expression that matches this text and no other."""
    return _REGEX_SYNTAX.sub(r"\\\g<0>", text)


def spell_label(name: str) -> str:
    return name if _LABEL_NAME.fullmatch(name) else quote(name)


class Token(NamedTuple):
    kind: str
    text: str


def tokenize(text: str) -> tuple[Token, ...]:
    """Split a user's text, if it is within the limits."""
    if len(text) > MAX_QUERY_LENGTH:
        raise PromQLError(f"the query is over {MAX_QUERY_LENGTH} characters long: move parts to recording rules")
    if re.search(r"[\ud800-\udfff]", text):
        raise PromQLError("the query is not valid Unicode: save it as UTF-8")
    return split(text)


def split(text: str) -> tuple[Token, ...]:
    """Return all tokens but the comments. Joined, they are the query as its author spaced it."""
    tokens = []
    position, pattern = 0, _OUTSIDE_RANGE
    while match := pattern.match(text, position):
        token, position = Token(str(match.lastgroup), match[0]), match.end()
        if token.text in ("[", "]"):
            pattern = _INSIDE_RANGE if token.text == "[" else _OUTSIDE_RANGE
        if token.kind != "comment":
            tokens.append(token)
    return tuple(tokens)


def significant(tokens: tuple[Token, ...]) -> list[Token]:
    return [token for token in tokens if token.kind != "space"]


def check_shape(tokens: tuple[Token, ...]) -> None:
    """Refuse what no dialect takes: nothing, open quotes or brackets, others' placeholders, and too much depth."""
    if not significant(tokens):
        raise PromQLError("the query is empty: write PromQL, such as http_requests_total")
    for index, token in enumerate(tokens):
        if token.kind == "foreign":
            raise PromQLError(f"{excerpt(token.text)} is no placeholder here: the only one is written {{{{window}}}}")
        if token.text in ('"', "'", "`"):
            raise PromQLError(f"a string is never closed: add its closing {token.text}")
        if token.kind == "window" and any(near.kind == "word" for near in tokens[max(index - 1, 0) : index + 2]):
            raise PromQLError("{{window}} is a whole duration, never part of a name or number: write [{{window}}]")
    if _depth(tokens) > MAX_NESTING:
        raise PromQLError(
            f"the query nests brackets and operators more than {MAX_NESTING} deep: move parts to recording rules"
        )


@dataclass
class _Level:
    closer: str
    operators: int = 0
    deepest_child: int = 0

    @property
    def depth(self) -> int:
        return self.operators + self.deepest_child


def _depth(tokens: tuple[Token, ...]) -> int:
    """Return an upper bound on the depth of the syntax tree."""
    levels = [_Level("")]
    for _, text in tokens:
        level = levels[-1]
        if text.lower() in _OPERATORS and not (level.closer == "}" and text == "!="):
            level.operators += 1
        if text in _CLOSERS:
            levels.append(_Level(_CLOSERS[text]))
        elif text in _CLOSERS.values():
            if text != level.closer:
                fix = f"add the {level.closer} that comes before it" if level.closer else "remove it"
                raise PromQLError(f"a {text} closes nothing: {fix}")
            levels.pop()
            levels[-1].deepest_child = max(levels[-1].deepest_child, level.depth + 1)
    if len(levels) > 1:
        raise PromQLError(f"a bracket is never closed: add the missing {levels[-1].closer}")
    return levels[0].depth
