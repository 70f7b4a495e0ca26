"""The latest known state of one kind's objects, and the list and watch that keep it current."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from slo_operator.api.names import Kind
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key, KubeError, Raw, version_of

# The latest known state of one kind's objects, fed by a watch and by the answers to our own writes.


class Versioned(Protocol):
    @property
    def uid(self) -> str: ...

    @property
    def version(self) -> int: ...


T = TypeVar("T", bound=Versioned)


@dataclass(frozen=True, slots=True)
class Change(Generic[T]):
    key: Key
    before: T | None
    after: T | None
    is_ours: bool


class ObjectCache(Generic[T]):
    def __init__(
        self, kind: Kind, selector: str, digest: Callable[[Raw], T], on_change: Callable[[Change[T]], None]
    ) -> None:
        self.kind, self.selector = kind, selector
        self.objects: dict[Key, T] = {}
        self.observers: list[Callable[[Change[T]], None]] = []
        """They are told of each change after `on_change`."""
        self._digest, self._on_change = digest, on_change

    def on_event(self, kind_of_event: str | None, raw: Raw) -> None:
        key = Key.of(raw)
        held = self.objects.get(key)
        if (
            held
            and held.version >= version_of(raw)
            and (kind_of_event != "DELETED" or held.uid != raw["metadata"]["uid"])
        ):
            return
        self.set(key, None if kind_of_event == "DELETED" else self._digest(raw))

    def wrote(self, key: Key, value: T) -> None:
        """Take our own write's answer, unless the watch is already past it."""
        held = self.objects.get(key)
        if held is None or held.version <= value.version:
            self.set(key, value, is_ours=True)

    def updated(self, key: Key, value: T) -> None:
        """The same for an update, unless the watch has meanwhile said that the object is gone."""
        if key in self.objects:
            self.wrote(key, value)

    def set(self, key: Key, value: T | None, *, is_ours: bool = False) -> None:
        held = self.objects.pop(key, None)
        if value:
            self.objects[key] = value
        if held or value:
            change = Change(key, held, value, is_ours)
            for tell in (self._on_change, *self.observers):
                tell(change)

    async def refresh(self, kube: Kube, key: Key) -> None:
        """Read one object again. One that the selector no longer matches counts as gone."""
        before = self.objects.get(key)
        found = [
            item
            async for page in kube.pages(self.kind, key.namespace, self.selector, name=key.name)
            for item in page["items"]
        ]
        if self.objects.get(key) is before:
            self.set(key, self._digest(found[0]) if found else None)

    async def compare(self, kube: Kube, namespace: str | None) -> dict[Key, int]:
        """Drop the objects that have vanished, and return the versions of those that the cache is behind on."""
        listed: dict[Key, int] = {}
        before = {key: held for key, held in self.objects.items() if namespace in (None, key.namespace)}
        async for page in kube.pages(self.kind, namespace, self.selector, metadata_only=True):
            listed |= {Key.of(item): version_of(item) for item in page["items"]}
        for key, held in before.items():
            if key not in listed and self.objects.get(key) is held:
                self.set(key, None)
        return self.behind(listed)

    def behind(self, versions: dict[Key, int]) -> dict[Key, int]:
        return {key: v for key, v in versions.items() if key not in self.objects or self.objects[key].version < v}


# Keeps a cache current by listing and watching. Unlike kopf, it can ask for metadata alone.

log = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = 0.5, 10.0


class Informer:
    def __init__(
        self, kube: Kube, cache: ObjectCache[Any], on_state: Callable[[], None], *, metadata_only: bool
    ) -> None:
        """`on_state` is called when `is_synced` or `failure` has changed."""
        self._kube, self._cache, self._on_state, self._metadata_only = kube, cache, on_state, metadata_only
        self._failures: dict[str | None, str] = {}
        self._unlisted: set[str | None] = {None}

    @property
    def is_synced(self) -> bool:
        """Whether each namespace has been listed. Until then, an object that is not in the cache may exist."""
        return not self._unlisted

    @property
    def failure(self) -> str | None:
        """Why the latest list failed."""
        return min(self._failures.values(), default=None)

    async def run(self, namespaces: Sequence[str] = ()) -> None:
        self._unlisted = set(namespaces or (None,))
        await asyncio.gather(*map(self._follow, self._unlisted))

    async def _follow(self, namespace: str | None) -> None:
        wait = FIRST_WAIT
        while True:
            try:
                version = await self._list(namespace)
                while version := await self._watch(namespace, version):
                    wait = FIRST_WAIT
                    await asyncio.sleep(0.1)
            except KubeError as error:
                log.warning("%s cannot be watched: %s", self._cache.kind.plural, error)
            except Exception:
                log.exception("Watching %s crashed", self._cache.kind.plural)
            await asyncio.sleep(wait)
            wait = min(2 * wait, LONGEST_WAIT)

    async def _list(self, namespace: str | None) -> str:
        cache, listed, state = self._cache, set[Key](), (self.is_synced, self.failure)
        try:
            async for page in self._kube.pages(cache.kind, namespace, metadata_only=self._metadata_only):
                for item in page["items"]:
                    listed.add(Key.of(item))
                    cache.on_event(None, item)
        except KubeError as error:
            self._failures[namespace] = f"{cache.kind.plural} cannot be listed. {error}"
            raise
        else:
            for key in [key for key in cache.objects if namespace in (None, key.namespace) and key not in listed]:
                cache.set(key, None)
            self._failures.pop(namespace, None)
            self._unlisted.discard(namespace)
            return str(page["metadata"]["resourceVersion"])
        finally:
            if state != (self.is_synced, self.failure):
                self._on_state()

    async def _watch(self, namespace: str | None, version: str) -> str:
        """Return the version to go on from, or nothing if the server no longer has it."""
        async for event in self._kube.watch(self._cache.kind, namespace, version, metadata_only=self._metadata_only):
            if event["type"] == "ERROR":
                version = ""
                continue
            version = event["object"]["metadata"]["resourceVersion"]
            if event["type"] != "BOOKMARK":
                self._cache.on_event(event["type"], event["object"])
        return version
