"""YAML values, read and written as kubectl does."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any

import yaml

Scalar = str | int | float | bool | None
_PREFIXED = re.compile(r"[-+]?0(?:[xX][0-9a-fA-F]{1,16}|[oO][0-7]{1,22}|[bB][01]{1,64})")
_OCTAL = re.compile(r"[-+]?0[0-7]{1,22}")
_DECIMAL = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_NEVER_FOLD = 2**30
_TEXT_TAG = "tag:yaml.org,2002:str"
_FAST_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
# libyaml writes an emoji as an escape, and fails on half of a surrogate pair.
_BEYOND_LIBYAML = re.compile("[\ud800-\udfff\U00010000-\U0010ffff]")
_MAPPING = yaml.MappingStartEvent(None, None, True, flow_style=False), yaml.MappingEndEvent()
_SEQUENCE = yaml.SequenceStartEvent(None, None, True, flow_style=False), yaml.SequenceEndEvent()
_RESOLVER: Any = yaml.resolver.Resolver()
_REPRESENTER = yaml.representer.SafeRepresenter()


def _spellings(words: str, value: Scalar) -> dict[str, Scalar]:
    return {spelling: value for word in words.split() for spelling in (word, word.title(), word.upper())}


_WORDS = {
    "": None,
    ".NaN": math.nan,
    **_spellings("~ null", None),
    **_spellings("y yes true on", True),
    **_spellings("n no false off", False),
    **_spellings(".inf +.inf", math.inf),
    **_spellings("-.inf", -math.inf),
    **_spellings(".nan", math.nan),
}


def resolve(text: str) -> Scalar:
    """Read an unquoted scalar as kubectl does: `no` is false, 010 is eight, and a date stays text."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789":
        return text
    digits = text.replace("_", "")
    if _PREFIXED.fullmatch(digits):
        return int(digits, 0)
    if _OCTAL.fullmatch(digits):
        return int(digits, 8)
    if not _DECIMAL.fullmatch(digits) or math.isinf(number := float(digits)):
        return text
    # kubectl sends JSON, in which 10.0 is written 10.
    return int(number) if number.is_integer() and abs(number) < 2**63 else number


def to_yaml(manifest: Mapping[str, Any]) -> str:
    """Write a manifest as YAML that kubectl reads back as the same values.

    The events go straight to libyaml. `yaml.dump` builds a tree of nodes first, in Python, and takes ten times as long.
    """
    events: list[yaml.Event] = [yaml.StreamStartEvent(), yaml.DocumentStartEvent()]
    not_ascii: list[str] = []
    _add_events(dict(manifest), events, not_ascii)
    events += yaml.DocumentEndEvent(), yaml.StreamEndEvent()
    dumper = yaml.SafeDumper if any(map(_BEYOND_LIBYAML.search, not_ascii)) else _FAST_DUMPER
    text: str = yaml.emit(events, Dumper=dumper, allow_unicode=True, width=_NEVER_FOLD)
    return text


def list_to_yaml(key: str, items: Iterable[Any]) -> str:
    """Write {key: items} as `to_yaml` does, holding one item at a time."""
    texts: list[str] = []
    for item in items:
        text = to_yaml({key: [item]})
        texts.append(text.partition("\n")[2] if texts else text)
    return "".join(texts) or to_yaml({key: []})


def _add_events(value: Any, events: list[yaml.Event], not_ascii: list[str]) -> None:
    start: yaml.Event
    end: yaml.Event
    children: Iterable[Any]
    if isinstance(value, dict):
        (start, end), children = _MAPPING, chain.from_iterable(value.items())
    elif isinstance(value, list | tuple):
        (start, end), children = _SEQUENCE, value
    else:
        node = _REPRESENTER.represent_data(value)
        events.append(yaml.ScalarEvent(None, node.tag, (True, False), node.value))
        return
    events.append(start)
    for child in children:
        if not isinstance(child, str):
            _add_events(child, events, not_ascii)
            continue
        events.append(_text_event(child))
        if not child.isascii():
            not_ascii.append(child)
    events.append(end)


@lru_cache(maxsize=256)
def _text_event(text: str) -> yaml.ScalarEvent:
    # PyYAML would leave y, n and 1e3 bare, and kubectl does not take those for text.
    style = None if isinstance(resolve(text), str) else '"'
    # A block that ends in an empty line makes the emitter close the document with "...", and nothing could follow.
    if not text.replace("\n", "").isprintable() or text.endswith("\n\n") or text == "\n":
        style = '"'
    elif "\n" in text:
        style = "|"
    may_be_plain = _RESOLVER.resolve(yaml.ScalarNode, text, (True, False)) == _TEXT_TAG
    return yaml.ScalarEvent(None, None, (may_be_plain, True), str(text), style=style)
