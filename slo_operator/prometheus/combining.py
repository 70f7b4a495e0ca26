"""Lets the SLOs of one moment share requests, which are most of the CPU: those for small queries, and equal ones."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from slo_operator.backend import Series
from slo_operator.problems import Problem
from slo_operator.times import MINUTE

if TYPE_CHECKING:
    from slo_operator.prometheus.datasource import Datasource

PLACE_LABEL = "slo_place"
GATHER_SECONDS = 0.002
# A request is filled until it is expected to take the first time, and is given up after the second.
FULL_SECONDS, SLOW_SECONDS = 0.2, 1.0
# VictoriaMetrics refuses a query of over 16 KiB.
MAX_BYTES = 16_000
ALONE_AFTER_FAILURE = 10 * MINUTE

Times = tuple[float] | tuple[int, int, int]
"""An instant, or a range's first and last instant and its step."""


class Answer(NamedTuple):
    series: list[Series]
    seconds: float
    """How long the backend took, or this query's share of that."""


Send = Callable[[str, Times, float | None], Awaitable[Answer]]
"""Takes a query, its times, and a timeout in place of the datasource's."""


class RequestFailed(Exception):
    """Any of its queries may be at fault."""


@dataclass(slots=True)
class _Request:
    times: Times
    answers: asyncio.Future[list[Answer] | None] = field(init=False)
    queries: list[str] = field(default_factory=list)
    size: int = 0
    seconds: float = 0


class Combiner:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._gathering: dict[Times, _Request] = {}

    async def ask(self, query: str, times: Times, expected_seconds: float) -> Answer | None:
        """The query must give a vector. None if it is too slow to share a request, or no other came to join it.

        Raises RequestFailed.
        """
        if expected_seconds > FULL_SECONDS / 2:
            return None
        size = len(f"{_placed(query, 999)} or ".encode())
        request = self._gathering.get(times)
        if request is None or request.size + size > MAX_BYTES or request.seconds + expected_seconds > FULL_SECONDS:
            request = self._gathering[times] = _Request(times)
            request.answers = asyncio.create_task(self._gather_and_send(request))
            # All that wait for it may be cancelled, and asyncio logs a failure that nobody has looked at.
            request.answers.add_done_callback(lambda task: task.cancelled() or task.exception())
        place = len(request.queries)
        request.queries.append(query)
        request.size += size
        request.seconds += expected_seconds
        answers = await asyncio.shield(request.answers)
        return answers[place] if answers else None

    async def _gather_and_send(self, request: _Request) -> list[Answer] | None:
        count = 0
        while count < (count := len(request.queries)) and self._gathering.get(request.times) is request:
            await asyncio.sleep(GATHER_SECONDS)
        if self._gathering.get(request.times) is request:
            del self._gathering[request.times]
        if len(request.queries) == 1:
            return None
        joined = " or ".join(_placed(query, place) for place, query in enumerate(request.queries))
        try:
            return _shared_out(await self._send(joined, request.times, SLOW_SECONDS), len(request.queries))
        except (Problem, KeyError):
            raise RequestFailed from None


def _placed(query: str, place: int) -> str:
    return f'label_replace({query}, "{PLACE_LABEL}", "{place}", "", "")'


def _shared_out(whole: Answer, count: int) -> list[Answer]:
    """Raises KeyError for a series that belongs to no query."""
    answers = {str(place): Answer([], whole.seconds / count) for place in range(count)}
    for series in whole.series:
        answers[series.labels.pop(PLACE_LABEL)].series.append(series)
    return list(answers.values())


class SharedAnswers:
    """A query that is already on its way is not sent again. Nothing is kept once it is answered."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[str, float], list[asyncio.Future[list[Series]]]] = {}

    async def ask(self, query: str, at: float, send: Callable[[], Awaitable[list[Series]]]) -> list[Series]:
        if (others := self._waiting.get((query, at))) is not None:
            others.append(asyncio.get_running_loop().create_future())
            # Empty if its sender was interrupted, or from a backend that may have come back since.
            return await others[-1] or await send()
        others = self._waiting[query, at] = []
        answer: list[Series] | Problem = []
        try:
            return (answer := await send())
        except Problem as problem:
            answer = problem
            raise
        finally:
            del self._waiting[query, at]
            for other in (other for other in others if not other.done()):
                if isinstance(answer, Problem):
                    other.set_exception(answer)
                else:
                    # Readers take labels off the series that they get.
                    other.set_result([Series(copy(labels), points) for labels, points in answer])


class CombiningBackend:
    """One SLO's use of a datasource.

    The queries share requests with other SLOs' only once they have proved quick, and only as a first try: a query
    whose request failed is sent again alone, so that no SLO gets another's fault.
    """

    __slots__ = ("_alone_until", "_datasource", "_seconds")

    def __init__(self, datasource: Datasource) -> None:
        self._datasource = datasource
        self._alone_until = -math.inf if datasource.config.combine_queries else math.inf
        self._seconds = math.inf

    async def instant(self, query: str, at: float, *, fresh: bool = False, combinable: bool = False) -> list[Series]:
        if combinable and not fresh:
            return await self._combined(query, (at,))
        return await self._datasource.instant(query, at, fresh=fresh)

    async def ranged(
        self, query: str, first: int, last: int, step: int, *, fresh: bool = False, combinable: bool = False
    ) -> list[Series]:
        if combinable and not fresh:
            return await self._combined(query, (first, last, step))
        return await self._datasource.ranged(query, first, last, step, fresh=fresh)

    async def _combined(self, query: str, times: Times) -> list[Series]:
        datasource, answer, has_failed = self._datasource, None, False
        expected, self._seconds = self._seconds, math.inf
        try:
            if time.monotonic() >= self._alone_until:
                answer = await datasource.combiner.ask(query, times, expected)
        except RequestFailed:
            has_failed = True
        try:
            series, self._seconds = answer or await datasource.timed(query, times)
        finally:
            # An outage is no query's fault, and a backend that comes back can do without more requests.
            if has_failed and not datasource.breaker.is_open:
                self._alone_until = time.monotonic() + ALONE_AFTER_FAILURE
        return series
