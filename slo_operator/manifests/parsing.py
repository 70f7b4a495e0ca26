"""Parses YAML or JSON into values that remember their lines, within limits on nesting and alias expansion."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

import yaml

from slo_operator.manifests.sources import Finding, Unreadable
from slo_operator.problems import FieldPath, Mistake
from slo_operator.yaml_values import resolve

MAX_VALUES = 2_000_000
MAX_DOCUMENTS = 200_000
MAX_DEPTH = 100
# Long text counts as several values, or an alias could repeat megabytes for free.
CHARACTERS_PER_VALUE = 64

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DOCUMENT_START = re.compile(r"^(?:%.*\n){0,9}---(?=\s|\Z)", re.MULTILINE)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null", "merge")}
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[\[\]{}\n]|[^\s,:\[\]{}"]+')
_JSON_VALUE = re.compile(r'"(?:[^"\\]|\\.)*+"|[\[{]|[^\s,:\[\]{}"]+')
_JSON_SPACE = re.compile(r"[ \t\n]*")


class EventKind(Enum):
    MAPPING = auto()
    SEQUENCE = auto()
    END = auto()
    PLAIN = auto()
    TEXT = auto()
    ALIAS = auto()


class Event(NamedTuple):
    kind: EventKind
    line: int
    text: str = ""
    anchor: str | None = None


_JSON_BRACKETS = {"{": EventKind.MAPPING, "[": EventKind.SEQUENCE, "}": EventKind.END, "]": EventKind.END}


def event_streams(text: str) -> Iterator[Iterator[Event]]:
    """Yield a stream for each document, so that one that does not parse hides nothing in the next.

    The events are flat and nothing here recurses, so no depth of nesting can overflow a stack.
    """
    starts = [match.start() for match in islice(_DOCUMENT_START.finditer(text), MAX_DOCUMENTS + 1)]
    _check_documents(len(starts))
    documents = [text[start:end] for start, end in pairwise([0, *starts, len(text)])]
    if len(text) > MAX_VALUES:
        _check_values(chain.from_iterable(map(_yaml_values, documents)))
    if _is_json(text):
        _check_values(_JSON_VALUE.finditer(text))
        yield _json_events(text)
        return
    line = 1
    for document in documents:
        yield _yaml_events(document, line)
        line += document.count("\n")


def _check_documents(count: int) -> None:
    if count > MAX_DOCUMENTS:
        raise Unreadable(0, f"has more than {MAX_DOCUMENTS:,} documents, empty ones included: split the file")


def _check_values(values: Iterator[object]) -> None:
    """Count up to the limit before anything is built, which takes ten times as long."""
    if any(islice(values, MAX_VALUES, None)):
        raise Unreadable(0, f"has more than {MAX_VALUES:,} values: split the file")


def _yaml_values(text: str) -> Iterator[object]:
    # A syntax error is reported when the document is built.
    with suppress(yaml.YAMLError, UnicodeError):
        yield from filter(yaml.NodeEvent.__instancecheck__, iter(_Loader(text).get_event, None))


def _is_json(text: str) -> bool:
    """JSON is not quite YAML: it has surrogate escapes, and objects may follow each other with nothing between."""
    decoder = json.JSONDecoder(parse_int=str)
    position = documents = 0
    try:
        while (space := _JSON_SPACE.match(text, position)) and space.end() < len(text):
            if text[space.end()] not in "{[":
                return False
            _, position = decoder.raw_decode(text, space.end())
            _check_documents(documents := documents + 1)
    except (ValueError, RecursionError):
        return False
    return True


def _json_events(text: str) -> Iterator[Event]:
    line = 1
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token.startswith('"'):
            yield Event(EventKind.TEXT, line, re.sub("[\ud800-\udfff]", "\ufffd", json.loads(token)))
        else:
            yield Event(_JSON_BRACKETS.get(token, EventKind.PLAIN), line, token)


def _yaml_events(text: str, first_line: int) -> Iterator[Event]:
    if control := _UNPRINTABLE.search(text):
        line = first_line + text.count("\n", 0, control.start())
        raise Unreadable(line, f"holds the control character U+{ord(control[0]):04X}: remove it")
    try:
        for event in yaml.parse(text, _Loader):
            if converted := _converted(event, first_line):
                yield converted
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, first_line) from None
    except (yaml.YAMLError, UnicodeError):
        raise Unreadable(first_line, "is not valid YAML: check its tags and escapes") from None


def _converted(event: Any, first_line: int) -> Event | None:
    line = first_line + event.start_mark.line
    if isinstance(event, yaml.ScalarEvent):
        is_plain = event.tag in _TYPED_TAGS if event.tag else not event.style
        return Event(EventKind.PLAIN if is_plain else EventKind.TEXT, line, event.value, event.anchor)
    if isinstance(event, yaml.CollectionStartEvent):
        kind = EventKind.MAPPING if isinstance(event, yaml.MappingStartEvent) else EventKind.SEQUENCE
        return Event(kind, line, "", event.anchor)
    if isinstance(event, yaml.CollectionEndEvent):
        return Event(EventKind.END, line)
    return Event(EventKind.ALIAS, line, str(event.anchor)) if isinstance(event, yaml.AliasEvent) else None


def _syntax_error(error: yaml.MarkedYAMLError, text: str, first_line: int) -> Unreadable:
    lines = text.split("\n")
    problem = error.problem or "it does not parse"
    # A quote or key that is left open shows only further down: point to where it began.
    began_earlier = "end of stream" in problem or "expected ':'" in problem
    mark = error.context_mark if began_earlier and error.context_mark else error.problem_mark
    index = min(mark.line if mark else 0, len(lines) - 1)
    return Unreadable(first_line + index, f"is not valid YAML ({problem}): {_fix(problem, lines[index], text)}")


def _fix(problem: str, line: str, text: str) -> str:
    if "nesting depth" in problem:
        return "flatten it"
    if re.search("^```", text, re.MULTILINE):
        return "remove the ``` lines that came with it from Markdown"
    if re.search(r"^ *\xa0|^ *[\w-]+:\xa0", text, re.MULTILINE):
        return "replace its no-break spaces (U+00A0) with plain ones"
    if re.match(r" *\t", line):
        return "indent with plain spaces only"
    if re.search(r"^[ \t]*(//|/\*)", text, re.MULTILINE):
        return "remove the comments that begin with / (JSON has none, and YAML's begin with #)"
    if "escape" in problem:
        return "put the value in single quotes, or double each backslash"
    if text.lstrip().startswith(("{", "[")):
        return "check the commas, quotes and brackets"
    return "check the indentation and quotes up to here, and quote a value that begins with { or holds ': '"


class Node(NamedTuple):
    """A value. Its line is its key's, and its text is a scalar as it was typed."""

    value: Any
    line: int
    text: str = ""
    children: dict[str | int, Node] | None = None


@dataclass(frozen=True)
class _Anchored:
    node: Node
    values: int
    depth: int


class NodeBuilder:
    """Builds the documents of one file, which share one allowance of values."""

    def __init__(self, file: str) -> None:
        self.findings: list[Finding] = []
        self._file = file
        self._values = 0
        self._deepest = 0
        self._anchors: dict[str, _Anchored] = {}

    @property
    def is_exhausted(self) -> bool:
        return self._values > MAX_VALUES

    def roots(self, events: Iterator[Event]) -> Iterator[Node]:
        for event in events:
            self._anchors = {}
            yield self._node(event, events, ())

    def _node(self, event: Event, events: Iterator[Event], path: FieldPath) -> Node:
        if event.kind is EventKind.ALIAS:
            return self._alias(event, path)
        if event.anchor is None:
            return self._content(event, events, path)
        values, deepest, self._deepest = self._values, self._deepest, 0
        node = self._content(event, events, path)
        self._anchors[event.anchor] = _Anchored(node, self._values - values, self._deepest - len(path))
        self._deepest = max(deepest, self._deepest)
        return node

    def _alias(self, event: Event, path: FieldPath) -> Node:
        anchored = self._anchors.get(event.text)
        if anchored is None:
            raise Unreadable(event.line, f"*{event.text} has no anchor: define &{event.text} above, in this document")
        self._count(anchored.values, len(path) + anchored.depth, event.line)
        return anchored.node._replace(line=event.line)

    def _count(self, values: int, depth: int, line: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise Unreadable(line, f"is nested more than {MAX_DEPTH} deep: flatten it")
        if self._values > MAX_VALUES:
            raise Unreadable(line, f"has more than {MAX_VALUES:,} values with its aliases expanded: split the file")

    def _content(self, event: Event, events: Iterator[Event], path: FieldPath) -> Node:
        self._count(1 + len(event.text) // CHARACTERS_PER_VALUE, len(path), event.line)
        if event.kind is EventKind.MAPPING:
            fields = self._fields(events, path)
            return Node({key: node.value for key, node in fields.items()}, event.line, "", fields)
        if event.kind is EventKind.SEQUENCE:
            items: dict[str | int, Node] = {}
            while (item := next(events)).kind is not EventKind.END:
                items[len(items)] = self._node(item, events, (*path, len(items)))
            return Node([node.value for node in items.values()], event.line, "", items)
        return Node(resolve(event.text) if event.kind is EventKind.PLAIN else event.text, event.line, event.text)

    def _fields(self, events: Iterator[Event], path: FieldPath) -> dict[str | int, Node]:
        own: dict[str | int, Node] = {}
        merged: dict[str | int, Node] = {}
        while (event := next(events)).kind is not EventKind.END:
            key = self._key(event, events, path)
            node = self._node(next(events), events, (*path, key))
            if key == "<<" and event.kind is EventKind.PLAIN:
                merged |= self._merge(node, own, path)
            elif key in own:
                self._report((*path, key), event.line, f"is already set on line {own[key].line}: remove one of them")
            else:
                own[key] = node if node.line == event.line else node._replace(line=event.line)
        return merged | own

    def _key(self, event: Event, events: Iterator[Event], path: FieldPath) -> str:
        key = None if event.kind in (EventKind.MAPPING, EventKind.SEQUENCE) else self._node(event, events, path)
        if key is None or key.children is not None:
            raise Unreadable(event.line, "has a key that is not text: put a value that begins with {{ in quotes")
        return key.value if isinstance(key.value, str) else json.dumps(key.value)

    def _merge(self, node: Node, own: dict[str | int, Node], path: FieldPath) -> dict[str | int, Node]:
        merged: dict[str | int, Node] = {}
        for source in (node.children or {}).values() if isinstance(node.value, list) else [node]:
            if not isinstance(source.value, dict):
                raise Unreadable(node.line, "<< merges mappings only: give it an alias of one, as in <<: *defaults")
            for key, child in (source.children or {}).items():
                merged.setdefault(key, child)
        for key, child in merged.items():
            if key in own and own[key].value != child.value:
                # YAML says that the key wins, and kubectl lets whichever comes last win.
                self._report((*path, key), own[key].line, "kubectl overwrites it from the << below: put the << first")
        return merged

    def _report(self, path: FieldPath, line: int, message: str) -> None:
        self.findings.append(Finding(self._file, line, Mistake(path, message).field, message))
