"""Seeded histories give the same figures wherever they are read, in whichever order their readings arrive."""

import json
import os
import random
from typing import NamedTuple

import pytest

from slo_operator.api import names
from slo_operator.demo.sandbox import Prometheus
from slo_operator.times import format_time
from tests.support.faulty_backend import FaultyBackend
from tests.support.slos import HOUR
from tests.support.stored import at
from tests.support.timelapse import Timelapse

START, LATE, END = at("2025-11-30T18:00"), at("2025-12-01T20:00"), at("2025-12-02")
SEEDS = range(int(os.environ.get("SEEDS", 3)))
WINDOWS = ("month", "5d", "6h")


class History(NamedTuple):
    early: list
    """Without a failing pod, whose series arrive late or lie in a store that is missing."""
    late: list
    maintenance: dict
    now: int


def history(seed):
    rng = random.Random(seed)

    def stretch(longest):
        start = rng.randrange(at("2025-12-01T15:00"), LATE - HOUR, 60)
        return range(start, start + rng.randrange(300, longest, 60))

    gap, outage, planned = stretch(2 * HOUR), stretch(HOUR), stretch(HOUR)

    def series(pod, route, times, is_failing):
        labels, bad, good, up = f'job="j{seed}",pod="{pod}",route="{route}"', [0], [0], [1]
        for time in times[1:]:
            bad.append(bad[-1] + (rng.randrange(5, 20) if is_failing(time) else rng.random() < 0.02))
            good.append(good[-1] + rng.randrange(50, 90))
            up.append(int(not is_failing(time)))
        total = [one + other for one, other in zip(bad, good, strict=True)]
        return [
            (f'requests_total{{{labels},code="500"}}', times, bad),
            (f'requests_total{{{labels},code="200"}}', times, good),
            (f"took_seconds_count{{{labels}}}", times, total),
            (f'took_seconds_bucket{{{labels},le="1"}}', times, good),
            (f"works{{{labels}}}", times, up),
        ]

    times = [time for time in range(START + 7, END, 60) if time not in range(gap.start, gap.stop)]
    early = [*series("a", "/cart", times, lambda _: False), *series("a", "/pay", times, lambda t: t - 7 in outage)]
    late = series("b", "/pay", range(LATE + 607, LATE + 2407, 60), lambda time: time > LATE + 700)
    spec = {"selector": {}, "start": format_time(planned.start), "end": format_time(planned.stop)}
    return History(early, late, spec, LATE + 2 * HOUR + rng.randrange(400, HOUR + 300))


def specs(seed):
    job = f'job="j{seed}"'
    errors, total = f'requests_total{{{job},code="500"}}', f"requests_total{{{job}}}"
    errors_in, total_in = (f"sum(increase({one}[{{{{window}}}}]))" for one in (errors, total))
    indicators = {
        "ratio": {"ratio": {"errors": errors, "total": total}},
        "latency": {"latency": {"histogram": f"took_seconds{{{job}}}", "threshold": "1s"}},
        "gauge": {"boolGauge": {"metric": f"works{{{job}}}"}},
        "slices": {"timeSlices": {"query": f"works{{{job}}}", "slice": "1m"}},
        "errors": {"expression": {"errors": errors_in, "total": total_in}},
        "good": {"expression": {"good": f"{total_in} - 2 * {errors_in}", "total": total_in}},
        "both": {"composite": {"objectives": [{"name": "ratio", "weight": 2}, {"name": "slices"}]}},
        "all": {"composite": {"objectives": [{"name": "both"}, {"name": "ratio"}, {"name": "good"}]}},
    }
    common = {"target": 99.5, "window": WINDOWS[seed % len(WINDOWS)]}
    found = {name: common | {"indicator": indicator} for name, indicator in indicators.items()}
    return found | {"ratio": found["ratio"] | {"groupBy": ["route"]}}


HISTORIES = {seed: history(seed) for seed in SEEDS}


@pytest.fixture(scope="module")
def urls():
    early = [series for one in HISTORIES.values() for series in one.early]
    late = [series for one in HISTORIES.values() for series in one.late]
    with Prometheus(history=early) as lacking, Prometheus(history=early + late) as whole:
        yield {"lacking": lacking.url, "whole": whole.url}


def figures(status):
    groups = [(group["labels"], group["currentSLI"], group["errorBudget"]) for group in status.get("groups", ())]
    return {
        "events": status.get("events"),
        "sli": status["currentSLI"],
        "budget": status["errorBudget"]["remaining"],
        "coverage": status["window"]["coverage"],
        "groups": groups,
    }


def added(rows):
    return {side: sum(row[side] or 0 for row in rows) for side in ("bad", "total")}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_reader_has_the_figures_of_a_fresh_evaluation(urls, monkeypatch, tmp_path, seed):
    """Three seeds have every window and both orders. Six have each window in each order."""
    order = ("whole", "lacking") if seed % 2 else ("lacking", "whole")
    with FaultyBackend(urls["whole"]) as backend, Timelapse(monkeypatch, backend.url, LATE - 1000) as operator:
        operator.apply("planned", HISTORIES[seed].maintenance, names.MAINTENANCE_WINDOW)
        for name, spec in specs(seed).items():
            operator.apply(name, spec)
        operator.reconcile()
        # The late hour's first reading, and its second.
        for hours, answers in enumerate(order, start=1):
            backend.lead_to(urls[answers])
            operator.reconcile(LATE + hours * HOUR + 360)
        backend.lead_to(urls["whole"])
        operator.reconcile(HISTORIES[seed].now)

        start = operator.status("ratio")["window"]["start"]
        is_in_hours = start.endswith(":00:00Z")
        fresh, explained = (operator.from_files(command, tmp_path) for command in ("evaluate", "explain"))
        from_ledger = operator.items("explain", *(f"slo/{name}" for name in fresh), "--prometheus-url", backend.url)
        is_monthly = specs(seed)["ratio"]["window"] == "month"
        reported = operator.items("report", *(("--period", "2025-12") if is_monthly else ("--from", start)))
        for name in specs(seed):
            status = operator.status(name)
            expected, left = figures(fresh[name]["status"]), status["errorBudget"]["remaining"]
            assert left < 100
            assert figures(status) == expected, name
            assert figures(json.loads(operator.get(f"/api/v1/slos/shop/{name}"))["status"]) == expected, name
            for explanation in (explained[name]["explanation"], from_ledger[name]["explanation"]):
                assert (explanation.get("events"), explanation["coverage"]) == (
                    expected["events"],
                    expected["coverage"],
                )
                assert explanation["spent"] == pytest.approx(100 - left, abs=0.016), name
            for is_leader in (True, False):
                assert operator.drawn_budget(name, is_leader=is_leader) == pytest.approx(left, abs=0.016), name
            if is_in_hours:
                assert figures(reported[name]["status"]) == expected, name
            if is_in_hours and "events" in status:
                # increase() extrapolates, so the parts of an hour that maintenance cuts are not quite the hour.
                slack = 0.005 if "expression" in specs(seed)[name]["indicator"] else 0
                every = pytest.approx(added([status["events"], status["excluded"]["events"]]), rel=slack)
                assert added(operator.items("history", f"slo/{name}", "--from", start)[name]["history"]) == every
                for is_leader in (True, False):
                    served = operator.get(f"/api/v1/slos/shop/{name}/history", is_leader=is_leader)
                    assert added(json.loads(served)["hours"]) == every, name
