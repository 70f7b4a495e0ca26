"""Regular expressions as Prometheus reads them. Its Go port of RE2 differs from the library in a few corners."""

import re
from functools import lru_cache

import re2

from slo_operator.promql.tokens import PromQLError, excerpt

MAX_REPEAT = 1000
REFUSAL = "Prometheus refuses the regular expression"

_CORNER = re.compile(
    r"\\Q.*?(?:\\E|\Z)|(?P<letters>\\[pP](?:\{\^?\w+\}|\w))|\\.|(?P<count>(?<=[{,])[1-9][0-9]{8,}+(?=[,}]))", re.DOTALL
)


def _options() -> re2.Options:
    options = re2.Options()
    options.log_errors, options.dot_nl = False, True
    return options


@lru_cache(4096)
def matches(pattern: str, value: str) -> bool | None:
    """Whether a matcher's pattern takes the whole value. None if RE2 cannot compile it."""
    try:
        return re2.fullmatch(pattern, value, _options()) is not None
    except re2.error:
        return None


def stand_in(pattern: str) -> str:
    """Check a matcher's pattern, and return one for promql-parser, which reads Rust's syntax and asks if "" matches."""
    check_pattern(pattern)
    return ".*" if matches(_CORNER.sub(_for_re2, pattern), "") else ".+"


def check_pattern(pattern: str, *, anchored: bool = False) -> None:
    """Refuse what neither Prometheus 2 nor 3 takes. label_replace reads its pattern only between anchors."""
    complaint = _complaint(_CORNER.sub(_for_re2, f"^(?:{pattern})$" if anchored else pattern))
    is_count = complaint.startswith("invalid repetition size")
    # Go does not look into a group that is repeated no times.
    if complaint and not (is_count and re.search(r"\)\{0(,0)?\}", pattern)):
        fix = f"keep each count rising, and nested ones to {MAX_REPEAT} in all" if is_count else "use RE2's syntax"
        raise PromQLError(f"{REFUSAL} {excerpt(pattern)} ({excerpt(complaint)}): {fix}")


@lru_cache(4096)
def _complaint(pattern: str) -> str:
    options = _options()
    # Parse only: Go compiles far larger patterns than RE2 does.
    options.max_mem = 1
    try:
        re2.compile(pattern, options)
    except re2.error as error:
        complaint: str = error.args[0].decode(errors="replace")
        return "" if complaint.startswith("pattern too large") else complaint
    return ""


def _for_re2(corner: re.Match[str]) -> str:
    if corner[0] == r"\C":
        raise PromQLError(rf"{REFUSAL} {excerpt(corner.string)} (it has no \C): write a dot")
    if corner["count"]:
        # RE2 would take the braces of so long a count for text.
        return "9999999"
    # Go has two classes more. All are slow to compile, and any other will do here.
    is_class = corner["letters"] and (corner[0][2:].strip("{^}") in ("Cn", "LC") or not _complaint(corner[0]))
    return r"\d" if is_class else corner[0]
