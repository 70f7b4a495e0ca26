"""InClosedPeriod of a window that is filed on 2 December, through whole reconciles."""

import asyncio

import pytest

from slo_operator.api import names
from slo_operator.controller.maintenance import MaintenanceReporter
from slo_operator.kube.objects import Key
from slo_operator.settings import Settings
from slo_operator.times import DAY, HOUR, format_time
from tests.support.shop import OUTAGE, SIDES, SPEC, Shop
from tests.support.stored import stored


@pytest.fixture
def shop(monkeypatch):
    return Shop(monkeypatch)


def file_window(shop, start=OUTAGE.start):
    spec = {"selector": {}, "start": format_time(start), "end": format_time(start + HOUR // 2)}
    shop.cluster.cache.windows.on_event(None, stored(names.MAINTENANCE_WINDOW, "db", spec=spec))


def in_closed_period(shop):
    cache, key = shop.cluster.cache, Key("shop", "db")
    reporter = MaintenanceReporter(Settings({}), shop.cluster, cache, shop.leadership.states)
    asyncio.run(reporter.count())
    status = reporter._status_of(key, cache.windows.objects[key])
    assert status.selected == 1
    return next(condition.status for condition in status.conditions if condition.type == "InClosedPeriod")


@pytest.mark.parametrize(("start", "truth"), [(OUTAGE.start, "Unknown"), (OUTAGE.start + 9 * DAY, "False")])
def test_a_suspended_slos_ledger_is_not_taken_to_have_counted_a_past_window(shop, start, truth):
    shop.cluster.write_slo(SPEC | {"suspend": True})
    shop.restart()
    file_window(shop, start)
    assert in_closed_period(shop) == truth


def test_a_new_indicator_does_not_make_a_late_window_look_counted_until_it_is_amended(shop):
    file_window(shop)
    assert in_closed_period(shop) == "True"
    shop.cluster.write_slo(SPEC | {"indicator": {"expression": SIDES | {"errors": SIDES["errors"] + "*1"}}})
    shop.reconcile()
    assert (shop.november["exclusions"], in_closed_period(shop)) == ([], "Unknown")
    shop.file_maintenance(OUTAGE)
    shop.amend("2025-11: Agreed")
    assert (shop.november["attainment"], in_closed_period(shop)) == ("Met", "False")
