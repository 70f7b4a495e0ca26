"""The work queue and its workers."""

import asyncio
import heapq
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from itertools import count
from typing import Generic, Protocol, TypeVar

from slo_operator.concurrency import Concurrency
from slo_operator.retries import backoff

log = logging.getLogger(__name__)

K = TypeVar("K", bound=Hashable)

# Urgent keys may go this far past a lane's limit, so that they need not wait for slow work to end.
URGENT_EXTRA = 4
# Background work is heavy for the operator too, so more of it at once would only take memory.
MOST_IN_BACKGROUND = 8
STALLED_AFTER = 600


class Priority(IntEnum):
    URGENT = 0
    ROUTINE = 1
    BACKGROUND = 2


@dataclass(slots=True, eq=False)
class Item(Generic[K]):
    key: K
    priority: Priority
    due: float
    lane: str | None = None
    """Set once it is due."""
    tenant: str = ""


class WorkQueue(Generic[K]):
    """Each lane has its own limit on running keys, so that a blocked lane holds up no other.

    In a lane, tenants take turns, and none runs more keys than it leaves places free. So one whose work hangs holds
    half of the places, two hold two thirds, and there is room for the others.
    """

    def __init__(
        self,
        clock: Callable[[], float],
        limit: int,
        lane_of: Callable[[K], str] = lambda _: "",
        tenant_of: Callable[[K], str] = lambda _: "",
        levels: Mapping[str, Concurrency] | None = None,
    ) -> None:
        """A lane that is among `levels` has that limit, and not `limit`."""
        self._clock, self._lane_of, self._tenant_of = clock, lane_of, tenant_of
        self._limit, self._levels = limit, levels or {}
        self._items: dict[K, Item[K]] = {}
        self._deadlines: dict[K, Item[K]] = {}
        self._timers: list[tuple[float, int, Item[K]]] = []
        self._ready: dict[tuple[Priority, str], dict[str, dict[K, Item[K]]]] = {}
        self._running: dict[K, Item[K]] = {}
        self._load: Counter[tuple[str | None, str | None, bool]] = Counter()
        """By lane, by tenant or None for all, and by whether only background work counts."""
        self._keys: Counter[str] = Counter()
        """How many each tenant has, waiting or running."""
        self._order = count()

    @property
    def depth(self) -> int:
        """The keys that are due and wait for a worker."""
        return sum(len(waiting) for tenants in self._ready.values() for waiting in tenants.values())

    def add(self, key: K, priority: Priority, after: float = 0) -> None:
        """Of two requests for one key, the sooner stands. If both are due, so does the better priority."""
        now = self._clock()
        item = Item(key, priority, now + after, tenant=self._tenant_of(key))
        if held := self._items.get(key):
            if held.due <= item.due and (after > 0 or (held.priority <= priority and held.lane is None)):
                return
            if held.due <= now:
                item = Item(key, min(priority, held.priority), held.due, tenant=item.tenant)
            if held.lane is not None:
                self._unready(held)
        elif key not in self._running:
            self._keys[item.tenant] += 1
        self._items[key] = item
        if key not in self._running:
            self._schedule(item)

    def add_deadline(self, key: K, priority: Priority, after: float) -> None:
        """Give the key this priority if it has not begun another run by then."""
        self._deadlines[key] = Item(key, priority, self._clock() + after)
        self._schedule(self._deadlines[key])

    def take(self) -> Item[K] | None:
        """The next key that may run now. Call `done` when it has."""
        now = self._clock()
        while self._timers and self._timers[0][0] <= now:
            item = heapq.heappop(self._timers)[2]
            if self._deadlines.get(item.key) is item:
                self.add(item.key, self._deadlines.pop(item.key).priority)
            elif self._items.get(item.key) is item:
                item.lane = self._lane_of(item.key)
                self._ready.setdefault((item.priority, item.lane), {}).setdefault(item.tenant, {})[item.key] = item
        for (priority, lane), tenants in sorted(self._ready.items()):
            may_start = partial(self._may_start, priority, lane)
            if tenants and may_start(None) and (tenant := next(filter(may_start, tenants), None)) is not None:
                # Its next turn comes after the others'.
                waiting = tenants[tenant] = tenants.pop(tenant)
                self._unready(item := next(iter(waiting.values())))
                self._running[item.key] = self._items.pop(item.key)
                self._deadlines.pop(item.key, None)
                self._count(item, 1)
                return item
            if tenants and priority is not Priority.BACKGROUND and lane in self._levels:
                self._levels[lane].was_reached = True
        return None

    def done(self, key: K) -> None:
        self._count(item := self._running.pop(key), -1)
        if key in self._items:
            self._schedule(self._items[key])
        elif self._keys[item.tenant] > 1:
            self._keys[item.tenant] -= 1
        else:
            del self._keys[item.tenant]

    def _may_start(self, priority: Priority, lane: str, tenant: str | None) -> bool:
        """No tenant stands for one that runs nothing. The only tenant there is need leave no room."""
        level = self._levels[lane].level if lane in self._levels else self._limit
        limits = {False: level + URGENT_EXTRA if priority is Priority.URGENT else level}
        if priority is Priority.BACKGROUND:
            limits[True] = min(max(1, level // 2), MOST_IN_BACKGROUND)
        is_shared = tenant is not None and len(self._keys) > 1
        return all(
            self._load[lane, None, kind] + is_shared * self._load[lane, tenant, kind] < limit
            for kind, limit in limits.items()
        )

    def _count(self, item: Item[K], change: int) -> None:
        for tenant in (None, item.tenant):
            for kind in {False, item.priority is Priority.BACKGROUND}:
                self._load[item.lane, tenant, kind] += change

    def _unready(self, item: Item[K]) -> None:
        tenants = self._ready[item.priority, item.lane or ""]
        del tenants[item.tenant][item.key]
        if not tenants[item.tenant]:
            del tenants[item.tenant]

    def seconds_to_next(self) -> float | None:
        return max(0, self._timers[0][0] - self._clock()) if self._timers else None

    def _schedule(self, item: Item[K]) -> None:
        heapq.heappush(self._timers, (item.due, next(self._order), item))


@dataclass(frozen=True, slots=True)
class Requeue:
    after: float
    priority: Priority = Priority.ROUTINE
    deadline: "Requeue | None" = None
    """A later time from which it has a better priority, should it still wait."""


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
        self,
        work: Callable[[K], Awaitable[Result]],
        limit: int,
        lane_of: Callable[[K], str],
        observer: Observer | None = None,
        tenant_of: Callable[[K], str] = lambda _: "",
        levels: Mapping[str, Concurrency] | None = None,
    ) -> None:
        self.queue: WorkQueue[K] = WorkQueue(time.monotonic, limit, lane_of, tenant_of, levels)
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

    async def stop(self, timeout: float) -> None:
        """Start nothing more, and cancel what has not ended in time."""
        self._is_open = False
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=timeout)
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
        if self._observer:
            self._observer.started(began - item.due)
        try:
            result = await self._work(key)
            verdict = "retry" if isinstance(result, Retry) else "success"
        except Exception:
            log.exception("Work on %s crashed", key)
            result, verdict = Retry(1), "crash"
        self._last_progress = time.monotonic()
        if self._observer:
            self._observer.finished(verdict, self._last_progress - began)
        if isinstance(result, Retry):
            self._failures[key] = self._failures.get(key, 0) + 1
            self.queue.add(key, Priority.ROUTINE, min(backoff(result.first, self._failures[key]), result.latest))
        else:
            self._failures.pop(key, None)
            if result:
                self.queue.add(key, result.priority, result.after)
                if deadline := result.deadline:
                    self.queue.add_deadline(key, deadline.priority, deadline.after)
        self.queue.done(key)
        self._dispatch()
