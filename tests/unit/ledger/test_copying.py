import asyncio

import pytest

from slo_operator.budget import Tally, Target
from slo_operator.counting.bucket import EMPTY
from slo_operator.kube.objects import Key
from slo_operator.ledger.archive import ArchiveStore, open_archive
from slo_operator.ledger.copying import RESTORE, Copy
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.periods import ClosedPeriod
from slo_operator.ledger.store import save_hours
from slo_operator.times import DAY, HOUR, Span

WEEK = Span(20_000 * DAY, 20_007 * DAY)


@pytest.mark.parametrize(("hours_in_backup", "before"), [(1, []), (2, []), (3, [Tally(2, 200)])])
def test_a_restore_amends_a_closed_period_only_if_it_changes_its_counts(tmp_path, hours_in_backup, before):
    async def store_with(name, hours):
        store, ledger = ArchiveStore(open_archive(tmp_path.as_uri()), name), Ledger()
        for hour in WEEK.split(HOUR)[:hours]:
            ledger.put(hour, EMPTY._replace(tally=Tally(1, 100), covered=HOUR))
        ledger.close(ClosedPeriod(WEEK, "week", "UTC", Target.of(99), (), WEEK.end + HOUR))
        await save_hours(store, Key("shop", "checkout"), "abc", ledger, [WEEK], ())
        return store, await store.list("shop")

    async def story():
        copy = Copy(*await store_with("backup", hours_in_backup), *await store_with("cluster", 2))
        return await copy.amendments(RESTORE)

    assert [late.before for late in asyncio.run(story())] == before
