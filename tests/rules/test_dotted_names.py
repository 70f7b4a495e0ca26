"""Names as OpenTelemetry sends them to Prometheus 3."""

import json
import re
import subprocess

import pytest

from slo_operator.demo.sandbox import Prometheus, find_program
from tests.support.promtool import PAGE, counter, render, run_case, slo
from tests.support.slos import HOUR, NOW, condition, service, spec, status_of
from tests.support.slos import counter as samples

TOTAL = '{"http.server.requests"'
INDICATOR = {"ratio": {"errors": TOTAL + ',"http.status"="500"}', "total": TOTAL + "}"}}


def is_version_3(program):
    said = subprocess.run([find_program(program), "--version"], capture_output=True, text=True)
    return bool(re.search(r"version 3", said.stdout + said.stderr))


def skip_before_version_3(program):
    if not is_version_3(program):
        pytest.skip(f"needs {program} 3 on PATH: conda-forge and Debian 12 have only version 2")


def test_they_are_quoted_in_selectors_groups_matchers_and_templates(tmp_path):
    config = {"datasources": {"default": {"url": "http://prometheus", "matchers": {"k8s.cluster.name": "eu"}}}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    rules = render(slo(indicator=INDICATOR, groupBy=["http.route"]), flags=["--config", tmp_path / "config.json"])
    assert 'sum by ("http.route") (abs(delta({__name__="http.server.requests","k8s.cluster.name"="eu"}[5m]))' in rules
    assert '(index $labels "http.route")' in rules
    assert "$labels.http" not in rules


def test_a_dotted_group_pages_with_its_label():
    skip_before_version_3("promtool")
    rules = render(slo(indicator=INDICATOR, groupBy=["http.route"]))
    series = {f'{TOTAL},"http.status"="{code}","http.route"="/pay"}}': counter((10, 50)) for code in (200, 500)}
    query = f'count(ALERTS{{alertname="{PAGE}",alertstate="firing","http.route"="/pay"}})'
    case = {"promql_expr_test": [{"expr": query, "eval_time": "10m", "exp_samples": [{"labels": "{}", "value": 1}]}]}
    status, output = run_case(rules, series, case)
    assert status == 0, output


async def test_a_backend_that_is_too_old_for_a_dotted_group_is_named_as_such():
    if is_version_3("prometheus"):
        pytest.skip("needs Prometheus 2, and the one on PATH is version 3")
    with Prometheus(history=service("shop", 99, 1, NOW - HOUR, NOW)) as server:
        status = await status_of(server.url, spec("shop", groupBy=["http.route"]), NOW)
    assert (status["phase"], "Prometheus 3" in condition(status)["message"]) == ("Error", True)


async def test_a_dotted_group_is_counted():
    skip_before_version_3("prometheus")
    labels = '"http.route"="/pay","k8s.cluster.name"="eu"'
    history = [
        samples(f'{TOTAL},"http.status"="{code}",{labels}}}', n, NOW - 2 * HOUR, NOW)
        for code, n in ((200, 99), (500, 1))
    ]
    with Prometheus(history=history) as server:
        dotted = spec("", indicator=INDICATOR, groupBy=["http.route"], window="1h")
        status = await status_of(server.url, dotted, NOW, matchers={"k8s.cluster.name": "eu"})
    assert (status["events"], status["groups"][0]["labels"]) == ({"bad": 60, "total": 6000}, {"http.route": "/pay"})
