"""`slo-operator demo`."""

import importlib.util
import signal
import sys

import click

from slo_operator.cli.options import ExitStatus, fail
from slo_operator.times import parse_duration

EXTRA_MODULES = ("cryptography", "rattler")


@click.command("demo")
@click.option(
    "--duration",
    type=parse_duration,
    metavar="D",
    help="Stop this long after the servers are up, such as 2m. By default it runs until Ctrl-C.",
)
def command(duration: float | None) -> None:
    """Try the operator on a local cluster with a sample service.

    Starts etcd, the Kubernetes API server, Prometheus and the operator on 127.0.0.1, applies example SLOs, then breaks
    a service and mends it, which takes about two minutes. Servers that are not on PATH are fetched into
    $XDG_CACHE_HOME/slo-operator (~/.cache by default). It needs neither Docker nor root, and touches no other cluster.
    """
    from rich.console import Console

    if not all(map(importlib.util.find_spec, EXTRA_MODULES)):
        fix = "In a clone of the repository, run: pip install '.[demo]'"
        fail(f"this command needs the demo extra. {fix}", ExitStatus.UNKNOWN)
    from slo_operator.demo.sandbox import SandboxError
    from slo_operator.demo.screen import Screen
    from slo_operator.demo.story import run_demo

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _leave)
    try:
        run_demo(Screen(Console()), duration)
    except SandboxError as error:
        fail(str(error), ExitStatus.UNKNOWN)


def _leave(number: int, frame: object) -> None:
    """Unwind, which stops the servers and removes their folders."""
    sys.exit(ExitStatus.YES)
