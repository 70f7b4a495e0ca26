"""Sorts series into services, writes the selectors of each, and picks one of several reporters."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from slo_operator.promql import Matcher, Selector, escape_regex
from slo_operator.suggest.conventions import OWNER_LABELS, RELAYS, Convention, CountedAt
from slo_operator.suggest.metrics import NO_STATUS, PLUMBING, SENT, RequestMetric, Skipped, underscored
from slo_operator.suggest.services import ServiceName, common_name, is_plumbing, read_service
from slo_operator.suggest.statuses import fault_matcher

_SCOPE_LABEL = "service_namespace"
# A metric of any convention may hold both the requests received and those sent.
_SENDING = {
    "span_kind": "(?i)(span_kind_)?(client|producer|internal)",
    "direction": "(?i)out(bound|going)?|egress",
    "side": "(?i)client",
}
_NEGATED: Mapping[str, Any] = {"=": "!=", "=~": "!~", "!~": "=~"}
# The share of another reporter's traffic from which one sees most of the requests, and the very same.
_MOST, _SAME = 0.8, 0.98


class SeriesGroup(NamedTuple):
    """The series that agree in all of `telling_labels`."""

    labels: Mapping[str, str]
    is_live: bool


class Slices(NamedTuple):
    """The promise of something that answers no requests."""

    kind: str
    description: str
    query: str
    length: str


@dataclass(frozen=True)
class Candidate:
    """One reporter's view of one service."""

    metric: RequestMetric
    service: ServiceName
    namespace: str
    """The Kubernetes namespace, or empty."""
    selector: Selector
    with_health_checks: Selector
    faults: tuple[Matcher, ...]
    """A request that matches any of them has failed."""
    left_out: tuple[str, ...]
    jobs: frozenset[tuple[str, str]]
    """The namespaces and jobs that report it."""
    is_scope_sure: bool = True
    is_anonymous: bool = False
    """The label that should name it does not."""
    owner: tuple[str, str] | None = None
    """A label such as team, and its value."""
    slices: Slices | None = None

    @property
    def is_latency(self) -> bool:
        return self.metric.units_per_second is not None

    @property
    def total(self) -> Selector:
        return self.selector.renamed(self.metric.counter)

    def indicator(self, threshold: str = "") -> dict[str, dict[str, Any]]:
        if self.slices:
            return {"timeSlices": {"query": self.slices.query, "slice": self.slices.length}}
        if self.is_latency:
            native = {"native": True} if self.metric.is_native else {}
            return {"latency": {"histogram": str(self.selector), "threshold": threshold, **native}}
        if not self.faults:
            return {"boolGauge": {"metric": str(self.selector)}}
        if len(self.faults) == 1:
            sides = {"errors": self.selector.where(*self.faults)}
        else:
            # A selector has no "or".
            sides = {"good": self.selector.where(*(Matcher(m.name, _NEGATED[m.op], m.value) for m in self.faults))}
        sides["total"] = self.selector
        if self.metric.is_native:
            return {"expression": {side: self.metric.increase(own, "{{window}}") for side, own in sides.items()}}
        return {"ratio": {side: str(own) for side, own in sides.items()}}


def owner_of(series: Iterable[Mapping[str, str]]) -> tuple[str, str] | None:
    """Return the first owner label on which all the series that have it agree."""
    values = defaultdict(set)
    for labels in series:
        for label, value in labels.items():
            if value:
                values[underscored(label).removeprefix("label_")].add(value)
    return next(((label, min(values[label])) for label in OWNER_LABELS if len(values[label]) == 1), None)


def is_owner_label(label: str) -> bool:
    return underscored(label).removeprefix("label_") in OWNER_LABELS


def telling_labels(convention: Convention, existing: Collection[str]) -> list[str]:
    """Return the backend's labels that `candidates_of` reads."""
    wanted = {*convention.services, *convention.namespaces, *convention.statuses, *convention.sides[:1]}
    wanted |= {*convention.not_requests, *convention.streams, *_SENDING, _SCOPE_LABEL, "job"}
    return sorted(label for label in existing if underscored(label) in wanted or is_owner_label(label))


def candidates_of(
    metric: RequestMetric, groups: Sequence[SeriesGroup], namespaces: Collection[str], match: Sequence[Matcher]
) -> Iterator[Candidate | Skipped]:
    services: dict[_Identity, list[SeriesGroup]] = defaultdict(list)
    shared_jobs = _shared_jobs(metric.convention, groups)
    for group in groups:
        services[_identify(metric.convention, group.labels, shared_jobs)].append(group)
    naming = {*metric.convention.services, *metric.convention.namespaces, _SCOPE_LABEL}
    named_by = {
        identity: {frozenset(pair for pair in labels.items() if underscored(pair[0]) in naming) for labels, _ in own}
        for identity, own in services.items()
    }
    # A label that is the same on all of a proxy's series is the proxy's own.
    is_proxy = metric.convention.counted_at is CountedAt.EDGE or (
        metric.convention.is_shared and metric.convention.statuses
    )
    proxys_owner = owner_of(group.labels for group in groups if group.is_live) if is_proxy else None
    for identity, own in sorted(services.items()):
        selector = Selector(metric.name, _apart_from_others(identity, named_by)).where(*match)
        found = _candidate(metric, identity, own, selector, namespaces)
        yield replace(found, owner=None) if isinstance(found, Candidate) and found.owner == proxys_owner else found


class _Identity(NamedTuple):
    pairs: tuple[tuple[str, str], ...]
    namespace: str
    name: tuple[str, str]
    """The label that names the service, and its value."""
    is_anonymous: bool


def _present(labels: Mapping[str, str], wanted: Sequence[str]) -> list[tuple[str, str]]:
    spelled = {underscored(label): label for label, value in labels.items() if value}
    return [(spelled[label], labels[spelled[label]]) for label in wanted if label in spelled]


def _shared_jobs(convention: Convention, groups: Sequence[SeriesGroup]) -> set[str]:
    """The jobs that scrape several services, which the next label tells apart."""
    later = convention.services[convention.services.index("job") + 1 :] if "job" in convention.services else ()
    values = defaultdict(set)
    for labels in (group.labels for group in groups if group.is_live):
        # A second container is a sidecar.
        for label, value in _present(labels, [label for label in later if label != "container"])[:1]:
            values[labels.get("job", ""), label].add(value)
    return {job for (job, _), own in values.items() if len(own) > 1}


def _identify(convention: Convention, labels: Mapping[str, str], shared_jobs: Collection[str]) -> _Identity:
    namespace = _present(labels, convention.namespaces)[:1]
    names = _present(labels, convention.services)
    pairs, name = [*namespace, *_present(labels, [_SCOPE_LABEL])], names[0] if names else ("", "")
    for label, value in names:
        pairs.append((label, value))
        if not re.fullmatch(convention.anonymous, value) and not (label == "job" and value in shared_jobs):
            name = label, value
            break
    return _Identity(tuple(pairs), namespace[0][1] if namespace else "", name, bool(names) and name != names[0])


def _apart_from_others(
    identity: _Identity, named_by: Mapping[_Identity, Collection[frozenset[tuple[str, str]]]]
) -> tuple[Matcher, ...]:
    """The service's matchers. They also demand that a label is absent, where another service differs only by it."""
    matched = {
        label for each in named_by.values() for pairs in each if pairs.issuperset(identity.pairs) for label, _ in pairs
    }
    absent = sorted(matched - {label for pairs in named_by[identity] for label, _ in pairs})
    return tuple(Matcher(label, "=", value) for label, value in (*identity.pairs, *((label, "") for label in absent)))


def _place(
    metric: RequestMetric, identity: _Identity, labels: Mapping[str, str], namespaces: Collection[str]
) -> tuple[ServiceName, bool]:
    """Return the service, and whether its scope is sure to be its own and not its reporter's."""
    convention, (label, value), pairs = metric.convention, identity.name, dict(identity.pairs)
    named = read_service(underscored(label), value, namespaces)
    name = named.name or re.split("[._]", metric.name)[0]
    is_relayed = "namespace" in pairs and ("exported_job" in labels or re.fullmatch(RELAYS, labels.get("job", "")))
    is_sidecar = identity.is_anonymous and convention.counted_at is not CountedAt.PROBE
    # A PodMonitor's job begins with the monitor's namespace, which need not be the pods'.
    is_own = (is_sidecar or not convention.is_shared) and not is_relayed and (label.endswith("job") or not named.scope)
    if is_own and identity.namespace:
        return ServiceName(identity.namespace, name), True
    told = named.scope or next((value for _, value in _present(pairs, [_SCOPE_LABEL])), "")
    return ServiceName(told or identity.namespace, name), bool(told)


def _candidate(
    metric: RequestMetric,
    identity: _Identity,
    groups: Sequence[SeriesGroup],
    selector: Selector,
    namespaces: Collection[str],
) -> Candidate | Skipped:
    convention, (service, is_scope_sure) = metric.convention, _place(metric, identity, groups[0].labels, namespaces)
    namespace = service.scope if service.scope in namespaces else identity.namespace

    def skipped(reason: str) -> Skipped:
        return Skipped(f"{service} in {metric.name}", reason, service=service)

    if is_plumbing(service if is_scope_sure else ServiceName("", service.name)):
        return skipped(PLUMBING)
    if identity.namespace == "unknown":
        return skipped("outside the mesh")
    side = None
    if convention.sides:
        label, *sides = convention.sides
        live = {group.labels.get(label) for group in groups if group.is_live}
        if side := next((side for side in sides if side in live), None):
            selector = selector.where(Matcher(label, "=", side))
            groups = [group for group in groups if group.labels.get(label) == side]
            # A Service's name has no dots, so this is a host that the mesh only calls.
            if side == "source" and "." in service.name:
                return skipped(SENT)
        elif live - {None}:
            return skipped(SENT)
    if not any(group.is_live for group in groups):
        return skipped("its series have stopped")
    unwanted = {**_SENDING, **convention.not_requests}
    left_out = _matching(groups, unwanted | dict(convention.streams if metric.units_per_second else {}))
    groups = [g for g in groups if not any(g.labels.get(label) in values for label, values in left_out.items())]
    if not any(group.is_live for group in groups):
        return skipped("has nothing but health checks, streams or calls to others")
    faults: tuple[Matcher, ...] = ()
    if convention.statuses and not metric.units_per_second and not (faults := _faults(metric, groups)):
        return skipped(NO_STATUS)
    return Candidate(
        metric,
        service,
        namespace,
        selector.where(*(_none_of(label, values) for label, values in left_out.items())),
        selector.renamed(metric.counter),
        faults,
        tuple(f"{label}={value}" for label, values in left_out.items() for value in values),
        frozenset((identity.namespace, group.labels.get("job", "")) for group in groups),
        is_scope_sure,
        identity.is_anonymous,
        # The labels of the source's side are the caller's.
        None if side == "source" else owner_of(group.labels for group in groups if group.is_live),
    )


def _values(groups: Sequence[SeriesGroup], wanted: Sequence[str]) -> dict[str, list[str]]:
    """By label as it is spelled, in the order wanted. A series without the label gives an empty value."""
    labels = {label: label for group in groups for label in group.labels}
    return {label: sorted({g.labels.get(label, "") for g in groups}) for label, _ in _present(labels, wanted)}


def _matching(groups: Sequence[SeriesGroup], patterns: Mapping[str, str]) -> dict[str, list[str]]:
    found = {
        label: [value for value in values if re.fullmatch(patterns[underscored(label)], value)]
        for label, values in _values(groups, list(patterns)).items()
    }
    return {label: values for label, values in found.items() if values}


def _none_of(label: str, values: Sequence[str]) -> Matcher:
    if len(values) == 1:
        return Matcher(label, "!=", values[0])
    return Matcher(label, "!~", "|".join(map(escape_regex, values)))


def _faults(metric: RequestMetric, groups: Sequence[SeriesGroup]) -> tuple[Matcher, ...]:
    statuses = _values(groups, metric.convention.statuses)
    found = [m for label, values in statuses.items() if (m := fault_matcher(label, values, metric))]
    chosen: list[Matcher] = []
    for matcher in found:
        # Another version of the service may use another label, and a failed gRPC call mostly has the HTTP status 200.
        is_alone = any(matcher.name in g.labels and all(m.name not in g.labels for m in chosen) for g in groups)
        if is_alone or "grpc" in matcher.name:
            chosen.append(matcher)
    return tuple(chosen)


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
    if one.metric.convention.counted_at is CountedAt.PROBE:
        return other.metric.convention.counted_at is not CountedAt.PROBE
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
    known = [r for r in rivals if r.metric.convention.counted_at < CountedAt.GUESSED and r not in diluted]
    most = _MOST * max((traffic[rival].requests for rival in known), default=0)

    def rank(rival: Candidate) -> tuple[object, ...]:
        counted_at, requests = rival.metric.convention.counted_at, traffic[rival].requests
        if counted_at >= CountedAt.GUESSED:
            likeness = max((len({*_words(rival)} & {*_words(other)}) for other in beside), default=0)
            return counted_at, not rival.metric.speaks_of_requests, rival in diluted, -likeness, -requests
        is_beside = any(rival.metric.convention is other.metric.convention for other in beside)
        return 0, rival in diluted, requests < most, not is_beside, counted_at, len(rival.service.name)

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
        candidate.is_latency and convention.counted_at is CountedAt.GUESSED and not candidate.metric.speaks_of_requests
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
