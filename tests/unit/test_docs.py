"""The manual's links lead somewhere, and its manifests are valid."""

import re

import pytest
import yaml
from click.testing import CliRunner

from slo_operator.cli import main
from slo_operator.prometheus.config import Config, check_access_is_stated
from tools.generate import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
MANIFESTS = [
    pytest.param(block, id=f"{page.name}-{number}")
    for page in PAGES
    for number, block in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL))
    if "apiVersion: slo-operator.dev/v1" in block
]
DATASOURCES = [
    pytest.param(block, id=f"{page.name}-{number}")
    for page in PAGES
    for number, block in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL))
    if re.search("^datasources:", block, re.MULTILINE)
]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_leads_to_a_file_and_a_heading():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))]
    assert links
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


@pytest.mark.parametrize("manifest", MANIFESTS)
def test_every_whole_manifest_is_valid(manifest):
    result = CliRunner().invoke(main, ["validate", "-"], input=manifest, catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("values", DATASOURCES)
def test_the_operator_would_start_with_every_datasource_shown(values):
    datasources = Config.model_validate({"datasources": yaml.safe_load(values)["datasources"]}).datasources
    check_access_is_stated(datasources)
    assert datasources
