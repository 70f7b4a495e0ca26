"""YAML values, read and written as kubectl does."""

import math
import re
from collections.abc import Mapping
from typing import Any

import yaml

Scalar = str | int | float | bool | None
_PREFIXED = re.compile(r"[-+]?0(?:[xX][0-9a-fA-F]{1,16}|[oO][0-7]{1,22}|[bB][01]{1,64})")
_OCTAL = re.compile(r"[-+]?0[0-7]{1,22}")
_DECIMAL = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_NEVER_FOLD = 2**30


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


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # PyYAML would leave y, n and 1e3 bare, and kubectl does not take those for text.
        style = None if isinstance(resolve(text), str) else '"'
        if not text.replace("\n", "").isprintable():
            style = '"'
        elif "\n" in text:
            style = "|"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def to_yaml(manifest: Mapping[str, Any]) -> str:
    """Write a manifest as YAML that kubectl reads back as the same values."""
    return yaml.dump(manifest, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NEVER_FOLD)
