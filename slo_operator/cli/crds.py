"""`slo-operator crds`."""

import click

from slo_operator.api.crd_files import read_crds


@click.command("crds")
def command() -> None:
    """Print the CustomResourceDefinitions.

    \b
    To install or upgrade them:
      slo-operator crds | kubectl apply --server-side -f -
    """
    click.echo(read_crds(), nl=False)
