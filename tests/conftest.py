import compileall
import os

import pytest

from slo_operator.demo.sandbox import ControlPlane, MissingProgramError
from tests.support.kube import Kube
from tests.support.stage import new_namespace

SLOWEST_FIRST = ["e2e", "chart", "cluster", "prometheus", "rules", "property"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Skip a test whose server cannot be had. In CI that is a failure, or a broken install would pass unseen."""
    report = yield
    if call.excinfo and call.excinfo.errisinstance(MissingProgramError) and not os.environ.get("CI"):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1] + 1, str(call.excinfo.value))
    return report


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers(config):
    """`-n auto` starts two processes for each core, because tests with servers wait about half of the time."""
    cores = yield
    return 2 * cores if config.option.numprocesses == "auto" else cores


def pytest_configure(config):
    """The servers are Go programs, which take less CPU on one thread and if they collect garbage less often."""
    os.environ.update({"GOGC": "500", "GOMAXPROCS": "1"} | os.environ)


def pytest_sessionstart(session):
    """Compile the package once. Under PYTHONDONTWRITEBYTECODE, each operator and command would do it anew."""
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(session.config.rootpath / "slo_operator", quiet=2)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Begin with the tests that take longest, so that the processes end together."""

    def rank(item):
        folder = item.path.parent.name
        return SLOWEST_FIRST.index(folder) if folder in SLOWEST_FIRST else len(SLOWEST_FIRST)

    items.sort(key=rank)


@pytest.fixture(scope="session")
def cluster():
    """One control plane for each process that runs tests, with the CRDs installed."""
    with ControlPlane() as control_plane:
        yield control_plane


@pytest.fixture(scope="session")
def kube(cluster):
    return Kube(cluster)


@pytest.fixture
def namespace(kube):
    """The name of a fresh namespace. It is left in place: deleting one keeps the control plane busy for seconds."""
    return new_namespace(kube)
