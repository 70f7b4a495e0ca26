"""Pages through the operator's own faults, with a real Prometheus and Alertmanager."""

import json
import signal
import time
from contextlib import ExitStack
from http import HTTPStatus

from slo_operator.demo.sandbox import Alertmanager, Prometheus
from slo_operator.demo.service import serving
from tests.support.operator import Operator
from tests.support.promtool import PAGE
from tests.support.receiver import receiver
from tests.support.slos import condition, counter, spec
from tests.support.stage import staged
from tests.support.waiting import wait_for

JOBS = ("down", "remote", "glitch", "in-failover", "in-stop")
ALERTING = {"page": {"windows": [{"long": "5m", "short": "2m", "burnRate": 5}]}, "ticket": {"enabled": False}}
RATE, AGE = 100, 3600


class Services:
    """Each has served an hour of good requests, and had 10,000 errors long ago."""

    def __init__(self):
        self.born, self.broken_at, self.is_glitching = int(time.time()) - AGE, {}, False

    def history(self):
        for job in JOBS:
            series = f'requests_total{{job="{job}",instance="a",route="/pay",code="%d"}}'
            yield counter(series % 200, 60 * RATE, self.born, self.born + AGE - 10, step=10)
            yield counter(series % 500, 0, self.born, self.born + AGE - 10, step=10, first=10_000)

    def answer(self, *_):
        now, lines = time.time(), []
        for job in JOBS:
            broken_at = self.broken_at.get(job, now)
            old_errors = 0 if job == "glitch" and self.is_glitching else 10_000
            counts = {200: RATE * (broken_at - self.born), 500: old_errors + RATE * (now - broken_at)}
            labels = f'job="{job}",instance="a",route="/pay"'
            lines += [f'requests_total{{{labels},code="{code}"}} {int(count)}\n' for code, count in counts.items()]
        self.is_glitching = False
        return HTTPStatus.OK, "".join(lines).encode()


def test_a_page_is_sent_once_through_every_fault_of_the_operator_and_a_glitch_never(cluster, tmp_path):
    services, notified, burning_on_arrival = Services(), [], {}

    def note(_, notification):
        for alert in notification["alerts"]:
            if alert["labels"]["alertname"] == PAGE:
                name = alert["labels"]["slo"]
                burning_on_arrival.setdefault(name, condition(stage.get(name), "Burning")["status"])
                notified.append((name, alert["status"]))

    def pages(name):
        services.broken_at[name] = time.time()
        wait_for(lambda: (name, "firing") in notified, 45, f"{name} to page")

    def has_a_verdict_from(pod, after):
        until = f'slo_verdict_until_timestamp_seconds{{instance="{pod.address}"}}'
        return wait_for(lambda: prometheus.query(f"count({until} > {after + 22}) == {2 * len(JOBS)}"), 45, "verdicts")

    with ExitStack() as stack:
        start, rules = stack.enter_context, tmp_path / "rules"
        hook = {"name": "all", "webhook_configs": [{"url": start(receiver(note))}]}
        route = {"receiver": "all", "group_by": ["..."], "group_wait": "0s", "group_interval": "1s"}
        alertmanager = start(Alertmanager({"route": route, "receivers": [hook]}))
        targets = {"services": start(serving(services.answer))}
        prometheus = start(
            Prometheus(
                targets=targets,
                history=services.history(),
                alertmanager=alertmanager.address,
                rules_dir=rules,
                # An alert lasts for four of these. It must outlast a reload, after which none is sent for five seconds.
                flags=["--rules.alert.resend-delay=10s"],
            )
        )
        (config := tmp_path / "config.json").write_text(json.dumps({"datasources": {"far": {"url": prometheus.url}}}))
        flags = ["--config", config, "--rules", "directory", "--rules-dir", rules, "--scrape-interval", "1s"]
        flags += ["--leader-elect", "--lease-namespace", "default"]
        stage = start(staged(cluster, prometheus.url, *flags))
        for job in JOBS:
            source = {"datasource": "far"} if job == "remote" else {}
            stage.apply(job, spec(job, window="1h", alerting=ALERTING, **source))
        stage.reaches("down", "Compliant")
        first, second = stage.operator, start(Operator(cluster, stage.backend.url, stage.namespace, *flags))
        prometheus.set_targets(targets | {"first": first.address, "second": second.address})
        has_a_verdict_from(first, time.time())
        wait_for(
            lambda: "They see" in condition(stage.get("remote"), "AlertsLoaded")["message"] and prometheus.can_notify(),
            45,
        )

        services.is_glitching, services.broken_at["remote"] = True, time.time()
        pages("down")
        wait_for(lambda: ("remote", "firing") in notified)
        assert burning_on_arrival == {"down": "True", "remote": "True"}
        assert prometheus.query('slo:errors:ratio{slo="glitch",slo_range="2m"} > 0.005'), "the raw rule would page"

        first.kill()
        pages("in-failover")
        has_a_verdict_from(second, time.time())

        second.terminate()
        first.start()
        has_a_verdict_from(first, time.time())

        with stage.backend.answer(status=503):
            stage.reaches("down", "Error")
        stage.annotate("down", "reconcile", "now")
        has_a_verdict_from(first, time.time())
        assert ("glitch", "firing") not in notified

        # With no verdict, the raw rule would be right to take the glitch for errors.
        stage.delete("glitch")
        wait_for(lambda: not prometheus.query('slo:errors:ratio{slo="glitch"}'))
        first.signal(signal.SIGSTOP)
        stack.callback(first.kill)
        pages("in-stop")
        assert not prometheus.query('slo:verdict_until:timestamp_seconds{slo="in-stop"} > time()')
        firing = prometheus.query(f'ALERTS{{alertname="{PAGE}",alertstate="firing"}}')
        assert len(firing) == len(JOBS) - 1
        assert sorted(notified) == sorted((job, "firing") for job in JOBS if job != "glitch")
