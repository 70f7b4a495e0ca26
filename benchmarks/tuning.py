"""Tunes the page on one seeded month, and judges it on the next, with the commands and a real Prometheus."""

from __future__ import annotations

import json
import sys
import time
from collections import Counter
from typing import Any

from slo_operator.demo.sandbox import Prometheus
from slo_operator.times import DAY, Span, parse_time
from tests.support.months import KINDS, MONTH, TARGETS, Month, months, series
from tests.support.promtool import run_command, slo

FIRST_SEED, SEEDS = 200, 8
# The later month is the current window, so an incident's cost is its share of that month's budget.
START = int(time.time()) // 60 * 60 - 2 * MONTH
COLUMNS = ("pages", "false", "under 2%", "incidents of 2%", "missed", "planted", "planted and missed")


def backtest(url: str, manifest: dict[str, Any], month: Month, *flags: str) -> dict[str, Any]:
    span = "--from", month.span.start, "--to", month.span.end
    result = run_command("backtest", [manifest], "--prometheus-url", url, "-o", "json", *span, *flags)
    assert result.exit_code == 0, result.output
    found: dict[str, Any] = json.loads(result.stdout)["items"][0]["backtest"]
    return found


def figures(found: dict[str, Any], month: Month) -> Counter[str]:
    """The last two do not depend on the incidents that the command finds."""
    pages = [
        Span(int(parse_time(alert["start"])), int(parse_time(alert["end"])) if alert["end"] else month.span.end)
        for alert in found["alerts"]
        if alert["urgency"] == "page"
    ]
    major = [incident for incident in found["incidents"] if incident["spent"] >= 2]
    unheard = sum(not any(Span(at.start, at.end + 300).overlaps(page) for page in pages) for at, _ in month.planted)
    missed = sum("timeToPage" not in incident for incident in major)
    counts = len(pages), found["falsePages"], found["minorPages"], len(major), missed, len(month.planted), unheard
    return Counter(dict(zip(COLUMNS, counts, strict=True)))


def main() -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + (int(sys.argv[1]) if len(sys.argv) > 1 else SEEDS))
    services = {(kind, f"{kind}-{seed}"): list(months(kind, seed, START)) for kind in KINDS for seed in seeds}
    sums: dict[tuple[str, str], Counter[str]] = {(k, s): Counter() for k in KINDS for s in ("default", "tuned")}
    history, took = (each for (_, job), own in services.items() for each in series(job, own)), []
    with Prometheus(history=history) as prometheus:
        for (kind, job), (first, later) in services.items():
            total = f'http_requests_total{{job="{job}"}}'
            spec = {
                "target": TARGETS[kind],
                "indicator": {"ratio": {"errors": total[:-1] + ',code="500"}', "total": total}},
            }
            began = time.monotonic()
            alerting = backtest(prometheus.url, slo(**spec), first, "--tune")["tuning"]["alerting"]
            took.append(time.monotonic() - began)
            for name, manifest in (("default", slo(**spec)), ("tuned", slo(**spec, alerting=alerting))):
                sums[kind, name].update(own := figures(backtest(prometheus.url, manifest, later), later))
                print(job, name, *(own[column] for column in COLUMNS), file=sys.stderr)
    print("service", "settings", *COLUMNS, sep=" | ")
    for key, counts in sums.items():
        print(*key, *(counts[column] for column in COLUMNS), sep=" | ")
    print(f"--tune took {min(took):.1f} to {max(took):.1f} s for {MONTH // DAY} days")


if __name__ == "__main__":
    main()
