import asyncio
import time
from types import SimpleNamespace

import pytest

from slo_operator.budget import Tally, Target
from slo_operator.controller.archiver import Archiver
from slo_operator.counting.bucket import EMPTY
from slo_operator.kube.objects import Key
from slo_operator.ledger.archive import ArchiveStore, open_archive
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import longest_pages
from slo_operator.ledger.periods import ClosedPeriod
from slo_operator.ledger.store import Page, StoredLedgers, save_hours
from slo_operator.times import DAY, HOUR, Span, round_down

SLO = Key("shop", "checkout")


def stores(folder):
    """A second folder stands for the cluster."""
    return [ArchiveStore(open_archive(folder.as_uri()), name) for name in ("eu", "cluster")]


def new_archiver(folder):
    cache = SimpleNamespace(slos=SimpleNamespace(objects={SLO: SimpleNamespace(uid="1", deleted_at=None)}))
    archiver = Archiver(SimpleNamespace(archive=folder.as_uri(), cluster_name="eu"), None, cache, lambda _: None)
    archiver._cluster = stores(folder)[1]
    return archiver


@pytest.mark.parametrize(
    ("archived", "in_cluster", "is_closed_in_cluster", "reasons"),
    [(2, 2, True, []), (3, 2, True, ["Restore"]), (2, 3, False, ["Late data"]), (3, 2, False, [])],
)
async def test_a_merge_that_changes_a_closed_period_leaves_one_amendment_in_both_stores(
    tmp_path, archived, in_cluster, is_closed_in_cluster, reasons
):
    """A new cluster reads the backend while the archive is down, and an old one may come back from a snapshot."""
    archive, cluster = stores(tmp_path)
    week = Span(start := round_down(int(time.time()), DAY) - 10 * DAY, start + 7 * DAY)
    for store, hours, is_closed in ((archive, archived, True), (cluster, in_cluster, is_closed_in_cluster)):
        ledger = Ledger()
        for hour in week.split(HOUR)[:hours]:
            ledger.put(hour, EMPTY._replace(tally=Tally(1, 100), covered=HOUR))
        if is_closed:
            ledger.close(ClosedPeriod(week, "week", "UTC", Target.of(99), (), week.end + HOUR))
        await save_hours(store, SLO, "abc", ledger, [week], ())
    for _restart in range(2):
        await new_archiver(tmp_path).work(SLO)
        for store in (archive, cluster):
            stored = await StoredLedgers.read(store, await store.list(*SLO))
            assert stored.of("abc").sum(week, ()).tally.bad == max(archived, in_cluster)
            assert [(one.reason, one.before) for one in stored.terms.late_data] == [(r, (2, 200)) for r in reasons]


def test_a_damaged_object_that_the_cluster_lacks_is_named_until_it_is_gone(tmp_path):
    now, archiver, archive = int(time.time()), new_archiver(tmp_path), stores(tmp_path)[0]
    page = Page(SLO, "abc", longest_pages(Span(now, now + 1))[0], format=1, payload="torn")

    async def reason():
        await archiver.work(SLO)
        return archiver.finding(SLO).reason

    async def story():
        await archive.write(page)
        reasons = [await reason(), await reason()]
        await archive.delete(page)
        return [*reasons, await reason()]

    assert asyncio.run(story()) == ["Unreadable", "Unreadable", "InStep"]
