"""SLOs that ask in the same moment share a request, and neither each other's answers nor each other's faults."""

import asyncio
import time
from contextlib import contextmanager

import pytest

from slo_operator.demo.sandbox import Prometheus
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.ledger.filling import LedgerFiller
from slo_operator.prometheus import combining
from slo_operator.prometheus.combining import CombiningBackend
from slo_operator.status import with_status
from tests.support.backends import VictoriaMetrics
from tests.support.faulty_backend import FaultyBackend
from tests.support.slos import HOUR, NOW, condition, datasource, objective, service, spec, status_of

START, AT = NOW - 12 * HOUR, NOW - 2 * HOUR + 910
JOBS = [f"job-{number:02}" for number in range(48)]
SPECS = {
    job: spec(job, window="9h", target=90, **({"groupBy": ["instance"]} if job < "job-05" else {})) for job in JOBS
}
RESTARTING = JOBS[3]


@pytest.fixture(scope="module")
def history():
    """No two jobs or pods have the same rates, so an answer that reached the wrong SLO would show."""
    found = []
    for number, job in enumerate(JOBS):
        for pod in (1, 2):
            rates = 1000 * pod + number, number + pod
            found += service(job, *rates, START + 7, NOW, labels=f',instance="pod-{pod}"')
    reborn = f'requests_total{{job="{RESTARTING}",code="500",instance="pod-3"}}'
    for pod in range(12):
        found += service("wide", 1000 + pod, pod, START + 7, NOW, labels=f',instance="pod-{pod}"')
    return [*found, (reborn, range(AT - 590, AT + 600, 60), [*range(1, 50, 5), *range(1, 50, 5)])]


@pytest.fixture(scope="module")
def prometheus(history):
    with Prometheus(history=history) as server:
        yield server


@pytest.fixture(autouse=True)
def every_answer_counts_as_quick(monkeypatch):
    """How busy this machine is must not decide what is combined."""
    monkeypatch.setattr(combining, "FULL_SECONDS", 200)
    monkeypatch.setattr(combining, "SLOW_SECONDS", 200)


class Fleet:
    """SLOs as a running operator holds them."""

    def __init__(self, proxy, source, specs):
        self.proxy = proxy
        self._slos = {name: (objective(spec), CombiningBackend(source), LedgerFiller()) for name, spec in specs.items()}

    async def status(self, name, at):
        compiled, backend, filler = self._slos[name]
        outcome = await evaluate_objective(compiled, backend, at, EvaluationContext(), filler)
        return with_status(compiled, outcome, at).status.to_wire()

    async def statuses(self, at):
        self.proxy.requests.clear()
        found = await asyncio.gather(*(self.status(name, at) for name in self._slos))
        return dict(zip(self._slos, found, strict=True))

    def combined(self, matching=""):
        return [query for query in self.proxy.queries(combining.PLACE_LABEL) if matching in query]


@contextmanager
def fleet_on(server, specs=SPECS, **config):
    with FaultyBackend(server.url) as proxy, datasource(proxy.url, **config) as source:
        yield Fleet(proxy, source, specs)


async def check_against_single_requests(server):
    with fleet_on(server) as fleet:
        await fleet.statuses(AT)
        statuses = await fleet.statuses(AT + 60)
        assert 1 < len(fleet.combined()) < len(JOBS) / 4
        assert all(len(fleet.proxy.queries(job)) == 1 for job in JOBS if job != RESTARTING)
        assert not [q for q in fleet.proxy.queries("growing0") if RESTARTING not in q]
        assert statuses == {job: await status_of(server.url, SPECS[job], AT + 60) for job in JOBS}

        statuses = await fleet.statuses(AT + 360)
        assert any("step" in request.params for request in fleet.proxy.requests if request.query in fleet.combined())
        assert statuses == {job: await status_of(server.url, SPECS[job], AT + 360) for job in JOBS}


async def test_combined_requests_give_the_figures_of_single_ones(prometheus):
    await check_against_single_requests(prometheus)


async def test_they_do_on_victoria_metrics_too(history):
    with VictoriaMetrics(history=history) as server:
        await check_against_single_requests(server)


async def test_a_refused_query_fails_its_slo_alone_and_then_stays_apart(prometheus):
    with fleet_on(prometheus) as fleet:
        await fleet.statuses(AT)
        with fleet.proxy.answer("job-07", status=422):
            statuses = await fleet.statuses(AT + 60)
            assert fleet.combined("job-07")
            assert [job for job in JOBS if statuses[job]["phase"] == "Error"] == ["job-07"]
            assert condition(statuses["job-07"])["reason"] == "QueryFailed"
            await fleet.statuses(AT + 120)
            assert fleet.combined(JOBS[-1])
            assert not fleet.combined("job-07")


async def test_a_query_that_starts_to_hang_does_not_keep_the_others_waiting(prometheus, monkeypatch):
    with fleet_on(prometheus, timeout="4m", maxConcurrency=2) as fleet:
        await fleet.statuses(AT)
        monkeypatch.setattr(combining, "SLOW_SECONDS", 0.3)
        with fleet.proxy.hang("job-07"):
            stuck = asyncio.create_task(fleet.status("job-07", AT + 60))
            other = await asyncio.wait_for(asyncio.create_task(fleet.status("job-08", AT + 60)), 20)
            assert any("job-08" in query for query in fleet.combined("job-07"))
            assert not stuck.done()
        assert other == await status_of(prometheus.url, SPECS["job-08"], AT + 60)
        assert await stuck == await status_of(prometheus.url, SPECS["job-07"], AT + 60)


async def test_an_interrupted_evaluation_does_not_take_the_request_with_it(prometheus):
    with fleet_on(prometheus) as fleet:
        await fleet.statuses(AT)
        first, second = (asyncio.create_task(fleet.status(job, AT + 60)) for job in JOBS[:2])
        await asyncio.sleep(0)
        first.cancel()
        assert await second == await status_of(prometheus.url, SPECS[JOBS[1]], AT + 60)
        assert any(JOBS[1] in query for query in fleet.combined(JOBS[0]))


async def test_a_backend_that_refuses_combined_requests_is_not_sent_them_every_time(prometheus):
    with fleet_on(prometheus) as fleet, fleet.proxy.answer(combining.PLACE_LABEL, status=413) as refusal:
        for at in (AT, AT + 30, AT + 60):
            statuses = await fleet.statuses(at)
        assert refusal.hits
        assert not fleet.combined()
        assert statuses[JOBS[0]] == await status_of(prometheus.url, SPECS[JOBS[0]], AT + 60)


async def test_an_outage_does_not_end_combining(prometheus):
    with fleet_on(prometheus) as fleet:
        await fleet.statuses(AT)
        with fleet.proxy.answer(status=503):
            assert {status["phase"] for status in (await fleet.statuses(AT + 10)).values()} == {"Error"}
        async with asyncio.timeout(20):
            while any(status["phase"] == "Error" for status in (await fleet.statuses(AT + 20)).values()):
                await asyncio.sleep(0.05)
        await fleet.statuses(AT + 30)
        assert all(fleet.combined(job) for job in JOBS[:5])


async def test_waiting_for_the_rate_limit_does_not_make_a_query_slow(prometheus):
    with datasource(prometheus.url, maxQueriesPerSecond=2) as source:
        began = time.monotonic()
        answers = await asyncio.gather(*(source.timed("vector(1)", (AT,)) for _ in range(4)))
    assert answers[-1].seconds < time.monotonic() - began - 1


async def test_slow_queries_go_alone(prometheus, monkeypatch):
    monkeypatch.setattr(combining, "FULL_SECONDS", 0)
    with fleet_on(prometheus) as fleet:
        for at in (AT, AT + 60):
            await fleet.statuses(at)
        assert fleet.proxy.requests
        assert not fleet.combined()


def own_promql(job):
    counts = {"errors": f'{{job="{job}",code="500"}}', "total": f'{{job="{job}"}}'}
    queries = {side: f"sum(increase(requests_total{labels}[{{{{window}}}}]))" for side, labels in counts.items()}
    return spec(job, window="9h", indicator={"expression": queries})


@pytest.mark.parametrize(
    ("specs", "config"),
    [(SPECS, {"combineQueries": False}), ({job: own_promql(job) for job in JOBS[:4]}, {})],
    ids=["turned off", "a user's own PromQL"],
)
async def test_nothing_is_combined(prometheus, specs, config):
    with fleet_on(prometheus, specs, **config) as fleet:
        for at in (AT, AT + 60):
            await fleet.statuses(at)
        assert len(fleet.proxy.requests) >= len(specs)
        assert not fleet.combined()


WIDE = {"all": spec("wide", window="9h", target=95), "each": spec("wide", window="9h", target=90, groupBy=["instance"])}


async def test_slos_of_the_same_series_read_them_once_and_keep_their_own_figures(prometheus):
    with fleet_on(prometheus, WIDE) as fleet:
        await fleet.statuses(AT)
        statuses = await fleet.statuses(AT + 60)
        assert len([query for query in fleet.proxy.queries() if query.startswith("requests_total")]) == 1
        assert statuses == {name: await status_of(prometheus.url, own, AT + 60) for name, own in WIDE.items()}


async def test_a_shared_reading_outlives_the_slo_that_began_it_and_its_failure_reaches_all(prometheus):
    with fleet_on(prometheus, WIDE) as fleet:
        await fleet.statuses(AT)
        first, second = (asyncio.create_task(fleet.status(name, AT + 60)) for name in WIDE)
        await asyncio.sleep(0)
        first.cancel()
        assert await second == await status_of(prometheus.url, WIDE["each"], AT + 60)
        with fleet.proxy.answer("wide", status=422):
            assert {status["phase"] for status in (await fleet.statuses(AT + 120)).values()} == {"Error"}


async def test_each_gets_labels_of_its_own_and_a_look_at_another_replica_or_an_empty_answer_is_not_shared(prometheus):
    with FaultyBackend(prometheus.url) as proxy, datasource(proxy.url) as source:

        async def pods(job, **options):
            answer = await source.instant(f'requests_total{{job="{job}",code="200"}}', AT, **options)
            return len({series.labels.pop("instance") for series in answer})

        asking = pods("wide"), pods("wide"), pods("wide", fresh=True), pods("none"), pods("none")
        assert await asyncio.gather(*asking) == [12, 12, 12, 0, 0]
        assert (len(proxy.queries("wide")), len(proxy.queries("none"))) == (2, 2)


async def test_an_hour_of_many_series_closes_without_the_screen(prometheus):
    with fleet_on(prometheus, WIDE) as fleet:
        closing = AT // HOUR * HOUR + HOUR + 300
        await fleet.statuses(closing - 60)
        statuses = await fleet.statuses(closing)
        assert not fleet.proxy.queries("growing")
        assert statuses == {name: await status_of(prometheus.url, own, closing) for name, own in WIDE.items()}
