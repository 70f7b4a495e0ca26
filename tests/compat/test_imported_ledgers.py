"""Users import their files again with each release. A key that changes here starts a new ledger for them."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.cli import main
from slo_operator.objective import compile_objective
from tests.compat.released import documents_in, released

FOLDER = Path(__file__).parent
PINNED = [
    case for file in ("7fe76bd/imports.yaml", "imports.yaml") for case in documents_in((FOLDER / file).read_text())[0]
]
RESPELLED = released("imports")


def run_import(definition, *arguments):
    return CliRunner().invoke(main, ["import", "-", *arguments], input=json.dumps(definition), catch_exceptions=False)


def ledgers_in(result):
    slos = map(ServiceLevelObjective.model_validate, documents_in(result.stdout))
    return {slo.metadata.name: compile_objective(slo).ledger_key for slo in slos}


@pytest.fixture
def previous(tmp_path):
    def as_option(*slos):
        path = tmp_path / "previous.json"
        path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": slos}))
        return "--previous", str(path)

    return as_option


@pytest.mark.parametrize("case", PINNED)
def test_a_definition_is_imported_onto_the_ledger_that_it_had(case):
    assert ledgers_in(run_import(case["definition"])) == case["ledgers"]


@pytest.mark.parametrize("case", RESPELLED)
def test_an_slo_that_4bebf84_spelled_otherwise_keeps_its_ledger(case, previous):
    result = run_import(case["definition"], *previous(case["imported"]))
    assert (ledgers_in(result), result.exit_code) == (case["ledgers"], 0)


def test_the_previous_slo_is_found_in_the_namespace_it_was_applied_to_and_keeps_its_datasource(previous):
    case = RESPELLED[0]
    spec = case["imported"]["spec"] | {"datasource": "eu"}
    applied = case["imported"] | {"metadata": {"name": "api", "namespace": "shop", "uid": "1"}, "spec": spec}
    key = compile_objective(ServiceLevelObjective.model_validate(applied)).ledger_key
    assert ledgers_in(run_import(case["definition"], *previous(applied))) == {"api": key}


@pytest.mark.parametrize(
    "change", [{"groupBy": ["route"]}, {"indicator": {"ratio": {"errors": "lost_total", "total": "h_total"}}}]
)
def test_a_definition_that_counts_something_else_is_named_as_starting_a_new_ledger(change, previous):
    case = RESPELLED[0]
    result = run_import(case["definition"], *previous(case["imported"] | {"spec": case["imported"]["spec"] | change}))
    assert (result.stdout, result.exit_code) == (run_import(case["definition"]).stdout, 1)
    assert "starts a new ledger" in result.stderr


def test_previous_slos_that_cannot_be_read_stop_the_import(previous):
    result = run_import(RESPELLED[0]["definition"], *previous())
    assert (result.stdout, result.exit_code) == ("", 2)
    assert "holds no ServiceLevelObjective" in result.stderr
