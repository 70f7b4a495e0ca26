"""The status page and the HTML report in a real Chromium."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from slo_operator.api import names
from slo_operator.demo.sandbox import Prometheus
from tests.support.operator import Operator
from tests.support.pages import assert_sound
from tests.support.stored import RATIO, ReadOnlyCluster, at, hourly_ledger, stored_pages, stored_slo
from tests.support.waiting import wait_for

MARKUP = '<img src="missing.png"><script>document.title = "ran"</script> & <b>bold</b>'


@pytest.fixture
def report_file(monkeypatch, tmp_path):
    slo = stored_slo("a-long-name-" * 8 + "end", description=MARKUP)
    ledger = hourly_ledger(at("2025-11-01"), at("2025-12-01"), lambda hour: 720 * (hour == at("2025-11-10")))
    cluster = ReadOnlyCluster(slo, *stored_pages(slo, ledger))
    path = tmp_path / "report.html"
    # Playwright has an event loop running in this thread, so the command needs another.
    with ThreadPoolExecutor() as threads:
        done = threads.submit(cluster.run, monkeypatch, "report", "--period", "2025-11", "-o", "html")
    path.write_bytes(done.result().stdout_bytes)
    return path


def test_the_report_is_one_file_with_a_chart_in_which_markup_stays_text(report_file, page):
    page.goto(report_file.as_uri())
    expect(page.get_by_text(MARKUP)).to_be_visible()
    expect(page.get_by_role("img", name="ending at 90%")).to_be_visible()
    assert_sound(page, report_file.as_uri())


def test_the_printed_report_has_every_column_and_breaks_names_only_at_hyphens(report_file, browser):
    # A4 less its margins.
    with browser.new_page(viewport={"width": 688, "height": 1016}) as page:
        page.emulate_media(media="print")
        page.goto(report_file.as_uri())
        edges = page.locator("th").evaluate_all("cells => cells.map(cell => cell.getBoundingClientRect().right)")
        assert len(edges) == 15
        assert all(0 < edge <= 688 for edge in edges)
        lines_of_words = page.locator(".listing a").evaluate(
            """({firstChild: text}) => [...text.data.matchAll(/[a-z]+/g)].map(word => {
                const range = new Range();
                range.setStart(text, word.index);
                range.setEnd(text, word.index + word[0].length);
                return range.getClientRects().length;
            })"""
        )
        assert set(lines_of_words) == {1}


@pytest.fixture(scope="module")
def operator(browser, cluster, kube):
    namespace = "shown-shop"
    kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
    times = range(int(time.time()) - 26 * 3600, int(time.time()), 60)
    history = [("served_total", times, range(0, 1000 * len(times), 1000)), ("failed_total", times, range(len(times)))]
    with (
        Prometheus(history=history) as prometheus,
        Operator(cluster, prometheus.url, namespace, "--ui", "--rules", "none") as running,
    ):
        kube.apply_slo("checkout", namespace, {"target": 99, "window": "1d", "indicator": RATIO, "description": MARKUP})
        kube.apply_slo("search", namespace, {"target": 99, "metricQuery": "vector(0.9)"})
        kube.wait_for_phase("checkout", namespace, "Compliant")
        kube.wait_for_phase("search", namespace, "Violated")
        wait_for(lambda: kube.list(names.LEDGER.name, namespace), what="a ledger")
        yield running


def test_a_visitor_filters_the_list_opens_an_slo_and_comes_back(operator, page):
    links = page.locator("tbody a")
    page.goto(operator.url)
    expect(links).to_have_text(["search", "checkout"])
    assert_sound(page, operator.url)

    page.get_by_role("searchbox").fill("check")
    page.get_by_role("button", name="Filter").click()
    expect(links).to_have_text(["checkout"])
    page.go_back()
    expect(links).to_have_text(["search", "checkout"])
    expect(page.get_by_role("searchbox")).to_have_value("")
    page.go_forward()
    expect(page.get_by_role("searchbox")).to_have_value("check")
    links.click()
    expect(page.get_by_text(MARKUP)).to_be_visible()
    expect(page.get_by_role("img", name="Error budget left over time")).to_be_visible()
    expect(page.get_by_text("Ready: True")).to_be_visible()
    assert_sound(page, operator.url)

    page.get_by_role("link", name="All SLOs").click()
    page.get_by_role("link", name="Violated").click()
    expect(links).to_have_text(["search"])


def test_a_trailing_slash_and_a_phase_in_lower_case_work(operator, page):
    page.goto(f"{operator.url}/slos/shown-shop/checkout/")
    expect(page.get_by_role("heading", level=1)).to_have_text("checkout")
    page.goto(f"{operator.url}/?phase=violated")
    expect(page.locator("tbody a")).to_have_text(["search"])


def test_a_page_refreshes_itself_and_says_when_it_cannot(operator, kube, page):
    page.clock.install()
    page.goto(operator.url)
    kube.apply_slo("silent", "shown-shop", {"target": 99, "metricQuery": "nothing"})
    kube.wait_for_phase("silent", "shown-shop", "Pending", "NoData")
    page.clock.run_for(10_000)
    expect(page.get_by_text("NoData: spec.metricQuery gave nothing")).to_be_visible()
    kube.delete("slo", "silent", "shown-shop")
    wait_for(lambda: kube.get("slo", "silent", "shown-shop") is None)
    page.route("**/*", lambda route: route.abort())
    page.clock.run_for(30_000)
    expect(page.get_by_text("The operator does not answer")).to_be_visible()
