import re
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from slo_operator.demo.sandbox import find_program, is_available
from slo_operator.demo.sandbox.server import Process
from tests.support.waiting import wait_for


@pytest.fixture(autouse=True)
def servers_are_present():
    for program in ("etcd", "kube-apiserver", "kubectl", "prometheus"):
        find_program(program)


@contextmanager
def demo(folder):
    process = Process([sys.executable, "-m", "slo_operator", "demo"], folder / "demo.log")
    try:
        yield process
    finally:
        process.terminate()
        print(process.output())


def test_the_demo_tells_its_story_within_three_minutes_and_cleans_up_on_ctrl_c(tmp_path):
    with demo(tmp_path) as process:
        process.wait_until(lambda: "Ctrl-C stops everything" in process.output(), timeout=180)
        output = process.output()
        assert "went Pending → Evaluating → Compliant → Violated → Compliant\n" in output
        for name in ("catalog-availability", "catalog-latency", "accounts-availability"):
            assert re.findall(rf"{name}: (?:\w+ → )?(\w+)", output)[-1] == "Compliant"
        assert "api-sla: Evaluating → Violated  A group has spent its error budget." in output
        assert "checkout-availability: Burning. Its cause is route=/pay (100% of the excess" in output

        if is_available("alertmanager"):
            (page,) = re.findall("FIRING.*", output.partition("Deploying checkout 1.4.3")[2])
            assert page.startswith("FIRING SLOErrorBudgetBurn (critical) checkout-availability")
            assert "checkout from 1.4.2 to 1.4.3" in page

        kubeconfig = Path(re.search(r"KUBECONFIG=(\S+)", output)[1])
        assert kubeconfig.exists()
        servers = psutil.Process(process.pid).children(recursive=True)
        assert {"etcd", "kube-apiserver", "prometheus"} <= {server.name() for server in servers}

        process.signal(signal.SIGINT)
        wait_for(lambda: not process.running, 15, "the demo to end")
        assert process.exit_status == 0
        assert [server for server in servers if server.is_running()] == []
        assert not kubeconfig.exists()
