"""A program that reads the reports and verdicts of 4bebf84 still finds its fields and words."""

import csv
import io
import json

import pytest

from tests.compat.released import json_fields, lost, released

RELEASED = released("outputs")
# A corrected result: 4bebf84 called checkout's November met, on data for a seventh of it. Its groups had verdicts too.
RELEASED["csv"] = [row | {"attainment": "Incomplete"} if row["name"] == "checkout" else row for row in RELEASED["csv"]]
del RELEASED["json"]["report --period 2026-11"][".items[].status.groups[].compliant"]


def rows_of(result):
    return csv.DictReader(io.StringIO(result.stdout))


@pytest.mark.parametrize("command", RELEASED["json"])
def test_json_keeps_its_fields_and_their_types(run_on_stored, command):
    document = json.loads(run_on_stored(*command.split(), "-o", "json").stdout)
    assert lost(RELEASED["json"][command], json_fields(document)) == []


def test_new_csv_columns_come_last(run_on_stored):
    columns = list(RELEASED["csv"][0])
    assert rows_of(run_on_stored("report", "--period", "2026-11", "-o", "csv")).fieldnames[: len(columns)] == columns


def test_csv_cells_are_written_as_before(run_on_stored):
    rows = list(rows_of(run_on_stored("report", "--period", "2026-11", "-o", "csv")))
    # The notes are prose, and may be reworded.
    assert lost([row | {"notes": ""} for row in RELEASED["csv"]], [row | {"notes": ""} for row in rows]) == []


@pytest.mark.parametrize(
    ("period", "name", "word"),
    [
        ("2026-11", "search", "Met"),
        ("2026-11", "checkout", "Incomplete"),
        ("2026-12", "search", "Met so far"),
        ("2026-W50", "checkout", "Missed"),
        ("2026-Q1", "checkout", "No figures"),
    ],
)
def test_a_report_words_its_results_as_before(run_on_stored, period, name, word):
    items = json.loads(run_on_stored("report", "--period", period, "-o", "json").stdout)["items"]
    assert {item["metadata"]["name"]: item["attainment"] for item in items}[name] == word
    rows = rows_of(run_on_stored("report", "--period", period, "-o", "csv"))
    assert {row["name"]: row["attainment"] for row in rows}[name] == word


@pytest.mark.parametrize(
    ("name", "verdict", "exit_status"), [("search", "Open", 0), ("checkout", "Closed", 1), ("missing", "Unknown", 3)]
)
def test_the_gate_keeps_its_verdicts_and_exit_statuses(run_on_stored, name, verdict, exit_status):
    result = run_on_stored("gate", name, "-o", "json")
    answer = json.loads(result.stdout)
    assert (answer["verdict"], answer["items"][0]["gate"]["verdict"]) == (verdict, verdict)
    assert result.exit_code == exit_status
