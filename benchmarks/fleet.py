"""What a mixed fleet costs one real Prometheus: with this operator, with Sloth's rules, and with Pyrra's.

The operator runs as a process, from the apply on, behind a proxy that notes its requests. Its clock is set back so that
an hour closes while it is watched. A second one evaluates copies of the busy service's SLO, beside the kopf timer.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import peers
from benchmarks.history import END, fleet_prometheus, recorded_by
from benchmarks.metering import Meter, Proxy, Request, cpu_seconds
from benchmarks.peers import Rule
from benchmarks.plot import bars
from benchmarks.services import FLEET, Spec, copy_of, slos_of
from slo_operator.api.series import URGENCY_LABEL, SLOSeries
from slo_operator.demo.sandbox import ControlPlane, Prometheus, Series
from slo_operator.demo.sandbox.server import Process
from slo_operator.kube.objects import Key
from slo_operator.ledger.filling import LedgerFiller
from slo_operator.ledger.kubernetes import page_object
from slo_operator.ledger.pages import encode_pages, longest_pages
from slo_operator.ledger.past import GRACE
from slo_operator.ledger.store import Page
from slo_operator.times import HOUR, MINUTE, Span
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.prometheus_rule import install_prometheus_rule_crd
from tests.support.slos import objective, status_of
from tests.support.stage import new_namespace
from tests.support.waiting import wait_for

HERE = Path(__file__).parent.parent
OURS, OTHER = "slo-operator", "other checkout"
COPIES, TIMER_INTERVAL, TURNS = 100, 60, 3
# An hour closes during the first watch, and none during the second.
WATCH, WATCHES = 5 * MINUTE, (("start", "closed"), ("closed", "end"))
WATCHED_FROM, TO_BACKFILL = END - HOUR + GRACE - 10, 3 * MINUTE
# The requests that serve several kinds of service at once. Each SLO bears an equal part of them.
SHARED = "shared"

Costs = dict[str, float]
"""Prometheus's CPU seconds a minute, by kind of service."""


def rules_by_product(checkouts: Mapping[str, Path]) -> dict[str, dict[str, list[Rule]]]:
    found = {
        product: {kind: peers.rendered(checkout, f"fleet-{place}", slos_of(kind)) for kind in FLEET}
        for place, (product, checkout) in enumerate(checkouts.items())
    }
    for product, rules_of in (("Sloth", peers.sloth), ("Pyrra", peers.pyrra)):
        found[product] = {kind: [r for slo in slos_of(kind).items() for r in rules_of(*slo)] for kind in FLEET}
    return found


def exported(operators: int) -> Iterator[Series]:
    """The operator's own series that its rules read."""
    times = range(END - 4 * HOUR, END, 30)
    for place in range(operators):
        for name in (name for kind in FLEET for name in slos_of(kind)):
            own = f'slo_namespace="fleet-{place}",slo="{name}"'
            yield f"{SLOSeries.VIOLATION_OPEN}{{{own}}}", times, [0] * len(times)
            for urgency in ("page", "ticket"):
                yield f'{SLOSeries.VERDICT_UNTIL}{{{own},{URGENCY_LABEL}="{urgency}"}}', times, [END] * len(times)


def cost_of_rules(meter: Meter, rules: Sequence[Rule], at_least: float = 0.25) -> float:
    cost, times = 0.0, range(END - 100 * MINUTE, END, 37 * MINUTE)
    for interval in {rule.interval for rule in rules}:
        requests = [Request.of(rule.query, at) for at in times for rule in rules if rule.interval == interval]
        cost += meter.cost_as_rules(requests, at_least) / len(times) * MINUTE / interval
    return cost


class Spent(NamedTuple):
    seconds: float
    cpu: float
    evaluations: float
    requests: list[Request]


@dataclass
class Running:
    """One operator, with a namespace and a proxy of its own."""

    kube: Kube
    namespace: str
    proxy: Proxy
    operator: Operator
    marks: dict[str, tuple[float, float, float, int]] = field(default_factory=dict)
    """The time, and its CPU seconds, evaluations and requests so far."""

    @classmethod
    def start(
        cls, stack: ExitStack, cluster: ControlPlane, prometheus: Prometheus, checkout: Path, delay: int
    ) -> Running:
        kube, proxy = Kube(cluster), stack.enter_context(Proxy(prometheus, delay))
        namespace = new_namespace(kube)
        sources = {"default": {"url": proxy.url, "queryDelay": f"{delay}s"}}
        (config := prometheus.folder / f"{namespace}.json").write_text(json.dumps({"datasources": sources}))
        flags = "--config", config, "--rules", "prometheusrule", "--scrape-interval", "1m", "--log-level", "warning"
        operator = Operator(cluster, None, namespace, *flags, env={"PYTHONPATH": str(checkout)})
        return cls(kube, namespace, proxy, stack.enter_context(operator))

    def apply(self, slos: Mapping[str, Spec], pages: Sequence[tuple[Span, str]] = ()) -> None:
        for name, slo in slos.items():
            for span, payload in pages:
                page = Page(Key(self.namespace, name), objective(slo).ledger_key, span, payload=payload)
                self.kube.apply(page_object(page, [], END), self.namespace)
            self.kube.apply_slo(name, self.namespace, slo)

    def wait_for_figures(self) -> None:
        def have_figures() -> bool:
            return all("errorBudget" in slo.get("status", {}) for slo in self.kube.list("slo", self.namespace))

        wait_for(have_figures, 900, "the first figures", interval=0.5)

    def backfill(self) -> None:
        """The busy service goes first, and alone."""
        self.mark("applied")
        self.apply(slos_of("busy"))
        self.wait_for_figures()
        self.mark("busy")
        for kind in FLEET.keys() - {"busy"}:
            self.apply(slos_of(kind))
        self.wait_for_figures()
        self.mark("figures")

    def mark(self, name: str) -> None:
        evaluations = self.operator.metrics().value("slo_operator_reconciles_total") or 0
        cpu = cpu_seconds(self.operator.process.pid)
        self.marks[name] = time.monotonic(), cpu, evaluations, len(self.proxy.requests)

    def between(self, first: str, last: str) -> Spent:
        (began, cpu, evaluations, start), later = self.marks[first], self.marks[last]
        return Spent(later[0] - began, later[1] - cpu, later[2] - evaluations, self.proxy.requests[start : later[3]])

    def check(self) -> None:
        """An operator that fails or falls behind would look cheap."""
        phases = Counter(slo["status"]["phase"] for slo in self.kube.list("slo", self.namespace))
        assert phases.keys() <= {"Compliant", "Violated"}, phases
        watched = self.between("start", "end")
        assert watched.evaluations >= 0.95 * phases.total() * watched.seconds / MINUTE, watched.evaluations


def copies() -> dict[str, Spec]:
    (slo,) = slos_of("busy").values()
    return {f"copy-{number}": copy_of(slo, number) for number in range(COPIES)}


def busy_ledger(prometheus: Prometheus, now: int) -> list[tuple[Span, str]]:
    """Its pages, which spare the copies their backfills."""
    (slo,), filler = slos_of("busy").values(), LedgerFiller()
    asyncio.run(status_of(prometheus.url, slo, now, filler=filler))
    return [page for span in longest_pages(filler.ledger.span) for page in encode_pages(filler.ledger, span)]


def start_timer(stack: ExitStack, cluster: ControlPlane, prometheus: Prometheus) -> Process:
    kube = Kube(cluster)
    namespace = new_namespace(kube)
    for name, slo in copies().items():
        kube.apply_slo(name, namespace, slo)
    arguments = prometheus.url, namespace, str(TIMER_INTERVAL), str(END - HOUR)
    env = os.environ | {"KUBECONFIG": str(cluster.kubeconfig), "PYTHONPATH": str(HERE)}
    timer = Process([sys.executable, "-m", "benchmarks.timer_baseline", *arguments], prometheus.folder / "t.log", env)
    stack.callback(timer.kill)
    return timer


def run_operators(prometheus: Prometheus, checkouts: Mapping[str, Path]) -> dict[str, Running]:
    with ControlPlane() as cluster, ExitStack() as stack:
        install_prometheus_rule_crd(Kube(cluster))
        pages = busy_ledger(prometheus, WATCHED_FROM - TO_BACKFILL)
        delay = int(time.time()) - (WATCHED_FROM - TO_BACKFILL)
        fleets, busy = (
            {name: Running.start(stack, cluster, prometheus, path, delay) for name, path in checkouts.items()}
            for _ in range(2)
        )
        timer, timer_marks = start_timer(stack, cluster, prometheus), []
        for own in busy.values():
            own.apply(copies(), pages)
            own.wait_for_figures()
        for own in reversed(fleets.values()):
            own.backfill()
        if (late := time.time() - delay - WATCHED_FROM) > 0:
            print(f"The backfills ended {late:.0f} s late, so some of the hour's closing may be missed.")
        for place, mark in enumerate(("start", "closed", "end")):
            time.sleep(max(0, WATCHED_FROM + max(0, late) + place * WATCH - (time.time() - delay)))
            for own in (*fleets.values(), *busy.values()):
                own.mark(mark)
            timer_marks.append((cpu_seconds(timer.pid), timer.output().count("evaluated")))
        cpu, ticks = (after - before for before, after in zip(timer_marks[1], timer_marks[2], strict=True))
        print(f"The kopf timer: {1000 * cpu / ticks:.2f} ms of CPU an evaluation")
        for product, own in fleets.items():
            own.check()
            busy[product].check()
            show_cpu(product, own, busy[product], cpu / ticks)
    return fleets


def a_minute(closing: float, steady: float) -> float:
    """The mean of an hour, from what the two watches took."""
    return (closing + steady * (HOUR / WATCH - 1)) * MINUTE / HOUR


def show_cpu(product: str, fleet: Running, busy: Running, timer: float) -> None:
    closing, steady = (busy.between(*watch).cpu / COPIES for watch in WATCHES)
    print(f"{product}, the busy service: {fleet.between('applied', 'busy').cpu:.2f} s of CPU to backfill")
    for what, each in (("a steady evaluation", steady * MINUTE / WATCH), ("an hour's mean", a_minute(closing, steady))):
        print(f"  {what}: {1000 * each:.2f} ms, {each / timer:.2f} times the timer's")
    share = a_minute(*(fleet.between(*watch).cpu for watch in WATCHES)) / MINUTE
    resident = psutil.Process(fleet.operator.process.pid).memory_info().rss / 1e6
    print(f"{product}, the fleet: {fleet.between('applied', 'figures').cpu:.1f} s of CPU to backfill,", end=" ")
    print(f"then {share:.2%} of a core, in {resident:.0f} MB")


def kind_of(request: Request) -> str:
    kinds = [kind for kind in FLEET if f'job="{kind}-' in request.query]
    return kinds[0] if len(kinds) == 1 else SHARED


def show_requests(meter: Meter, product: str, own: Running, *, is_verbose: bool) -> None:
    backfill, later = own.between("applied", "figures").requests, own.between("figures", "end")
    print(f"{product}: {len(backfill)} requests and {meter.cost(backfill):.1f} s of Prometheus's CPU to backfill")
    print(f"  then in {later.seconds / MINUTE:.1f} minutes: {dict(Counter(map(kind_of, later.requests)))}")
    if is_verbose:
        asked = Counter(request.query[:150] for request in later.requests)
        print(*(f"  {count:5} {text}" for text, count in asked.most_common(30)), sep="\n")


def cost_of_queries(meter: Meter, own: Running, kind: str) -> float:
    watched = (own.between(*watch).requests for watch in WATCHES)
    return a_minute(*(meter.cost([r for r in requests if kind_of(r) == kind], 0.1) for requests in watched))


def measure(
    meter: Meter, rules: Mapping[str, Mapping[str, Sequence[Rule]]], fleets: Mapping[str, Running]
) -> dict[str, Costs]:
    """The products take turns, since the machine's speed drifts."""
    rows: dict[str, Costs] = defaultdict(lambda: defaultdict(float))
    for kind in (*FLEET, SHARED) * TURNS:
        for product, by_kind in rules.items():
            parts = {"rules": cost_of_rules(meter, by_kind.get(kind, ()))}
            if product in fleets:
                parts["queries"] = cost_of_queries(meter, fleets[product], kind)
            rows[product][kind] += sum(parts.values()) / TURNS
            for part, cost in parts.items() if product in fleets else ():
                rows[f"  {part} of {product}"][kind] += cost / TURNS
    slos = {kind: len(slos_of(kind)) for kind in FLEET}
    for costs in rows.values():
        shared = costs.pop(SHARED)
        for kind, count in slos.items():
            costs[kind] += shared * count / sum(slos.values())
    return rows


def show(rows: Mapping[str, Costs]) -> None:
    print(f"\n{'ms of Prometheus CPU a minute':32}", *(f"{kind:>10}" for kind in (*FLEET, "in all")))
    for name, costs in rows.items():
        cells = (*(costs[kind] for kind in FLEET), sum(costs.values()))
        print(f"{name:32}", *(f"{1000 * cell:10.1f}" for cell in cells))


def show_each_rule(meter: Meter, rules: Mapping[str, Sequence[Rule]]) -> None:
    for kind, own in rules.items():
        print(f"\n{kind}, its first SLO")
        for rule in own[: len(own) // len(slos_of(kind))]:
            text = " ".join(f"{rule.record or 'alert'} {rule.query}".split())
            print(f"{1000 * cost_of_rules(meter, [rule], 0.15):8.2f} ms a minute  {text[:110]}")


def plot(rows: Mapping[str, Costs]) -> str:
    products = {product: rows[product] for product in (OURS, "Sloth", "Pyrra")}
    panels = {"The fleet": {product: 1000 * sum(costs.values()) for product, costs in products.items()}}
    for kind in FLEET:
        panels[kind] = {product: 1000 * costs[kind] for product, costs in products.items()}
    return bars("Prometheus's CPU, in milliseconds a minute. Each panel has its own scale.", panels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, help="another checkout, to measure too")
    parser.add_argument("--only-rules", action="store_true", help="run no operator")
    parser.add_argument("--verbose", action="store_true", help="list the cost of each rule, and the commonest requests")
    parser.add_argument("--plot", type=Path, help="where to write the SVG")
    options = parser.parse_args()
    checkouts = {OURS: HERE} | ({OTHER: options.beside.absolute()} if options.beside else {})
    rules = rules_by_product(checkouts)
    each_product = ([rule for own in by_kind.values() for rule in own] for by_kind in rules.values())
    with fleet_prometheus(recorded_by(each_product, list(exported(len(checkouts))))) as prometheus:
        meter, fleets = Meter(prometheus), {} if options.only_rules else run_operators(prometheus, checkouts)
        for product, own in fleets.items():
            show_requests(meter, product, own, is_verbose=options.verbose)
        show(rows := measure(meter, rules, fleets))
        if options.verbose:
            show_each_rule(meter, rules[OURS])
    if options.plot:
        options.plot.write_text(plot(rows))


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    main()
