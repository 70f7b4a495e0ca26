from decimal import Decimal
from types import SimpleNamespace

from slo_operator.api.status import Reason, Status
from slo_operator.controller.incident_step import IncidentStep
from slo_operator.controller.state import SLOState
from slo_operator.core.budget import Budget
from slo_operator.core.figures import Figures, Outcome
from slo_operator.core.incidents.burn import Burn, KnownRatios, OngoingBurn
from slo_operator.core.spans import Span
from slo_operator.core.status.derive import Facts, next_status
from slo_operator.kube.objects import Key
from tests.support.slos import DAY, HOUR, NOW, objective, spec


async def test_an_incident_that_gives_way_to_another_has_its_end_marked_with_its_cost():
    shop, recorded = objective(spec("shop")), []

    async def record(kind, key, uid, reason, message, is_warning):
        recorded.append((reason, "has spent 7%" in message))

    step = IncidentStep(SimpleNamespace(record=record), lambda _: None, 30)
    slo = SLOState(Key("shop", "checkout"), "uid", Status(), Status(), 0)
    for start, spent in ((NOW - DAY, 6), (NOW - DAY, 7), (NOW - HOUR, 1), (NOW - HOUR, 2)):
        burn = Burn(KnownRatios({HOUR: 0.1}, DAY, NOW), OngoingBurn(True, Span(start, NOW), spent, ()))
        figures = Figures(Budget(shop.target, Decimal(1)), Span(NOW - 30 * DAY, NOW), burn=burn)
        slo.incident, outcome = step.follow(slo, None, Outcome(Reason.TARGET_MISSED, "", NOW, figures))
        slo.status = next_status(slo.status, Facts(outcome, NOW, shop.spec, 1))[0]
        slo.incident = await step.announce(slo)
    assert recorded == [("IncidentStarted", False), ("IncidentEnded", True), ("IncidentStarted", False)]
