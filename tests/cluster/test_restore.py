"""The backup of docs/install.md, taken from one cluster and restored into another."""

import os
import subprocess
import sys

import pytest

from slo_operator.api import names
from slo_operator.demo.sandbox import ControlPlane, Prometheus
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.slos import DAY, HOUR, NOW, service, spec

OUTAGE = range(NOW - 20 * DAY, NOW - 20 * DAY + 600)


def history(days):
    """Half of the errors are in an outage that only the longer history has."""
    whole = service("shop", 2000, lambda at: 2000 if at in OUTAGE else 0.5, NOW - 31 * DAY, NOW + 2 * HOUR, step=120)
    skipped = (31 - days) * DAY // 120
    return [(series, times[skipped:], values[skipped:]) for series, times, values in whole]


def figures(cluster, days):
    with (
        Prometheus(history=history(days)) as prometheus,
        Operator(cluster, prometheus.url, "default", "--rules", "none"),
    ):
        kube = Kube(cluster)
        slo = kube.wait_for_phase("shop", "default", "Compliant")
        assert owners_of(kube.list(names.LEDGER.name, "default")) == {None}
        return slo["status"]["window"]["coverage"], slo["status"]["errorBudget"]["remaining"]


def owners_of(pages):
    return {page["metadata"].get("ownerReferences", [{}])[0].get("uid") for page in pages}


def back_up(cluster):
    command, env = [sys.executable, "-m", "slo_operator", "backup", "-A"], {"KUBECONFIG": str(cluster.kubeconfig)}
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True, check=True).stdout


def test_a_backup_brings_the_whole_window_into_an_empty_cluster():
    with ControlPlane() as lost:
        Kube(lost).apply_slo("shop", "default", spec("shop"))
        coverage, budget = figures(lost, days=31)
        backup = back_up(lost)
    assert (coverage, budget) == (100, pytest.approx(52, abs=1))

    with ControlPlane() as empty:
        empty.kubectl("create", "-f", "-", stdin=backup)
        assert figures(empty, days=15) == (100, pytest.approx(budget, abs=0.1))
