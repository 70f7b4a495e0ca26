"""Blocking calls to the Prometheus API, through prometheus-api-client."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from typing import Any

from prometheus_api_client import PrometheusConnect
from requests.adapters import HTTPAdapter

from slo_operator.backend import CaselessLabels, Points, Series
from slo_operator.problems import BackendUnavailable
from slo_operator.prometheus.answers import FLAT_VALUES, UnknownParameter, document_of, not_an_answer
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.session import DatasourceSession
from slo_operator.prometheus.sign_in import SignIn

MAX_RULES_BYTES = 512 * 2**20
MOVES_OF_THE_START = 4
# Thanos may otherwise answer from downsampled data, which hides restarts and glitches.
_RAW_ONLY = {"max_source_resolution": "0"}

Shrink = Callable[[dict[str, Any]], object]
"""Replaces each JSON object as it is parsed."""


class Client:
    def __init__(self, name: str, config: DatasourceConfig, *, keep_alive: bool, sign_in: SignIn | None = None) -> None:
        self._name = name
        self._session = DatasourceSession(name, config, keep_alive=keep_alive, sign_in=sign_in)
        self._api = PrometheusConnect(url=self._session.base_url, session=self._session, method="POST")
        # In place of the library's, which retries by itself.
        self._session.mount(self._session.base_url, HTTPAdapter(pool_maxsize=config.max_concurrency + 2))
        self._params = {name: value for name, value in _RAW_ONLY.items() if not self._session.has_parameter(name)}
        self._labels = CaselessLabels if config.ignores_case else None

    def instant(self, query: str, at: float, timeout: float | None = None) -> list[Series]:
        return self._ask(lambda params: self._api.custom_query(query, {"time": at, **params}, timeout=timeout))

    def ranged(self, query: str, first: int, last: int, step: int, timeout: float | None = None) -> list[Series]:
        """Mimir moves a start that lies before its retention, and answers at other times than were asked for."""
        for _ in range(MOVES_OF_THE_START):
            start, end = (datetime.fromtimestamp(time, UTC) for time in (first, last))
            answer = self._ask(partial(self._api.custom_query_range, query, start, end, str(step), timeout=timeout))
            moved = [time for _, points in answer for time, _ in (points[0], points[-1]) if (time - first) % step]
            if not moved:
                return answer
            first += max(1, int((min(moved) - first) // step)) * step
            if first > last:
                return []
        raise BackendUnavailable(f"Datasource {self._name} answers range queries at other times than were asked for.")

    def get(self, path: str, shrink: Shrink, params: Mapping[str, str]) -> dict[str, Any]:
        """The `data` of an API that the library has no call for."""
        answer = self._session.exchange("GET", f"{self._session.base_url}{path}", params, limit=MAX_RULES_BYTES)
        data: dict[str, Any] = document_of(self._name, *answer, partial(json.loads, object_hook=shrink))["data"]
        return data

    def reload(self) -> None:
        status, _, _ = self._session.exchange(
            "POST", f"{self._session.base_url.removesuffix('/-/reload')}/-/reload", {}
        )
        if status != HTTPStatus.OK:
            hint = " Start it with --web.enable-lifecycle." if status in (403, 404, 405) else " See its log."
            raise BackendUnavailable(f"Datasource {self._name} did not reload its rules (HTTP {status}).{hint}")

    def close(self) -> None:
        self._api.close()

    def _ask(self, call: Callable[[dict[str, str]], list[Any]]) -> list[Series]:
        """Google is told by its refusal of our parameters, since it is often reached through a proxy."""
        params = self._params
        try:
            return _series(call(params), self._labels)
        except UnknownParameter:
            if not params:
                raise
            self._params = {}
            return self._ask(call)
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
            raise not_an_answer(self._name) from None


def _series(result: list[Any], spelt: type[CaselessLabels] | None) -> list[Series]:
    if result and not isinstance(result[0], dict):
        return [Series({}, [(float(result[0]), float(result[1]))])]
    found = []
    for series in result:
        points: Sequence[tuple[float, float]]
        if flat := series.get(FLAT_VALUES):
            # The sum raises for anything but numbers.
            if len(flat) % 2 or math.isnan(sum(flat)):
                raise ValueError
            points = Points(flat)
        # A native histogram has none of these keys, and no place in a count.
        elif pairs := series.get("values") or ([series["value"]] if "value" in series else ()):
            points = [(float(time), float(value)) for time, value in pairs]
        else:
            continue
        if type(labels := series["metric"]) is not dict:
            raise ValueError
        found.append(Series(spelt(labels) if spelt else labels, points))
    return found
