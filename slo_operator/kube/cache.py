"""The latest known state of one kind's objects. A list fills it, and a watch and our own writes keep it current."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from slo_operator.api.names import Kind
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key, KubeError, Raw, version_of

log = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = 0.5, 10.0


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


class MetadataOnly(NamedTuple):
    """Only the metadata of a kind's objects is followed, but for a few."""

    needs_whole: Callable[[Raw], bool] = lambda _: False
    most_of_those: str = ""
    """A selector, so that they are listed and not read one by one."""


class ObjectCache(Generic[T]):
    def __init__(
        self, kind: Kind, selector: str, digest: Callable[[Raw], T], on_change: Callable[[Change[T]], None]
    ) -> None:
        self.kind, self.selector = kind, selector
        self.objects: dict[Key, T] = {}
        self.observers: list[Callable[[Change[T]], None]] = []
        """Observers are told of each change after `on_change`."""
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

    async def take(self, kube: Kube, kind_of_event: str | None, raw: Raw, only: MetadataOnly | None) -> None:
        """As `on_event`, for what may be an object's metadata."""
        held = self.objects.get(key := Key.of(raw))
        if (
            only
            and kind_of_event != "DELETED"
            and not (held and held.version >= version_of(raw))
            and only.needs_whole(raw)
        ):
            if whole := await kube.get(self.kind, key):
                self.on_event(kind_of_event, whole)
        else:
            self.on_event(kind_of_event, raw)

    def wrote(self, key: Key, value: T) -> None:
        """Take our own write's answer, unless the watch is already past it."""
        held = self.objects.get(key)
        if held is None or held.version <= value.version:
            self.set(key, value, is_ours=True)

    def updated(self, key: Key, value: T) -> None:
        """Take our own update's answer, unless the watch has meanwhile said that the object is gone."""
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
        await self.relist(kube, key.namespace, name=key.name)

    async def relist(
        self, kube: Kube, namespace: str | None, *, name: str = "", only: MetadataOnly | None = None
    ) -> str:
        """Bring the cache up to a list made now, and return that list's resourceVersion."""
        if only and only.most_of_those:
            for item in await kube.list(self.kind, namespace, f"{self.selector},{only.most_of_those}"):
                self.on_event(None, item)
        before = {
            key: held.version
            for key, held in self.objects.items()
            if namespace in (None, key.namespace) and name in ("", key.name)
        }
        unlisted = set(before)
        async for page in kube.pages(self.kind, namespace, self.selector, metadata_only=bool(only), name=name):
            for item in page["items"]:
                unlisted.discard(key := Key.of(item))
                # An object that was deleted while the list was under way must not come back.
                if key in self.objects or key not in before:
                    await self.take(kube, None, item, only)
        for key in unlisted:
            if (held := self.objects.get(key)) and held.version == before[key]:
                self.set(key, None)
        return str(page["metadata"]["resourceVersion"])


class Informer:
    """Keeps a cache current: it lists, watches from that list on, and lists again whenever the watch breaks."""

    def __init__(
        self, kube: Kube, cache: ObjectCache[Any], on_state: Callable[[], None], *, only: MetadataOnly | None = None
    ) -> None:
        """`on_state` is called when `is_synced` or `failure` has changed."""
        self._kube, self._cache, self._on_state, self._only = kube, cache, on_state, only
        self._failures: dict[str | None, str] = {}
        self._unlisted: set[str | None] = {None}
        self._broken_since: dict[str | None, float] = {}

    @property
    def broken_for(self) -> float:
        """The seconds for which a watch has kept failing."""
        now = time.monotonic()
        return now - min(self._broken_since.values(), default=now)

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
                    self._broken_since.pop(namespace, None)
                    await asyncio.sleep(0.1)
            except KubeError as error:
                log.warning("%s cannot be watched: %s", self._cache.kind.plural, error)
            except Exception:
                log.exception("Watching %s crashed", self._cache.kind.plural)
            self._broken_since.setdefault(namespace, time.monotonic())
            await asyncio.sleep(wait)
            wait = min(2 * wait, LONGEST_WAIT)

    async def _list(self, namespace: str | None) -> str:
        state = (self.is_synced, self.failure)
        try:
            version = await self._cache.relist(self._kube, namespace, only=self._only)
        except KubeError as error:
            self._failures[namespace] = f"{self._cache.kind.plural} cannot be listed. {error}"
            raise
        else:
            self._failures.pop(namespace, None)
            self._unlisted.discard(namespace)
            return version
        finally:
            if state != (self.is_synced, self.failure):
                self._on_state()

    async def _watch(self, namespace: str | None, version: str) -> str:
        """Return the version to go on from, or nothing if the server no longer has it."""
        kind, selector = self._cache.kind, self._cache.selector
        async for event in self._kube.watch(kind, namespace, selector, version, metadata_only=bool(self._only)):
            if event["type"] == "ERROR":
                version = ""
                continue
            version = event["object"]["metadata"]["resourceVersion"]
            if event["type"] != "BOOKMARK":
                await self._cache.take(self._kube, event["type"], event["object"], self._only)
        return version
