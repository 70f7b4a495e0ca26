"""`slo-operator ui` over several clusters and an archive, and the operator's page for a visitor with a token."""

import json
import os
import re
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from slo_operator.demo.sandbox import Prometheus
from slo_operator.demo.sandbox.server import Process
from tests.support.operator import Operator
from tests.support.slos import HOUR, condition, service, spec
from tests.support.stage import new_namespace
from tests.support.tenants import reader_token
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def shop(browser, cluster, kube, tmp_path_factory):
    ours, theirs, now = new_namespace(kube), new_namespace(kube), int(time.time())
    archive = f"file://{tmp_path_factory.mktemp('archive')}"
    flags = "--ui", "--rules", "none", "--archive", archive, "--cluster-name", "eu"
    with (
        Prometheus(history=service("web", 1999, 1, now - 9 * HOUR, now + HOUR)) as prometheus,
        Operator(cluster, prometheus.url, f"{ours},{theirs}", *flags) as operator,
    ):
        for namespace, name in ((ours, "own"), (theirs, "hidden")):
            kube.apply_slo(name, namespace, spec("web", window="6h", evaluationInterval="10s"))
            kube.wait_for_phase(name, namespace, "Compliant")
        operator.token, operator.home, operator.archive = reader_token(cluster, kube, ours), ours, archive
        yield operator


@contextmanager
def ui(folder, kubeconfig, *flags):
    command = [sys.executable, "-m", "slo_operator", "ui", "--port", "0", *flags]
    process = Process(command, folder / "ui.log", os.environ | {"KUBECONFIG": str(kubeconfig)})
    try:
        process.wait_until(lambda: "Open" in process.output())
        yield re.search(r"http://\S+", process.output())[0]
        assert "Traceback" not in process.output()
    finally:
        process.terminate()


def test_a_browser_is_asked_for_a_token_and_then_sees_just_its_namespace(shop, browser):
    passed_on = {"X-Forwarded-For": "10.0.0.1"}
    with browser.new_context(extra_http_headers=passed_on) as stranger:
        assert stranger.request.get(shop.url).status == 401
    credentials = {"username": "me", "password": shop.token}
    with browser.new_context(extra_http_headers=passed_on, http_credentials=credentials) as visitor:
        page = visitor.new_page()
        page.goto(shop.url)
        expect(page.locator("tbody a")).to_have_text(["own"])
        expect(page.get_by_role("option")).to_have_text(["All namespaces", shop.home])
        expect(page.get_by_role("navigation", name="Phase")).to_contain_text("All 1")


def test_ui_shows_each_cluster_with_the_caller_s_rights_and_names_one_that_does_not_answer(
    shop, cluster, browser, tmp_path
):
    config = json.loads(cluster.kubeconfig_for(shop.home, "reader").read_text())
    context = config["contexts"][0]["context"] | {"namespace": shop.home}
    config["clusters"].append({"name": "down", "cluster": {"server": f"{shop.url}/no-api-server"}})
    config["contexts"] = [
        {"name": "eu", "context": context},
        {"name": "us", "context": context},
        {"name": "down", "context": context | {"cluster": "down"}},
    ]
    (kubeconfig := tmp_path / "kubeconfig").write_text(json.dumps(config | {"current-context": "eu"}))
    with (
        ui(tmp_path, kubeconfig, *(f"--context={name}" for name in ("eu", "us", "down", "unknown"))) as url,
        browser.new_page() as page,
    ):
        page.goto(url)
        expect(page.locator("tbody a")).to_have_text(["own", "own"])
        expect(page.locator("tbody td:nth-child(3)")).to_have_text(["eu", "us"])
        for name in ("down", "unknown"):
            expect(page.get_by_text(f"Cluster {name} does not answer")).to_be_visible()
        page.locator("tbody a").last.click()
        expect(page.locator("nav.above")).to_contain_text("/ us /")
        expect(page.get_by_role("img", name="Error budget left over time")).to_be_visible()


def test_ui_shows_an_archive_s_counts_and_no_verdict(shop, kube, browser, tmp_path):
    wait_for(lambda: (condition(kube.get("slo", "own", shop.home), "Archived") or {}).get("status") == "True")
    with ui(tmp_path, tmp_path / "none", "--archive", shop.archive, "-n", shop.home) as url, browser.new_page() as page:
        page.goto(url)
        expect(page.locator("tbody tr")).to_contain_text([re.compile(r"own.*Archived.*eu \(archive\)", re.S)])
        page.locator("tbody a").click()
        expect(page.get_by_role("img", name="Error budget left over time")).to_be_visible()
