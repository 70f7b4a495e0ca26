"""A script that calls the commands of 4bebf84 still runs, and means the same."""

import click
import pytest

from slo_operator.cli import main
from tests.compat.released import lost, released, tightened

RELEASED = released("commands")
each_command = pytest.mark.parametrize("name", RELEASED)


def parameters_of(name):
    """By each spelling of a flag. Arguments go by position, since a caller never writes their names."""
    command, context = main, main.context_class(main, **main.context_settings)
    if name != "slo-operator":
        command = main.get_command(context, name)
        assert command, f"{name} is gone"
        context = click.Context(command, context)
    parameters = command.get_params(context)
    arguments = [found for found in parameters if isinstance(found, click.Argument)]
    flags = [found for found in parameters if isinstance(found, click.Option)]
    by_position = {f"argument {position}": described(found) for position, found in enumerate(arguments, 1)}
    return by_position | {name: described(flag) for flag in flags for name in (*flag.opts, *flag.secondary_opts)}


def described(parameter):
    info = parameter.to_info_dict()
    kind, variables = info["type"], info["envvar"] or []
    facts = {
        "spellings": sorted(info["opts"]) if isinstance(parameter, click.Option) else None,
        "values": 0 if info.get("is_flag") else info["nargs"],
        "repeatable": info["multiple"] or None,
        "choices": list(kind.get("choices", ())) or None,
        "ignores case": kind.get("case_sensitive") is False or None,
        "variables": ([variables] if isinstance(variables, str) else list(variables)) or None,
    }
    return {
        "offers": {key: fact for key, fact in facts.items() if fact is not None} | {"default": info["default"]},
        "limits": {key: kind[key] for key in ("min", "max") if kind.get(key) is not None},
        "required": info["required"],
    }


@each_command
def test_a_command_keeps_its_flags_with_their_choices_defaults_and_variables(name):
    offered = {flag: facts["offers"] for flag, facts in RELEASED[name].items()}
    if name == "gate":
        # A break, with its upgrade step in the changelog.
        del offered["--min-coverage"]
    if name == "run":
        # It has become a ceiling. The workers begin at the old default.
        offered["--workers"] = offered["--workers"] | {"default": 64}
    assert lost(offered, {flag: facts["offers"] for flag, facts in parameters_of(name).items()}) == []


@each_command
def test_a_command_requires_nothing_new(name):
    required = {flag for flag, facts in parameters_of(name).items() if facts["required"]}
    assert required <= {flag for flag, facts in RELEASED[name].items() if facts["required"]}


@each_command
def test_no_flag_takes_a_narrower_range(name):
    current = parameters_of(name)
    assert [flag for flag, old in RELEASED[name].items() if tightened(old["limits"], current[flag]["limits"])] == []
