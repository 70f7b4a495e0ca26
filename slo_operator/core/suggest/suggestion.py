"""A suggested SLO, with its evidence and its manifest."""

from __future__ import annotations

import hashlib
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from slo_operator.api import names
from slo_operator.api.durations import MINUTE, format_duration
from slo_operator.core.budget import Budget, Tally
from slo_operator.core.labels import is_namespace
from slo_operator.core.suggest.candidates import Candidate

_MAX_NAME = 63
_MAX_SERVICE = 253


@dataclass(frozen=True)
class Suggestion:
    candidate: Candidate
    spec: dict[str, Any]
    budget: Budget
    tally: Tally
    seconds_with_data: float
    pages: int
    is_doubtful: bool

    @property
    def namespace(self) -> str | None:
        return self.candidate.namespace if is_namespace(self.candidate.namespace) else None


def draft_spec(candidate: Candidate, window: str, datasource: str, duration: str, threshold: str) -> dict[str, Any]:
    """With the lowest target, until the history has been counted."""
    promise = "Requests are answered without a server error." if candidate.faults else "Probes succeed."
    return {
        "description": f"Requests are answered within {duration}." if candidate.is_latency else promise,
        "service": candidate.service.name[:_MAX_SERVICE],
        "target": 90,
        "window": window,
        **({} if datasource == names.DEFAULT_DATASOURCE else {"datasource": datasource}),
        "indicator": candidate.indicator(threshold),
    }


def scrape_fields(measured: float, assumed: float) -> dict[str, str]:
    """A range with one sample has no increase, so the alerts of a rarely scraped service would never fire."""
    if measured < 1.2 * max(MINUTE, assumed):
        return {}
    return {"scrapeInterval": format_duration(MINUTE * math.ceil(0.95 * measured / MINUTE))}


def manifests_of(suggestions: Sequence[Suggestion]) -> list[dict[str, Any]]:
    return [
        {
            "apiVersion": names.API_VERSION,
            "kind": names.SLO.name,
            "metadata": {"name": name} | ({"namespace": suggestion.namespace} if suggestion.namespace else {}),
            "spec": suggestion.spec,
        }
        for suggestion, name in zip(suggestions, _unique_names(suggestions), strict=True)
    ]


def _unique_names(suggestions: Sequence[Suggestion]) -> list[str]:
    """Namesakes all get a longer name, so that none depends on which of them came first."""
    choices = [_names_for(suggestion) for suggestion in suggestions]
    places = [suggestion.namespace or "default" for suggestion in suggestions]
    uses = Counter((place, name) for place, own in zip(places, choices, strict=True) for name in set(own))
    return [
        next((name for name in own if uses[place, name] == 1 and len(name) <= _MAX_NAME), own[-1])
        for place, own in zip(places, choices, strict=True)
    ]


def _names_for(suggestion: Suggestion) -> list[str]:
    candidate = suggestion.candidate
    kind, name = "latency" if candidate.is_latency else "availability", _slug(candidate.service.name) or "service"
    scope = "" if suggestion.namespace == candidate.service.scope else candidate.service.scope
    digest = hashlib.sha256(candidate.selector.canonical().encode()).hexdigest()[:8]
    stems = (name, f"{scope}-{name}", f"{name}-{candidate.metric.convention.protocol}", f"{name[:40]}-{digest}")
    return [_slug(f"{stem}-{kind}") for stem in stems]


def _slug(text: str) -> str:
    return re.sub("[^a-z0-9]+", "-", text.lower()).strip("-")
