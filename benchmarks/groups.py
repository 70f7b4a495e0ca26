"""Measures one SLO with 5,000 customers, each judged: the running operator, its ledger, and one statement.

Each customer has two series, scraped every 30 s, and from 60 to 60,000 requests an hour, of which 0.02 % fail.
Prometheus holds the newest three hours. The ledger, since the start of last month, is written beforehand.
"""

import math
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import accumulate, pairwise
from statistics import median
from zoneinfo import ZoneInfo

import psutil

from slo_operator.agreement import Agreement
from slo_operator.budget import Target
from slo_operator.demo.sandbox import ControlPlane, Prometheus, Series
from slo_operator.demo.sandbox.server import fetch
from slo_operator.kube.objects import Key
from slo_operator.ledger.kubernetes import page_object
from slo_operator.ledger.ledger import READ, WHOLE, Ledger
from slo_operator.ledger.pages import encode_pages, longest_pages
from slo_operator.ledger.periods import ClosedPeriod, Period
from slo_operator.ledger.store import Page
from slo_operator.times import DAY, HOUR, Span
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.slos import NOW, objective, spec
from tests.support.stage import new_namespace
from tests.support.waiting import wait_for

GROUPS = int(sys.argv[1]) if len(sys.argv) > 1 else 5000
SCRAPE_EVERY, INTERVAL, EVALUATIONS, ERROR_RATIO = 30, 30, 11, 0.0002
TERMS = {"groups": {"judge": "Each"}, "credits": [{"below": 99.9, "percent": 10}]}
SLA = spec("api", window="month", groupBy=["customer"], evaluationInterval=f"{INTERVAL}s", **TERMS)
HOURLY = {f"customer-{number:04}": 60 * 1000 ** (number / GROUPS) for number in range(GROUPS)}
LAST_MONTH = Period.last_month(NOW - DAY)


def counts(mean: float, steps: int) -> tuple[list[int], list[int]]:
    totals = [max(0, int(random.gauss(mean, math.sqrt(mean)) + random.random())) for _ in range(steps)]
    return [int(total * ERROR_RATIO + random.random()) for total in totals], totals


def history() -> Iterator[Series]:
    times = range(NOW - 3 * HOUR, int(time.time()) + HOUR // 3, SCRAPE_EVERY)
    for name, hourly in HOURLY.items():
        bad, totals = counts(hourly * SCRAPE_EVERY / HOUR, len(times))
        for code, steps in ((500, bad), (200, map(int.__sub__, totals, bad))):
            labels = f'job="api",instance="pod-{name[-1]}",customer="{name}",code="{code}"'
            yield f"requests_total{{{labels}}}", times, accumulate(steps)


def stored_ledger() -> tuple[Span, list[tuple[Span, str]]]:
    month = LAST_MONTH.span_in(ZoneInfo("UTC"))
    hours, ledger = Span(month.start, NOW - HOUR), Ledger()
    steps, ledger.group_by = hours.seconds // HOUR, ("customer",)
    each = {name: counts(hourly, steps) for name, hourly in HOURLY.items()}
    for side, whole in enumerate((ledger.bad, ledger.total)):
        whole.write(hours.start, [*map(sum, zip(*(own[side] for own in each.values()), strict=True))])
        for name, own in each.items():
            ledger.columns_of((name,))[side].write(hours.start, own[side])
    for column, value in ((ledger.covered, HOUR), (ledger.flags, READ | WHOLE), (ledger.revisions, 1)):
        column.write(hours.start, [value] * steps)
    ledger.samples.write(hours.start, [2 * GROUPS * HOUR // SCRAPE_EVERY] * steps)
    ledger.close(
        ClosedPeriod(month, "month", "UTC", Target.of(99.9), (), month.end, (), Agreement.of(TERMS, ZoneInfo("UTC")))
    )
    return hours, [page for span in longest_pages(hours) for page in encode_pages(ledger, span)]


def steady(operator: Operator) -> list[tuple[float, float]]:
    """Return the seconds and the operator's CPU seconds of each evaluation."""
    process, marks = psutil.Process(operator.process.pid), []

    def mark() -> tuple[float, float, float]:
        text = fetch(f"{operator.url}/metrics").decode()
        count, total = (
            sum(map(float, re.findall(rf"reconcile_duration_seconds_{n}\S* (\S+)", text))) for n in ("count", "sum")
        )
        return count, total, sum(process.cpu_times()[:2])

    while len(marks) <= EVALUATIONS:
        time.sleep(INTERVAL)
        marks.append(mark())
    steps = ([after - before for before, after in zip(*pair, strict=True)] for pair in pairwise(marks))
    return [(seconds / count, cpu / count) for count, seconds, cpu in steps if count]


def timed(cluster: ControlPlane, *arguments: str) -> float:
    began, command = time.monotonic(), [sys.executable, "-m", "slo_operator", "report", "--period", str(LAST_MONTH)]
    subprocess.run(
        [*command, *arguments],
        env=os.environ | {"KUBECONFIG": str(cluster.kubeconfig)},
        capture_output=True,
        check=True,
    )
    return time.monotonic() - began


def main() -> None:
    hours, pages = stored_ledger()
    size = sum(len(payload) for _, payload in pages)
    each = size / GROUPS * 30 * DAY / hours.seconds
    print(f"stored: {size / 1e6:.1f} MB in {len(pages)} pages, {each:.0f} bytes a group and month")
    with ControlPlane() as cluster, Prometheus(history=history()) as prometheus:
        kube = Kube(cluster)
        namespace = new_namespace(kube)
        for span, payload in pages:
            kube.apply(
                page_object(Page(Key(namespace, "sla"), objective(SLA).ledger_key, span, payload=payload), [], NOW),
                namespace,
            )
        with Operator(cluster, prometheus.url, namespace, "--rules", "none") as operator:
            idle, began = psutil.Process(operator.process.pid).memory_info().rss, time.monotonic()
            kube.apply_slo("sla", namespace, SLA)
            wait_for(
                lambda: kube.get("slo", "sla", namespace).get("status", {}).get("groupCount") == GROUPS, 900, interval=1
            )
            print(f"first figures after {time.monotonic() - began:.0f} s", flush=True)
            seconds, cpu = zip(*steady(operator), strict=True)
            held = psutil.Process(operator.process.pid).memory_info().rss
            print(
                f"an evaluation: median {median(seconds):.2f} s, longest {max(seconds):.2f} s; CPU {median(cpu):.2f} s"
            )
            print(f"memory: {held / 1e6:.0f} MB, of which {idle / 1e6:.0f} MB idle")
            print(f"status: {len(str(kube.get('slo', 'sla', namespace)['status']))} bytes")
        statement = "-n", namespace, "--group", "customer=customer-0007", "--audience", "customer", "-o", "html"
        print(f"one statement: {median(timed(cluster, *statement) for _ in range(5)):.2f} s")
        print(f"--each-group: {timed(cluster, '-n', namespace, '--each-group', '-o', 'csv'):.1f} s")
        print(f"the review: {timed(cluster, '-n', namespace):.1f} s")


if __name__ == "__main__":
    main()
