"""One SLO's use of a datasource.

Its queries share requests with other SLOs' only once they have proved quick, and only as a first try: a query whose
request failed is sent again alone, so that no SLO gets another's fault.
"""

from __future__ import annotations

import math
import time
from typing import TYPE_CHECKING

from slo_operator.api.durations import MINUTE
from slo_operator.backend import Series
from slo_operator.prometheus.combining import RequestFailed, Times

if TYPE_CHECKING:
    from slo_operator.prometheus.datasource import Datasource

ALONE_AFTER_FAILURE = 10 * MINUTE


class CombiningBackend:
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
