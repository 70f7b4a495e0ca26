"""Removes the objects that another --rules mode wrote, which would page a second time."""

import asyncio
import logging
from collections.abc import Callable, Iterable

from slo_operator.api import names
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Denied, Key, KubeError, NotFound, Raw
from slo_operator.settings import Settings

log = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = 0.5, 30
_SELECTOR = f"{names.MANAGED_BY_LABEL}={names.OPERATOR},{names.SLO_LABEL}"
_BY_HAND = "kubectl delete {kind.plural}{group} -A -l " + _SELECTOR

IsReplaced = Callable[[Key, str], bool]
"""Whether the SLO of this key and UID has its rules where they now belong, or may have none."""


def former_kinds(settings: Settings) -> list[names.Kind]:
    """The kinds that this mode never writes."""
    in_use = (settings.rule_kind, names.CONFIG_MAP if settings.rules in ("auto", "configmap") else None)
    return [kind for kind in (*names.RULE_KINDS.values(), names.CONFIG_MAP) if kind not in in_use]


async def remove_former(kube: Kube, kind: names.Kind, namespaces: Iterable[str], is_replaced: IsReplaced) -> None:
    """Each object goes only once its SLO's new rules are written. So an invalid SLO keeps its last good ones."""
    left: list[Raw] | None = None
    wait = FIRST_WAIT
    while left is None or left:
        try:
            if left is None:
                left = await _owned_objects(kube, kind, namespaces)
            for metadata in [metadata for metadata in left if is_replaced(*_owner(metadata))]:
                key = Key(metadata["namespace"], metadata["name"])
                await kube.delete(kind, key, metadata["uid"])
                log.info("Removed %s %s, which an earlier --rules mode wrote", kind.name, key)
                left.remove(metadata)
        except Denied:
            group = kind.api_version.rpartition("/")[0]
            log.log(
                logging.WARNING if left else logging.INFO,
                "The operator may not remove %s. If an earlier --rules mode wrote any, they page twice. Run: %s",
                kind.plural,
                _BY_HAND.format(kind=kind, group=group and f".{group}"),
            )
            return
        except NotFound:
            return
        except KubeError as error:
            log.warning("The %s of an earlier --rules mode cannot be removed yet: %s", kind.plural, error)
        await asyncio.sleep(wait)
        wait = min(1.5 * wait, LONGEST_WAIT)


async def _owned_objects(kube: Kube, kind: names.Kind, namespaces: Iterable[str]) -> list[Raw]:
    """Return their metadata. What `render` printed has no owner, and stays."""
    if not await kube.is_served(kind):
        return []
    return [
        item["metadata"]
        for namespace in tuple(namespaces) or (None,)
        async for page in kube.pages(kind, namespace, _SELECTOR, metadata_only=True)
        for item in page["items"]
        if item["metadata"]["name"] == names.child_name(_owner(item["metadata"])[0].name)
    ]


def _owner(metadata: Raw) -> tuple[Key, str]:
    owners = (owner for owner in metadata.get("ownerReferences") or () if owner["kind"] == names.SLO.name)
    owner = next(owners, {"name": "", "uid": ""})
    return Key(metadata["namespace"], owner["name"]), owner["uid"]
