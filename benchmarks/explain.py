"""Runs `explain` on planted incidents against a real Prometheus: how often it is right, and what one costs."""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import time
from collections import Counter

import psutil
from click.testing import CliRunner

from slo_operator.cli import main as cli
from slo_operator.demo.sandbox import Prometheus
from slo_operator.times import parse_time
from tests.support.incident_simulator import INDICATOR, KINDS, Planted, plant, simulate
from tests.support.promtool import slo
from tests.support.slos import DAY, HOUR, NOW

APART, TARGET = 3 * HOUR, 99.9


def arguments(prometheus: Prometheus, planted: Planted) -> list[str]:
    span = "--from", str(planted.start - 1800), "--to", str(planted.end + 1800)
    return ["explain", "-", "--prometheus-url", prometheus.url, *span, "-o", "json"]


def server_cpu(prometheus: Prometheus) -> float:
    return sum(psutil.Process(prometheus._processes["prometheus"].pid).cpu_times()[:2])


def spent_off_by(explanation: dict, planted: Planted, truth: dict, window: int) -> float:
    """In points of the window's budget."""
    end = parse_time(explanation["to"])
    total = sum(total for time, (_, total) in truth.items() if end - window < time <= end)
    bad = sum(bad for time, (bad, _) in truth.items() if planted.start < time <= planted.end)
    shown = next((incident["spent"] for incident in explanation["incidents"]), 0)
    return abs(shown - 100 * bad / (total * (1 - TARGET / 100)))


def judge(explanation: dict, planted: Planted, truth: dict, window: int) -> dict[str, bool]:
    incident = next(iter(explanation["incidents"]), None)
    if incident is None:
        return dict.fromkeys(("cause", "times", "spent"), False)
    edges = (
        parse_time(incident["start"]) - planted.start,
        parse_time(incident.get("end", explanation["to"])) - planted.end,
    )
    return {
        "cause": next((cause["labels"] for cause in incident["causes"]), {}) == planted.causes[0][0],
        "times": max(map(abs, edges)) <= 300,
        "spent": spent_off_by(explanation, planted, truth, window) <= 0.5,
    }


def accuracy(count: int) -> None:
    chance, window = random.Random(1), 3 * HOUR
    kinds = [KINDS[number % len(KINDS)] for number in range(count)] + ["everything"] * (count // 20)
    right: Counter[str] = Counter()
    furthest = 0.0
    for first in range(0, len(kinds), 21):
        batch = kinds[first : first + 21]
        start = NOW - (len(batch) + 2) * APART
        planted = [
            plant(kind, chance, start + (n + 1) * APART + chance.randint(5, 40) * 60, chance.randint(10, 50))
            for n, kind in enumerate(batch)
        ]
        history, truth = simulate(chance, start, NOW, planted)
        with Prometheus(history=history) as prometheus:
            for kind, one in zip(batch, planted, strict=True):
                manifest = json.dumps(slo(indicator=INDICATOR, target=TARGET, window="3h", scrapeInterval="30s"))
                done = CliRunner().invoke(cli, arguments(prometheus, one), input=manifest, catch_exceptions=False)
                explanation = json.loads(done.stdout)["items"][0]["explanation"]
                verdicts = judge(explanation, one, truth, window)
                furthest = max(furthest, spent_off_by(explanation, one, truth, window))
                right.update(
                    f"{what}{' (none)' * (kind == 'everything')}" for what, is_right in verdicts.items() if is_right
                )
                if not all(verdicts.values()):
                    print(f"{kind}: {verdicts}: {one}: {explanation['incidents']}", file=sys.stderr)
    print(f"Right, of {count} incidents and {count // 20} without a cause: {dict(right)}")
    print(f"`spent` is off by at most {furthest:.1f} points of a three-hour budget")


def cost(days: int) -> None:
    chance = random.Random(2)
    planted = plant("two together", chance, NOW - 3 * HOUR + 420, 40)
    history, truth = simulate(chance, NOW - (days * DAY + 3 * HOUR), NOW, [planted])
    with Prometheus(history=history, flags=["--query.max-samples=500000000"]) as prometheus:
        manifest = json.dumps(slo(indicator=INDICATOR, target=TARGET, window=f"{days}d"))
        command = [sys.executable, "-m", "slo_operator", *arguments(prometheus, planted)]
        for _ in range(2):
            before = server_cpu(prometheus)
            prometheus.query(f"sum(increase(requests_total[{days}d]))", NOW)
            between, began = server_cpu(prometheus), time.monotonic()
            done = subprocess.run(command, input=manifest, capture_output=True, text=True, check=True)
            seconds, after = time.monotonic() - began, server_cpu(prometheus)
    verdicts = judge(json.loads(done.stdout)["items"][0]["explanation"], planted, truth, days * DAY)
    print(f"{len(history)} series, {days} days: {verdicts}")
    print(
        f"Server CPU: {after - between:.2f} s for explain, {between - before:.2f} s for one increase() over the window"
    )
    print(f"The command took {seconds:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--incidents", type=int, default=200)
    parser.add_argument("--days", type=int, default=30, help="The window whose cost is measured, or 0.")
    options = parser.parse_args()
    if options.incidents:
        accuracy(options.incidents)
    if options.days:
        cost(options.days)


if __name__ == "__main__":
    main()
