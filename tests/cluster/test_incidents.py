"""Incidents in the running operator: their Events, a restart, and many at once."""

from tests.support.slos import condition, spec
from tests.support.waiting import wait_for

BURNING = spec("failing", window="1d", target=99.99)


def incident_events(stage, name):
    return [event for event in stage.kube.events(stage.get(name)) if event["reason"].startswith("Incident")]


def test_the_start_and_the_end_are_each_marked_once_across_a_restart_and_an_outage(stage):
    stage.apply("shop", BURNING)
    (started,) = wait_for(lambda: incident_events(stage, "shop"))
    assert (started["type"], "No label stands out" in started["message"]) == ("Warning", True)
    incident = stage.get("shop")["status"]["incident"]
    stage.operator.kill()
    stage.operator.start()
    with stage.backend.answer("failing", status=422):
        slo = stage.reaches("shop", "Error")
        assert (condition(slo, "Burning")["status"], "incident" in slo["status"]) == ("Unknown", False)
    assert stage.reaches("shop", "Violated", "FastBurn")["status"]["incident"]["since"] == incident["since"]
    stage.patch("shop", {"spec": {"target": 90}})
    assert "incident" not in stage.reaches("shop", "Compliant", "NotBurning")["status"]
    _, ended = wait_for(lambda: len(found := incident_events(stage, "shop")) > 1 and found)
    assert (ended["reason"], f"since {incident['since']} has spent" in ended["message"]) == ("IncidentEnded", True)


def test_causes_are_looked_for_one_slo_at_a_time_and_hold_up_no_evaluation(stage):
    names = [f"slo-{number}" for number in range(20)]
    with stage.backend.hang("count(last_over_time") as search:
        for name in names:
            stage.apply(name, BURNING | {"evaluationInterval": "5s"})
        for name in names:
            assert "causes" not in stage.reaches(name, "Violated", "FastBurn")["status"]["incident"]
        assert search.hits == 1
    wait_for(lambda: all(stage.get(name)["status"]["incident"].get("causes") == [] for name in names))
