"""The command line. A command's module is imported only when it runs, which keeps `--help` fast."""

import importlib
import io
import sys

import click

from slo_operator import __version__

COMMANDS = {
    "run": "Run the operator.",
    "crds": "Print the CustomResourceDefinitions.",
    "release-finalizers": "Free SLOs that are stuck after the operator was removed.",
    "backup": "Print the SLOs, MaintenanceWindows and ledgers, for restore.",
    "restore": "Merge a backup or the archive into the cluster.",
    "demo": "Try it on a local cluster with a sample service.",
    "suggest": "Find the services in Prometheus, and print SLOs for them.",
    "evaluate": "Compute SLOs from Prometheus alone, with no cluster.",
    "render": "Print the Prometheus rules of SLOs.",
    "validate": "Find the mistakes in manifests before they are applied.",
    "gate": "Tell a pipeline whether a release may go ahead.",
    "report": "Report a period's attainment, from the ledgers.",
    "ui": "Serve the status page on this machine, over several clusters.",
    "history": "Print the ledgers' counts, by the hour or the day.",
    "import": "Convert the SLOs of Sloth, Pyrra, OpenSLO and slo-generator.",
    "backtest": "Show the budget and the alerts that SLOs would have had.",
    "explain": "Show where the budget went: the incidents, and their causes.",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110, "show_default": True},
    epilog="Exit status: 0 yes, 1 no (invalid input, a closed gate), 2 wrong usage, 3 could not tell.",
)
@click.version_option(__version__, prog_name="slo-operator")
def main() -> None:
    """Service level objectives for Kubernetes, with error budgets counted to the event."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Output quotes users' files, which may hold characters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
