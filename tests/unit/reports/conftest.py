import json
import time

import pytest

from tests.support.stored import ReadOnlyCluster, at


@pytest.fixture
def report(monkeypatch):
    """Runs `report` on these objects, on 16 December 2025 at 03:00."""
    monkeypatch.setattr(time, "time", lambda: at("2025-12-16T03:00"))
    return lambda objects, *flags: ReadOnlyCluster(*objects).run(monkeypatch, "report", *flags)


@pytest.fixture
def items(report):
    def run(objects, *flags):
        found = json.loads(report(objects, "-o", "json", *flags).stdout)["items"]
        return {item["metadata"]["name"]: item for item in found}

    return run
