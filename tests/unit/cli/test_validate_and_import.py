import subprocess
import sys

import pytest
import yaml
from click.testing import CliRunner

from slo_operator.cli import COMMANDS, main
from tests.unit.manifests.samples import MAINTENANCE, SLO, openslo, pyrra, sloth


def run(*arguments, text):
    return CliRunner().invoke(main, [*arguments, "-"], input=text, catch_exceptions=False)


def test_validate_counts_what_it_checked_and_points_other_tools_slos_to_import():
    result = run("validate", text=f"{SLO}---\n{MAINTENANCE}---\n{yaml.safe_dump(pyrra())}")
    assert (result.exit_code, result.stdout) == (0, "No mistakes in 1 SLO and 1 maintenance window.\n")
    assert "slo-operator import -" in result.stderr


def test_validate_prints_each_mistake_with_its_place_and_exits_1():
    result = run("validate", text=SLO.replace("28d", "28 days"))
    assert (result.exit_code, result.stdout) == (1, '<stdin>:9: spec.window: "28 days" is no duration: write 28d\n')


def test_validate_prints_a_finding_on_a_terminal_that_lacks_its_characters():
    result = CliRunner(charset="cp1252").invoke(main, ["validate", "-"], input=SLO.replace("99.9", "🚀").encode())
    assert r'not "\U0001f680"' in result.stdout


def test_validate_takes_metricsql_only_when_asked():
    text = SLO[: SLO.index("  indicator")] + "  metricQuery: share_le_over_time(lag[{{window}}], 60)"
    assert [run("validate", *flags, text=text).exit_code for flags in ([], ["--metricsql"])] == [1, 0]


def test_what_import_prints_is_what_validate_accepts():
    imported = run(
        "import", "--window", "month", text=yaml.safe_dump_all([sloth(), pyrra(), openslo()]).encode("utf-16")
    )
    assert imported.exit_code == 1, "all three have one name"
    assert "month is assumed" in imported.stderr
    assert run("validate", text=imported.stdout).stdout == "No mistakes in 3 SLOs.\n"


def test_import_converts_the_rest_and_exits_1_when_something_is_refused():
    result = run("import", text=yaml.safe_dump_all([sloth({"plugin": {"id": "mine"}}), pyrra()]))
    assert result.exit_code == 1
    assert yaml.safe_load(result.stdout)["metadata"] == {"name": "api"}


@pytest.mark.parametrize("text", ["", SLO, yaml.safe_dump(pyrra()) + "  window: 1w\n"])
def test_import_writes_nothing_for_input_that_is_empty_ours_or_ambiguous(text):
    result = run("import", text=text)
    assert (result.exit_code, result.stdout) == (1, "")


def test_a_misspelled_window_option_is_wrong_usage():
    result = run("import", "--window", "4 weeks", text="")
    assert result.exit_code == 2
    assert "write 28d" in result.stderr


def modules_loaded_by(*command_lines, text=None):
    script = (
        "import sys; from slo_operator.cli import main\n"
        f"for arguments in {command_lines!r}: main(arguments, standalone_mode=False)\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", script], input=text, capture_output=True, text=True, check=True)
    return set(done.stderr.split())


def test_help_loads_no_heavy_library():
    loaded = modules_loaded_by(["--help"], *([command, "--help"] for command in COMMANDS))
    assert loaded & {"pydantic", "asyncio", "yaml", "rich"} == set()


@pytest.mark.parametrize("command", ["validate", "render"])
def test_a_command_that_only_reads_files_loads_no_client_and_no_evaluation(command):
    loaded = modules_loaded_by([command, "-"], text=SLO)
    assert loaded & {"kubernetes", "kopf", "aiohttp", "asyncio", "slo_operator.figures"} == set()


def test_a_remark_that_repeats_is_printed_once_with_a_count():
    result = run("import", text=yaml.safe_dump_all(sloth(name=f"n{n}") for n in range(100)))
    remark, summary = result.stderr.splitlines()
    assert (remark.endswith("--window sets it (100 times)"), summary) == (True, "Converted 100 SLOs.")


def test_a_refusal_that_repeats_keeps_all_its_places():
    result = run("import", text="---\n".join(["{kind: SLO, spec: {}}\n"] * 3))
    assert result.stderr.startswith("<stdin>:1: not converted")
    assert "(3 times, also at <stdin>:3,5)" in result.stderr


def test_import_asks_no_backend_that_only_the_environment_names(monkeypatch, tmp_path):
    plain = run("import", text=yaml.safe_dump(pyrra()))
    monkeypatch.setenv("SLO_OPERATOR_PROMETHEUS_URL", "no address")
    monkeypatch.setenv("SLO_OPERATOR_CONFIG", str(tmp_path))
    result = run("import", text=yaml.safe_dump(pyrra()))
    assert (result.exit_code, result.output) == (0, plain.output)
