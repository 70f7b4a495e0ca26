"""The package works where users have it: installed, and far from the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from slo_operator.api import names
from slo_operator.demo.sandbox import Prometheus, find_program

CHECKOUT = Path(__file__).parents[2]
SPEC = {"target": 99, "metricQuery": "vector(0.995)"}
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


def run(*command, cwd):
    # A checkout on PYTHONPATH would be imported in place of the installed package.
    env = os.environ | {"PYTHONPATH": ""}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module", params=["wheel", "git"])
def program(request, tmp_path_factory):
    """The installed command. From git it is the last commit's."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "wheel":
        run(*PIP, "wheel", "--no-deps", CHECKOUT, cwd=folder)
        (source,) = folder.glob("*.whl")
    elif (CHECKOUT / ".git").exists():
        source = f"git+{CHECKOUT.as_uri()}"
    else:
        pytest.skip("this is no git checkout")
    venv.create(folder / "venv", symlinks=True)
    python = folder / "venv/bin/python"
    run(*PIP, "--python", python, "install", "--no-deps", "--no-compile", source, cwd=folder)

    # Borrowing the dependencies saves a minute. The editable install among them stays inactive: it is a .pth file.
    (site_packages,) = folder.glob("venv/lib/python*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import slo_operator; print(slo_operator.__file__)", cwd=folder).startswith(str(folder))
    return folder / "venv/bin/slo-operator"


@pytest.fixture(scope="module")
def prometheus():
    with Prometheus() as server:
        yield server


def test_crds_prints_each_kind(program, tmp_path):
    printed = run(program, "crds", cwd=tmp_path)
    for kind in (names.SLO, names.LEDGER, names.MAINTENANCE_WINDOW):
        assert f"name: {kind.plural}.{names.GROUP}\n" in printed


def test_evaluate_computes_an_slo(program, prometheus, tmp_path):
    manifest = {"apiVersion": names.API_VERSION, "kind": names.SLO.name, "metadata": {"name": "a"}, "spec": SPEC}
    (tmp_path / "slo.yaml").write_text(json.dumps(manifest))
    printed = run(program, "evaluate", "slo.yaml", "--prometheus-url", prometheus.url, "-o", "json", cwd=tmp_path)
    assert json.loads(printed)["items"][0]["status"]["currentSLI"] == 99.5


@pytest.mark.parametrize("program", ["wheel"], indirect=True)
def test_demo_runs_the_installed_operator_and_stops_by_itself(program, tmp_path):
    for server in ("etcd", "kube-apiserver", "kubectl", "prometheus"):
        find_program(server)
    assert "checkout-availability: Evaluating → " in run(program, "demo", "--duration", "12s", cwd=tmp_path)
