import asyncio
from unittest.mock import Mock

from slo_operator.workqueue import Priority, Workers


async def test_a_crash_stays_with_its_key_and_is_retried():
    runs, retried, observer = [], asyncio.Event(), Mock()

    async def work(key):
        runs.append(key)
        if runs == ["crashing"]:
            raise RuntimeError
        if key == "crashing":
            retried.set()

    workers = Workers(work, 1, lambda _: "", observer)
    for key in ("crashing", "sound"):
        workers.add(key, Priority.ROUTINE)
    workers.start()
    await asyncio.wait_for(retried.wait(), 10)
    await workers.stop(1)
    assert runs == ["crashing", "sound", "crashing"]
    assert [call.args[0] for call in observer.finished.call_args_list] == ["crash", "success", "success"]


async def test_work_that_never_ends_counts_as_stalled_and_is_cancelled_on_stop(monkeypatch):
    workers = Workers(lambda _: asyncio.Event().wait(), 1, lambda _: "", Mock())
    workers.start()
    monkeypatch.setattr("slo_operator.workqueue.STALLED_AFTER", -1)
    assert not workers.is_stalled
    workers.add("stuck", Priority.ROUTINE)
    assert workers.is_stalled
    await workers.stop(0)
    assert not workers.is_stalled
