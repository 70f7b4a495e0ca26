from dataclasses import replace

import pytest

from slo_operator.budget import Tally, Target
from slo_operator.counting.bucket import EMPTY
from slo_operator.kube.objects import Key
from slo_operator.ledger.archive import ArchiveStore, open_archive
from slo_operator.ledger.copying import Copy
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import PAGE
from slo_operator.ledger.periods import ClosedPeriod
from slo_operator.ledger.store import save_hours, save_terms
from slo_operator.ledger.terms import LateData, TermsLog
from slo_operator.times import DAY, HOUR, Span

SLO = Key("shop", "checkout")
# Its first 24 hours are in one page, and the rest in the next.
WEEK = Span(240 * PAGE - DAY, 240 * PAGE + 6 * DAY)


async def week_in(folder, name, hours, closed_after=1, amended_from=None):
    store, ledger = ArchiveStore(open_archive(folder.as_uri()), name), Ledger()
    for hour in hours:
        ledger.put(WEEK.split(HOUR)[hour], EMPTY._replace(tally=Tally(1, 100), covered=HOUR))
    ledger.close(ClosedPeriod(WEEK, "week", "UTC", Target.of(99), (), WEEK.end + closed_after * HOUR))
    await save_hours(store, SLO, "abc", ledger, [WEEK], ())
    if amended_from:
        note = LateData(WEEK.end + DAY, "Late data", "abc", WEEK, WEEK, Tally(amended_from, 100 * amended_from))
        await save_terms(store, SLO, TermsLog(late_data=(note,)))
    return store, await store.list("shop")


@pytest.mark.parametrize(
    ("backup", "cluster", "notes"),
    [
        pytest.param([{30, 31}], [{30, 31}], [], id="alike"),
        pytest.param([{30, 31, 32}], [{30, 31}], [("Restore", 2)], id="the backup has more"),
        pytest.param([{30, 31, 32}, 1, 2], [{30, 31}], [], id="and its own note"),
        pytest.param([{30}], [{30, 31}, 1, 1], [], id="a backup from before an amendment"),
        pytest.param([{30, 31, 32}], [{30, 31}, 9], [], id="a rebuilt cluster has less"),
        pytest.param([{30, 31}], [{30, 31, 32}, 9], [("Late data", 2)], id="a rebuilt cluster has more"),
        pytest.param([{30, 31}, 1, 1], [{30, 31, 32}, 9], [("Late data", 2)], id="an earlier note explains nothing"),
        pytest.param([{0, 30}], [{30}], [], id="a lost page"),
        pytest.param([{0, 30, 31}], [{30}], [("Restore", 2)], id="a lost page, and more in the other"),
    ],
)
async def test_a_restore_notes_each_change_to_what_was_reported_once(tmp_path, backup, cluster, notes):
    copy = Copy(*await week_in(tmp_path, "backup", *backup), *await week_in(tmp_path, "cluster", *cluster))
    found = await copy.amendments()
    assert [(late.reason, late.before.bad) for late in found] == notes

    await save_terms(copy.target, SLO, TermsLog(late_data=tuple(found)))
    await copy.merge(mends=True)
    assert await replace(copy, held=await copy.target.list("shop")).amendments() == []
