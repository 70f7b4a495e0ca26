import json
from urllib.request import ProxyHandler, Request, build_opener

import yaml

from slo_operator.demo.sandbox import Alertmanager
from slo_operator.demo.sandbox.server import fetch
from tests.support.promtool import PAGE, TICKET, firings, render, requests, slo
from tests.support.receiver import receiver
from tests.support.waiting import wait_for
from tools.generate import ROOT


def post(alertmanager, alerts):
    request = Request(
        f"{alertmanager.url}/api/v2/alerts", json.dumps(alerts).encode(), {"Content-Type": "application/json"}
    )
    build_opener(ProxyHandler({})).open(request).close()


def test_one_fault_is_one_message_for_each_team_and_a_team_that_is_only_downstream_is_told():
    def page(team, name, **annotations):
        labels = {"alertname": PAGE, "severity": "critical", "urgency": "page", "team": team, "slo": name}
        return {"labels": labels, "annotations": {"summary": name, "description": "The cause is /pay."} | annotations}

    sent = []
    with receiver(lambda path, body: sent.append((path, body))) as url:
        text = (ROOT / "examples/alertmanager/alertmanager.yaml").read_text()
        config = text.replace("https://hooks.example.com", url).replace("group_wait: 30s", "group_wait: 1s")
        with Alertmanager(config) as alertmanager:
            upstream = {"upstream": "pay/api"}
            post(
                alertmanager,
                [page("payments", "api"), page("payments", "refunds", **upstream), page("shop", "cart", **upstream)],
            )
            wait_for(lambda: len(sent) >= 4)
    assert sorted((path, len(body["alerts"])) for path, body in sent if path != "slack") == [
        ("payments-pager", 2),
        ("platform-pager", 1),
    ]
    said = {body["channel"]: body["attachments"][0]["text"] for path, body in sent if path == "slack"}
    assert (said["#payments"].count("The cause is /pay."), "downstream" in said["#payments"]) == (2, False)
    assert said["#shop"].startswith("You are downstream: the fault seems to be in pay/api.\ncart. The cause is /pay.")


def test_the_example_routes_by_team_and_severity_and_a_page_silences_only_its_own_ticket():
    config = yaml.safe_load((ROOT / "examples/alertmanager/alertmanager.yaml").read_text())
    # Nothing may be sent to the example's addresses.
    config["receivers"] = [{"name": one["name"]} for one in config["receivers"]]
    team = {"labels": {"team": "payments"}}
    rules = render(
        slo(window="1h", alerting=team),
        slo(namespace="staging", window="1h", alerting={**team, "page": {"enabled": False}}),
        slo("orphan", window="1h"),
    )
    alerts = [{"labels": firing.labels} for firing in firings(rules, requests((10, 1)))]

    def listed():
        found = json.loads(fetch(f"{alertmanager.url}/api/v2/alerts"))
        return sum(alert["status"]["state"] == "suppressed" for alert in found) >= 2 and found

    with Alertmanager(config) as alertmanager:
        post(alertmanager, alerts)
        active = [alert for alert in wait_for(listed) if alert["status"]["state"] == "active"]
    assert {
        (*(alert["labels"][name] for name in ("slo_namespace", "slo", "alertname")), alert["receivers"][0]["name"])
        for alert in active
    } == {
        ("shop", "api", PAGE, "payments-pager"),
        ("staging", "api", TICKET, "payments-tickets"),
        ("shop", "orphan", PAGE, "platform-pager"),
    }
