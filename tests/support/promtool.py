"""Runs rules under `promtool test rules`, and tells when each alert fired."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import yaml
from click.testing import CliRunner

from slo_operator.cli import main
from slo_operator.demo.sandbox import find_program
from slo_operator.times import format_time

PAGE, TICKET, ABSENT, VIOLATED = "SLOErrorBudgetBurn", "SLOErrorBudgetSlowBurn", "SLOMetricAbsent", "SLOViolated"
NO_TRAFFIC = "SLOTrafficStopped"
RATIO = {"ratio": {"errors": 'requests_total{code="500"}', "total": "requests_total"}}


def slo(name="api", namespace="shop", labels=None, **spec):
    source = {} if "metricQuery" in spec else {"indicator": RATIO}
    return {
        "apiVersion": "slo-operator.dev/v1",
        "kind": "ServiceLevelObjective",
        "metadata": {"name": name, "namespace": namespace, "labels": labels or {}},
        "spec": {"target": 99.9, **source, **spec},
    }


def planned(first_minute, last_minute, origin=0, **spec):
    start, end = (format_time(origin + minute * 60) for minute in (first_minute, last_minute))
    return {
        "apiVersion": "slo-operator.dev/v1",
        "kind": "MaintenanceWindow",
        "metadata": {"name": f"planned-{first_minute}", "namespace": "shop"},
        "spec": {"selector": {}, "start": start, "end": end, **spec},
    }


def run_command(command, manifests, *flags):
    return CliRunner().invoke(main, [command, "-", *map(str, flags)], input=yaml.safe_dump_all(manifests))


def render(*manifests, flags=()):
    result = run_command("render", manifests, *flags)
    assert result.exit_code == 0, result.output
    return result.stdout


def counter(*phases, step=60):
    """The samples of a counter that grows by (minutes, events a minute) in turn."""
    return [0, *accumulate(rate * step / 60 for minutes, rate in phases for _ in range(minutes * 60 // step))]


def lazy(samples):
    """The series does not exist until its first event."""
    return [sample or "_" for sample in samples]


def requests(*phases, labels="", step=60, per_minute=6000):
    """Steady traffic, of which (minutes, error ratio) fail in turn."""
    bad = [(minutes, per_minute * ratio) for minutes, ratio in phases]
    return {
        f'requests_total{{code="200"{labels}}}': counter(*((m, per_minute - rate) for m, rate in bad), step=step),
        f'requests_total{{code="500"{labels}}}': lazy(counter(*bad, step=step)),
    }


@dataclass(frozen=True)
class Firing:
    labels: dict
    minutes: list

    @property
    def first(self):
        return self.minutes[0]

    @property
    def last(self):
        return self.minutes[-1]


class Firings(list):
    def named(self, name):
        return [firing for firing in self if firing.labels["alertname"] == name]

    def one(self, name):
        (firing,) = self.named(name)
        return firing


def promtool(rules, *arguments, test=None):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rules.yaml").write_text(rules, encoding="utf-8")
        Path(folder, "test.yaml").write_text(json.dumps(test))
        done = subprocess.run([find_program("promtool"), *arguments], cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def accepts(rules):
    return promtool(rules, "check", "rules", "rules.yaml")[0] == 0


def run_case(rules, series, case, step=60, evaluation=60):
    inputs = [{"series": name, "values": " ".join(map(str, samples))} for name, samples in series.items()]
    test = {
        "rule_files": ["rules.yaml"],
        "evaluation_interval": f"{evaluation}s",
        "group_eval_order": [group["name"] for group in yaml.load(rules, yaml.CSafeLoader)["groups"]],
        "tests": [{"interval": f"{step}s", "input_series": inputs, **case}],
    }
    return promtool(rules, "test", "rules", "test.yaml", test=test)


def answer(rules, series, query, at, **intervals):
    """promtool shows an answer only when it is not the expected one, so nothing is expected."""
    case = {"promql_expr_test": [{"expr": query, "eval_time": f"{at}s", "exp_samples": []}]}
    status, output = run_case(rules, series, case, **intervals)
    assert status == 0 or ("got:" in output and "err:" not in output), output
    found = re.findall(r'\{((?:\w+="(?:[^"\\]|\\.)*"(?:, )?)*)\} ([^\s,]+)', output.partition("got:")[2])
    pair = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*")')
    return [({name: json.loads(text) for name, text in pair.findall(labels)}, float(value)) for labels, value in found]


def firings(rules, series, *, minutes=None, step=60, evaluation=60):
    """Every alert that fires up to the last sample, with the minutes at which it does."""
    end = minutes * 60 if minutes else (max(map(len, series.values())) - 1) * step
    stamped = 'count_values without (alertstate) ("at", timestamp(ALERTS{alertstate="firing"}))'
    query = f"last_over_time({stamped}[{end + 1}s:{evaluation}s])"
    times = {}
    for labels, _ in answer(rules, series, query, end, step=step, evaluation=evaluation):
        at = float(labels.pop("at"))
        times.setdefault(tuple(labels.items()), []).append(at / 60)
    return Firings(Firing(dict(labels), sorted(minutes)) for labels, minutes in times.items())
