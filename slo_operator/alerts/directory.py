"""Rules as files in a folder that Prometheus reads, with a reload once the writing has settled."""

import asyncio
import logging
import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from slo_operator.alerts.outputs import RuleSet
from slo_operator.alerts.rules import rule_file, rule_file_name
from slo_operator.kube.objects import Key, NotLeading
from slo_operator.problems import Problem
from slo_operator.prometheus.datasource import Datasource
from slo_operator.retries import ChildConflict, backoff
from slo_operator.settings import Settings

log = logging.getLogger(__name__)

CHECK_EVERY = 2
SETTLED_AFTER = 0.5
RELOAD_AT_LEAST_EVERY = 10
_HEADER = "# Written by slo-operator ({shard}) for {slo}. Edits are overwritten.\n"
_WRITTEN_BY = re.compile(r"# Written by slo-operator \((\S+)\) for ([^/\s]+)/(\S+)\. ")

Fingerprint = tuple[int, int, int] | None


class DirectoryOutput:
    def __init__(
        self,
        folder: Path,
        ruler: Datasource,
        settings: Settings,
        wake: Callable[[Key], None],
        may_write: Callable[[], bool],
    ) -> None:
        self._folder, self._ruler, self._settings, self._wake = folder, ruler, settings, wake
        self.advice = (
            "Check the Prometheus's rule_files and --web.enable-lifecycle, and the datasource's rules.reloadUrls."
        )
        self._may_write = may_write
        self._left_as: dict[Key, Fingerprint] = {}
        self._noticed: dict[Key, Fingerprint] = {}
        self._changed = asyncio.Event()
        self._has_reloaded = False

    async def put(self, rules: RuleSet) -> tuple[bool, Fingerprint]:
        path = self._path(rules.key)
        text = (_HEADER.format(shard=self._settings.shard, slo=rules.key) + rule_file(rules.groups)).encode()
        held = path.read_bytes() if path.exists() else None
        if held is not None and rules.key not in self._left_as and not _writer_of(path):
            raise ChildConflict(f"The file {path.name} was not written by the operator. Remove it, or rename the SLO.")
        if held != text:
            self._check_lease()
            self._folder.mkdir(parents=True, exist_ok=True)
            # Under a name that no pattern for rule files matches, so that Prometheus never reads half a file.
            draft = self._folder / f".{rules.uid}.tmp"
            draft.write_bytes(text)
            draft.chmod(0o644)
            draft.replace(path)
            self._changed.set()
        self._left_as[rules.key] = _fingerprint(path)
        self._noticed.pop(rules.key, None)
        return held != text, self._left_as[rules.key]

    def version(self, slo: Key) -> Fingerprint:
        return _fingerprint(self._path(slo))

    async def remove(self, slo: Key, uid: str) -> None:
        self.remove_file(slo)

    def remove_file(self, slo: Key) -> None:
        path = self._path(slo)
        writer = _writer_of(path)
        if self._is_ours(*writer) if writer else slo in self._left_as:
            self._check_lease()
            path.unlink(missing_ok=True)
            self._changed.set()
        self._left_as.pop(slo, None)
        self._noticed.pop(slo, None)

    def reload_once(self) -> None:
        """The last run may have died between a write and its reload. Not without cause: a reload can delay alerts."""
        if not self._has_reloaded:
            self._changed.set()

    async def run(self, exists: Callable[[Key], bool]) -> None:
        try:
            for path in self._folder.glob("slo-operator*.yaml"):
                if (writer := _writer_of(path)) and path == self._path(writer[1]) and not exists(writer[1]):
                    self.remove_file(writer[1])
        except (OSError, NotLeading) as error:
            log.warning("The rules folder cannot be tidied: %s", error)
        await asyncio.gather(self._reload_after_changes(), self._notice_edits())

    async def _notice_edits(self) -> None:
        while True:
            await asyncio.sleep(CHECK_EVERY)
            found = await asyncio.to_thread(lambda: {slo: _fingerprint(self._path(slo)) for slo in list(self._left_as)})
            for slo, fingerprint in found.items():
                if fingerprint not in (self._left_as.get(slo, fingerprint), self._noticed.get(slo, ())):
                    self._noticed[slo] = fingerprint
                    self._wake(slo)

    async def _reload_after_changes(self) -> None:
        failures = 0
        while True:
            await self._changed.wait()
            deadline = time.monotonic() + RELOAD_AT_LEAST_EVERY
            while self._changed.is_set() and time.monotonic() < deadline:
                self._changed.clear()
                await asyncio.sleep(SETTLED_AFTER)
            try:
                self._has_reloaded = True
                await self._ruler.reload()
                failures = 0
            except Problem as problem:
                failures += 1
                log.warning("%s", problem)
                self._changed.set()
                await asyncio.sleep(min(backoff(1, failures), 60))

    def _check_lease(self) -> None:
        if not self._may_write():
            raise NotLeading("This replica does not hold the Lease.")

    def _is_ours(self, shard: str, slo: Key) -> bool:
        """Shards may share a folder."""
        return shard == self._settings.shard or self._settings.serves_all_of(slo.namespace)

    def _path(self, slo: Key) -> Path:
        return self._folder / rule_file_name(*slo)


def _writer_of(path: Path) -> tuple[str, Key] | None:
    try:
        with path.open(errors="replace") as file:
            found = _WRITTEN_BY.match(file.readline(1024))
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return None
    return (found[1], Key(found[2], found[3])) if found else None


def _fingerprint(path: Path) -> Fingerprint:
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size
