"""`slo-operator ui`."""

from functools import partial

import click

from slo_operator.cli.cluster import archive_options, contexts_option, in_archive, namespace_option
from slo_operator.cli.options import ExitStatus, fail


@click.command("ui")
@contexts_option
@partial(namespace_option, default="all, or else that of the context")
@archive_options
@click.option("--port", type=click.IntRange(0, 65535), default=8080, help="On 127.0.0.1. 0 takes a free one.")
def command(
    contexts: tuple[str, ...], namespace: str | None, archive: str | None, cluster_names: tuple[str, ...], port: int
) -> None:
    """Serve the status page on this machine, with your own rights, over one cluster or several.

    It reads the statuses and the ledgers, and needs neither Prometheus nor the operator's port.
    """
    import asyncio
    import logging
    from contextlib import suppress

    from slo_operator.ledger.store import LedgerStore
    from slo_operator.web.local import ArchivedCluster, serve

    async def as_it_is(store: LedgerStore) -> LedgerStore:
        return store

    stores = in_archive(as_it_is, archive, cluster_names) if archive or cluster_names else {}
    archived = [ArchivedCluster(store, f"{name} (archive)", namespace) for name, store in stores.items()]
    # The page says which cluster does not answer.
    logging.disable(logging.WARNING)
    try:
        with suppress(KeyboardInterrupt):
            live = contexts or (() if archive else (None,))
            asyncio.run(serve(live, archived, namespace, port, lambda url: click.echo(f"Open {url}  Ctrl-C stops it.")))
    except OSError as error:
        fail(f"Port {port} cannot be used: {error.strerror}. Choose another with --port.", ExitStatus.UNKNOWN)
