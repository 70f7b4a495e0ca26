import shutil

import pytest
from playwright.sync_api import sync_playwright

from slo_operator.demo.sandbox import MissingProgramError

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        raise MissingProgramError("chromium", "it with `apt-get install chromium`, or put chromium on PATH", [])
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*OFFLINE, "--no-first-run", "--disable-sync"])


@pytest.fixture(params=[(1280, "light"), (360, "dark")], ids=["wide", "narrow"])
def page(request, browser):
    width, scheme = request.param
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    page.complaints, page.requested = [], []
    page.on("console", lambda message: page.complaints.append(message.text))
    page.on("pageerror", lambda error: page.complaints.append(error.message))
    page.on("request", lambda sent: page.requested.append(sent.url))
    yield page
    page.close()
