"""Reads when workloads got a new version, from series that the backend already has.

More pods of a version that is running, as an autoscaler adds them, are no rollout.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from slo_operator.backend import Backend, Series, in_pieces
from slo_operator.incidents.workloads import (
    LABELS,
    NAMESPACE_LABELS,
    VERSION_LABELS,
    Owner,
    first_of,
    owner_of,
    owners_of,
)
from slo_operator.problems import QueryFailed
from slo_operator.promql import Matcher, Selector
from slo_operator.promql.tree import NAME_LABEL, label_list
from slo_operator.times import MINUTE

# A version that is back sooner than this had only missed some scrapes.
SHORTEST_ABSENCE = 2 * MINUTE
# The signs of one rollout lie this close together, from its ReplicaSet to the first request that its pods serve.
LONGEST_START = 10 * MINUTE
_BUILD_LABELS = (*VERSION_LABELS, "revision", "commit", "git_commit")


class Source(IntEnum):
    """The one that tells people most comes first."""

    IMAGE = 0
    BUILD = 1
    OWN_VERSION = 2
    REPLICA_SET = 3
    PODS = 4
    OWN_PODS = 5
    STATEFUL_SET = 6


class Workload(NamedTuple):
    namespace: str
    name: str


class Sign(NamedTuple):
    """One source's view of a new version."""

    time: int
    source: Source
    part: str
    """The container, or the metric."""
    before: str
    after: str


@dataclass(frozen=True)
class Rollout:
    workload: Workload
    kind: str
    signs: list[Sign]
    """In the order of time."""

    @property
    def time(self) -> int:
        return self.signs[0].time

    @property
    def clearest(self) -> Sign:
        return min(self.signs, key=lambda sign: sign.source)


@dataclass
class Versions:
    """When each version of some workloads was seen."""

    replica_sets: dict[Workload, int] = field(default_factory=dict)
    """When each was created."""
    _seen: dict[tuple[Workload, Source, str], dict[str, set[int]]] = field(default_factory=dict)
    _kinds: dict[str, str] = field(default_factory=dict)

    def note(self, owner: Owner, source: Source, part: str, version: str | None, series: Series) -> None:
        if owner.kind:
            self._kinds.setdefault(owner.name, owner.kind)
        if version:
            workload = Workload(first_of(series.labels, NAMESPACE_LABELS), owner.name)
            times = self._seen.setdefault((workload, source, part), {}).setdefault(version, set())
            times.update(int(time) for time, _ in series.points)

    def note_replica_sets(self, answer: Iterable[Series]) -> None:
        for labels, points in answer:
            name = labels.get("replicaset", "")
            if "owner_kind" not in labels:
                self.replica_sets[Workload(labels.get("namespace", ""), name)] = int(points[-1][1])
                self._kinds.setdefault(name.rpartition("-")[0], "Deployment")
            elif labels["owner_kind"].isalnum():
                self._kinds[name.rpartition("-")[0]] = labels["owner_kind"]

    @property
    def replica_set_names(self) -> set[str]:
        return {name for _, name in self.replica_sets}

    def namespaces(self, name: str) -> set[str]:
        """Return those that have a workload of this name."""
        each = [*(workload for workload, _, _ in self._seen), *map(_deployment_of, self.replica_sets)]
        return {workload.namespace for workload in each if workload.name == name} - {""}

    def rollouts(self, workload: Workload) -> list[Rollout]:
        """A series without a namespace counts for the workload of its name."""
        own = sorted((time, one.name) for one, time in self.replica_sets.items() if _deployment_of(one) == workload)
        signs = [Sign(time, Source.REPLICA_SET, "", old, new) for (_, old), (time, new) in pairwise(own)]
        for (seen, source, part), versions in self._seen.items():
            if seen.name == workload.name and seen.namespace in ("", workload.namespace):
                signs += (Sign(time, source, part, old, new) for time, old, new in _successions(versions))
        found: list[Rollout] = []
        for sign in sorted(signs, key=lambda sign: (sign.time, sign.source is not Source.REPLICA_SET)):
            if found and _belongs(sign, found[-1]):
                found[-1].signs.append(sign)
            else:
                found.append(Rollout(workload, self._kinds.get(workload.name, "Workload"), [sign]))
        return found


def _deployment_of(replica_set: Workload) -> Workload:
    return Workload(replica_set.namespace, replica_set.name.rpartition("-")[0])


def _belongs(sign: Sign, rollout: Rollout) -> bool:
    """A rollout begins with its ReplicaSet, if it has a new one, and each source shows it once."""
    is_repeated = any((own.source, own.part) == (sign.source, sign.part) for own in rollout.signs)
    return sign.source is not Source.REPLICA_SET and not is_repeated and sign.time - rollout.time <= LONGEST_START


def _successions(versions: Mapping[str, Collection[int]]) -> Iterator[tuple[int, str, str]]:
    """Yield when a version came, the newest one before it, and itself. A rollback comes a second time."""
    present: dict[int, list[str]] = defaultdict(list)
    for version, times in sorted(versions.items()):
        for time in times:
            present[time].append(version)
    came: dict[str, int] = {}
    last_seen: dict[str, int] = {}
    running: list[str] = []
    for time, current in sorted(present.items()):
        for version in current:
            if version not in running and time - last_seen.get(version, 0) > SHORTEST_ABSENCE:
                if running:
                    yield time, max(running, key=came.__getitem__), version
                came[version] = time
            last_seen[version] = time
        running = current


@dataclass(frozen=True)
class VersionReader:
    backend: Backend
    scope: tuple[Matcher, ...]
    """For every selector."""
    times: range

    async def read(self, names: Collection[str], jobs: Collection[str], own: Sequence[Selector]) -> Versions:
        """`own` are the SLO's series, if they have a pod or a version. Raises a Problem."""
        versions, begins = Versions(), _one_of(names)
        of_names = Matcher("replicaset", "=~", f"({begins})-[^-]+")
        created, owners = (self._selector(f"kube_replicaset_{word}", of_names) for word in ("created", "owner"))
        query = f"max by (namespace, replicaset) ({created}) or group by (namespace, replicaset, owner_kind) ({owners})"
        versions.note_replica_sets(await self.backend.instant(query, self.times[-1]))
        known = versions.replica_set_names

        containers = self._selector("kube_pod_container_info", Matcher("pod", "=~", f"({begins})-.+"))
        for series in await self._seen(containers, ("namespace", "pod", "container", "image", "image_spec")):
            owner, image = owner_of(series.labels["pod"], known), first_of(series.labels, ("image_spec", "image"))
            versions.note(owner, Source.IMAGE, series.labels.get("container", ""), image, series)
            versions.note(owner, Source.PODS, "", owner.revision, series)
        revisions = self._selector("kube_statefulset_status_update_revision", Matcher("statefulset", "=~", begins))
        for series in await self._seen(revisions, ("namespace", "statefulset", "revision")):
            owner = Owner(series.labels["statefulset"], "StatefulSet")
            versions.note(owner, Source.STATEFUL_SET, "", series.labels.get("revision"), series)
        for series in await self._builds(jobs):
            version = first_of(series.labels, _BUILD_LABELS)
            versions.note(owners_of(series.labels, known)[0], Source.BUILD, series.labels[NAME_LABEL], version, series)
        for series in [series for selector in own for series in await self._seen(selector, LABELS)]:
            for owner in owners_of(series.labels, known)[:1]:
                versions.note(owner, Source.OWN_PODS, "", owner.revision, series)
                versions.note(owner, Source.OWN_VERSION, "", first_of(series.labels, VERSION_LABELS), series)
        return versions

    async def _builds(self, jobs: Collection[str]) -> list[Series]:
        if not jobs:
            return []
        labels, of_jobs = tuple({NAME_LABEL, *LABELS, *_BUILD_LABELS}), Matcher("job", "=~", _one_of(jobs))
        found = await self._seen(self._selector("target_info", of_jobs), labels)
        # Google's managed Prometheus takes no pattern for a metric's name.
        with suppress(QueryFailed):
            found += await self._seen(self._selector("", Matcher(NAME_LABEL, "=~", ".+_build_info"), of_jobs), labels)
        return found

    def _selector(self, name: str, *matchers: Matcher) -> Selector:
        return Selector(name, matchers).where(*self.scope)

    async def _seen(self, selector: Selector, labels: Iterable[str]) -> list[Series]:
        return await in_pieces(self.backend, f"group by {label_list(tuple(sorted(labels)))} ({selector})", self.times)


def _one_of(texts: Iterable[str]) -> str:
    """Return the pattern of these texts. RE2 refuses some of the escapes of Python's `re.escape`."""
    return "|".join(re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text) for text in sorted(texts))
