"""When the exported verdict silences the raw rule."""

from slo_operator.alerts.plan import Urgency
from slo_operator.times import MINUTE, Span
from tests.support import shop as shops
from tests.support.memory_cluster import KEY


class Lagging(shops.Shop):
    """Its backend stops receiving samples, while a ruler nearer to the service may still have them."""

    received_until = float("inf")

    async def ranged(self, query, first, last, step, **_):
        answer = await super().ranged(query, first, last, step)
        is_long = "[4d]" in query
        return [series for series in answer if is_long or series.points[0][0] <= self.received_until]


def test_a_backend_without_the_last_minutes_silences_nothing_however_long_absent_after_is(monkeypatch):
    shop = Lagging(monkeypatch, outage=Span(0, 1))
    shop.cluster.write_slo(shops.SPEC | {"absentAfter": "4d"})
    shop.reconcile()
    slo = shop.leadership.states.by_key[KEY]
    assert slo.verdict.decides_until(Urgency.PAGE) > shop.now
    shop.received_until = shop.now
    shop.now += 11 * MINUTE
    shop.reconcile()
    assert (slo.status.phase, slo.verdict.decides_until(Urgency.PAGE)) == ("Compliant", shop.now)
