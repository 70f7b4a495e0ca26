"""The Go templates in alert labels and annotations. Prometheus refuses a whole rule file for one that is broken."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

# Splits a template into its actions, and those into tokens, as Go's text/template does.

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
# Those that every supported Prometheus has: a newer one would stop an older Prometheus from loading any rule.
_FUNCTIONS = frozenset(
    {"and", "call", "html", "index", "slice", "js", "len", "not", "or", "print", "printf", "println", "urlquery"}
    | {"eq", "ge", "gt", "le", "lt", "ne"}
    | {"query", "first", "label", "value", "strvalue", "args", "sortByLabel", "safeHtml"}
    | {"match", "reReplaceAll", "title", "toUpper", "toLower", "stripPort", "stripDomain", "parseDuration", "toTime"}
    | {"humanize", "humanize1024", "humanizeDuration", "humanizePercentage", "humanizeTimestamp"}
    | {"graphLink", "tableLink", "pathPrefix", "externalURL"}
)
_VARIABLES = ("$", "$labels", "$value", "$externalLabels", "$externalURL")
_CONTROLS = ("if", "range", "with")
_LITERALS = ("string", "constant", "dot")
_MAX_NESTING = 50


class TemplateError(ValueError):
    pass


class TemplateToken(NamedTuple):
    kind: str
    text: str


END = TemplateToken("end", "}}")


def literal(text: str) -> str:
    """Return a template that expands to this text, whatever it holds and whatever follows it."""
    if text.isascii() and "{" not in text:
        return text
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


# Checks what Go checks when it parses a template. Nothing is expanded.


@dataclass
class _Block:
    keyword: str
    variables: set[str]
    has_else: bool = False
    is_loop: bool = False


@dataclass
class _Parser:
    blocks: list[_Block] = field(default_factory=lambda: [_Block("", set(_VARIABLES))])
    defined: set[str] = field(default_factory=set)
    tokens: deque[TemplateToken] = field(default_factory=deque)

    def action(self, tokens: list[TemplateToken]) -> None:
        self.tokens = deque(tokens)
        block, keyword = self.blocks[-1], self._take(*_CONTROLS, "else", "end", "break", "continue")
        if keyword in _CONTROLS:
            self.blocks.append(_Block(keyword, set(block.variables), is_loop=block.is_loop or keyword == "range"))
            self._pipeline(most_variables=2 if keyword == "range" else 1)
        elif keyword == "else":
            self._else(block)
        elif keyword == "end":
            if not self.blocks.pop().keyword:
                raise TemplateError("an {{ end }} has nothing to end")
        elif keyword:
            if not block.is_loop:
                raise TemplateError(f"{keyword} is outside a range")
        elif keyword := self._take("define", "block", "template"):
            self._named(keyword)
        else:
            self._pipeline()
        if self._peek() != END:
            raise self._unexpected()

    def _else(self, block: _Block) -> None:
        if block.keyword not in _CONTROLS or block.has_else:
            raise TemplateError("an {{ else }} belongs to no if, with or range")
        block.is_loop = self.blocks[-2].is_loop
        if block.keyword == "if" and self._take("if"):
            self._pipeline()
        else:
            block.has_else = True

    def _named(self, keyword: str) -> None:
        if self._peek().kind != "string":
            raise TemplateError(f"{keyword} needs a quoted name")
        name = self.tokens.popleft().text[1:-1]
        if keyword == "block" or (keyword == "template" and self._peek() != END):
            self._pipeline()
        if keyword == "template":
            return
        if name in self.defined or name.startswith("__") or "\\" in name:
            raise TemplateError(f"give the template {name!r} another name")
        if keyword == "define" and len(self.blocks) > 1:
            raise TemplateError("a define cannot be nested")
        self.defined.add(name)
        self.blocks.append(_Block(keyword, {"$"}))

    def _pipeline(self, most_variables: int = 1, depth: int = 0) -> None:
        if depth > _MAX_NESTING:
            raise TemplateError("the parentheses are nested too deeply")
        self._declaration(most_variables)
        self._command(depth)
        while self._take("|"):
            if self._peek().kind in _LITERALS:
                raise TemplateError(f"{self._peek().text} is no function, so nothing can be piped into it")
            self._command(depth)

    def _declaration(self, most_variables: int) -> None:
        ahead = [token for token in self.tokens if token.kind != "space"][:4]
        shape = [token.text if token.kind == "mark" else token.kind for token in ahead]
        count = 2 if most_variables == 2 and shape[:3] == ["variable", ",", "variable"] else 1
        if shape[0] == "variable" and shape[2 * count - 1] in (":=", "="):
            for token in ahead[: 2 * count]:
                self._take(token.text)
                if token.kind == "variable":
                    self.blocks[-1].variables.add(token.text)

    def _command(self, depth: int) -> None:
        while True:
            self._operand(depth)
            is_spaced = self.tokens[0].kind == "space"
            if self._peek().text in ("|", ")", END.text):
                return
            if not is_spaced:
                raise self._unexpected()

    def _operand(self, depth: int) -> None:
        kind, text = self._peek()
        if self._take("("):
            self._pipeline(depth=depth + 1)
            if not self._take(")"):
                raise TemplateError("a ( is not closed")
        elif kind in ("mark", "end"):
            raise self._unexpected()
        elif kind == "word" and text not in _FUNCTIONS:
            raise TemplateError(f"Prometheus has no function {text}")
        elif kind == "variable" and text not in self.blocks[-1].variables:
            raise TemplateError(f"the variable {text} is not defined (there are $labels and $value)")
        else:
            self.tokens.popleft()
        while kind not in _LITERALS and self.tokens[0].kind == "field":
            self.tokens.popleft()

    def _peek(self) -> TemplateToken:
        while self.tokens[0].kind == "space":
            self.tokens.popleft()
        return self.tokens[0]

    def _take(self, *texts: str) -> str | None:
        return self.tokens.popleft().text if self._peek().text in texts else None

    def _unexpected(self) -> TemplateError:
        return TemplateError(f"{self._peek().text[:20]} is unexpected")


def check_template(template: str) -> None:
    """Raise TemplateError unless Prometheus would load this as a label or an annotation."""
    parser = _Parser()
    for tokens in actions(template):
        parser.action(tokens)
    if keyword := parser.blocks[-1].keyword:
        raise TemplateError(f"{keyword} has no {{{{ end }}}}")
