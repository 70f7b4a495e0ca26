import json

import pytest
from click.testing import CliRunner

from slo_operator.cli import main
from tests.support.stored import ReadOnlyCluster, current_status, stored_slo

STALE = {"validUntil": "2020-01-01T00:00:00Z"}
IN_DOUBT = {"remaining": 50, "lowest": 20, "highest": 70}
BLIND = {
    "type": "MetricPresent",
    "status": "False",
    "reason": "MetricAbsent",
    "message": "The series have stopped.",
    "lastTransitionTime": "2020-01-01T00:00:00Z",
}


@pytest.fixture
def gate(monkeypatch):
    def run(statuses, *arguments):
        slos = (stored_slo(f"slo-{index}", status) for index, status in enumerate(statuses))
        return ReadOnlyCluster(*slos).run(monkeypatch, "gate", *arguments)

    return run


@pytest.mark.parametrize(
    ("status", "flags", "exit_status", "why"),
    [
        (current_status(0), "", 0, "target is met"),
        (current_status(10), "--min-budget 10", 0, "target is met"),
        (current_status(9.99), "--min-budget 10", 1, "required 10%"),
        (current_status(errorBudget=IN_DOUBT), "--min-budget 20", 0, "target is met"),
        (current_status(errorBudget=IN_DOUBT), "--min-budget 30", 3, "can be read as"),
        (current_status(errorBudget=IN_DOUBT), "--min-budget 60", 3, "can be read as"),
        (current_status(errorBudget=IN_DOUBT), "--min-budget 71", 1, "required 71%"),
        (current_status(-0.01), "", 1, "is spent"),
        (current_status(-50), "--min-budget -50", 0, "overspent"),
        (current_status(-10, conditions=[BLIND]), "--min-budget -50", 3, "have stopped"),
        (current_status(-51), "--min-budget -50", 1, "required -50%"),
        (current_status(coverage=89), "--min-coverage 90", 3, "has data"),
        (current_status(-1, coverage=1), "--min-coverage 90", 1, "is spent"),
        (current_status(coverage=None), "", 0, "target is met"),
        (current_status(coverage=None), "--min-coverage 1", 3, "no coverage figure"),
        (current_status(**STALE), "", 3, "stale"),
        (current_status(-1, **STALE), "", 3, "stale"),
        (current_status(observedGeneration=0), "", 3, "current spec"),
        *((current_status(phase=phase), "", 3, "no figures") for phase in ("Error", "Pending", "Evaluating")),
        ({}, "", 3, "current spec"),
    ],
)
def test_the_gate_opens_only_on_current_figures_that_meet_the_minimums(gate, status, flags, exit_status, why):
    result = gate([status], *flags.split())
    assert result.exit_code == exit_status
    assert why in result.stdout


def test_one_closed_slo_wins_over_unknown_ones_and_one_unknown_over_open_ones(gate):
    assert gate([current_status(), {}, current_status(-1)]).exit_code == 1
    assert gate([current_status(), {}]).exit_code == 3


def test_only_the_named_slos_count_and_a_missing_one_is_unknown(gate):
    statuses = [current_status(), current_status(-1)]
    assert gate(statuses, "slo-0").exit_code == 0
    result = gate(statuses, "slo-0", "typo", "-o", "json")
    assert result.exit_code == 3
    verdicts = {item["metadata"]["name"]: item["gate"]["verdict"] for item in json.loads(result.stdout)["items"]}
    assert verdicts == {"slo-0": "Open", "typo": "Unknown"}


def test_no_slo_at_all_does_not_open_the_gate(gate):
    result = gate([])
    assert result.exit_code == 3
    assert "no SLO in the namespace shop" in result.stderr


@pytest.mark.parametrize("flags", [("--min-budget", "nan"), ("--min-coverage", "101"), ("-n", ""), ("-n", "a/b")])
def test_nonsense_options_are_wrong_usage(gate, flags):
    assert gate([current_status()], *flags).exit_code == 2


@pytest.mark.parametrize("command", ["gate", "report", "release-finalizers"])
def test_without_a_cluster_a_command_cannot_tell(command, tmp_path):
    result = CliRunner().invoke(main, [command], env={"KUBECONFIG": str(tmp_path / "none")})
    assert result.exit_code == 3
    assert "No usable cluster configuration" in result.stderr
