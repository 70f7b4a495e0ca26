"""The rules of a VMRule, in a real vmalert on VictoriaMetrics."""

import json
import time

import yaml

from slo_operator.demo.sandbox.server import Server, answers, fetch
from tests.support.backends import VictoriaMetrics
from tests.support.promtool import ABSENT, PAGE, render, slo
from tests.support.slos import HOUR, datasource, ratio, service
from tests.support.waiting import wait_for


class VMAlert(Server):
    def __init__(self, storage, groups):
        super().__init__()
        self._storage, self._groups = storage, groups

    def start(self):
        (self.folder / "rules.yaml").write_text(yaml.safe_dump({"groups": self._groups}))
        flags = dict.fromkeys(("datasource.url", "remoteWrite.url", "notifier.url"), self._storage.url)
        flags |= {"rule": self.folder / "rules.yaml", "httpListenAddr": self.address, "evaluationInterval": "1s"}
        flags |= {"remoteWrite.flushInterval": "200ms", "datasource.queryStep": "5m"}
        self._spawn_with_flags("vmalert", flags).wait_until(lambda: answers(f"{self.url}/health"))

    def firing(self):
        fetch(f"{self._storage.url}/internal/force_flush")
        alerts = json.loads(fetch(f"{self.url}/api/v1/alerts"))["data"]["alerts"] or []
        return {(alert["name"], alert["labels"]["slo"]): alert for alert in alerts if alert["state"] == "firing"}


async def test_a_burn_pages_missing_series_alert_and_a_healthy_service_is_quiet():
    now = int(time.time())
    span = now - 2 * HOUR, now + 600
    history = [*service("failing", 9000, 1000, *span, step=15), *service("healthy", 10_000, 0, *span, step=15)]
    slos = [slo(job, indicator=ratio(job)) for job in ("failing", "healthy")]
    slos.append(slo("gone", indicator=ratio("gone"), absentAfter="2s", scrapeInterval="1s"))
    objects = list(yaml.safe_load_all(render(*slos, flags=["-o", "vmrule"])))
    assert {(one["apiVersion"], one["kind"]) for one in objects} == {("operator.victoriametrics.com/v1beta1", "VMRule")}
    groups = [group for one in objects for group in one["spec"]["groups"]]
    with (
        VictoriaMetrics(history=history, flags=["-search.latencyOffset=0s"]) as storage,
        VMAlert(storage, groups) as vmalert,
    ):
        wait_for(lambda: {(PAGE, "failing"), (ABSENT, "gone")} <= vmalert.firing().keys(), 60)
        firing = vmalert.firing()
        assert "100.0 times" in firing[PAGE, "failing"]["annotations"]["summary"]
        assert not [name for name, slo in firing if slo == "healthy"]
        with datasource(storage.url) as alone, datasource(storage.url, rules={"statusUrl": vmalert.url}) as told:
            assert not await alone.has_ruler()
            listed = await told.rule_groups(dict, {})
            wait_for(lambda: len(recorded_ranges(storage)) == 7)
        assert {rule["health"] for group in listed for rule in group["rules"]} == {"ok"}


def recorded_ranges(storage):
    fetch(f"{storage.url}/internal/force_flush")
    answer = json.loads(
        fetch(f"{storage.url}/api/v1/query", b'query=round(slo:errors:ratio{slo="failing"}[5m],1e-9)>0')
    )
    return answer["data"]["result"]
