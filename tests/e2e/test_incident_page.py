"""A bad deploy of one service takes another with it: the status, and the page of somebody who was just woken."""

import json
import random
import re
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from slo_operator.demo.sandbox import Prometheus
from slo_operator.times import parse_time
from tests.e2e.test_dashboards import BOARDS, filled
from tests.support.cluster_simulator import SIGNS, Workload, joined
from tests.support.operator import Operator
from tests.support.pages import assert_sound
from tests.support.slos import HOUR
from tests.support.stage import new_namespace
from tests.support.waiting import wait_for

ZONE = "Asia/Kathmandu"
LONG_NAME = "checkout-availability-of-the-european-storefront-for-signed-in-customers"
CUT_OFF = """() => [...document.querySelectorAll("main *:not(option)")].filter((node) =>
  node.getBoundingClientRect().right > innerWidth || (node.matches(".scroll") && node.scrollWidth > node.clientWidth)
).map((node) => node.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def shop(browser, cluster, kube):
    now, namespace = int(time.time()), new_namespace(kube)
    payments, checkout = (
        Workload(name, SIGNS[0], random.Random(name), now - 7 * HOUR, now + HOUR) for name in ("payments", "checkout")
    )
    payments.faults.append((now - 580, now + HOUR, 0.4, payments.deploy(now - 600, pause=HOUR)))
    checkout.faults.append((now - 560, now + HOUR, 0.1, None))
    history = [series for own in (payments, checkout) for series in (*own.own_series(), *own.kubernetes_series())]
    with Prometheus(history=joined(history)) as prometheus:
        flags = "--ui", "--rules", "directory", "--rules-dir", prometheus.rules_dir
        with Operator(cluster, prometheus.url, None, *flags, "--selector", f"suite={namespace}") as operator:
            operator.home, labels = namespace, {"suite": namespace}
            operator.apply = lambda name, own, to=namespace, **spec: kube.apply_slo(
                name, to, own.manifest["spec"] | spec, labels=labels
            )
            operator.payments = payments
            # The one downstream comes first and has a long interval, so it must be woken.
            operator.apply(LONG_NAME, checkout, dependsOn=[{"name": "payments"}], evaluationInterval="10m")
            wait_for(lambda: incident_of(kube, operator, LONG_NAME).get("changes") == [])
            assert "upstream" not in incident_of(kube, operator, LONG_NAME)
            operator.apply("payments", payments, timeZone=ZONE)
            wait_for(lambda: incident_of(kube, operator, LONG_NAME).get("changes"), 20)
            yield operator


def incident_of(kube, shop, name):
    return kube.get("slo", name, shop.home).get("status", {}).get("incident", {})


def test_the_status_and_the_dashboard_name_the_deploy_and_the_slo_upstream(shop, kube):
    own, downstream = incident_of(kube, shop, "payments"), incident_of(kube, shop, LONG_NAME)
    assert [(c["kind"], c["name"], c["from"], c["to"]) for c in own["changes"]] == [
        ("Deployment", "payments", "payments:1.1", "payments:1.2")
    ]
    assert (own["upstream"], downstream["changes"]) == ([], own["changes"])
    assert downstream["upstream"] == [{"namespace": shop.home, "name": "payments", "since": own["since"]}]
    (marks,) = BOARDS["slo"]["annotations"]["list"]
    query = filled(marks["expr"], namespace=shop.home, slo="payments", __interval="1m")
    # A Prometheus whose history runs on into the future takes no scrape.
    (info,) = shop.metrics().select("slo_incident_info", slo="payments")
    labels = ",".join(f"{name}={json.dumps(value)}" for name, value in info.labels.items())
    with Prometheus(history=[(f"{info.name}{{{labels}}}", [time.time()], [info.value])]) as prometheus:
        (mark,) = prometheus.query(query)
    assert "payments:1.2" in mark["metric"]["change"]


@pytest.mark.parametrize("width", [320, 390])
def test_a_phone_shows_the_badge_on_the_first_screen_and_cuts_nothing_off(shop, browser, width):
    with browser.new_page(viewport={"width": width, "height": 568}) as page:
        for path in ("", f"slos/{shop.home}/payments", f"slos/{shop.home}/{LONG_NAME}"):
            page.goto(f"{shop.url}/{path}")
            expect(page.locator(".badge", has_text="Burning").first).to_be_in_viewport(ratio=1)
            assert page.evaluate(CUT_OFF) == []


def test_all_times_of_a_page_are_in_the_zone_that_it_names(shop, kube, page):
    page.goto(f"{shop.url}/slos/{shop.home}/payments")
    since = datetime.fromtimestamp(parse_time(incident_of(kube, shop, "payments")["since"]), ZoneInfo(ZONE))
    expect(page.get_by_role("heading", name="Burning since")).to_contain_text(f"{since:%H:%M}")
    text = page.locator("main").inner_text()
    assert (ZONE in text, re.findall(r"UTC|\d\dZ", text)) == (True, [])
    assert_sound(page, shop.url)


def test_a_refresh_keeps_the_focus_the_selection_and_the_scroll(shop, page):
    page.clock.install()
    page.goto(f"{shop.url}/slos/{shop.home}/{LONG_NAME}")
    query = page.get_by_role("region", name="Queries").locator("code").first
    page.evaluate("scrollTo(0, 300)")
    page.get_by_role("link", name=f"{shop.home}/payments").evaluate("(link) => link.focus({preventScroll: true})")
    query.evaluate("(node) => getSelection().selectAllChildren(node)")
    page.get_by_role("heading", level=1).evaluate("(node) => { node.textContent = 'outdated' + node.textContent; }")
    scrolled = query.bounding_box()["y"]
    page.clock.run_for(10_000)
    expect(page.get_by_role("heading", level=1)).to_have_text(LONG_NAME)
    assert page.evaluate("getSelection().toString()") == 'requests_total{job="checkout",code="500"}'
    assert query.bounding_box()["y"] == pytest.approx(scrolled, abs=1)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("payments")


def test_the_namespace_menu_follows_the_list_and_an_ended_incident_keeps_its_cause(shop, kube, page):
    page.clock.install()
    page.goto(shop.url)
    page.get_by_role("searchbox").fill("half typed")
    shop.apply("ended", shop.payments, other := new_namespace(kube))
    wait_for(lambda: kube.get("slo", "ended", other).get("status", {}).get("incident", {}).get("changes"))
    page.clock.run_for(10_000)
    expect(page.get_by_role("option", name=other)).to_be_attached()
    expect(page.get_by_role("searchbox")).to_have_value("half typed")
    expect(page.get_by_role("searchbox")).to_be_focused()

    shop.apply("ended", shop.payments, other, target=10)
    kube.wait_for_phase("ended", other, "Compliant", "NotBurning")
    page.goto(f"{shop.url}/slos/{other}/ended")
    past = page.get_by_role("region", name="Past incidents")
    expect(past).to_contain_text("payments:1.1 → payments:1.2")
    expect(past).to_contain_text("pod=payments-")
    kube.delete("slo", "ended", other)
