"""One route of a 30-day SLO breaks, and kubectl, the API, the page, the report and explain tell the same story."""

import json
import os
import re
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from slo_operator.demo.sandbox import Prometheus
from slo_operator.demo.sandbox.server import fetch
from slo_operator.times import parse_time
from tests.support.faulty_api_server import FaultyApiServer
from tests.support.operator import Operator
from tests.support.pages import assert_sound
from tests.support.slos import DAY, HOUR, counter, spec
from tests.support.stage import new_namespace
from tests.support.waiting import wait_for

BROKEN = "/pay<b>"
# The grid and the text are grey, and the fill under the line is faint.
PIXELS_OF_THE_LINE = """canvas => {
    const rgba = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    return rgba.filter((red, at) => at % 4 === 0 && rgba[at + 3] > 200 && red > rgba[at + 1] + 50).length;
}"""


@pytest.fixture(scope="module")
def outage(browser, cluster, kube):
    """For ten minutes until two ago. /search was worse last week. The counts stand still from then on."""
    now = int(time.time()) // 60 * 60
    began, ended = now - 720, now - 120

    def failing(route, moment):
        if route == BROKEN and began < moment <= ended:
            return 800
        return 900 if route == "/search" and 0 <= now - 7 * DAY - moment < 1800 else 0

    history = []
    for route in (BROKEN, "/search", "/cart"):
        for code, rate in (("500", failing), ("200", lambda *at: 1000 * (at[1] <= ended) - failing(*at))):
            name = f'requests_total{{job="shop",route="{route}",code="{code}"}}'
            history.append(
                counter(name, lambda at, rate=rate, route=route: rate(route, at), now - 31 * DAY, now + HOUR)
            )
    namespace = new_namespace(kube)
    with (
        Prometheus(history=history) as prometheus,
        Operator(cluster, prometheus.url, namespace, "--ui", "--rules", "none") as operator,
    ):
        kube.apply_slo("checkout", namespace, spec("shop", groupBy=["route"]))
        kube.apply_slo("a-calm-one", namespace, {"target": 99, "metricQuery": "vector(0.9)"})
        wait_for(lambda: kube.get("slo", "checkout", namespace)["status"].get("incident", {}).get("causes"), 90)
        yield prometheus, operator, namespace, began


def command(cluster, *arguments):
    env = os.environ | {"KUBECONFIG": str(cluster.kubeconfig)}
    done = subprocess.run([sys.executable, "-m", "slo_operator", *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_kubectl_the_api_the_report_and_explain_agree(cluster, kube, outage):
    prometheus, operator, namespace, began = outage
    slo = json.loads(cluster.kubectl("get", "slo", "checkout", "-n", namespace, "-o", "json"))
    status, incident = slo["status"], slo["status"]["incident"]
    assert re.search(r"checkout .* Compliant +\S+ +True", cluster.kubectl("get", "slo", "-n", namespace))
    assert incident["causes"] == [{"labels": {"route": BROKEN}, "share": 100, "trafficShare": 33.3}]
    assert abs(parse_time(incident["since"]) - began) <= 120
    assert incident["spent"] == pytest.approx(100 * 8000 / (0.001 * status["events"]["total"]), abs=0.01)
    assert (
        f"route={BROKEN}"
        in wait_for(lambda: [e for e in kube.events(slo) if e["reason"] == "IncidentStarted"])[0]["message"]
    )

    api = f"{operator.url}/api/v1/slos/{namespace}/checkout"
    assert json.loads(fetch(api))["status"]["incident"] == incident
    hours = json.loads(fetch(f"{api}/history"))["hours"]
    assert sum(hour["bad"] for hour in hours) == status["events"]["bad"] == 8000 + 27_000

    report = command(cluster, "report", "-n", namespace, "--from", status["window"]["start"], "-o", "json")
    reported = next(item["status"] for item in json.loads(report)["items"] if item["metadata"]["name"] == "checkout")
    assert [reported[field] for field in ("incident", "events", "currentSLI")] == [
        incident,
        status["events"],
        status["currentSLI"],
    ]

    explained = command(
        cluster, "explain", "slo/checkout", "-n", namespace, "--prometheus-url", prometheus.url, "-o", "json"
    )
    last_week, today = json.loads(explained)["items"][0]["explanation"]["incidents"]
    assert (last_week["causes"][0]["labels"], today["causes"]) == ({"route": "/search"}, incident["causes"])
    assert today["spent"] == pytest.approx(incident["spent"], abs=0.05)


def assert_shows_the_outage(page, url, status):
    page.goto(url)
    expect(page.locator("tbody tr").first).to_contain_text(re.compile(f"checkout.*route={BROKEN}.*Burning fast", re.S))
    assert_sound(page, url)
    page.get_by_role("link", name="checkout").click()
    card = page.get_by_role("region", name="Incident")
    expect(card).to_contain_text(f"{status['incident']['spent']}%")
    expect(card.locator("tbody td")).to_have_text([f"route={BROKEN}", "100%", "33.3%"])
    expect(page.get_by_text(f"{status['errorBudget']['remaining']}%").first).to_be_visible()
    groups, hours = (
        page.locator("section", has=page.get_by_role("heading", name=name)) for name in ("Groups", "Worst hours")
    )
    expect(groups.locator("tbody td").first).to_have_text(f"route={BROKEN}")
    assert sum(float(cell.replace(",", "")) for cell in hours.locator("td:nth-child(2)").all_inner_texts()) == 35_000
    page.wait_for_load_state()
    budget = page.evaluate("Chart.getChart('budget').data.datasets[0].data")
    assert budget[-1]["y"] == pytest.approx(status["errorBudget"]["remaining"], abs=0.02)
    assert parse_time(status["lastEvaluationTime"]) <= budget[-1]["x"] / 1000 <= time.time()
    assert min(page.locator(chart).evaluate(PIXELS_OF_THE_LINE) for chart in ("#budget", "#burn")) > 100
    page.locator("#burn").hover()
    wait_for(lambda: page.evaluate("Chart.getChart('burn').tooltip.body?.[0].lines[0]") == "0x")
    assert_sound(page, url)


def test_the_page_shows_the_same(kube, outage, page):
    _, operator, namespace, _ = outage
    assert_shows_the_outage(page, operator.url, kube.get("slo", "checkout", namespace)["status"])


def test_a_standby_shows_the_same_and_its_cache_while_the_api_server_hangs(cluster, kube, outage, browser, tmp_path):
    prometheus, _, namespace, _ = outage
    lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": "held"}}
    kube.apply(lease | {"spec": {"holderIdentity": "another", "leaseDurationSeconds": 3600}}, namespace)
    flags = "--ui", "--rules", "none", "--leader-elect", "--lease-name", "held", "--lease-namespace", namespace
    with (
        FaultyApiServer(cluster, tmp_path) as proxy,
        Operator(cluster, prometheus.url, namespace, *flags, kubeconfig=proxy.kubeconfig) as standby,
        browser.new_page() as page,
    ):
        page.complaints, page.requested = [], []
        wait_for(lambda: b"data-points" in fetch(f"{standby.url}/slos/{namespace}/checkout"))
        assert_shows_the_outage(page, standby.url, kube.get("slo", "checkout", namespace)["status"])
        with proxy.hanging():
            wait_for(lambda: b"API server does not answer" in fetch(standby.url))
            page.goto(f"{standby.url}/slos/{namespace}/checkout", timeout=10_000)
            expect(page.get_by_text("This is the cached state")).to_be_visible()
            expect(page.get_by_role("region", name="Incident")).to_be_visible()
            assert json.loads(fetch(f"{standby.url}/api/v1/gate"))["verdict"] == "Unknown"
