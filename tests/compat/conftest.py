import time

import pytest

from tests.compat.released import stored_objects
from tests.compat.traffic_4bebf84 import at
from tests.support.stored import ReadOnlyCluster

STOPPED = {"4bebf84": "2026-12-26T19:55", "7fe76bd": "2026-12-30T10:20"}


@pytest.fixture(scope="module")
def release():
    """A module overrides this to run on what another release stored."""
    return "4bebf84"


@pytest.fixture(scope="module")
def stored_cluster(release):
    return ReadOnlyCluster(*stored_objects("objectives", "maintenance", "ledgers", release=release))


@pytest.fixture
def run_on_stored(monkeypatch, release, stored_cluster):
    """Run a command on what the release's operator left in a cluster, by default just after it stopped."""

    def run(*arguments, now=STOPPED[release]):
        monkeypatch.setattr(time, "time", lambda: at(now))
        return stored_cluster.run(monkeypatch, *arguments)

    return run
