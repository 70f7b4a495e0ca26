"""What the commands that talk to a cluster share."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

import click

from slo_operator.api import names
from slo_operator.cli.options import ExitStatus, F, fail

if TYPE_CHECKING:
    from slo_operator.kube.client import Kube
    from slo_operator.ledger.store import LedgerStore

T = TypeVar("T")
_KIND_NAMES = ("slo", "slos", "slobj", names.SLO.name.lower(), names.SLO.plural)
_NO_CRDS = "This cluster does not have slo-operator's CRDs."


def _namespace(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    from slo_operator.api.labels import is_namespace

    if text is not None and not is_namespace(text):
        raise click.BadParameter(f"{text!r} is no name of a namespace")
    return text


def _selector(_: click.Context, __: click.Parameter, text: str) -> str:
    from slo_operator.api.labels import parse_selector

    try:
        parse_selector(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
    return text


def slo_named_by(argument: str) -> str | None:
    """The NAME of slo/NAME, where the kind is spelled in any way that kubectl takes."""
    kind, _, name = argument.partition("/")
    return name if name and kind.lower() in _KIND_NAMES else None


def _contexts(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    """An empty one, as from an unset shell variable, would stand for the current context."""
    if "" in given:
        raise click.BadParameter("must not be empty")
    return tuple(dict.fromkeys(given))


def contexts_option(command: F) -> F:
    help_text = "A context of the kubeconfig. Repeat it for several clusters."
    return click.option("--context", "contexts", metavar="NAME", multiple=True, callback=_contexts, help=help_text)(
        command
    )


def namespace_option(command: F, default: str = "that of the current context") -> F:
    help_text = f"The namespace.  [default: {default}]"
    return click.option("-n", "--namespace", metavar="NS", callback=_namespace, help=help_text)(command)


def selector_option(command: F) -> F:
    help_text = "Only SLOs with these labels, such as team=payments."
    return click.option(
        "-l", "--selector", metavar="LABELS", default="", show_default=False, callback=_selector, help=help_text
    )(command)


def scope_options(command: F) -> F:
    return namespace_option(click.option("-A", "--all-namespaces", is_flag=True, help="Every namespace.")(command))


def in_cluster(
    work: Callable[[Kube, str | None], Awaitable[T]], namespace: str | None, all_namespaces: bool = False
) -> T:
    """Run `work` on a namespace, or on None for all. A cluster that fails ends the command with "could not tell"."""
    import asyncio

    from slo_operator.kube.client import connect
    from slo_operator.kube.objects import KubeError, NotFound

    async def connected() -> T:
        async with connect() as kube:
            return await work(kube, None if all_namespaces else namespace or kube.namespace)

    _check_scope(namespace, all_namespaces)
    try:
        return asyncio.run(connected())
    except NotFound:
        fail(f"{_NO_CRDS} Check the current context.", ExitStatus.UNKNOWN)
    except KubeError as error:
        fail(str(error), ExitStatus.UNKNOWN)


def in_clusters(
    work: Callable[[Kube, str | None], Awaitable[T]],
    contexts: Sequence[str],
    namespace: str | None,
    all_namespaces: bool,
) -> tuple[dict[str, T], dict[str, str]]:
    """Run `work` on several contexts at once. Return the answers, and why each of the others gave none."""
    import asyncio

    from slo_operator.kube.client import connect
    from slo_operator.kube.objects import KubeError, NotFound

    answers: dict[str, T] = {}
    failures: dict[str, str] = {}

    async def ask(context: str) -> None:
        try:
            async with connect(context) as kube:
                answers[context] = await work(kube, None if all_namespaces else namespace or kube.namespace)
        except KubeError as error:
            failures[context] = _NO_CRDS if isinstance(error, NotFound) else str(error)

    async def ask_all() -> None:
        await asyncio.gather(*map(ask, contexts))

    _check_scope(namespace, all_namespaces)
    asyncio.run(ask_all())
    return answers, failures


def _check_scope(namespace: str | None, all_namespaces: bool) -> None:
    if namespace and all_namespaces:
        raise click.UsageError("give --namespace or --all-namespaces, not both")


def archive_options(command: F) -> F:
    command = click.option(
        "--cluster-name", "cluster_names", metavar="NAME", multiple=True, help="Only this cluster of the archive."
    )(command)
    return click.option(
        "--archive", metavar="URL", help="Read the archive, as in s3://bucket/slo, in place of a cluster."
    )(command)


def in_archive(
    work: Callable[[LedgerStore], Awaitable[T]], url: str | None, cluster_names: Sequence[str]
) -> dict[str, T]:
    """Run `work` on these clusters of the archive, or on all. An archive that fails ends the command."""
    import asyncio

    from slo_operator.ledger.archive import ArchiveStore, ArchiveUnavailable, clusters_in, open_archive

    async def each() -> dict[str, T]:
        held = await clusters_in(objects)
        if lacking := [name for name in cluster_names if name not in held]:
            fail(f"The archive has no cluster {lacking[0]}. It has: {', '.join(held) or 'none'}.", ExitStatus.UNKNOWN)
        return {name: await work(ArchiveStore(objects, name)) for name in cluster_names or held}

    if url is None:
        raise click.UsageError("--cluster-name needs --archive")
    try:
        objects = open_archive(url)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--archive") from None
    try:
        return asyncio.run(each())
    except ArchiveUnavailable as error:
        fail(str(error), ExitStatus.UNKNOWN)
