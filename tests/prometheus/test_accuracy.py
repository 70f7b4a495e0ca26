"""Counts equal a simulation's truth to the event, on every backend."""

import os
import random

import pytest

from slo_operator.ledger.filling import LedgerFiller
from tests.support.backends import BACKENDS
from tests.support.faulty_backend import FaultyBackend
from tests.support.simulator import Story, simulate
from tests.support.slos import HOUR, NOW, spec, status_of

MINUTES = 54 * 60
START, END = NOW - HOUR - MINUTES * 60, NOW - HOUR
SEEDS = range(int(os.environ.get("SEEDS", 16)))
STORIES = {
    "errors-born-in-bursts": Story(
        error_ratio=0, lazy=True, replace_every=700, outages=[range(900, 901), range(2000, 2002)]
    ),
    "errors-reborn-at-the-same-size": Story(
        error_ratio=0, lazy=True, restart_every=300, outages=[range(m, m + 1) for m in (900, 1300, 1700)]
    ),
    "outage-while-unscraped": Story(outages=[range(1520, 1540)], gaps=[range(1500, 1590)]),
    "gap-longer-than-the-short-look-back": Story(outages=[range(1600, 1620)], gaps=[range(1500, 2100)]),
    "pod-started-while-unscraped": Story(
        pods=1, replace_every=1520, outages=[range(1600, 1620)], gaps=[range(1500, 1800)]
    ),
    "one-of-many-pods-unscraped": Story(pods=4, replace_every=1400, lazy=True, pod_gaps=[range(1430, 1460)]),
    "restart-in-an-outage": Story(
        pods=1, error_ratio=0, lazy=True, restart_every=1000, restarts_in_outages=True, outages=[range(999, 1003)]
    ),
    "old-counters-first-scraped": Story(error_ratio=0.01, first_scraped_at=2000),
    **{f"random-{seed}": Story.random(random.Random(seed), MINUTES) for seed in SEEDS},
}


@pytest.fixture(scope="module")
def runs():
    return {job: simulate(job, story, START, MINUTES, seed=job) for job, story in STORIES.items()}


@pytest.fixture(scope="module", params=BACKENDS)
def backend(request, runs):
    with request.param([series for run in runs.values() for series in run.history]) as server:
        yield server


@pytest.mark.parametrize("job", STORIES)
async def test_the_counts_are_the_true_ones(backend, runs, job):
    status = await status_of(backend.url, spec(job, window="2d"), END)
    bad, total = runs[job].truth(END - 48 * HOUR, END)
    assert status["events"] == {"bad": bad, "total": total}, STORIES[job]


@pytest.mark.parametrize("job", ["outage-while-unscraped", "errors-born-in-bursts", "random-3"])
@pytest.mark.parametrize("window", ["20m", "3h", "1d"])
async def test_running_through_outages_gives_the_figures_of_a_fresh_evaluation(backend, job, window):
    rng, filler, slo = random.Random(job), LedgerFiller(), spec(job, window=window)
    now = START + 1480 * 60
    with FaultyBackend(backend.url) as proxy:
        for _ in range(8):
            now += rng.choice([17, 60, 290, 1900, 9000])
            with proxy.answer(rng.choice(["min_over_time", "}[", "[59m59s999ms]"]), status=503, times=1):
                await status_of(proxy.url, slo, now - 5, filler=filler)
            running = await status_of(backend.url, slo, now, filler=filler)
            assert running == await status_of(backend.url, slo, now)
