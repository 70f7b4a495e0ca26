import pytest

from slo_operator.demo.sandbox import Prometheus
from tests.support.stage import staged, steady_history


@pytest.fixture(scope="package")
def steady():
    with Prometheus(history=steady_history()) as prometheus:
        yield prometheus


@pytest.fixture(scope="package")
def shared_stage(cluster, steady):
    with staged(cluster, steady.url, "--rules", "none") as stage:
        yield stage


@pytest.fixture
def stage(shared_stage):
    """One operator serves these tests in turn, and has no SLO when each begins."""
    yield shared_stage
    print(*shared_stage.operator.output().splitlines()[-40:], sep="\n")
    shared_stage.clear()
    assert shared_stage.operator.metrics().value("slo_operator_reconciles_total", result="crash") == 0
