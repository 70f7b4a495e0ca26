import json
from urllib.request import ProxyHandler, Request, build_opener

import yaml

from slo_operator.demo.sandbox import Alertmanager
from slo_operator.demo.sandbox.server import fetch
from tests.support.promtool import PAGE, TICKET, firings, render, requests, slo
from tests.support.waiting import wait_for
from tools.generate import ROOT


def test_the_example_routes_by_team_and_severity_and_a_page_silences_only_its_own_ticket():
    config = yaml.safe_load((ROOT / "examples/alertmanager/alertmanager.yaml").read_text())
    # Nothing may be sent to the example's addresses.
    config["receivers"] = [{"name": receiver["name"]} for receiver in config["receivers"]]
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
        headers = {"Content-Type": "application/json"}
        post = Request(f"{alertmanager.url}/api/v2/alerts", json.dumps(alerts).encode(), headers)
        build_opener(ProxyHandler({})).open(post).close()
        active = [alert for alert in wait_for(listed) if alert["status"]["state"] == "active"]
    assert {
        (*(alert["labels"][name] for name in ("slo_namespace", "slo", "alertname")), alert["receivers"][0]["name"])
        for alert in active
    } == {
        ("shop", "api", PAGE, "payments-pager"),
        ("staging", "api", TICKET, "payments-tickets"),
        ("shop", "orphan", PAGE, "platform-pager"),
    }
