"""The latest known state of one kind's objects, fed by a watch and by the answers to our own writes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from slo_operator.api.names import Kind
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key, Raw, version_of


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
