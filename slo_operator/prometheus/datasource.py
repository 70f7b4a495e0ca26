"""A backend as its SLOs share it: its own threads, a rate limit and a breaker, so that it slows no other.

While a backend is down, one probe stands in for everyone's queries.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from slo_operator.backend import Series
from slo_operator.concurrency import USUAL, Concurrency
from slo_operator.problems import BackendUnavailable, Problem, QueryTimedOut, UnknownDatasource
from slo_operator.prometheus.answers import Throttled
from slo_operator.prometheus.client import Client, Shrink
from slo_operator.prometheus.combining import Answer, Combiner, CombiningBackend, SharedAnswers, Times
from slo_operator.prometheus.config import DatasourceConfig, RulesConfig
from slo_operator.prometheus.sign_in import SignIn
from slo_operator.times import parse_duration

PROBE_EVERY = 1.0
# It matches nothing, but a query layer has to ask its stores to know that.
PROBE = "slo_operator_probe"
PROBE_TIMEOUT = 5
BURST_SECONDS = 0.2
T = TypeVar("T")
OnQuery = Callable[[str, float, Problem | None], None]
"""Hears of each query: the datasource, the seconds it took, and what went wrong."""


class Breaker:
    """A failed query only raises a doubt, since it may be that query's fault. A failed probe settles it."""

    def __init__(self, probe: Callable[[], Awaitable[object]], clock: Callable[[], float] = time.monotonic) -> None:
        self._probe, self._clock = probe, clock
        self._in_doubt = False
        self._outage: BackendUnavailable | None = None
        self._next_probe = 0.0
        self._probing = asyncio.Lock()

    @property
    def is_open(self) -> bool:
        return self._outage is not None

    def failed(self, problem: BackendUnavailable) -> None:
        self._in_doubt = True
        if isinstance(problem, Throttled):
            self._open(problem)

    async def admit(self) -> None:
        """Raise the outage, if there is one."""
        if self._in_doubt and not (self._outage and self._probing.locked()):
            async with self._probing:
                if self._in_doubt and self._clock() >= self._next_probe:
                    await self._look()
        if self._outage:
            raise BackendUnavailable(str(self._outage))

    async def _look(self) -> None:
        try:
            await self._probe()
        except BackendUnavailable as problem:
            self._open(problem)
            return
        except Problem:
            pass  # Any other refusal shows that something is answering.
        self._in_doubt, self._outage = False, None

    def _open(self, problem: BackendUnavailable) -> None:
        self._outage = problem
        wait = problem.seconds if isinstance(problem, Throttled) else PROBE_EVERY
        self._next_probe = max(self._next_probe, self._clock() + wait)


class Datasource:
    def __init__(self, name: str, config: DatasourceConfig, on_query: OnQuery | None = None) -> None:
        self.name, self.config, self._on_query = name, config, on_query
        self.dialect = config.dialect
        self.delay = parse_duration(config.query_delay)
        self.sign_in = SignIn(name, config) if config.sign_in else None
        self._kept, self._fresh = (Client(name, config, keep_alive=k, sign_in=self.sign_in) for k in (True, False))
        rules = config.rules or RulesConfig()
        # A cloud's token is not sent to these. They are the cluster's own rulers.
        self._reloaders = [Client(name, config.at(url), keep_alive=False) for url in rules.reload_urls or ()]
        self._status = Client(name, config.at(rules.status_url), keep_alive=False) if rules.status_url else None
        self._threads = ThreadPoolExecutor(config.max_concurrency, f"datasource-{name}")
        # Probes and the rules API must get through when every query thread hangs.
        self._side_threads = ThreadPoolExecutor(2, f"datasource-{name}-side")
        self._slots = asyncio.Semaphore(config.max_concurrency)
        # SLOs share requests, so more of them can be at work than there are slots.
        self.concurrency = Concurrency(max(config.max_concurrency, USUAL))
        self._next_slot = 0.0
        self.combiner, self._shared = Combiner(self.timed), SharedAnswers()
        self._combining = CombiningBackend(self)
        """For the callers that have none of their own, as the commands."""
        self.breaker = Breaker(lambda: self._aside(self._probe))

    def now(self) -> int:
        """The time to evaluate at."""
        return int(time.time() - self.delay)

    async def instant(self, query: str, at: float, *, fresh: bool = False, combinable: bool = False) -> list[Series]:
        if combinable:
            return await self._combining.instant(query, at, fresh=fresh, combinable=True)
        send = partial(self._query, lambda: (self._fresh if fresh else self._kept).instant(query, at))
        return await (self._shared.ask(query, at, send) if self.config.combine_queries and not fresh else send())

    async def ranged(
        self, query: str, first: int, last: int, step: int, *, fresh: bool = False, combinable: bool = False
    ) -> list[Series]:
        if combinable:
            return await self._combining.ranged(query, first, last, step, fresh=fresh, combinable=True)
        return await self._query(lambda: (self._fresh if fresh else self._kept).ranged(query, first, last, step))

    async def timed(self, query: str, times: Times, timeout: float | None = None) -> Answer:
        """The time is the backend's alone, without the wait for a turn."""
        timeout = timeout and min(timeout, parse_duration(self.config.timeout))

        def call() -> Answer:
            began, kept = time.monotonic(), self._kept
            series = kept.instant(query, *times, timeout) if len(times) == 1 else kept.ranged(query, *times, timeout)
            return Answer(series, time.monotonic() - began)

        return await self._query(call)

    async def instant_aside(self, query: str) -> list[Series]:
        """Ask about this moment, without waiting behind the SLOs' own queries or counting as one."""
        await self.breaker.admit()
        return await self._aside(lambda: self._kept.instant(query, time.time()))

    async def get(self, path: str, shrink: Shrink, **params: str) -> dict[str, Any]:
        await self.breaker.admit()
        return await self._aside(lambda: self._kept.get(path, shrink, params))

    async def retention(self) -> float | None:
        """Only Prometheus itself tells, as in "15d" or "15d or 10GiB"."""
        with suppress(Problem, ValueError):
            said = (await self.get("/api/v1/status/runtimeinfo", dict)).get("storageRetention")
            return parse_duration(str(said).partition(" ")[0])
        return None

    async def metric_type(self, name: str) -> str | None:
        with suppress(Problem, LookupError, TypeError):
            types = {entry["type"] for entry in (await self.get("/api/v1/metadata", dict, metric=name))[name]}
            return str(types.pop()) if len(types) == 1 else None
        return None

    async def reload(self) -> None:
        """One replica that fails does not keep the others from it."""
        calls = (asyncio.to_thread(client.reload) for client in self._reloaders or [self._kept])
        for result in await asyncio.gather(*calls, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result

    async def rule_groups(self, shrink: Shrink, params: Mapping[str, str]) -> list[object]:
        """What its ruler runs, without the active alerts."""
        asked = {"exclude_alerts": "true", **params}
        if status := self._status:
            groups = (await self._aside(lambda: status.get("/api/v1/rules", shrink, asked))).get("groups")
        else:
            groups = (await self.get("/api/v1/rules", shrink, **asked)).get("groups")
        return groups if isinstance(groups, list) else []

    async def has_ruler(self) -> bool:
        """A query layer without one lists no rules, and so does a Prometheus that has loaded none."""
        rules = self.config.rules
        if rules and (rules.status_url or rules.ruler):
            return True
        with suppress(Problem):
            if "storageRetention" in await self.get("/api/v1/status/runtimeinfo", dict):
                return True
        return bool(await self.rule_groups(dict, {"group_limit": "1"}))

    def close(self) -> None:
        for threads in (self._threads, self._side_threads):
            threads.shutdown(wait=False, cancel_futures=True)
        self._kept.close()
        self._fresh.close()

    def _probe(self) -> None:
        self._fresh.instant(PROBE, int(time.time()), min(PROBE_TIMEOUT, parse_duration(self.config.timeout)))

    async def _aside(self, call: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._side_threads, call)

    async def _query(self, call: Callable[[], T]) -> T:
        async with self._slots:
            await self.breaker.admit()
            await self._pace()
            began, fault = time.monotonic(), None
            self.concurrency.began(call)
            try:
                return await asyncio.get_running_loop().run_in_executor(self._threads, call)
            except Problem as problem:
                fault = problem
                if isinstance(problem, BackendUnavailable):
                    self.breaker.failed(problem)
                raise
            finally:
                # A query that times out may be at fault itself, so that takes away no more than was added.
                is_timeout = isinstance(fault, QueryTimedOut)
                is_refused = self.concurrency.level > USUAL if is_timeout else isinstance(fault, BackendUnavailable)
                self.concurrency.ended(call, is_refused=is_refused)
                if self._on_query:
                    self._on_query(self.name, time.monotonic() - began, fault)

    async def _pace(self) -> None:
        now = time.monotonic()
        slot = max(self._next_slot, now - BURST_SECONDS)
        self._next_slot = slot + 1 / self.config.max_queries_per_second
        if slot > now:
            await asyncio.sleep(slot - now)


class Datasources:
    def __init__(self, configs: Mapping[str, DatasourceConfig], on_query: OnQuery | None = None) -> None:
        self.by_name = {name: Datasource(name, config, on_query) for name, config in configs.items()}

    def __iter__(self) -> Iterator[Datasource]:
        return iter(self.by_name.values())

    def find(self, name: str, namespace: str) -> Datasource:
        """One that the namespace may not use looks like one that does not exist."""
        usable = [known.name for known in self if known.config.allows(namespace)]
        if name not in usable:
            choice = f"Use one of: {', '.join(usable)}." if usable else "There is none."
            raise UnknownDatasource(f"spec.datasource: namespace {namespace} has no datasource named {name}. {choice}")
        return self.by_name[name]

    def close(self) -> None:
        for datasource in self:
            datasource.close()
