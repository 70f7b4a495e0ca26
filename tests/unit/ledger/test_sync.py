from unittest.mock import AsyncMock

import pytest

from slo_operator.budget import Tally
from slo_operator.counting.bucket import Bucket
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import PAGE, encode_pages
from slo_operator.ledger.past import GRACE
from slo_operator.ledger.store import Page
from slo_operator.ledger.sync import LedgerSync
from slo_operator.times import Span
from tests.support.memory_cluster import KEY

HOUR = 3600


def ledger(hours):
    """One character an hour: a digit is its errors, and a dot has no data."""
    made = Ledger()
    for index, mark in enumerate(hours, start=1):
        bucket = Bucket(Tally(), 0, False, {}) if mark == "." else Bucket(Tally(int(mark), 10), HOUR, True, {})
        made.put(Span(index * HOUR, (index + 1) * HOUR), bucket)
    return made


@pytest.mark.parametrize(
    ("previous", "own", "seams"),
    [("555..", "", [4]), ("55555", "..111", [3]), ("55555", "11111", []), (".....", "", [])],
)
async def test_history_continues_only_where_the_old_indicator_has_data_and_the_new_has_none_stored(
    previous, own, seams
):
    ledgers, span = {"old": ledger(previous), "new": ledger(own)}, Span(0, PAGE)
    pages = [
        Page(KEY, key, span, format=1, payload=text) for key in ledgers for _, text in encode_pages(ledgers[key], span)
    ]
    sync = LedgerSync(KEY, "new")
    await sync.continue_from_earlier(AsyncMock(**{"list.return_value": pages}), ["new", "old"], ())
    assert sync.ledger.indicator_changes == [hour * HOUR for hour in seams]
    assert sync.ledger.span.end == max(sync.ledger.indicator_changes, default=0)


async def test_the_first_hour_after_a_restart_is_saved_at_the_slos_own_turn():
    span, delay = Span(0, PAGE), 120
    pages = [Page(KEY, "own", span, "1", 1, text) for _, text in encode_pages(ledger("11"), span)]
    sync = LedgerSync(KEY, "own")
    await sync.load(AsyncMock(**{"list.return_value": pages}), 1)
    sync.ledger.absorb(ledger("111"), span)
    closed = 4 * HOUR + GRACE
    assert [sync.is_save_due(closed + after, delay, is_reading=False) for after in (0, delay - 1, delay)] == [0, 0, 1]
