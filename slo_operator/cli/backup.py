"""`slo-operator backup`."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

from slo_operator.api import names
from slo_operator.cli.cluster import in_cluster, scope_options

if TYPE_CHECKING:
    from slo_operator.kube.client import Kube
    from slo_operator.kube.objects import Raw

_KEPT = ("name", "namespace", "labels", "annotations")


@click.command("backup")
@scope_options
def command(namespace: str | None, all_namespaces: bool) -> None:
    """Print the SLOs, MaintenanceWindows and ledgers as JSON, which `restore` takes.

    It leaves out what ties them to this cluster: a ledger whose owner has another uid would be deleted.
    With -A it has the SLOTemplates too. The SLOs that they made are left out, and are made again from them.
    """
    from slo_operator.kube.objects import KubeError, NotFound
    from slo_operator.kube.slos import TemplateOrigin, deletes_ledger

    async def read(kube: Kube, scope: str | None) -> list[Raw]:
        # SLOs come last, so that each finds its ledger and its maintenance when it is restored.
        found = [
            raw for kind in (names.LEDGER, names.MAINTENANCE_WINDOW, names.SLO) for raw in await kube.list(kind, scope)
        ]
        # Restored without its owner, a template's SLO would count as someone's own, and take the name.
        own = [raw for raw in found if TemplateOrigin.of(raw) is None]
        has_made = len(own) < len(found)
        if scope is None:
            try:
                own += await kube.list(names.SLO_TEMPLATE, None)
            except KubeError as error:
                if has_made:
                    raise
                if not isinstance(error, NotFound):
                    click.echo(f"SLOTemplates are left out. {error}", err=True)
        elif has_made:
            click.echo("SLOs that templates made are left out, but not their ledgers. -A has the templates.", err=True)
        return own

    items = []
    for raw in in_cluster(read, namespace, all_namespaces):
        if "deletionTimestamp" not in raw["metadata"]:
            metadata = {field: value for field, value in raw["metadata"].items() if field in _KEPT}
            # The status says that it has been handled, and is not restored.
            metadata.get("annotations", {}).pop(names.RECOUNT_ANNOTATION, None)
            if raw["kind"] == names.SLO.name and not deletes_ledger(raw):
                raw["spec"]["deletionPolicy"] = "Retain"
            items.append(
                {"apiVersion": raw["apiVersion"], "kind": raw["kind"], "metadata": metadata, "spec": raw["spec"]}
            )
    click.echo(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}, indent=2))
