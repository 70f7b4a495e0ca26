"""The manual's examples of Python run, and do what it says."""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import pytest

import slo_operator
from slo_operator.api import names
from slo_operator.demo.sandbox import Prometheus, free_port
from tests.support.slos import DAY, HOUR, NOW, counter, service, spec
from tools.generate import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def url():
    up = counter('up{job="shop"}', 0, NOW - 2 * DAY, NOW + 2 * HOUR, first=1)
    with Prometheus(history=[up, *service("shop", 1999, 1, NOW - 2 * DAY, NOW + 2 * HOUR)]) as server:
        yield server.url


def write_slo(folder, **fields):
    metadata = {"name": "checkout-availability"}
    manifest = {"apiVersion": names.API_VERSION, "kind": names.SLO.name, "metadata": metadata}
    (folder / "slos").mkdir()
    (folder / "slos/checkout.yaml").write_text(json.dumps(manifest | {"spec": spec("shop", **fields)}))


def test_the_examples_print_what_the_page_shows(url, tmp_path, monkeypatch, capsys):
    write_slo(tmp_path)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("docs/python.md", "python")).replace("http://localhost:9090", url), {})
    assert capsys.readouterr().out == "".join(blocks("docs/python.md", "text"))


def test_a_time_chooses_the_counts_and_a_backend_that_is_down_gives_no_verdict(url, tmp_path):
    write_slo(tmp_path, window="1h")
    slos = slo_operator.load_slos(tmp_path / "slos")
    (slo,) = slo_operator.evaluate(slos, url, at=datetime.fromtimestamp(NOW - DAY, UTC))
    assert (slos.names, slo.status.events.bad, slo.status.events.total) == (
        ["default/checkout-availability"],
        60,
        120_000,
    )
    (slo,) = slo_operator.evaluate(slos, f"http://127.0.0.1:{free_port()}")
    assert (slo.status.phase, slo.status.compliant) == ("Error", None)
    with pytest.raises(ValueError, match="prometheus_url"):
        slo_operator.evaluate(slos, "localhost:9090")


def test_the_indicator_kind_that_the_contributors_guide_adds_is_evaluated(url, tmp_path):
    package, (schema, module) = tmp_path / "slo_operator", blocks("CONTRIBUTING.md", "python")
    shutil.copytree(ROOT / "slo_operator", package)
    api = (package / "api/indicator.py").read_text().replace("class IndicatorSpec", f"{schema}\n\nclass IndicatorSpec")
    field = "    composite: CompositeSpec | None = None\n"
    (package / "api/indicator.py").write_text(api.replace(field, f"{field}    up_time: UpTimeSpec | None = None\n"))
    (package / "indicators/up_time.py").write_text(module)
    write_slo(tmp_path, window="1h", indicator={"upTime": {"job": "shop"}})
    command = [sys.executable, "-m", "slo_operator", "evaluate", "slos", "--prometheus-url", url, "-o", "json"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""}, capture_output=True, text=True)
    assert json.loads(done.stdout or done.stderr)["items"][0]["status"]["events"] == {"bad": 0, "total": 60}
