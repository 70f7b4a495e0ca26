"""Several reporters may count one request. One of them gets the SLO."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from slo_operator.core.suggest.candidates import Candidate
from slo_operator.core.suggest.conventions import Vantage
from slo_operator.core.suggest.metrics import underscored
from slo_operator.core.suggest.services import common_name

# The share of another reporter's traffic from which one sees most of the requests, and the very same.
_MOST, _SAME = 0.8, 0.98


class Traffic(NamedTuple):
    requests: float = 0
    with_health_checks: float = 0


def namesakes(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    """The candidates by name, whatever their namespace."""
    by_name = defaultdict(list)
    for candidate in candidates:
        by_name[common_name(candidate.service.name)].append(candidate)
    for name in sorted(by_name):
        # A probe of cart.example.com is one of cart.
        if (first := name.partition(".")[0]) != name and first in by_name:
            by_name[first] += by_name.pop(name)
    return list(by_name.values())


def inhabited(candidates: Sequence[Candidate]) -> set[str]:
    """The namespaces that are known to hold services, and not only proxies."""
    return {candidate.service.scope for candidate in candidates if candidate.is_scope_sure}


def by_service(
    same_name: Sequence[Candidate], traffic: Mapping[Candidate, Traffic], homes: Collection[str]
) -> list[list[Candidate]]:
    """A reporter that does not tell the namespace joins the service whose traffic it shares.

    In one of the `homes` it is taken to report a neighbour, since namesakes may well have the same traffic.
    """
    services = defaultdict(list)
    for candidate in same_name:
        if candidate.is_scope_sure:
            services[candidate.service.scope].append(candidate)
    for candidate in same_name:
        if not candidate.is_scope_sure:
            scope = candidate.service.scope
            alike = [own for own, others in services.items() if any(_is_alike(candidate, o, traffic) for o in others)]
            services[alike[0] if len(alike) == 1 and scope not in homes else scope].append(candidate)
    return list(services.values())


def _is_alike(one: Candidate, other: Candidate, traffic: Mapping[Candidate, Traffic]) -> bool:
    if one.metric.convention is other.metric.convention and one.service.scope and other.service.scope:
        return False
    if one.metric.convention.vantage is Vantage.PROBE:
        return other.metric.convention.vantage is not Vantage.PROBE
    return any(
        _agree(traffic[one].requests, theirs, _SAME if one.service.scope else _MOST) for theirs in traffic[other]
    )


def _agree(one: float, other: float, share: float) -> bool:
    return min(one, other) >= share * max(one, other)


def in_order(
    rivals: Sequence[Candidate], traffic: Mapping[Candidate, Traffic], beside: Sequence[Candidate] = ()
) -> list[Candidate]:
    """The best first: nearest to the users, unless much of the traffic passes it by or it counts health checks.

    `beside` are those that were chosen for availability, which latency should agree with.
    """
    checked = [traffic[rival].with_health_checks for rival in rivals if not _agree(*traffic[rival], _SAME)]
    diluted = {r for r in rivals if not r.left_out and any(_agree(traffic[r].requests, n, _SAME) for n in checked)}
    known = [r for r in rivals if r.metric.convention.vantage < Vantage.GUESSED and r not in diluted]
    most = _MOST * max((traffic[rival].requests for rival in known), default=0)

    def rank(rival: Candidate) -> tuple[object, ...]:
        vantage, requests = rival.metric.convention.vantage, traffic[rival].requests
        if vantage >= Vantage.GUESSED:
            likeness = max((len({*_words(rival)} & {*_words(other)}) for other in beside), default=0)
            return vantage, not rival.metric.speaks_of_requests, rival in diluted, -likeness, -requests
        is_beside = any(rival.metric.convention is other.metric.convention for other in beside)
        return 0, rival in diluted, requests < most, not is_beside, vantage, len(rival.service.name)

    return sorted(rivals, key=rank)


def why_redundant(
    candidate: Candidate, chosen: Sequence[Candidate], traffic: Mapping[Candidate, Traffic]
) -> str | None:
    """`chosen` are those of its service that have been measured already."""
    convention = candidate.metric.convention
    for other in (other for other in chosen if other.is_latency == candidate.is_latency):
        if other.metric == candidate.metric:
            # Other series of one metric are a second scrape, or else another port or address.
            agree = _agree(traffic[candidate].requests, traffic[other].requests, _SAME)
            is_same = not convention.is_shared and (agree or candidate.is_anonymous != other.is_anonymous)
        else:
            protocols = {convention.protocol, other.metric.convention.protocol}
            is_same = len(protocols) == 1 or not all(protocols)
        if is_same:
            return f"its requests are counted once, in {other.metric.name}"
    is_guess = (
        candidate.is_latency and convention.vantage is Vantage.GUESSED and not candidate.metric.speaks_of_requests
    )
    if is_guess and chosen and all(_words(candidate)[0] != _words(other)[0] for other in chosen):
        return "does not seem to time the service's requests"
    return None


def is_whole_proxy(candidate: Candidate, candidates: Sequence[Candidate]) -> bool:
    """Whether it is a proxy's listener, whose requests that proxy also counts by service."""
    return (
        candidate.metric.convention.is_listener
        and candidate.is_anonymous
        and any(other.metric.convention.is_shared and other.jobs & candidate.jobs for other in candidates)
    )


def _words(candidate: Candidate) -> list[str]:
    return underscored(candidate.metric.name).split("_")
