"""`slo-operator release-finalizers`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from slo_operator.cli.cluster import in_cluster, scope_options
from slo_operator.cli.options import counted

if TYPE_CHECKING:
    from slo_operator.kube.client import Kube


@click.command("release-finalizers")
@scope_options
@click.option("--dry-run", is_flag=True, help="Only list the SLOs.")
def command(namespace: str | None, all_namespaces: bool, dry_run: bool) -> None:
    """Take the operator's finalizer off every SLO, after the operator was removed.

    SLOs that are being deleted then go, and the others can be deleted later. An operator that is still running, or is
    installed again, puts the finalizer back.
    """
    from slo_operator.api import names
    from slo_operator.kube.slos import StoredSLO, release

    verb = "would be released" if dry_run else "released"

    async def release_all(kube: Kube, scope: str | None) -> int:
        slos = [
            slo for slo in map(StoredSLO.of, await kube.list(names.SLO, scope)) if names.FINALIZER in slo.finalizers
        ]
        for slo in slos:
            if not dry_run:
                await release(kube, slo)
            click.echo(f"{slo.key} {verb}")
        return len(slos)

    click.echo(f"{counted(in_cluster(release_all, namespace, all_namespaces), 'SLO')} {verb}.", err=True)
