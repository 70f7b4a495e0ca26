"""Rules as Google's managed Prometheus takes them, and the room that they need there."""

import gzip
import json
from collections.abc import Mapping, Sequence
from typing import Any

from slo_operator.indicators.counters import holds
from slo_operator.problems import InvalidSpec, Mistake
from slo_operator.promql import Matcher, parse_matchers
from slo_operator.promql.tokens import split

_SET_BY_GOOGLE = ("project_id", "location", "cluster", "namespace")
_RECORDED = "slo:"
# Google's operator adds those four labels to each selector and each rule. This allows for long values.
_SCOPE_BYTES = 160


def for_google(group: dict[str, Any], namespace: str, scope: Sequence[Matcher]) -> dict[str, Any]:
    """Google sets some labels itself, and refuses a rule that has one. Its default interval would delay a page."""
    for rule in group["rules"]:
        rule["labels"] = {name: value for name, value in rule["labels"].items() if name not in _SET_BY_GOOGLE}
        rule["expr"] = _without_googles_matchers(rule["expr"], namespace, scope)
    return {"name": group["name"], "interval": "30s"} | group


def _without_googles_matchers(query: str, namespace: str, scope: Sequence[Matcher]) -> str:
    texts: list[str] = []
    opened = 0
    for token in split(query):
        if token.text == "{":
            opened = len(texts)
        texts.append(token.text)
        if token.text == "}" and any(text.strip("\"'`") in _SET_BY_GOOGLE for text in texts[opened:]):
            matchers = parse_matchers("".join(texts[opened:]))
            if texts[opened - 1].startswith(_RECORDED):
                # Google gives each recording these labels, so the rules need not look for a group without them.
                matchers = tuple(m for m in matchers if m.name not in _SET_BY_GOOGLE or m.value)
            kept = (m for m in matchers if _is_kept(m, namespace, scope))
            texts[opened:] = [f"{{{','.join(map(str, kept))}}}"]
    return "".join(texts)


def _is_kept(matcher: Matcher, namespace: str, scope: Sequence[Matcher]) -> bool:
    """Raises InvalidSpec where Google's own matcher may select other series, so the alerts would be about those."""
    if matcher.name not in _SET_BY_GOOGLE:
        return True
    if matcher.name == "namespace":
        if holds(matcher, namespace):
            return matcher.op == "="
        fix = f"Google confines rules to their own namespace, and refuses {matcher}. Move the SLO to that namespace."
    elif matcher in scope:
        return False
    else:
        fix = (
            f"Google confines rules to their own cluster, and refuses {matcher}. If that is this cluster, move it to "
            "the datasource's matchers. If not, move the SLO there."
        )
    raise InvalidSpec([Mistake(("spec", "indicator"), fix)])


def stored_size(groups: Sequence[Mapping[str, Any]], *, is_compressed: bool) -> int:
    """Return about how many bytes the groups take of the one ConfigMap that holds all rules of a cluster."""
    text = json.dumps(groups, indent=2).encode()
    if is_compressed:
        return len(gzip.compress(text)) + 2 * _SCOPE_BYTES
    rules = [rule for group in groups for rule in group["rules"]]
    return len(text) + _SCOPE_BYTES * sum(1 + rule["expr"].count("{") for rule in rules)
