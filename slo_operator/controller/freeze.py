"""Notes the revisions that workloads had before a freeze, so that the admission policy lets them go back to one.

A policy sees only the SLO, and a pod template may hold secrets. So the status has a template's images, and a checksum
of the rest that CEL can work out too.
"""

import json
import logging
import string
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from slo_operator.api import names
from slo_operator.api.status import MAX_REVISIONS, BeforeFreeze, WorkloadRevision
from slo_operator.controller.state import SLOState
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Denied, KubeError, Raw
from slo_operator.times import MINUTE, format_time

log = logging.getLogger(__name__)

# The policy has the same two.
_COUNTED, _MODULUS = string.digits + string.ascii_letters, 1_000_003
_REPLICA_SET = names.Kind("ReplicaSet", "replicasets", "apps/v1")
_CONTROLLER_REVISION = names.Kind("ControllerRevision", "controllerrevisions", "apps/v1")
_WORKLOADS = {
    names.WORKLOAD_KINDS["Deployment"]: _REPLICA_SET,
    names.WORKLOAD_KINDS["StatefulSet"]: _CONTROLLER_REVISION,
    names.Kind("DaemonSet", "daemonsets", "apps/v1"): _CONTROLLER_REVISION,
}
_AFTER_FAILURE, _AFTER_DENIAL = 10, 10 * MINUTE


@dataclass(frozen=True)
class FreezeStep:
    kube: Kube

    async def note_revisions(self, slo: SLOState) -> bool:
        """Call it once the status is written. Return whether there is something new for it."""
        status, spec, generation = slo.status, slo.compiled.spec, slo.compiled.generation
        if not (status.policy and status.policy.frozen and spec and spec.policy and spec.policy.freeze):
            slo.before_freeze, slo.revisions_due = None, 0
            return False
        held = status.before_freeze
        if (held and held.observed_generation == generation) or time.monotonic() < slo.revisions_due:
            return False
        until = held.until if held else format_time(time.time())
        try:
            revisions = await self._revisions(slo.key.namespace, spec.policy.freeze.selector.match_labels, until)
        except KubeError as error:
            # The rights come with the policy. Without them, nothing enforces the freeze.
            is_denied = isinstance(error, Denied)
            slo.revisions_due = time.monotonic() + (_AFTER_DENIAL if is_denied else _AFTER_FAILURE)
            level = logging.INFO if is_denied else logging.WARNING
            log.log(level, "%s: a rollback will need an override: %s", slo.key, error, extra={"slo": slo.key})
            return False
        slo.before_freeze = BeforeFreeze(until=until, observed_generation=generation, revisions=revisions)
        return True

    async def _revisions(self, namespace: str, labels: Mapping[str, str], until: str) -> list[WorkloadRevision]:
        selector, found = ",".join(f"{name}={value}" for name, value in labels.items()), list[Raw]()
        for kind, revision_kind in _WORKLOADS.items():
            listed = self.kube.pages(kind, namespace, selector, metadata_only=True)
            if uids := {item["metadata"]["uid"] async for page in listed for item in page["items"]}:
                async for page in self.kube.pages(revision_kind, namespace):
                    found += (item for item in page["items"] if _owner(item).get("uid") in uids)
        found = [item for item in found if item["metadata"]["creationTimestamp"] <= until]
        return list(map(_revision, _newest_of_each_first(found)[:MAX_REVISIONS]))


def _owner(revision: Raw) -> Raw:
    return next((one for one in revision["metadata"].get("ownerReferences") or () if one.get("controller")), {})


def _newest_of_each_first(revisions: Iterable[Raw]) -> list[Raw]:
    places: dict[str, list[Raw]] = {}
    for item in sorted(revisions, key=lambda item: item["metadata"]["creationTimestamp"], reverse=True):
        places.setdefault(_owner(item)["uid"], []).append(item)
    ranked = [pair for own in places.values() for pair in enumerate(own)]
    return [item for _, item in sorted(ranked, key=lambda pair: pair[0])]


def _revision(revision: Raw) -> WorkloadRevision:
    """The template is as the workload had it, without what its controller added."""
    template = dict((revision.get("data") or revision).get("spec", {}).get("template", {}))
    template.pop("$patch", None)
    metadata = template.get("metadata", {})
    labels = {name: value for name, value in metadata.get("labels", {}).items() if name != "pod-template-hash"}
    text = json.dumps(template | {"metadata": metadata | {"labels": labels}}, ensure_ascii=False)
    return WorkloadRevision(
        workload=f"{_owner(revision)['kind']}/{_owner(revision)['name']}",
        images=[container.get("image", "") for container in template.get("spec", {}).get("containers", ())],
        checksum=sum(text.count(sign) * ((place + 2) ** 7 % _MODULUS) for place, sign in enumerate(_COUNTED)),
    )
