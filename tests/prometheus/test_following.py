"""Evaluations that build on each other equal a fresh one that puts every sample through the model."""

import math
import os
import random
import struct
from collections import defaultdict

import pytest

from slo_operator.counting.steady import SteadyProcess
from slo_operator.demo.sandbox import Prometheus
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.ledger.filling import LedgerFiller
from slo_operator.status import with_status
from tests.support.native_histograms import field, send
from tests.support.slos import HOUR, NOW, datasource, objective, spec

START, BEGIN, END = NOW - 5 * HOUR - 1800, NOW - HOUR - 1500, NOW - HOUR + 1200
SEEDS = range(int(os.environ.get("SEEDS", 3)))
STORIES = ("restart", "glitch", "not a number", "burst", "ends", "new", "old", "expires", "missed", "lags", "hole")


class TakingLateSamples(Prometheus):
    def _write_config(self):
        (self.folder / "prometheus.yaml").write_text("storage: {tsdb: {out_of_order_time_window: 1d}}")


@pytest.fixture(scope="module")
def prometheus():
    with TakingLateSamples(remote_write=True, flags=["--storage.tsdb.min-block-duration=100h"]) as server:
        yield server


def pod(rng, interval, story):
    """Yield when each sample arrives, its route and whether it is of errors, its time and its value."""
    times = range(START + rng.randrange(interval), END, interval)
    at = rng.choice([time for time in times if BEGIN - 600 < time < END - 600])
    during, factor = range(at, at + rng.choice([1, 2, 3]) * interval), rng.choice([0, 0.5, 3])
    for route in range(3):
        is_hit = route == 0 or rng.random() < 0.5
        for is_error, rate in ((False, rng.choice([2, 40, 900])), (True, rng.choice([0.01, 0.1]))):
            value = 0 if is_error or story == "new" else 50_000
            for time in times:
                if (story == "ends" and time >= at) or (story in ("new", "old") and time < at):
                    continue
                value *= not (story == "restart" and time == at)
                value += int(rate * rng.uniform(0.6, 1.4) + rng.random())
                shown, arrival = value, time + rng.choice([0, 0, 2])
                if time in during:
                    value += 5000 * (story == "burst" and is_hit and not is_error)
                    shown = (
                        {"glitch": int(value * factor), "not a number": math.nan}.get(story, value) if is_hit else value
                    )
                    arrival += 230 * (story == "hole")
                    if story == "missed":
                        continue
                if story == "lags" and at <= time < at + 240:
                    arrival = at + 240 - 20 * route
                if value and not (story == "expires" and route == 0 and time >= at):
                    yield arrival, (route, is_error), time, shown


def samples_of(seed):
    """When each arrives, its labels, its time and its value. The three shapes of an indicator take turns."""
    rng = random.Random(seed)
    interval, stories = rng.choice([30, 60]), [STORIES[(4 * seed + n) % len(STORIES)] for n in range(4)]
    for number, story in enumerate([*stories, *["calm"] * 5]):
        for arrival, (route, is_error), time, value in pod(rng, interval, story):
            labels = {"job": f"j{seed}", "instance": f"pod-{number}", "route": f"/{route}"}
            labels["code"] = "500" if is_error else "200"
            yield arrival, labels | {"__name__": "took_seconds_count"}, time, value
            if seed % 3 == 1 and is_error:
                yield arrival, labels | {"__name__": "failures_total"}, time, value
            if seed % 3 == 2:
                yield arrival, labels | {"__name__": "took_seconds_bucket", "le": "1.0"}, time, value * (not is_error)


def slo(seed):
    job, total = f'job="j{seed}"', f'took_seconds_count{{job="j{seed}"}}'
    indicators = (
        {"ratio": {"errors": f'took_seconds_count{{{job},code="500"}}', "total": total}},
        {"ratio": {"errors": f"failures_total{{{job}}}", "total": total}},
        {"latency": {"histogram": f"took_seconds{{{job}}}", "threshold": "1s"}},
    )
    return objective(spec("", target=50, window="2h", indicator=indicators[seed % 3], groupBy=["route"] * (seed % 2)))


def write(prometheus, samples):
    by_series, request = defaultdict(bytes), b""
    for _, labels, time, value in sorted(samples, key=lambda sample: sample[2]):
        by_series[tuple(sorted(labels.items()))] += field(2, b"\x09" + struct.pack("<d", value) + field(2, time * 1000))
    for labels, own in by_series.items():
        named = b"".join(field(1, field(1, name.encode()) + field(2, value.encode())) for name, value in labels)
        if len(request := request + field(1, named + own)) > 50_000:
            send(prometheus, request)
            request = b""
    if request:
        send(prometheus, request)


@pytest.mark.parametrize("seed", SEEDS)
async def test_through_restarts_late_samples_new_and_ended_series_and_glitches(prometheus, monkeypatch, seed):
    rng, compiled, samples = random.Random(seed), slo(seed), list(samples_of(seed))
    running, written, now, fetched = LedgerFiller(), 0, BEGIN, []

    async def evaluated(filler):
        outcome = await evaluate_objective(compiled, backend, now, EvaluationContext(), filler)
        newest = filler.recent.buckets[max(filler.recent.buckets)]
        return with_status(compiled, outcome, now).status.to_wire(), newest._replace(revision=0)

    async def counting(query, at, **options):
        answer = await instant(query, at, **options)
        fetched[-1] += sum(len(series.points) for series in answer if at == now)
        return answer

    with datasource(prometheus.url) as backend:
        instant = backend.instant
        while now < END:
            write(prometheus, [sample for sample in samples if written < sample[0] <= now])
            fetched.append(0)
            with monkeypatch.context() as patch:
                patch.setattr(backend, "instant", counting)
                found = await evaluated(running)
            with monkeypatch.context() as patch:
                patch.setattr(SteadyProcess, "extend", lambda *_, **__: False)
                assert found == await evaluated(LedgerFiller()), now - BEGIN
            written, now = now, now + rng.choice([0, 20, 60, 60, 60, 130, 330])
    half_an_hour = sum(time > END - 1800 for _, _, time, _ in samples)
    assert sum(count < half_an_hour / 3 for count in fetched) > len(fetched) / 5
