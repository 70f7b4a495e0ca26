"""Native histograms, in a real Prometheus."""

import time

from slo_operator.demo.sandbox import Prometheus
from tests.support.native_histograms import send, series
from tests.support.promtool import PAGE, render, slo
from tests.support.slos import spec, status_of
from tests.support.waiting import wait_for


async def test_two_minutes_of_slow_answers_are_counted_and_page_for_their_group_alone():
    indicator = {"latency": {"histogram": "duration_seconds", "threshold": "1s", "native": True}}
    with Prometheus(remote_write=True, native_histograms=True) as prometheus:
        now = int(time.time())
        send(prometheus, series(b"/pay", now, 2) + series(b"/", now, 0))
        (prometheus.rules_dir / "rules.yaml").write_text(render(slo(indicator=indicator, groupBy=["route"])))
        prometheus.reload()
        alerts = wait_for(lambda: prometheus.query("ALERTS"))
        (calm,) = prometheus.query('slo:errors:ratio{slo_range="5m",route="/"}')
        status = await status_of(
            prometheus.url, spec("", window="6h", indicator=indicator, groupBy=["route"]), now + 15
        )
    assert (status["events"], status["violatedGroups"]) == ({"bad": 1200, "total": 2 * 61 * 600}, 1)
    assert [(alert["metric"]["alertname"], alert["metric"]["route"]) for alert in alerts] == [(PAGE, "/pay")]
    assert calm["value"][1] == "0"
