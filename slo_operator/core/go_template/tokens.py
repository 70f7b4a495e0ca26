"""Splits a template into its actions, and those into tokens, as Go's text/template does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_SPACE = r"[ \t\r\n]"
_OPEN = re.compile(rf"\{{\{{(-{_SPACE})?")
_CLOSE = re.compile(rf"({_SPACE}+-)?\}}\}}")
_ESCAPE = (
    r"\\(?:[abfnrtv\\]|x[0-9a-fA-F]{2}|[0-3][0-7]{2}"
    r"|(?:u|U0000)(?![dD][89a-fA-F])[0-9a-fA-F]{4}|U00(?:0[1-9a-fA-F]|10)[0-9a-fA-F]{4})"
)
_WORD_ENDS = rf"(?={_SPACE}|[.,|:()]|\}}\}})"
# Of fewer digits than would overflow.
_INTEGER = "0[xX][0-9a-fA-F]{1,15}|0[0-7]{0,18}|[1-9][0-9]{0,17}"
_EXPONENT = "[eE][-+]?[0-9]{1,2}"
_FLOAT = rf"(?:[0-9]{{1,30}}\.[0-9]*|\.[0-9]+)(?:{_EXPONENT})?|[0-9]{{1,30}}{_EXPONENT}"
_PATTERNS = {
    "space": f"{_SPACE}+",
    "string": rf'"(?:[^"\\\n]|\\"|{_ESCAPE})*"|`[^`]*`',
    "constant": rf"[-+]?(?:{_FLOAT}|{_INTEGER})(?![\w.])|'(?:[^'\\\n]|\\'|{_ESCAPE})'|(?:true|false|nil){_WORD_ENDS}",
    "variable": rf"\$\w*{_WORD_ENDS}",
    "field": rf"\.[a-zA-Z_]\w*{_WORD_ENDS}",
    "dot": rf"\.{_WORD_ENDS}",
    "word": rf"[a-zA-Z_]\w*{_WORD_ENDS}",
    "mark": r":=|[=|,()]",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()), re.ASCII)


class TemplateError(ValueError):
    pass


class TemplateToken(NamedTuple):
    kind: str
    text: str


END = TemplateToken("end", "}}")


def literal(text: str) -> str:
    """Return a template that expands to this text, whatever it holds and whatever follows it."""
    return re.sub(r"\{\{+|\{\Z", r'{{ "\g<0>" }}', text.encode(errors="replace").decode())


def actions(template: str) -> Iterator[list[TemplateToken]]:
    """The tokens of each action but the comments. The last is always END."""
    position = 0
    while opening := _OPEN.search(template, position):
        position = opening.end()
        if template.startswith("/*", position):
            position = _after_comment(template, position)
            continue
        tokens = []
        while not (closing := _CLOSE.match(template, position)):
            if not (token := _TOKEN.match(template, position)):
                rest = template[position:]
                raise TemplateError(f"cannot read {rest[:20]!r}" if "}}" in rest else "a {{ is not closed with }}")
            tokens.append(TemplateToken(token.lastgroup or "", token[0]))
            position = token.end()
        position = closing.end()
        yield [*tokens, END]


def _after_comment(template: str, start: int) -> int:
    end = template.find("*/", start + 2)
    closing = re.compile(rf"\*/({_SPACE}-)?\}}\}}").match(template, end) if end >= 0 else None
    if not closing:
        raise TemplateError("a comment must end in */}}")
    return closing.end()
