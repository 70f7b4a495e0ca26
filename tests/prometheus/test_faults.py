"""Whatever a backend answers becomes data or a typed problem, and a backend in trouble is spared."""

import asyncio
import time

import pytest

from slo_operator.demo.sandbox import Prometheus
from slo_operator.problems import BackendUnauthorized, BackendUnavailable, Problem, QueryFailed, QueryTooLarge
from tests.support.faulty_backend import FaultyBackend
from tests.support.slos import datasource


@pytest.fixture(scope="module")
def prometheus():
    with Prometheus() as server:
        yield server


@pytest.fixture
def proxy(prometheus):
    with FaultyBackend(prometheus.url) as proxy:
        yield proxy


def success(result, **more):
    return {"status": "success", "data": {"resultType": "vector", "result": result}, **more}


async def ask(backend):
    (series,) = await backend.instant("vector(7)", 1000)
    return series.value


async def recovers(backend):
    async with asyncio.timeout(10):
        while True:
            try:
                return await ask(backend) == 7
            except Problem:
                await asyncio.sleep(0.05)


FAULTS = {
    "hanging": (lambda proxy: proxy.hang(), BackendUnavailable),
    "cut off": (lambda proxy: proxy.cut_off(), BackendUnavailable),
    "503": (lambda proxy: proxy.answer(status=503), BackendUnavailable),
    "429": (lambda proxy: proxy.answer(status=429, headers={"Retry-After": "0"}), BackendUnavailable),
    "a login page": (lambda proxy: proxy.answer(body="<html>Sign in</html>"), BackendUnavailable),
    "a redirect": (lambda proxy: proxy.answer(status=302, headers={"Location": "/login"}), BackendUnavailable),
    "partial": (lambda proxy: proxy.answer(body=success([], warnings=["store is down"])), BackendUnavailable),
    "partial, from VictoriaMetrics": (lambda proxy: proxy.answer(body=success([], isPartial=True)), BackendUnavailable),
    "malformed": (lambda proxy: proxy.answer(body=success([{"metric": 1, "value": "x"}])), BackendUnavailable),
    "huge": (lambda proxy: proxy.answer(body=" " * 3_000_000), QueryTooLarge),
    "403": (lambda proxy: proxy.answer(status=403), BackendUnauthorized),
    "422": (lambda proxy: proxy.answer(status=422, body={"error": "many-to-many"}), QueryFailed),
}


@pytest.mark.parametrize(("inject", "problem"), FAULTS.values(), ids=FAULTS)
async def test_a_fault_is_a_typed_problem_until_it_is_gone(proxy, inject, problem):
    timeout = "500ms" if inject is FAULTS["hanging"][0] else "30s"
    with datasource(proxy.url, timeout=timeout, maxResponseBytes=10**6) as backend:
        with inject(proxy), pytest.raises(problem):
            await ask(backend)
        assert await recovers(backend)


async def test_a_remark_on_the_query_is_no_partial_answer(proxy):
    proxy.answer(body=success([{"metric": {}, "value": [1, "7"]}], warnings=["PromQL info: might not be a counter"]))
    with datasource(proxy.url) as backend:
        assert await ask(backend) == 7


async def test_a_backend_that_is_down_gets_a_probe_in_place_of_every_query(proxy):
    with datasource(proxy.url, maxConcurrency=1) as backend, proxy.answer(status=503):
        results = await asyncio.gather(*(backend.instant("vector(7)", at) for at in range(200)), return_exceptions=True)
    assert all(isinstance(result, BackendUnavailable) for result in results)
    assert (len(proxy.queries("vector(7)")), len(proxy.queries("slo_operator_probe"))) == (1, 1)


async def test_retry_after_is_honoured(proxy):
    proxy.answer(status=429, headers={"Retry-After": "2"}, times=1)
    with datasource(proxy.url) as backend:
        assert await recovers(backend)
    assert proxy.requests[1].time - proxy.requests[0].time >= 2


async def test_the_rate_limit_spreads_a_burst(proxy):
    began = time.monotonic()
    with datasource(proxy.url, maxQueriesPerSecond=20) as backend:
        await asyncio.gather(*(backend.instant("vector(7)", at) for at in range(20)))
    assert proxy.requests[-1].time - began > 0.7


async def test_a_request_carries_the_prefix_parameters_headers_and_the_newest_token(proxy, tmp_path):
    token = tmp_path / "token"
    config = {"pathPrefix": "/prometheus/", "params": {"partial_response": "false"}, "bearerTokenFile": str(token)}
    proxy.answer(body=success([{"metric": {}, "value": [1, "7"]}]))
    with datasource(proxy.url, **config, headers={"X-Scope-OrgID": "shop", "authorization": "overridden"}) as backend:
        with pytest.raises(BackendUnauthorized, match="cannot be read"):
            await ask(backend)
        for value in ("old", "new"):
            token.write_text(f"{value}\n")
            await ask(backend)
    request = proxy.requests[-1]
    assert (request.method, request.path, request.params["partial_response"]) == (
        "POST",
        "/prometheus/api/v1/query",
        "false",
    )
    assert (request.headers["Authorization"], request.headers["X-Scope-OrgID"]) == ("Bearer new", "shop")
    assert "authorization" not in request.headers
