"""On dirty samples the truth lies between the lowest and the highest reading, and clean ones are left alone."""

import os
import random

import pytest

from slo_operator.ledger.filling import LedgerFiller
from tests.support.backends import BACKENDS
from tests.support.dirty_simulator import DOUBTFUL, FAULTS, REPAIRABLE, WINDOW_HOURS, simulate
from tests.support.slos import HOUR, NOW, condition, spec, status_of

END = NOW - HOUR
SEEDS = range(int(os.environ.get("SEEDS", 4)))
CLEAN_SEEDS = range(3 * len(SEEDS))
SIMULATIONS = {
    (fault, seed): simulate(f"job-{number}-{seed}", fault, seed, END)
    for number, fault in enumerate(FAULTS)
    for seed in (CLEAN_SEEDS if fault == "clean" else SEEDS)
}
REASONS = {
    "two addresses": "DuplicateSeries",
    "workers": "NotACounter",
    "deltas": "NotACounter",
    "batches": "NotACounter",
}


@pytest.fixture(scope="module", params=BACKENDS)
def backend(request):
    with request.param(series for simulation in SIMULATIONS.values() for series in simulation.history) as server:
        yield server


def slo(simulation):
    return spec("", window=f"{WINDOW_HOURS}h", indicator=simulation.indicator)


@pytest.mark.parametrize("seed", CLEAN_SEEDS)
async def test_clean_data_is_counted_to_the_event_and_neither_repaired_nor_flagged(backend, seed):
    simulation = SIMULATIONS["clean", seed]
    status = await status_of(backend.url, slo(simulation), END)
    assert (status["events"]["bad"], status["events"]["total"]) == simulation.truth
    assert condition(status, "DataReliable")["reason"] == "Consistent"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("fault", REPAIRABLE)
async def test_what_the_neighbours_explain_is_repaired(backend, fault, seed):
    simulation = SIMULATIONS[fault, seed]
    status = await status_of(backend.url, slo(simulation), END)
    # A fall that lies over twenty minutes before its return is known only to five minutes.
    counts = pytest.approx(simulation.truth, rel=0.03 if fault == "an absent member" else 0)
    assert (status["events"]["bad"], status["events"]["total"]) == counts
    assert "compliant" in status
    # A NaN is no sample, and a step down during errors leaves the events of its scrape in doubt.
    others = {
        "not numbers": ["Consistent"],
        "a recorded sum": ["Implausible"],
        "an absent member": ["Implausible"],
    }.get(fault, [])
    assert condition(status, "DataReliable")["reason"] in ("Repaired", *others)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("fault", DOUBTFUL)
async def test_in_doubt_the_truth_lies_between_the_readings_and_no_false_verdict_is_given(backend, fault, seed):
    simulation = SIMULATIONS[fault, seed]
    status, (bad, total) = await status_of(backend.url, slo(simulation), END), simulation.truth
    left, reliable = 100 - 100 * bad / total / 0.001, condition(status, "DataReliable")
    assert (reliable["status"], reliable["reason"]) == ("False", REASONS[fault])
    assert f'job="{simulation.job}"' in reliable["message"]
    assert status["errorBudget"]["lowest"] <= left <= status["errorBudget"]["highest"] + 0.01
    assert status.get("compliant") in (None, left >= 0)
    assert ("compliant" in status) == (condition(status)["reason"] != "UnreliableData")


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_running_evaluation_equals_a_fresh_one_around_a_fault(backend, fault):
    simulation, filler, rng = SIMULATIONS[fault, 0], LedgerFiller(), random.Random(fault)
    edges = [scrape for scrape in simulation.eventful if (scrape + 2) * simulation.interval % HOUR <= 120]
    now = END - 8 * HOUR + (edges[-1] if edges else simulation.scrapes // 2) * simulation.interval - 200
    fields = slo(simulation) | {"window": "2h"}
    for _ in range(9):
        now += rng.choice([45, 100, 220])
        running = await status_of(backend.url, fields, now, filler=filler)
        assert running == await status_of(backend.url, fields, now)
