"""Sends the small queries that SLOs ask in the same moment as one request, since requests are most of the CPU."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from slo_operator.backend import Series
from slo_operator.problems import Problem

PLACE_LABEL = "slo_place"
GATHER_SECONDS = 0.002
# A request is filled until it is expected to take the first time, and is given up after the second.
FULL_SECONDS, SLOW_SECONDS = 0.2, 1.0
# VictoriaMetrics refuses a query of over 16 KiB.
MAX_BYTES = 16_000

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
