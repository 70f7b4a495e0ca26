import asyncio
import time
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from slo_operator.budget import Tally, Target
from slo_operator.controller.archiver import Archiver
from slo_operator.counting.bucket import EMPTY
from slo_operator.kube.objects import Key
from slo_operator.ledger.archive import ArchiveStore, open_archive
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import longest_pages
from slo_operator.ledger.periods import ClosedPeriod
from slo_operator.ledger.store import Page, StoredLedgers, save_hours, save_terms
from slo_operator.ledger.terms import LateData, TermsLog
from slo_operator.times import DAY, HOUR, Span, round_down

SLO = Key("shop", "checkout")
WEEK = Span(_start := round_down(int(time.time()), DAY) - 10 * DAY, _start + 7 * DAY)


def stores(folder):
    """A second folder stands for the cluster."""
    return [ArchiveStore(open_archive(folder.as_uri()), name) for name in ("eu", "cluster")]


def new_archiver(folder, events=None):
    live = SimpleNamespace(key=SLO, uid="1", deleted_at=None)
    cache, settings = SimpleNamespace(slos=SimpleNamespace(objects={SLO: live})), {"archive": folder.as_uri()}
    archiver = Archiver(SimpleNamespace(**settings, cluster_name="eu"), None, cache, events, lambda _: None)
    archiver._cluster = stores(folder)[1]
    return archiver


async def put_week(store, hours, is_closed=True, groups=0):
    ledger, each = Ledger(), {(str(number),): Tally(1 / groups, 100 / groups) for number in range(groups)}
    ledger.group_by = ("customer",) if groups else ()
    for hour in hours:
        ledger.put(WEEK.split(HOUR)[hour], EMPTY._replace(tally=Tally(1, 100), covered=HOUR, groups=each))
    if is_closed:
        ledger.close(ClosedPeriod(WEEK, "week", "UTC", Target.of(99), (), WEEK.end + HOUR))
    await save_hours(store, SLO, "abc", ledger, [WEEK], ())


async def amendments_in(store):
    return [
        (one.reason, one.before) for one in (await StoredLedgers.read(store, await store.list(*SLO))).terms.late_data
    ]


@pytest.mark.parametrize(
    ("archived", "in_cluster", "is_closed_in_cluster", "reasons"),
    [
        ({0, 1}, {0, 1}, True, []),
        ({0, 1, 2}, {0, 1}, True, ["Restore"]),
        ({0, 2, 3}, {0, 1}, True, ["Restore"]),
        ({0, 1}, {0, 1, 2}, False, ["Late data"]),
        ({0, 1, 2}, {0, 1}, False, []),
    ],
)
async def test_a_merge_that_changes_a_closed_period_leaves_one_amendment_in_both_stores(
    tmp_path, archived, in_cluster, is_closed_in_cluster, reasons
):
    """A new cluster reads the backend while the archive is down, and an old one may come back from a snapshot."""
    (archive, cluster), events = stores(tmp_path), AsyncMock()
    await put_week(archive, archived)
    await put_week(cluster, in_cluster, is_closed_in_cluster)
    for _restart in range(2):
        await new_archiver(tmp_path, events).work(SLO)
        for store in (archive, cluster):
            stored = await StoredLedgers.read(store, await store.list(*SLO))
            assert stored.of("abc").sum(WEEK, ()).tally.bad == len(archived | in_cluster)
            assert await amendments_in(store) == [(reason, (2, 200)) for reason in reasons]
    assert [call.args[3] for call in events.record.call_args_list] == ["PeriodAmended"] * len(reasons)


async def test_late_data_that_one_store_has_on_record_is_not_noted_again(tmp_path):
    """Its figure before differs from the archive's, as after an amendment for maintenance."""
    archive, cluster = stores(tmp_path)
    await put_week(archive, {0, 1})
    await put_week(cluster, {0, 1, 2})
    await save_terms(
        cluster, SLO, TermsLog(late_data=(LateData(WEEK.end, "Late data", "abc", WEEK, WEEK, Tally(1, 100)),))
    )
    await new_archiver(tmp_path).work(SLO)
    assert await amendments_in(archive) == await amendments_in(cluster) == [("Late data", (1, 100))]


@pytest.mark.parametrize("damaged", [0, 1])
async def test_damage_among_a_pages_groups_is_no_amendment(tmp_path, damaged):
    for store in (both := stores(tmp_path)):
        await put_week(store, {0, 1}, groups=600)
    page = await both[damaged].read(min(await both[damaged].list(*SLO), key=lambda page: page.span))
    await both[damaged].write(replace(page, payload=page.payload[:-20]))
    await new_archiver(tmp_path).work(SLO)
    assert await amendments_in(both[1]) == []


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
