import os

import pytest

from slo_operator.demo.sandbox import ControlPlane, MissingProgramError
from tests.support.kube import Kube
from tests.support.stage import new_namespace


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Skip a test whose server cannot be had. In CI that is a failure, or a broken install would pass unseen."""
    report = yield
    if call.excinfo and call.excinfo.errisinstance(MissingProgramError) and not os.environ.get("CI"):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1] + 1, str(call.excinfo.value))
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One control plane at a time: one process runs all tests that need one, and those that start their own go first.

    They mostly wait, so a second process runs the other tests beside them.
    """
    items.sort(key=lambda item: item.get_closest_marker("own_cluster") is None)
    for item in items:
        needs_one = "cluster" in item.fixturenames or item.get_closest_marker("own_cluster")
        item.add_marker(pytest.mark.xdist_group("cluster" if needs_one else "rest"))


@pytest.fixture(scope="session")
def cluster():
    """One control plane for the whole run, with the CRDs installed."""
    with ControlPlane() as control_plane:
        yield control_plane


@pytest.fixture(scope="session")
def kube(cluster):
    return Kube(cluster)


@pytest.fixture
def namespace(kube):
    """The name of a fresh namespace. It is left in place: deleting one keeps the control plane busy for seconds."""
    return new_namespace(kube)
