"""Rules as groups in one namespace of a ruler, written through its configuration API."""

from __future__ import annotations

import asyncio
import logging
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from slo_operator.alerts.outputs import RuleSet
from slo_operator.alerts.rules import loaded_revision
from slo_operator.api import names
from slo_operator.kube.objects import Key, NotLeading, digest
from slo_operator.problems import Problem, QueryTimedOut
from slo_operator.prometheus.ruler import RulerAPI
from slo_operator.retries import ChildConflict, ChildFailed
from slo_operator.settings import Settings
from slo_operator.times import parse_duration
from slo_operator.yaml_values import to_yaml

log = logging.getLogger(__name__)

LIST_EVERY = 10
# Listing thousands of groups is slow, and takes no more than this share of the time.
DUTY = 0.02
# A deletion never waits long on the ruler. What is left is removed after a later listing.
REMOVE_SECONDS = 2
_GROUP_NAME = re.compile(rf"{names.OPERATOR}:([^:]+):([^:]+):[a-z]+")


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
        may_write: Callable[[], bool],
        *,
        sweeps: bool,
    ) -> None:
        """`sweeps` says that the namespace is this cluster's alone, so groups without an SLO here are left over."""
        self._sweeps = sweeps
        self._api, self._settings, self._wake, self._may_write = api, settings, wake, may_write
        self._stored: dict[Key, dict[str, StoredGroup]] = {}
        self._written: set[Key] = set()
        self._unwanted: set[Key] = set()
        self._listed = asyncio.Event()
        self._fault: Problem | None = None
        self._silence: Problem | None = None
        """Set from a write that hung until the next listing, so that the workers do not each wait in turn."""
        # A listing that overlapped a write would bring back what the write replaced.
        self._lock = asyncio.Lock()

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
        if slo in self._stored:
            with suppress(Problem, TimeoutError):
                await asyncio.wait_for(self._make(slo, {}), REMOVE_SECONDS)
        self._written.discard(slo)

    def reload_once(self) -> None:
        """The ruler does that by itself."""

    async def run(self, exists: Callable[[Key], bool]) -> None:
        while True:
            began = time.monotonic()
            try:
                await self._list()
                took = time.monotonic() - began
                for slo in list(self._stored):
                    is_left_over = self._sweeps and self._settings.serves_all_of(slo.namespace) and not exists(slo)
                    if slo in self._unwanted or is_left_over:
                        with suppress(Problem):
                            await self._make(slo, {})
                self._unwanted &= self._stored.keys()
            except (Problem, NotLeading) as problem:
                took = 0
                log.warning("%s", problem)
            await asyncio.sleep(max(LIST_EVERY, took / DUTY))

    async def _list(self) -> None:
        try:
            async with self._lock:
                before, self._stored = self._stored, await asyncio.to_thread(self._by_slo)
            self._fault = self._silence = None
        except Problem as problem:
            self._fault = problem
            raise
        finally:
            self._listed.set()
        for slo in self._written:
            if before.get(slo) != self._stored.get(slo):
                self._wake(slo)

    def _by_slo(self) -> dict[Key, dict[str, StoredGroup]]:
        found: dict[Key, dict[str, StoredGroup]] = {}
        for name, group in self._api.groups().items():
            if named := _GROUP_NAME.fullmatch(str(name)):
                own = found.setdefault(Key(*named.groups()), {})
                own[name] = StoredGroup("", is_ours=False)
                with suppress(ValueError, TypeError, AttributeError):
                    own[name] = StoredGroup.of(group)
        return found

    async def _make(self, slo: Key, wanted: Mapping[str, Mapping[str, Any]]) -> None:
        """Make the SLO's groups these. The new come first, so that it is never without rules."""
        async with self._lock:
            held = self._stored.setdefault(slo, {})
            for name, group in wanted.items():
                if held.get(name) != (stored := StoredGroup.of(group)):
                    await self._write(self._api.put, to_yaml(group))
                    held[name] = stored
            for name in [name for name, group in held.items() if group.is_ours and name not in wanted]:
                await self._write(self._api.delete, name)
                del held[name]

    async def _write(self, call: Callable[[str], None], argument: str) -> None:
        if not self._may_write():
            raise NotLeading("This replica does not hold the Lease.")
        if self._silence:
            raise type(self._silence)(str(self._silence))
        try:
            await asyncio.to_thread(call, argument)
        except QueryTimedOut as problem:
            self._silence = problem
            raise
