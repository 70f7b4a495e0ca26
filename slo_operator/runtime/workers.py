"""Runs a function for each key of a queue, and decides in one place when the key comes again."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, Protocol

from slo_operator.runtime.backoff import backoff
from slo_operator.runtime.queue import Item, K, Priority, WorkQueue

log = logging.getLogger(__name__)

STALLED_AFTER = 600


@dataclass(frozen=True, slots=True)
class Requeue:
    after: float
    priority: Priority = Priority.ROUTINE


@dataclass(frozen=True, slots=True)
class Retry:
    """A failure: come again after `first`, doubled for each failure before it, but no later than `latest`."""

    first: float
    latest: float = float("inf")


Result = Requeue | Retry | None


class Observer(Protocol):
    def started(self, late: float) -> None: ...

    def finished(self, result: str, seconds: float) -> None: ...


class Workers(Generic[K]):
    def __init__(
        self, work: Callable[[K], Awaitable[Result]], limit: int, lane_of: Callable[[K], str], observer: Observer
    ) -> None:
        self.queue: WorkQueue[K] = WorkQueue(time.monotonic, limit, lane_of)
        self._work, self._observer = work, observer
        self._failures: dict[K, int] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._is_open = False
        self._last_progress = time.monotonic()

    @property
    def is_stalled(self) -> bool:
        return bool(self._tasks) and time.monotonic() - self._last_progress > STALLED_AFTER

    def add(self, key: K, priority: Priority, *, reset_backoff: bool = False, after: float = 0) -> None:
        if reset_backoff:
            self._failures.pop(key, None)
        self.queue.add(key, priority, after)
        self._dispatch()

    def start(self) -> None:
        self._is_open = True
        self._dispatch()

    async def stop(self, patience: float) -> None:
        """Start nothing more, and cancel what has not ended in time."""
        self._is_open = False
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=patience)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _dispatch(self) -> None:
        if self._timer:
            self._timer.cancel()
        if not self._is_open:
            return
        while item := self.queue.take():
            if not self._tasks:
                self._last_progress = time.monotonic()
            self._tasks.add(task := asyncio.create_task(self._run(item)))
            task.add_done_callback(self._tasks.discard)
        if (wait := self.queue.seconds_to_next()) is not None:
            self._timer = asyncio.get_running_loop().call_later(wait, self._dispatch)

    async def _run(self, item: Item[K]) -> None:
        key, began = item.key, time.monotonic()
        self._observer.started(began - item.due)
        try:
            result = await self._work(key)
            verdict = "retry" if isinstance(result, Retry) else "success"
        except Exception:
            log.exception("Work on %s crashed", key)
            result, verdict = Retry(1), "crash"
        self._last_progress = time.monotonic()
        self._observer.finished(verdict, self._last_progress - began)
        if isinstance(result, Retry):
            self._failures[key] = self._failures.get(key, 0) + 1
            self.queue.add(key, Priority.ROUTINE, min(backoff(result.first, self._failures[key]), result.latest))
        else:
            self._failures.pop(key, None)
            if result:
                self.queue.add(key, result.priority, result.after)
        self.queue.done(key)
        self._dispatch()
