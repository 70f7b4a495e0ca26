"""Rules as groups in one namespace of a ruler, written through its configuration API.

Clusters may share the namespace. So each group's name ends in its cluster, and only those of this one are touched.
"""

from __future__ import annotations

import asyncio
import logging
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from slo_operator.alerts.outputs import RuleSet
from slo_operator.alerts.pacing import Pacing
from slo_operator.alerts.rules import loaded_revision
from slo_operator.api import names
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Denied, Key, KubeError, NotLeading, digest
from slo_operator.problems import Problem, QueryTimedOut
from slo_operator.prometheus.ruler import AtGroupLimit, RulerAPI
from slo_operator.retries import ChildConflict, ChildFailed
from slo_operator.settings import Settings
from slo_operator.times import parse_duration
from slo_operator.yaml_values import to_yaml

log = logging.getLogger(__name__)

SOONEST_LISTING, LATEST_LISTING = 10, 600
# A deletion never waits long on the ruler. What is left is removed after a later listing.
REMOVE_SECONDS = 2
_GROUP_NAME = re.compile(rf"{names.OPERATOR}:([^:]+):([^:]+):[a-z]+(?::([^:@]*)@([^:@]*))?")
_UID_LENGTH = 13


class ClusterID(NamedTuple):
    """Either part tells a cluster, so one that is renamed, or rebuilt under its name, still finds its groups."""

    name: str
    uid: str
    """The start of the UID of its namespace kube-system."""

    @classmethod
    async def find(cls, kube: Kube, name: str | None) -> ClusterID:
        try:
            namespace = await kube.get(names.NAMESPACE, Key("", "kube-system"))
        except Denied:
            namespace = None
        if not (name or namespace):
            raise ChildFailed(
                "Clusters may share a ruler, and nothing tells this one from others. Give the operator --cluster-name, "
                "or let it get the namespace kube-system."
            )
        return cls(name or "", namespace["metadata"]["uid"][:_UID_LENGTH] if namespace else "")

    def is_same(self, other: ClusterID) -> bool:
        return any(own and own == theirs for own, theirs in zip(self, other, strict=True))

    def __str__(self) -> str:
        return f"{self.name}@{self.uid}"


class StoredGroup(NamedTuple):
    content: str
    is_ours: bool

    @classmethod
    def of(cls, group: Mapping[str, Any]) -> StoredGroup:
        """A ruler spells durations its own way, and leaves out what is empty."""

        def plain(fields: Mapping[str, Any]) -> dict[str, object]:
            durations = {name: parse_duration(str(fields[name])) for name in ("for", "interval") if name in fields}
            spelt = {**fields, **durations, "expr": str(fields.get("expr", "")).strip(), "rules": None}
            return {name: value for name, value in spelt.items() if value}

        rules = group.get("rules") or ()
        return cls(digest([plain(group), *map(plain, rules)]), loaded_revision(group) is not None)


class RulerOutput:
    advice = "A ruler loads new rules within about a minute. Check that the datasource's url reaches the same tenant."

    def __init__(
        self,
        api: RulerAPI,
        settings: Settings,
        wake: Callable[[Key], None],
        kube: Kube,
        *,
        sweeps: bool,
    ) -> None:
        """`sweeps` says that groups without a cluster, as earlier releases wrote them, can only be this cluster's."""
        self._sweeps = sweeps
        self._api, self._settings, self._wake, self._kube = api, settings, wake, kube
        self._cluster: ClusterID | None = None
        self._unmarked: dict[Key, list[str]] | None = None
        """The groups without a cluster at the first listing. Any that come back are another cluster's."""
        self._stored: dict[Key, dict[str, StoredGroup]] = {}
        self._written: set[Key] = set()
        self._unwanted: set[Key] = set()
        self._listed = asyncio.Event()
        self._fault: Exception | None = None
        self._silence: Problem | None = None
        """Set from a write that hung until the next listing, so that the workers do not each wait in turn."""
        # A listing that overlapped a write would bring back what the write replaced.
        self._lock = asyncio.Lock()

    async def cluster(self) -> ClusterID:
        """Raises ChildFailed or KubeError."""
        self._cluster = self._cluster or await ClusterID.find(self._kube, self._settings.cluster_name)
        return self._cluster

    async def put(self, rules: RuleSet) -> tuple[bool, object]:
        await self._listed.wait()
        if self._fault and rules.key not in self._written:
            raise ChildFailed(str(self._fault))
        self._unwanted.discard(rules.key)
        wanted = {group.name: group.to_wire() for group in rules.groups}
        before = self.version(rules.key)
        for name, group in self._stored.get(rules.key, {}).items():
            if name in wanted and not group.is_ours and rules.key not in self._written:
                raise ChildConflict(
                    f"The ruler's group {name} was not written by the operator. Remove it, or rename the SLO."
                )
        try:
            await self._make(rules.key, wanted)
        except Problem as problem:
            raise ChildFailed(str(problem)) from None
        self._written.add(rules.key)
        return before != self.version(rules.key), self.version(rules.key)

    def version(self, slo: Key) -> object:
        return tuple(sorted(self._stored.get(slo, {}).items()))

    async def remove(self, slo: Key, uid: str) -> None:
        self._unwanted.add(slo)
        if slo in self._stored or slo in (self._unmarked or ()):
            with suppress(Problem, TimeoutError):
                await asyncio.wait_for(self._make(slo, {}), REMOVE_SECONDS)
        self._written.discard(slo)

    def reload_once(self) -> None:
        """The ruler does that by itself."""

    async def run(self, exists: Callable[[Key], bool]) -> None:
        pacing = Pacing(SOONEST_LISTING, LATEST_LISTING)
        while True:
            began = time.monotonic()
            try:
                await self._list()
                listed = time.monotonic()
                await self._remove_unwanted(exists)
            except (Problem, KubeError, ChildFailed) as problem:
                listed = began
                log.warning("%s", problem)
            await asyncio.sleep(pacing.pause_after(began, listed))

    async def _remove_unwanted(self, exists: Callable[[Key], bool]) -> None:
        unmarked = self._unmarked or {}
        for slo in {*self._stored, *unmarked}:
            is_left_over = self._settings.serves_all_of(slo.namespace) and not exists(slo)
            if is_left_over and not self._sweeps and slo not in self._unwanted and (left := unmarked.pop(slo, None)):
                log.warning("The ruler's group %s has no SLO here. Delete it, unless it is another cluster's.", left[0])
            if slo in self._unwanted or is_left_over:
                with suppress(Problem):
                    await self._make(slo, {})
        self._unwanted &= {*self._stored, *unmarked}

    async def _list(self) -> None:
        try:
            cluster = await self.cluster()
            async with self._lock:
                before, (self._stored, unmarked) = self._stored, await asyncio.to_thread(self._by_slo, cluster)
                self._unmarked = unmarked if self._unmarked is None else self._unmarked
            self._fault = self._silence = None
        except (Problem, KubeError, ChildFailed) as problem:
            self._fault = problem
            raise
        finally:
            self._listed.set()
        for slo in self._written:
            if before.get(slo) != self._stored.get(slo):
                self._wake(slo)

    def _by_slo(self, cluster: ClusterID) -> tuple[dict[Key, dict[str, StoredGroup]], dict[Key, list[str]]]:
        """Return this cluster's groups, and the names of those that the operator wrote without a cluster."""
        own: dict[Key, dict[str, StoredGroup]] = {}
        unmarked: dict[Key, list[str]] = {}
        for name, group in self._api.groups().items():
            if not (named := _GROUP_NAME.fullmatch(str(name))):
                continue
            slo, stored = Key(named[1], named[2]), StoredGroup("", is_ours=False)
            with suppress(ValueError, TypeError, AttributeError):
                stored = StoredGroup.of(group)
            if named[3] is None and stored.is_ours:
                unmarked.setdefault(slo, []).append(name)
            elif cluster.is_same(ClusterID(named[3], named[4])):
                own.setdefault(slo, {})[name] = stored
        return own, unmarked

    async def _make(self, slo: Key, wanted: Mapping[str, Mapping[str, Any]]) -> None:
        """Make the SLO's groups these. The new come first, unless the tenant has no room for both."""
        async with self._lock:
            held, unmarked = self._stored.setdefault(slo, {}), (self._unmarked or {}).get(slo, [])

            def obsolete() -> list[str]:
                return [*unmarked, *(name for name, group in held.items() if group.is_ours and name not in wanted)]

            async def delete(name: str) -> None:
                await self._write(self._api.delete, name)
                if held.pop(name, None) is None:
                    unmarked.remove(name)

            for name, group in wanted.items():
                if held.get(name) == (stored := StoredGroup.of(group)):
                    continue
                try:
                    await self._write(self._api.put, to_yaml(group))
                except AtGroupLimit:
                    if not (replaced := [name] if name in held else obsolete()):
                        raise
                    await delete(replaced[0])
                    await self._write(self._api.put, to_yaml(group))
                held[name] = stored
            for name in obsolete():
                await delete(name)

    async def _write(self, call: Callable[[str], None], argument: str) -> None:
        if not self._kube.may_write():
            raise NotLeading("This replica does not hold the Lease.")
        if self._silence:
            raise type(self._silence)(str(self._silence))
        try:
            await asyncio.to_thread(call, argument)
        except QueryTimedOut as problem:
            self._silence = problem
            raise
