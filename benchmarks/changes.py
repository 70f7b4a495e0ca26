"""Runs `explain` on incidents in a simulated cluster: how often it names the right change and upstream SLO."""

import argparse
import json
from collections import Counter

from slo_operator.demo.sandbox import Prometheus
from slo_operator.times import parse_time
from tests.support.cluster_simulator import simulate
from tests.support.promtool import run_command
from tests.support.slos import NOW


def found_for(url, manifests, planted):
    """Return what `explain` says of the planted incident."""
    own = [one | {"metadata": one["metadata"] | {"labels": {"slo": one["metadata"]["name"]}}} for one in manifests]
    flags = "-l", f"slo={planted.seen_in}", "--from", planted.start - 600, "--to", planted.start + 2400, "-o", "json"
    result = run_command("explain", own, "--prometheus-url", url, *flags)
    return max(json.loads(result.stdout)["timeline"], key=lambda incident: incident["spent"], default={})


def judged(planted, found):
    """Return, by what was to be found, whether it was."""
    change, upstream = (next(iter(found.get(field, ())), None) for field in ("changes", "upstream"))
    is_guilty = change and change["name"] == planted.guilty and abs(parse_time(change["time"]) - planted.deployed) < 120
    return {
        **({"guilty change first": bool(is_guilty)} if planted.guilty else {"change where none is": bool(change)}),
        **(
            {"right upstream first": bool(upstream) and upstream["name"] == planted.upstream}
            if planted.upstream
            else {"upstream where none is": bool(upstream)}
        ),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--incidents", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options, hits, cases = parser.parse_args(), Counter(), Counter()
    history, manifests, incidents = simulate(options.seed, options.incidents, NOW)
    with Prometheus(history=history) as prometheus:
        for planted in incidents:
            for name, is_hit in judged(planted, found := found_for(prometheus.url, manifests, planted)).items():
                hits[name], cases[name] = hits[name] + is_hit, cases[name] + 1
                if is_hit == name.endswith("none is"):
                    print(planted, found.get("start"), found.get("changes"), found.get("upstream"), flush=True)
    for name in sorted(cases):
        print(f"{name}: {hits[name]} of {cases[name]} ({hits[name] / cases[name]:.1%})")


if __name__ == "__main__":
    main()
