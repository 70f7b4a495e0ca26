"""Measures the operator with many ledger SLOs in steady state, beside a baseline of one kopf timer per SLO.

Each SLO has its own two series, a stored ledger of 30 days and a PrometheusRule child, and is evaluated every minute.
The datasource's queryDelay is chosen so that an hour closes during the measurement.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import random
import re
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

import psutil

from slo_operator.api.series import SLOSeries
from slo_operator.budget import Target
from slo_operator.demo.sandbox import ControlPlane, Prometheus
from slo_operator.demo.sandbox.server import Process, fetch
from slo_operator.kube.objects import Key
from slo_operator.ledger.kubernetes import page_object
from slo_operator.ledger.ledger import READ, WHOLE, Ledger
from slo_operator.ledger.pages import encode_pages, longest_pages
from slo_operator.ledger.past import GRACE, Closed
from slo_operator.ledger.periods import ClosedPeriod
from slo_operator.ledger.store import Page
from slo_operator.times import Span
from slo_operator.windows import CalendarWindow
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.prometheus_rule import install_prometheus_rule_crd
from tests.support.slos import DAY, HOUR, NOW, objective, service, spec
from tests.support.stage import new_namespace
from tests.support.waiting import wait_for

SCRAPE_EVERY = 30
BASELINE_SLOS, BASELINE_INTERVAL, BASELINE_EVALUATIONS = 200, 4, 3000


def slo(number: int) -> dict[str, object]:
    return spec(f"job-{number}", evaluationInterval="1m")


def ledger_pages(closed: int, days: int = 31) -> Iterator[tuple[Span, str]]:
    hours, ledger = Span(closed - days * DAY, closed), Ledger()
    totals = [random.randrange(100_000, 140_000) for _ in hours.split(HOUR)]
    ledger.total.write(hours.start, totals)
    ledger.bad.write(hours.start, [total // 2000 for total in totals])
    ledger.covered.write(hours.start, [HOUR] * len(totals))
    ledger.flags.write(hours.start, [READ | WHOLE] * len(totals))
    ledger.samples.write(hours.start, [120] * len(totals))
    ledger.revisions.write(hours.start, [1] * len(totals))
    calendar = CalendarWindow("month", ZoneInfo("UTC"))
    month = calendar.period(closed)
    while (month := calendar.period(month.start)).end > hours.start:
        ledger.close(ClosedPeriod(month, "month", "UTC", Target.of(99.9), (), month.end))
    return (page for span in longest_pages(hours) for page in encode_pages(ledger, span))


def create(kube: Kube, namespace: str, count: int, pages: list[tuple[Span, str]]) -> None:
    def one(number: int) -> None:
        name, key = f"slo-{number}", objective(slo(number)).ledger_key
        for span, payload in pages:
            kube.apply(page_object(Page(Key(namespace, name), key, span, payload=payload), [], NOW), namespace)
        kube.apply_slo(name, namespace, slo(number))

    one(0)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(one, range(1, count)))


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def baseline_cpu(cluster: ControlPlane, kube: Kube, prometheus: Prometheus) -> float:
    namespace = new_namespace(kube)
    create(kube, namespace, BASELINE_SLOS, [])
    command = [sys.executable, "-m", "benchmarks.timer_baseline", prometheus.url, namespace, str(BASELINE_INTERVAL)]
    timers = Process(
        command, Path(prometheus.folder) / "baseline.log", os.environ | {"KUBECONFIG": str(cluster.kubeconfig)}
    )
    try:
        marks = []
        for goal in (2 * BASELINE_SLOS, 2 * BASELINE_SLOS + BASELINE_EVALUATIONS):
            wait_for(lambda goal=goal: timers.output().count("evaluated") >= goal, 300, "the baseline", interval=0.5)
            marks.append((cpu_seconds(psutil.Process(timers.pid)), timers.output().count("evaluated")))
    finally:
        timers.kill()
    return (marks[1][0] - marks[0][0]) / (marks[1][1] - marks[0][1])


@dataclass(frozen=True)
class Scrape:
    time: float
    cpu: float
    resident: float
    text: str
    evaluated_at: list[float]

    @classmethod
    def of(cls, operator: Operator) -> Scrape:
        text, process = fetch(f"{operator.url}/metrics").decode(), psutil.Process(operator.process.pid)
        own = text.partition("# HELP slo_sli_ratio")[0]
        times = text.partition(f"# TYPE {SLOSeries.LAST_EVALUATION} gauge\n")[2].partition("# HELP")[0]
        evaluated_at = [float(line.rpartition(" ")[2]) for line in times.splitlines()]
        return cls(time.monotonic(), cpu_seconds(process), process.memory_info().rss / 1e6, own, evaluated_at)

    def value(self, pattern: str) -> float:
        return sum(map(float, re.findall(rf"^slo_operator_{pattern}\S* (\S+)$", self.text, re.MULTILINE)))


def catching_up(operator: Operator, count: int, began: float, clock: int) -> str:
    """How long until every SLO has figures from after this time on the operator's clock, and until none waits."""
    all_evaluated = math.inf

    def has_caught_up() -> bool:
        nonlocal all_evaluated
        scrape = Scrape.of(operator)
        if sum(at >= clock for at in scrape.evaluated_at) >= count:
            all_evaluated = min(all_evaluated, scrape.time - began)
        return all_evaluated < math.inf and scrape.value("queue_depth") < count / 50

    wait_for(has_caught_up, 3600, "every SLO to be evaluated", interval=max(1, count / 1000))
    return f"all evaluated in {all_evaluated:.0f} s, no backlog after {time.monotonic() - began:.0f} s"


def first_status_seconds(kube: Kube, namespace: str, number: int) -> tuple[float, float]:
    kube.apply_slo(f"new-{number}", namespace, slo(number))
    applied = time.monotonic()
    wait_for(lambda: kube.get("slo", f"new-{number}", namespace)["status"].get("phase"))
    first = time.monotonic() - applied
    kube.wait_for_phase(f"new-{number}", namespace, "Compliant", timeout=120)
    return first, time.monotonic() - applied


def steady_state(operator: Operator, minutes: float) -> list[Scrape]:
    scrapes = [Scrape.of(operator)]
    while scrapes[-1].time - scrapes[0].time < minutes * 60 - 1:
        time.sleep(SCRAPE_EVERY)
        scrapes.append(Scrape.of(operator))
    return scrapes


def report(scrapes: list[Scrape], baseline: float) -> None:
    first, last = scrapes[0], scrapes[-1]

    def gained(pattern: str) -> float:
        return last.value(pattern) - first.value(pattern)

    seconds, cpu, evaluations = last.time - first.time, last.cpu - first.cpu, gained("reconciles_total")
    on_time = gained(r'queue_delay_seconds_bucket\{le="5.0"') / gained("queue_delay_seconds_count")
    print(f"{evaluations:.0f} evaluations in {seconds:.0f} s, of which {gained('retries_total'):.0f} failed")
    print(f"CPU: {1000 * cpu / evaluations:.2f} ms an evaluation, {cpu / evaluations / baseline:.0%} of the baseline's")
    print(f"     {cpu / seconds:.1%} of a core")
    print(f"Less than 5 s late: {on_time:.2%}")
    busiest = max((b.value("writes_total") - a.value("writes_total")) / (b.time - a.time) for a, b in pairwise(scrapes))
    print(f"Writes a second: {gained('writes_total') / seconds:.1f}; between two scrapes at most {busiest:.1f}")
    print(f"Requests to Prometheus an evaluation: {gained('backend_duration_seconds_count') / evaluations:.2f}")
    print(f"The event loop's longest stall, start-up included: {1000 * last.value('event_loop_stall_seconds'):.0f} ms")
    resident = [f"{scrape.resident:.0f}" for scrape in scrapes[:: max(1, len(scrapes) // 6)]]
    print(f"Resident MB over time: {' '.join(resident)}; at most {max(scrape.resident for scrape in scrapes):.0f}")


def measure(
    operator: Operator, kube: Kube, namespace: str, options: argparse.Namespace, baseline: float, clock: int
) -> None:
    began = time.monotonic()
    operator.start()
    print(f"After a restart: ready in {time.monotonic() - began:.0f} s,", end=" ")
    print(catching_up(operator, options.slos, began, clock), f"and {Scrape.of(operator).cpu:.0f} s of CPU")
    scrapes = steady_state(operator, options.minutes)
    before, after = (Closed.at(int(at)) for at in (max(scrapes[0].evaluated_at), min(scrapes[-1].evaluated_at)))
    print(f"An hour closed for every SLO during the measurement: {before.hours < after.hours}")
    report(scrapes, baseline)
    status, figures = map(max, zip(*(first_status_seconds(kube, namespace, n) for n in range(5)), strict=True))
    print(f"A new SLO, worst of 5: first status after {status:.2f} s, figures after {figures:.2f} s")


def shift_clock(config: Path, prometheus: Prometheus, now: int) -> None:
    """From here on, the operator evaluates as if it were this time."""
    delay = f"{int(time.time()) - now}s"
    config.write_text(json.dumps({"datasources": {"default": {"url": prometheus.url, "queryDelay": delay}}}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slos", type=int, default=5000)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--checkout", help="Run the operator of this folder.")
    options = parser.parse_args()
    count, closing = options.slos, NOW - 2 * HOUR
    jobs, span = range(max(count, BASELINE_SLOS)), (closing - 4 * HOUR + 7, int(time.time()) + 600)
    history = (
        series
        for job in jobs
        for series in service(f"job-{job}", 1999, 1, span[0], span[1] if job < BASELINE_SLOS else closing + HOUR)
    )
    with ControlPlane() as cluster, Prometheus(history=history) as prometheus:
        kube, config = Kube(cluster), prometheus.folder / "operator.json"
        install_prometheus_rule_crd(kube)
        baseline = baseline_cpu(cluster, kube, prometheus)
        print(f"Baseline: {1000 * baseline:.2f} ms an evaluation")
        namespace = new_namespace(kube)
        create(kube, namespace, count, list(ledger_pages(closing - 2 * HOUR)))
        shift_clock(config, prometheus, clock := closing - HOUR + 600)
        began, flags = time.monotonic(), ("--config", config, "--rules", "prometheusrule", "--log-level", "warning")
        env = {"PYTHONPATH": options.checkout, "PYTHONSAFEPATH": "1"} if options.checkout else {}
        with Operator(cluster, None, namespace, *flags, env=env) as operator:
            caught_up = catching_up(operator, count, began, clock)
            print(f"{count} new SLOs: {caught_up}, {Scrape.of(operator).resident:.0f} MB resident")
            operator.terminate()
            # The hour closes once the restart has been caught up with.
            shift_clock(config, prometheus, clock := closing + GRACE - 180 - count // 25)
            measure(operator, kube, namespace, options, baseline, clock)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    main()
