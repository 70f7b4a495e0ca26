import time

import pytest

from tests.compat.released import stored_objects
from tests.compat.traffic_4bebf84 import at
from tests.support.stored import ReadOnlyCluster


@pytest.fixture
def run_on_stored(monkeypatch):
    """Run a command on what the operator of 4bebf84 left in a cluster, by default just after it stopped."""
    cluster = ReadOnlyCluster(*stored_objects("objectives", "maintenance", "ledgers"))

    def run(*arguments, now="2026-12-26T19:55"):
        monkeypatch.setattr(time, "time", lambda: at(now))
        return cluster.run(monkeypatch, *arguments)

    return run
