"""Writes the reference pages on the state machine, the metrics and the command line, from the code."""

from __future__ import annotations

from collections.abc import Iterator

import click

from slo_operator.api.series import MEANINGS
from slo_operator.api.status import Phase, Reason
from slo_operator.cli import COMMANDS, main
from slo_operator.controller.metrics import OperatorMetrics
from slo_operator.figures import Outcome
from slo_operator.phases import TRANSITIONS, PhaseChange, advance
from slo_operator.status import findings_of

HEADER = "<!-- Generated from the code by `make generate`. Do not edit. -->"


def generate() -> dict[str, str]:
    pages = {"phases": _phases(), "metrics": _metrics(), "commands": _commands()}
    return {f"docs/reference/{name}.md": "\n".join([HEADER, "", *lines, ""]) for name, lines in pages.items()}


def _phases() -> Iterator[str]:
    yield from ("# The state machine", "", "`slo_operator/core/phases.py` holds this table. No other move is possible.")
    yield from ("", "```mermaid", "stateDiagram-v2", f"    [*] --> {Phase.PENDING}")
    yield from (f"    {source} --> {to}: {trigger}" for trigger, sources, to, *_ in TRANSITIONS for source in sources)
    yield from (f"    {Phase.DELETING} --> [*]", "```", "")
    yield "A reconcile tries the moves in this order, and makes each whose guard holds. Only the last phase is written,"
    yield "and announced in an Event and a log line if it is another."
    yield from ("", "| move | guard | effect |", "|---|---|---|")
    yield from (
        f"| {trigger} | `{guard}` | {f'`{effect}`' if effect else ''} |" for trigger, _, _, guard, effect in TRANSITIONS
    )
    yield from ("", "The guards read the reason that the reconcile found. From Compliant, each leads this way:")
    yield from ("", "| reason | phases | Ready | Compliant |", "|---|---|---|---|")
    for reason in (reason for reason in Reason if reason not in (Reason.CHILD_CONFLICT, Reason.CHILD_FAILED)):
        ready, compliant, *_ = findings_of(Outcome(reason, ""), None)
        path = " → ".join(advance(PhaseChange(Phase.COMPLIANT, reason)).path[1:])
        yield f"| `{reason}` | {path} | {ready.status} | {compliant.status} |"
    yield ""
    yield "`ChildConflict` and `ChildFailed` make Ready False and leave the phase as evaluated."
    yield "The [runbook](../runbook.md) says what to do about each reason."


def _metrics() -> Iterator[str]:
    yield from ("# Metrics", "", "## Of each SLO", "")
    yield "They carry `slo_namespace`, `slo` and `slo_service`, and only the leader exports them. They follow every"
    yield "evaluation, also those that are not written to the status. A figure that is not known has no series."
    yield "`slo_phase` adds the label `phase`, `slo_condition` adds `type`, and a group's series add `slo_group`, as in"
    yield from ("`region=eu,route=/pay`.", "", "| series | meaning |", "|---|---|")
    yield from (f"| `{series}` | {meaning} |" for series, meaning in MEANINGS.items())
    yield from ("", "## Of the operator", "", "| series | type | meaning |", "|---|---|---|")
    for family in OperatorMetrics().registry.collect():
        if family.name.startswith("slo_"):
            yield f"| `{family.name}{'_total' * (family.type == 'counter')}` | {family.type} | {family.documentation} |"


def _commands() -> Iterator[str]:
    yield from ("# Commands", "", "`slo-operator` and `python -m slo_operator` are the same. Results go to standard")
    yield from (f"output, and progress and logs to standard error. {main.epilog}",)
    root = click.Context(main, info_name="slo-operator", terminal_width=110, **main.context_settings)
    for name in COMMANDS:
        command = main.get_command(root, name)
        assert command
        yield from ("", f"## {name}", "", "```text", command.get_help(click.Context(command, root, name)), "```")
