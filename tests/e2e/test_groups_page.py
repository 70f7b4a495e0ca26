"""An SLO with customers, in a browser: the list, the table of its groups, a group's page, and a printed statement."""

import os
import re
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from slo_operator.demo.sandbox import Prometheus
from slo_operator.times import format_time
from tests.e2e.test_incident_page import CUT_OFF
from tests.support.operator import Operator
from tests.support.pages import assert_sound
from tests.support.slos import HOUR, service, spec
from tests.support.stage import new_namespace

ODD = "Müller & <b>Söhne</b>, a=b/#?"


@pytest.fixture(scope="module")
def shop(browser, cluster, kube):
    now, namespace = int(time.time()), new_namespace(kube)
    errors = {f"customer-{number}": 0 for number in range(29)} | {ODD: 20}
    history = [
        one
        for name, bad in errors.items()
        for one in service("api", 1000 - bad, bad, now - 4 * HOUR, now + HOUR, labels=f',customer="{name}"')
    ]
    flags = "--ui", "--rules", "none", "--export-labels", "team"
    with Prometheus(history=history) as prometheus, Operator(cluster, prometheus.url, namespace, *flags) as operator:
        nightly = {"selector": {}, "start": format_time(now - 9 * HOUR), "schedule": "*/10 * * * *", "duration": "1m"}
        kube.apply(
            {
                "apiVersion": "slo-operator.dev/v1",
                "kind": "MaintenanceWindow",
                "metadata": {"name": "often"},
                "spec": nightly | {"selector": {"matchLabels": {"team": "api"}}},
            },
            namespace,
        )
        own = spec("api", window="3h", evaluationInterval="1m")
        kube.apply_slo(
            "sla",
            namespace,
            own | {"groupBy": ["customer"], "credits": [{"below": 99, "percent": 10}]},
            labels={"team": "api"},
        )
        kube.apply_slo("other", namespace, own, labels={"team": "web"})
        for name in ("sla", "other"):
            kube.wait_for_phase(name, namespace, "Compliant", timeout=90)
        operator.home = namespace
        yield operator


def test_kubectl_shows_how_many_groups_missed_though_the_total_is_judged(shop, cluster):
    header, row = cluster.kubectl("get", "slo", "sla", "-n", shop.home).splitlines()
    assert row[header.index("GROUPS-MISSED") :].split()[0] == "1"


def test_the_keyboard_leads_from_a_label_through_the_search_to_a_groups_page(shop, page):
    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("(node) => node === document.activeElement"):
                return
        pytest.fail("The keyboard does not reach it.")

    page.goto(shop.url)
    tab_to(page.get_by_role("combobox", name="Label team"))
    page.keyboard.type("api")
    tab_to(page.get_by_role("button", name="Filter"))
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text("1 of 30 groups missed")
    assert page.evaluate(CUT_OFF) == []

    tab_to(page.get_by_role("link", name="sla"))
    page.keyboard.press("Enter")
    groups = page.get_by_role("region", name="Groups")
    expect(groups.locator("tbody tr")).to_have_count(25)
    groups.get_by_role("link", name="Next").press("Enter")
    expect(groups.locator("tbody tr")).to_have_count(5)
    tab_to(groups.get_by_role("searchbox"))
    page.keyboard.type("MÜLLER\n")
    expect(groups.locator("tbody tr")).to_have_count(1)
    assert page.evaluate(CUT_OFF) == []

    tab_to(groups.get_by_role("link", name=ODD))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"customer={ODD}")
    expect(page.locator("header .badge")).to_have_text("Violated")
    expect(page.locator("#now")).to_contain_text("98%")
    assert (page.evaluate(CUT_OFF), "customer-" in page.content()) == ([], False)
    assert_sound(page, shop.url)


def test_a_statement_with_recurring_maintenance_prints_on_one_page(shop, cluster, page):
    flags = "--from", "now-3h", "--group", f"customer={ODD.replace(',', chr(92) + ',')}", "--audience", "customer"
    command = [sys.executable, "-m", "slo_operator", "report", "-n", shop.home, *flags, "-o", "html"]
    result = subprocess.run(command, env=os.environ | {"KUBECONFIG": str(cluster.kubeconfig)}, capture_output=True)
    page.set_content(result.stdout.decode())
    expect(page.locator("header")).to_contain_text(ODD)
    expect(page.get_by_text(re.compile(r"min in \d\d stretches"))).to_have_count(1)
    assert (page.evaluate(CUT_OFF), len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True)))) == ([], 1)
