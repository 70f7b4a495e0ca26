"""Routes, silences and dashboards that match on the rules of 4bebf84 still match."""

import re
from pathlib import Path

import pytest

from tests.compat.released import documents_in, lost, output_of, released

OBJECTIVES = Path(__file__).parent / "format-1/objectives.yaml"
OPERATOR_RULES = Path(__file__).parents[2] / "charts/slo-operator/files/operator-rules.yaml"


def labels_by_rule(files):
    """For each alert and each recorded series, the labels of every rule of that name."""
    found = {}
    for rule in (rule for file in files for group in file["groups"] for rule in group["rules"]):
        name = f"alert {rule['alert']}" if "alert" in rule else f"record {rule['record']}"
        found.setdefault(name, []).append(rule.get("labels", {}))
    return found


def with_shared_ranges(documents):
    """Where one rule records all ranges, they are those that the SLO's slo:counts rule labels."""
    for group in (group for document in documents for group in document["groups"]):
        for counts in [rule for rule in group["rules"] if rule.get("record") == "slo:counts"]:
            readers = [rule for rule in group["rules"] if "slo:counts{" in rule["expr"]]
            for length in set(re.findall(r'"slo_range","(\w+)"', counts["expr"])):
                group["rules"] += [rule | {"labels": rule["labels"] | {"slo_range": length}} for rule in readers]
    return documents


def rendered(output):
    documents = documents_in(output_of("render", OBJECTIVES, "--at", "2026-11-30", "-o", output))
    return labels_by_rule(with_shared_ranges([document.get("spec", document) for document in documents]))


@pytest.mark.parametrize("output", ["rules", "prometheusrule"])
def test_each_kind_of_slo_keeps_its_alerts_and_recorded_series_with_their_labels(output):
    assert lost(released("slo-rules"), rendered(output)) == []


def test_the_chart_keeps_its_alerts_about_the_operator_with_their_labels():
    assert lost(released("operator-rules"), labels_by_rule(documents_in(OPERATOR_RULES.read_text()))) == []
