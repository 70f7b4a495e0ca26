"""Prometheus reads regular expressions as RE2, and promql-parser checks them as Rust's. This bridges the two."""

from __future__ import annotations

import re
from functools import lru_cache

import re2

from slo_operator.core.promql.errors import PromQLError, excerpt

MAX_REPEAT = 1000

_PIECE = re.compile(
    r"""(?P<literal>\\Q.*?(?:\\E|\Z))
      | (?P<set>\[\^?+\]?+(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*+\])
      | (?P<repeat>(?:[*+?]|\{(?P<least>[0-9]+)(?:,(?P<most>[0-9]*))?\})\??)
      | (?P<group>\(\?(?:P?<\w+>|[imsU-]*[:)]))
      | (?P<unsupported>\(\?.|\\[uU])
      | (?P<wide>\\[pP](?:\{\^?\w+\}|\w)|\\x\{[0-9a-fA-F]+\}|\\0[0-7]{0,2}|\\[1-7][0-7]{1,2}|\\[wWdDsS]|[{}])
      | \\. | .""",
    re.VERBOSE | re.DOTALL,
)


@lru_cache(4096)
def matches(pattern: str, value: str) -> bool | None:
    """Whether a matcher's pattern takes the whole value. None if RE2 cannot compile it."""
    options = re2.Options()
    options.log_errors, options.dot_nl = False, True
    try:
        return re2.fullmatch(pattern, value, options) is not None
    except re2.error:
        return None


def stand_in(pattern: str) -> str:
    """Return a pattern that is cheap for Rust to compile, and is valid there if this one is valid in RE2."""
    pieces = []
    previous = None
    for match in _PIECE.finditer(pattern):
        kind = match.lastgroup
        if kind == "unsupported" or kind == previous == "repeat":
            raise PromQLError(f"RE2 has no {match[0]} here, in the regular expression {excerpt(pattern)}: remove it")
        pieces.append(_simplified(match))
        previous = kind
    return "".join(pieces)


def _simplified(match: re.Match[str]) -> str:
    if match["least"]:
        least, most = float(match["least"]), float(match["most"] or match["least"])
        if not least <= most <= MAX_REPEAT:
            raise PromQLError(f"{excerpt(match[0])} is no count that RE2 takes: keep it rising, and to {MAX_REPEAT}")
        return "+" if least else "*"
    if match["set"] and match[0].isascii() and not re.search(r"\\|.\[|--|&&|~~", match[0]):
        return match[0]
    return "x" if match.lastgroup in ("literal", "set", "wide") else match[0]
