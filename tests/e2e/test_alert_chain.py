"""From a failing service to its team's webhook, on real servers."""

from contextlib import contextmanager

from slo_operator.demo.sandbox import Alertmanager, Prometheus
from slo_operator.demo.service import SampleService
from tests.support.receiver import receiver
from tests.support.slos import condition, ratio, spec
from tests.support.stage import staged
from tests.support.waiting import wait_for


@contextmanager
def webhooks():
    """Yield a URL, and the latest notification of each alert by receiver and name."""
    latest = {}

    def note(team, notification):
        latest.update({(team, alert["labels"]["alertname"]): alert for alert in notification["alerts"]})

    with receiver(note) as url:
        yield url, latest


def routing(url):
    route = {"receiver": "others", "group_by": ["alertname"], "group_wait": "0s", "group_interval": "1s"}
    return {
        "route": route | {"routes": [{"matchers": ['team="payments"'], "receiver": "payments"}]},
        "receivers": [{"name": team, "webhook_configs": [{"url": f"{url}/{team}"}]} for team in ("others", "payments")],
    }


def test_a_failure_pages_its_team_with_or_without_the_operator_and_then_resolves(cluster, tmp_path):
    flags = ("--rules", "directory", "--rules-dir", tmp_path, "--scrape-interval", "1s")
    with (
        webhooks() as (url, delivered),
        SampleService() as shop,
        Alertmanager(routing(url)) as alertmanager,
        Prometheus(
            targets={"checkout": shop.address},
            alertmanager=alertmanager.address,
            rules_dir=tmp_path,
            flags=["--rules.alert.resend-delay=5s"],
        ) as prometheus,
        staged(cluster, prometheus.url, *flags) as stage,
    ):

        def is_delivered(name, status):
            return delivered.get(("payments", name), {}).get("status") == status

        def firing(name):
            return prometheus.query(f'ALERTS{{alertname="{name}",alertstate="firing"}}')

        prometheus.set_targets({"checkout": shop.address, "slo-operator": stage.operator.address})
        alerting = {"labels": {"team": "payments"}, "annotations": {"pace": "{{ if gt $value 6.0 }}fast{{ end }}"}}
        indicator = ratio("checkout", "http_requests_total")
        stage.apply(
            "checkout", spec("", target=99, window="1m", service="shop", indicator=indicator, alerting=alerting)
        )
        stage.reaches("checkout", "Compliant", "Loaded")
        assert stage.ledgers("checkout")
        assert delivered == {}

        stage.operator.kill()
        shop.break_(1)
        wait_for(lambda: is_delivered("SLOErrorBudgetBurn", "firing"))
        page = delivered["payments", "SLOErrorBudgetBurn"]
        identity = {
            "slo_namespace": stage.namespace,
            "slo": "checkout",
            "namespace": stage.namespace,
            "service": "shop",
        }
        assert (identity | {"severity": "critical", "urgency": "page"}).items() <= page["labels"].items()
        assert page["annotations"]["pace"] == "fast"

        stage.operator.start()
        wait_for(lambda: is_delivered("SLOViolated", "firing"))
        began = delivered["payments", "SLOViolated"]["startsAt"]
        shop.mend()
        with stage.backend.answer(status=503):
            stage.reaches("checkout", "Error")
            stage.operator.kill()
            wait_for(lambda: not prometheus.query("slo_violation_open"))
            stage.operator.start()
            wait_for(lambda: prometheus.query('slo_phase{phase="Error"} == 1'))
        assert firing("SLOViolated")
        assert (is_delivered("SLOViolated", "firing"), delivered["payments", "SLOViolated"]["startsAt"]) == (
            True,
            began,
        )

        wait_for(lambda: is_delivered("SLOErrorBudgetBurn", "resolved"))
        stage.patch("checkout", {"spec": {"target": 10}})
        assert condition(stage.reaches("checkout", "Compliant", timeout=60))["status"] == "True"
        wait_for(lambda: is_delivered("SLOViolated", "resolved"))
        assert {receiver for receiver, _ in delivered} == {"payments"}
