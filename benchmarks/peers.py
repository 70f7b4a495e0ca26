"""The rules that each product has Prometheus run for an SLO of the mixed fleet.

Sloth's and Pyrra's are written from their formulas, for a window of 30 days and their default settings.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks.services import SCRAPE_EVERY, Spec
from slo_operator.api import names
from slo_operator.times import DAY, HOUR, MINUTE, parse_duration

# Prometheus's default, for a group that names none.
EVALUATE_EVERY = 60


class Rule(NamedTuple):
    query: str
    record: str | None = None
    """None for an alert."""
    labels: Mapping[str, str] = {}
    interval: int = EVALUATE_EVERY


class _Selectors(NamedTuple):
    total: str
    part: str
    part_is_good: bool
    group_by: list[str]

    @classmethod
    def of(cls, slo: Spec) -> _Selectors:
        group_by = slo.get("groupBy", [])
        if ratio := slo["indicator"].get("ratio"):
            return cls(ratio["total"], ratio["errors"], False, group_by)
        latency = slo["indicator"]["latency"]
        name, matchers = latency["histogram"].rstrip("}").split("{")
        bucket = f'{name}_bucket{{{matchers},le="{parse_duration(latency["threshold"]):g}"}}'
        return cls(f"{name}_count{{{matchers}}}", bucket, True, group_by)

    def error_ratio(self, seconds: int) -> str:
        total, part = (f"sum by ({','.join(self.group_by)}) (rate({side}[{seconds}s]))" for side in self[:2])
        return f"({total} - {part}) / {total}" if self.part_is_good else f"{part} / {total}"


def sloth(name: str, slo: Spec) -> Iterator[Rule]:
    selectors, allowed = _Selectors.of(slo), 1 - slo["target"] / 100
    labels = {"sloth_id": name, "sloth_service": name, "sloth_slo": name}
    own = "{" + ",".join(f'{label}="{value}"' for label, value in labels.items()) + "}"

    def ratio(window: str) -> str:
        return f"slo:sli_error:ratio_rate{window}"

    def burns(factor: float, *windows: str) -> str:
        return " and ".join(f"max({ratio(w)}{own} > ({factor} * {allowed})) without (sloth_window)" for w in windows)

    for window in ("5m", "30m", "1h", "2h", "6h", "1d", "3d"):
        yield Rule(selectors.error_ratio(int(parse_duration(window))), ratio(window), labels | {"sloth_window": window})
    month = f"{ratio('5m')}{own}[30d]"
    mean = f"sum_over_time({month}) / ignoring (sloth_window) count_over_time({month})"
    yield Rule(mean, ratio("30d"), labels | {"sloth_window": "30d"})
    of_budget = f"{own} / on({','.join(labels)}) group_left slo:error_budget:ratio{own}"
    for record, query in {
        "slo:objective:ratio": f"vector({1 - allowed})",
        "slo:error_budget:ratio": f"vector(1-{1 - allowed})",
        "slo:time_period:days": "vector(30)",
        "slo:current_burn_rate:ratio": ratio("5m") + of_budget,
        "slo:period_burn_rate:ratio": ratio("30d") + of_budget,
        "slo:period_error_budget_remaining:ratio": f"1 - slo:period_burn_rate:ratio{own}",
        "sloth_slo_info": "vector(1)",
    }.items():
        yield Rule(query, record, labels)
    yield Rule(f"({burns(14.4, '5m', '1h')}) or ({burns(6, '30m', '6h')})")
    yield Rule(f"({burns(3, '2h', '1d')}) or ({burns(1, '6h', '3d')})")


def pyrra(name: str, slo: Spec) -> Iterator[Rule]:
    selectors, allowed = _Selectors.of(slo), 1 - slo["target"] / 100
    labels, own = {"slo": name}, f'slo="{name}"'
    # Its windows are those of four weeks, stretched to the SLO's and rounded to minutes.
    alerts = {14: (5 * MINUTE, HOUR), 7: (30 * MINUTE, 6 * HOUR), 2: (2 * HOUR, DAY), 1: (6 * HOUR, 4 * DAY)}
    minutes = {factor: [round(w * 30 / 28 / MINUTE) for w in windows] for factor, windows in alerts.items()}
    for window in sorted({window for windows in minutes.values() for window in windows}):
        yield Rule(selectors.error_ratio(window * MINUTE), f"pyrra:burnrate{window}m", labels, 30)
    for factor, windows in minutes.items():
        yield Rule(" and ".join(f"pyrra:burnrate{w}m{{{own}}} > ({factor} * {allowed})" for w in windows), interval=30)
    # A ratio's errors are picked from the total's sum by code.
    by = ",".join([*selectors.group_by, *([] if selectors.part_is_good else ["code"])])
    sides = {"total": selectors.total} | ({"good": selectors.part} if selectors.part_is_good else {})
    for side, selector in sides.items():
        yield Rule(f"sum by ({by}) (increase({selector}[30d]))", "pyrra:increase30d", labels | {"side": side}, 150)
        yield Rule(f"absent({selector}) == 1", interval=150)
    part = 'side="good"' if selectors.part_is_good else 'code="500"'
    share = f'sum(pyrra:increase30d{{{own},{part}}} or vector(0)) / sum(pyrra:increase30d{{{own},side="total"}})'
    yield Rule(share if selectors.part_is_good else f"1 - {share}", "pyrra_availability", labels, 30)


def rendered(checkout: Path, namespace: str, slos: Mapping[str, Spec]) -> list[Rule]:
    """The rules of a checkout of this project."""
    head = {"apiVersion": names.API_VERSION, "kind": names.SLO.name}
    manifests = [head | {"metadata": {"name": name, "namespace": namespace}, "spec": slo} for name, slo in slos.items()]
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.safe_dump_all(manifests, file)
        command = [sys.executable, "-m", "slo_operator", "render", file.name, "--scrape-interval", f"{SCRAPE_EVERY}s"]
        text = subprocess.check_output(command, cwd=checkout, env=os.environ | {"PYTHONPATH": str(checkout)})
    return [
        Rule(rule["expr"], rule.get("record"), rule.get("labels", {}), int(parse_duration(interval)))
        for group in yaml.safe_load(text)["groups"]
        for interval in [group.get("interval", f"{EVALUATE_EVERY}s")]
        for rule in group["rules"]
    ]
