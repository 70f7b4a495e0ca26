"""`slo-operator restore`."""

from __future__ import annotations

from typing import TYPE_CHECKING, BinaryIO

import click

from slo_operator.cli.cluster import archive_options, in_archive, in_cluster, scope_options
from slo_operator.cli.options import ExitStatus, fail

if TYPE_CHECKING:
    from slo_operator.kube.client import Kube
    from slo_operator.ledger.store import LedgerStore
    from slo_operator.restore import Restored


@click.command("restore")
@click.argument("file", type=click.File("rb"), required=False)
@archive_options
@scope_options
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
def command(
    file: BinaryIO | None,
    archive: str | None,
    cluster_names: tuple[str, ...],
    namespace: str | None,
    all_namespaces: bool,
    dry_run: bool,
) -> None:
    """Merge a backup, or one cluster of the archive, into the cluster. A second run changes nothing.

    FILE is what `backup` printed, or - for standard input. Ledgers are merged, also into those of live SLOs. An SLO,
    MaintenanceWindow or template is created only if it is missing. The namespaces must exist. The exit status is 1 if
    something could not be restored.
    """
    from slo_operator.ledger.archive import ArchiveUnavailable
    from slo_operator.restore import Backup, restore

    if (file is None) == (archive is None):
        raise click.UsageError("give FILE or --archive, and not both")
    source: bytes | LedgerStore = file.read() if file else _one_cluster(archive, cluster_names)

    def on_progress(done: int, every: int) -> None:
        if done == every or done % 50 == 0:
            click.echo(f"{done} of {every} SLOs' ledgers", err=True)

    async def work(kube: Kube, scope: str | None) -> Restored:
        try:
            backup = (
                Backup.of_file(source, scope) if isinstance(source, bytes) else await Backup.of_archive(source, scope)
            )
            if not (backup.pages or backup.objects):
                fail(
                    f"The backup has nothing{f' of the namespace {scope}. Give -n or -A' if scope else ''}.",
                    ExitStatus.NO,
                )
            return await restore(kube, backup, on_progress, is_dry_run=dry_run)
        except ValueError as error:
            fail(f"FILE: {error}", ExitStatus.NO)
        except ArchiveUnavailable as error:
            fail(str(error), ExitStatus.UNKNOWN)

    done = in_cluster(work, namespace, all_namespaces)
    counts = f"{done.pages} ledger pages and {done.objects} other objects"
    click.echo(f"Would write {counts}." if dry_run else f"Wrote {counts}.")
    for fault in done.faults:
        click.echo(f"Not restored: {fault}", err=True)
    raise SystemExit(ExitStatus.NO if done.faults else ExitStatus.YES)


def _one_cluster(archive: str | None, cluster_names: tuple[str, ...]) -> LedgerStore:
    async def itself(store: LedgerStore) -> LedgerStore:
        return store

    if len(stores := in_archive(itself, archive, cluster_names)) != 1:
        raise click.UsageError(f"give one --cluster-name. The archive has: {', '.join(stores) or 'none'}")
    return next(iter(stores.values()))
