import time
from dataclasses import replace
from decimal import Decimal
from types import SimpleNamespace

from slo_operator.alerts.thresholds import thresholds_of
from slo_operator.api.status import Reason, Status
from slo_operator.budget import Budget
from slo_operator.controller import incidents as incident_step
from slo_operator.controller.incidents import IncidentStep
from slo_operator.controller.state import SLOState
from slo_operator.figures import Burn, Outcome
from slo_operator.kube.objects import Key
from slo_operator.ledger.past import Past
from slo_operator.problems import NoFigures
from slo_operator.status import Facts, next_status
from slo_operator.times import Span
from tests.support.slos import DAY, HOUR, NOW, figures, objective, spec


async def test_an_incident_that_gives_way_to_another_has_its_end_marked_with_its_cost():
    shop, recorded = objective(spec("shop")), []

    async def record(kind, key, uid, reason, message, is_warning):
        recorded.append((reason, "has spent 7%" in message))

    step = IncidentStep(SimpleNamespace(by_key={}), SimpleNamespace(record=record), lambda _: None)
    slo = SLOState(Key("shop", "checkout"), "uid", Status(), Status(), 0)
    for start, spent in ((NOW - DAY, 6), (NOW - DAY, 7), (NOW - HOUR, 1), (NOW - HOUR, 2)):
        burn = Burn(True, Span(start, NOW), spent, [])
        found = figures(
            Budget(shop.target, Decimal(1)), Span(NOW - 30 * DAY, NOW), past=Past.of_ratios({HOUR: 0.1}, NOW)
        )
        slo.incident, outcome = await step.follow(
            slo, None, Outcome(Reason.TARGET_MISSED, "", NOW, found, burning=burn)
        )
        slo.status = next_status(slo.status, Facts(outcome, NOW, shop.spec, 1))[0]
        slo.incident = await step.announce(slo)
    assert recorded == [("IncidentStarted", False), ("IncidentEnded", True), ("IncidentStarted", False)]


async def test_a_failed_search_is_soon_tried_again_however_old_the_burn_and_then_less_often(monkeypatch):
    async def fails(*_):
        raise NoFigures("The backend has no series with its bad events.")

    monkeypatch.setattr(incident_step, "causes_of_burn", fails)
    monkeypatch.setattr(incident_step.ChangeSearch, "changes", fails)
    shop, pauses = objective(spec("shop")), []
    accepted = SimpleNamespace(
        objective=shop, datasource=SimpleNamespace(name="default", now=lambda: NOW), thresholds=thresholds_of(shop, 30)
    )
    burn = Burn(True, Span(NOW - 120, NOW), 1)
    outcome = Outcome(
        Reason.TARGET_MISSED, "", NOW, figures(Budget(shop.target, Decimal(1)), Span(0, NOW)), burning=burn
    )
    step, slo = (
        IncidentStep(SimpleNamespace(by_key={}), None, lambda _: None),
        SLOState(Key("shop", "checkout"), "uid", Status(), Status(), 0),
    )
    for _ in range(5):
        slo.incident = (await step.follow(slo, accepted, outcome))[0]
        if slo.incident.search:
            await slo.incident.search
            slo.incident = (await step.follow(slo, accepted, outcome))[0]
        pauses.append(round(slo.incident.search_at - time.monotonic()))
        slo.incident = replace(slo.incident, search_at=0)
    assert pauses == [5, 10, 20, 30, 30]
