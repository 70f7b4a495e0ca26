"""The other tests trust these servers to behave like the real thing, because they are."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from slo_operator.demo.sandbox import Alertmanager, Prometheus
from slo_operator.demo.service import SampleService
from tests.support.backends import VictoriaMetrics
from tests.support.faulty_backend import FaultyBackend
from tests.support.waiting import wait_for

NOW = int(time.time()) - 60
TIMES = range(NOW - 90 * 86_400, NOW + 1, 600)
HISTORY = [(f'orders_total{{shop="{shop}"}}', TIMES, range(len(TIMES))) for shop in "ab"]
COUNT = {"query": "sum(count_over_time(orders_total[91d]))", "time": NOW}


def ask(url, form=COUNT):
    return requests.post(f"{url}/api/v1/query", data=form, timeout=10)


def value(response):
    return float(response.json()["data"]["result"][0]["value"][1])


@pytest.fixture(scope="module")
def prometheus():
    with Prometheus(history=HISTORY) as server:
        yield server


@pytest.mark.parametrize("backend", [Prometheus, VictoriaMetrics])
def test_history_is_whole_at_the_start_and_after_a_restart(backend):
    with backend(history=iter(HISTORY)) as server:
        assert value(ask(server.url)) == 2 * len(TIMES)
        server.stop()
        with pytest.raises(requests.ConnectionError):
            ask(server.url)
        server.start()
        assert value(ask(server.url)) == 2 * len(TIMES)


def test_errors_of_the_sample_service_reach_alertmanager():
    rule = "groups: [{name: g, rules: [{alert: Failing, expr: 'http_requests_total{code=\"500\"} == 3'}]}]"
    with (
        SampleService(rate=0) as service,
        Alertmanager({"route": {"receiver": "nobody"}, "receivers": [{"name": "nobody"}]}) as alertmanager,
        Prometheus(
            targets={"checkout": service.address},
            alertmanager=alertmanager.address,
            flags=["--rules.alert.resend-delay=1s"],
        ) as prometheus,
    ):
        assert 'code="500"' not in requests.get(f"{service.url}/metrics", timeout=10).text
        service.break_(0.1)
        service.send(30)
        (prometheus.rules_dir / "failing.yaml").write_text(rule)
        prometheus.reload()
        (alert,) = wait_for(lambda: requests.get(f"{alertmanager.url}/api/v2/alerts", timeout=10).json())
        assert alert["labels"].items() >= {"job": "checkout", "route": "/cart"}.items()


def test_a_hanging_query_holds_up_no_other_and_is_answered_on_release(prometheus):
    with FaultyBackend(prometheus.url) as backend, ThreadPoolExecutor() as pool, backend.hang("orders") as fault:
        held = pool.submit(ask, backend.url)
        wait_for(lambda: fault.hits)
        assert value(ask(backend.url, {"query": "vector(7)"})) == 7
        assert not held.done()
        fault.release()
        assert value(held.result()) == 2 * len(TIMES)
        assert backend.queries() == [COUNT["query"], "vector(7)"]


def test_a_fault_ends_after_its_number_of_hits(prometheus):
    with FaultyBackend(prometheus.url) as backend:
        backend.answer(status=429, headers={"Retry-After": "3"}, times=1)
        assert ask(backend.url).headers["Retry-After"] == "3"
        backend.cut_off(times=1)
        with pytest.raises(requests.exceptions.ChunkedEncodingError):
            ask(backend.url)
        assert value(ask(backend.url)) == 2 * len(TIMES)


def test_several_backends_take_turns(prometheus):
    with Prometheus() as empty, FaultyBackend(prometheus.url, empty.url) as backend:
        assert [len(ask(backend.url).json()["data"]["result"]) for _ in range(4)] == [1, 0, 1, 0]
