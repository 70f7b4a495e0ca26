"""Measures the operator with many SLOs in steady state, beside a baseline of one kopf timer per SLO.

The SLOs are copies of a few, whose answers a stand-in replays. Each has a stored ledger of 30 days and a PrometheusRule
child, and is evaluated every minute. The operator's clock is set back so that an hour closes during the measurement.
"""

from __future__ import annotations

import argparse
import asyncio
import math
import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil

from benchmarks.history import END, START, fleet_prometheus
from benchmarks.metering import cpu_seconds
from benchmarks.services import FLEET, Spec, availability, copy_of, slos_of
from slo_operator.api.series import SLOSeries
from slo_operator.demo.sandbox import ControlPlane, Prometheus, free_port
from slo_operator.demo.sandbox.server import HOST, Process, answers, fetch
from slo_operator.kube.objects import Key
from slo_operator.ledger.filling import LedgerFiller
from slo_operator.ledger.kubernetes import page_object
from slo_operator.ledger.pages import encode_pages, longest_pages
from slo_operator.ledger.past import GRACE, Closed
from slo_operator.ledger.periods import ClosedPeriod
from slo_operator.ledger.store import Page
from slo_operator.times import Span
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.prometheus_rule import install_prometheus_rule_crd
from tests.support.slos import HOUR, objective, service, status_of
from tests.support.stage import new_namespace
from tests.support.waiting import wait_for

SCRAPE_EVERY = 30
BASELINE_SLOS, BASELINE_INTERVAL, BASELINE_EVALUATIONS = 200, 4, 2000
CLOSING = END - HOUR
_SET_CLOCK = "import time; real = time.time; time.time = lambda: real() - {behind}"

Original = tuple[Spec, Sequence[tuple[Span, str]]]
"""An SLO, and the pages of its ledger."""


def original(prometheus: Prometheus, slo: Spec, now: int) -> Original:
    filler, compiled = LedgerFiller(), objective(slo)
    asyncio.run(status_of(prometheus.url, slo, now, filler=filler))
    ledger, month = filler.ledger, compiled.calendar.period(now)
    while (month := compiled.calendar.period(month.start)).end > ledger.span.start:
        ledger.close(ClosedPeriod(month, "month", "UTC", compiled.target, (), month.end))
    return slo, [page for span in longest_pages(ledger.span) for page in encode_pages(ledger, span)]


def create(kube: Kube, namespace: str, count: int, originals: Sequence[Original]) -> None:
    def one(number: int) -> None:
        slo, pages = originals[number % len(originals)]
        name, slo = f"slo-{number}", copy_of(slo, number // len(originals))
        key = objective(slo).ledger_key
        for span, payload in pages:
            kube.apply(page_object(Page(Key(namespace, name), key, span, payload=payload), [], END), namespace)
        kube.apply_slo(name, namespace, slo)

    one(0)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(one, range(1, count)))


@contextmanager
def replaying(prometheus: Prometheus) -> Iterator[str]:
    command = [sys.executable, "-m", "benchmarks.replay", prometheus.url, str(port := free_port())]
    process, url = Process(command, prometheus.folder / "replay.log"), f"http://{HOST}:{port}"
    try:
        process.wait_until(lambda: answers(f"{url}/-/ready"))
        yield url
    finally:
        process.kill()


def baseline_cpu(cluster: ControlPlane, kube: Kube, prometheus: Prometheus, slo: Spec) -> float:
    namespace = new_namespace(kube)
    create(kube, namespace, BASELINE_SLOS, [(slo, [])])
    arguments = prometheus.url, namespace, str(BASELINE_INTERVAL), str(CLOSING)
    command = [sys.executable, "-m", "benchmarks.timer_baseline", *arguments]
    timers = Process(
        command, Path(prometheus.folder) / "baseline.log", os.environ | {"KUBECONFIG": str(cluster.kubeconfig)}
    )
    try:
        marks = []
        for goal in (2 * BASELINE_SLOS, 2 * BASELINE_SLOS + BASELINE_EVALUATIONS):
            wait_for(lambda goal=goal: timers.output().count("evaluated") >= goal, 300, "the baseline", interval=0.5)
            marks.append((cpu_seconds(timers.pid), timers.output().count("evaluated")))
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
        return cls(time.monotonic(), cpu_seconds(process.pid), process.memory_info().rss / 1e6, own, evaluated_at)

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


def measure(operator: Operator, options: argparse.Namespace, baseline: float, clock: int) -> None:
    began = time.monotonic()
    operator.start()
    print(f"After a restart: ready in {time.monotonic() - began:.0f} s,", end=" ")
    print(catching_up(operator, options.slos, began, clock), f"and {Scrape.of(operator).cpu:.0f} s of CPU")
    scrapes = steady_state(operator, options.minutes)
    before, after = (Closed.at(int(at)) for at in (max(scrapes[0].evaluated_at), min(scrapes[-1].evaluated_at)))
    print(f"An hour closed for every SLO during the measurement: {before.hours < after.hours}")
    report(scrapes, baseline)


def set_clock(folder: Path, now: int) -> int:
    """An operator that starts from here on takes it to be this time. A queryDelay would change its rules."""
    (folder / "sitecustomize.py").write_text(_SET_CLOCK.format(behind=int(time.time()) - now))
    return now


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slos", type=int, default=10_000)
    parser.add_argument("--mixed", action="store_true", help="the mixed fleet, in place of SLOs of two series")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--checkout", type=Path, default=Path.cwd(), help="whose operator runs")
    options = parser.parse_args()
    count, two_series = options.slos, service("two", 1999, 1, START + 7, END)
    slos = [slo for kind in FLEET for slo in slos_of(kind).values()] if options.mixed else [availability("two")["two"]]
    with ExitStack() as running:
        prometheus = running.enter_context(fleet_prometheus() if options.mixed else Prometheus(history=two_series))
        kube, url = Kube(cluster := running.enter_context(ControlPlane())), running.enter_context(replaying(prometheus))
        install_prometheus_rule_crd(kube)
        baseline = baseline_cpu(cluster, kube, prometheus, slos[0])
        print(f"Baseline: {1000 * baseline:.2f} ms an evaluation")
        namespace, first = new_namespace(kube), CLOSING - HOUR + 2 * GRACE
        create(kube, namespace, count, [original(prometheus, slo, first) for slo in slos])
        began, clock = time.monotonic(), set_clock(folder := prometheus.folder, first)
        env = {"PYTHONPATH": f"{folder}:{options.checkout}", "PYTHONSAFEPATH": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        flags = "--rules", "prometheusrule", "--scrape-interval", "1m", "--log-level", "warning"
        operator = running.enter_context(Operator(cluster, url, namespace, *flags, env=env))
        caught_up = catching_up(operator, count, began, clock)
        print(f"{count} new SLOs: {caught_up}, {Scrape.of(operator).resident:.0f} MB resident")
        operator.terminate(60)
        # The hour closes once the restart has been caught up with.
        measure(operator, options, baseline, set_clock(folder, CLOSING + GRACE - 90 - count // 40))


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    main()
