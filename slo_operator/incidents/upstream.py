"""Finds the SLOs at the far end of `dependsOn`, or of a composite's members, that began to burn with an SLO."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from slo_operator.api.status import MAX_CHANGES, MAX_UPSTREAM, IncidentChange, UpstreamIncident
from slo_operator.kube.objects import Key
from slo_operator.objective import Objective
from slo_operator.times import MINUTE, Span, format_time

# A fault takes a while to spread, and the start of a quiet service's incident is found late.
EARLIEST, LATEST = 10 * MINUTE, 3 * MINUTE
MOST_FOLLOWED = 200


class Burnt(NamedTuple):
    """An incident of an SLO that is depended on."""

    span: Span
    changes: Sequence[IncidentChange] | None


class Origins(NamedTuple):
    """Each is None while it is not known."""

    changes: list[IncidentChange] | None = None
    upstream: list[UpstreamIncident] | None = None


def dependencies_of(objective: Objective | None) -> list[Key]:
    if objective is None:
        return []
    namespace = objective.metadata.namespace
    named = (Key(one.namespace or namespace, one.name) for one in objective.spec.depends_on or ())
    return [*dict.fromkeys([*named, *objective.indicator.members])]


def reachable(origin: Key, dependencies: Callable[[Key], Iterable[Key]]) -> list[Key]:
    """Return the nearest first. Services may well depend on each other in a circle."""
    found = [origin]
    for key in found:
        found += [one for one in dependencies(key) if one not in found][: MOST_FOLLOWED - len(found)]
    return found[1:]


def begins_with(upstream: Span, start: int) -> bool:
    return start - EARLIEST <= upstream.start <= start + LATEST and upstream.end >= start - LATEST


def origins_of(
    own: Key,
    start: int,
    own_changes: Sequence[IncidentChange] | None,
    incidents: Mapping[Key, Sequence[Burnt] | None],
    dependencies: Callable[[Key], Iterable[Key]],
) -> Origins:
    """`incidents` has every SLO that can be reached, with None for one that cannot be judged."""
    burnt = {key: one for key, each in incidents.items() for one in each or () if begins_with(one.span, start)}
    spans = {key: one.span for key, one in burnt.items()} | {own: Span(start, start)}
    beyond = {key: spans.keys() & reachable(key, dependencies) for key in burnt}

    def is_behind(key: Key, other: Key) -> bool:
        """Of a circle, the one that began first is the far end."""
        is_circle = other == own or key in beyond[other]
        return not is_circle or (spans[other].start, other) < (spans[key].start, key)

    far = [key for key in burnt if not any(is_behind(key, other) for other in beyond[key])]
    far.sort(key=lambda key: (abs(spans[key].start - start), key))
    upstream = [
        UpstreamIncident(namespace=key.namespace, name=key.name, since=format_time(spans[key].start))
        for key in far[:MAX_UPSTREAM]
    ]
    sources = [*(burnt[key].changes for key in far), own_changes]
    changes = [*{(c.time, c.namespace, c.name): c for source in sources for c in source or ()}.values()]
    return Origins(
        changes[:MAX_CHANGES] if changes or None not in sources else None,
        upstream if upstream or None not in incidents.values() else None,
    )
