"""Rules as a child object: a PrometheusRule, or a ConfigMap that holds a rule file."""

from __future__ import annotations

from dataclasses import dataclass

from slo_operator.api import names
from slo_operator.controller.child_health import ChildConflict, ChildFailed
from slo_operator.controller.rules.files import rule_file, rule_file_name
from slo_operator.controller.rules.output import RuleSet
from slo_operator.core.alerts.objects import rule_object
from slo_operator.kube.children import DIGEST_ANNOTATION, ChildRef, content_digest, content_of, digest
from slo_operator.kube.client import Kube
from slo_operator.kube.errors import NotFound
from slo_operator.kube.object_cache import ObjectCache
from slo_operator.kube.objects import Key, Raw, owner_reference

_ADVICE = {
    names.PROMETHEUS_RULE: "Check that the Prometheus's ruleSelector and ruleNamespaceSelector match the "
    "PrometheusRule; the operator's --rule-labels adds labels to it.",
    names.VM_RULE: "Check that the VMAlert's ruleSelector and ruleNamespaceSelector match the VMRule; the operator's "
    "--rule-labels adds labels to it.",
    names.GOOGLE_RULES: "Check the status of the Rules object, and the log of Google's rule-evaluator.",
    names.CONFIG_MAP: "Check that the ConfigMap reaches a folder in the Prometheus's rule_files, and that it reloads.",
}


@dataclass(eq=False)
class ChildOutput:
    kube: Kube
    object_cache: ObjectCache[ChildRef]

    @property
    def advice(self) -> str:
        return _ADVICE[self.object_cache.kind]

    async def put(self, rules: RuleSet) -> tuple[bool, int]:
        key, wanted = _child_key(rules.key), self._manifest(rules)
        child = self.object_cache.objects.get(key)
        is_current = child is not None and child.matches(wanted)
        if child is None or not is_current:
            child = ChildRef.of(await self._write(key, wanted, rules.uid))
            self.object_cache.wrote(key, child)
        return not is_current, child.version

    def version(self, slo: Key) -> int | None:
        return child.version if (child := self.object_cache.objects.get(_child_key(slo))) else None

    async def remove(self, slo: Key, uid: str) -> None:
        key = _child_key(slo)
        if (child := self.object_cache.objects.get(key)) and uid in child.owners:
            await self.kube.delete(self.object_cache.kind, key, child.uid)
            self.object_cache.set(key, None, is_ours=True)

    def reload_once(self) -> None:
        """Whoever mounts the child reloads."""

    async def _write(self, key: Key, wanted: Raw, owner: str) -> Raw:
        kind = self.object_cache.kind
        if held := await self.kube.get(kind, key):
            if owner not in ChildRef.of(held).owners:
                raise ChildConflict(
                    f"{kind.name} {key.name} exists and is not this SLO's. Delete it, or rename the SLO."
                )
            wanted["metadata"]["resourceVersion"] = held["metadata"]["resourceVersion"]
        try:
            written = await self.kube.apply(kind, key, wanted, force=held is not None)
        except NotFound:
            raise ChildFailed(
                f"The cluster has no {kind.name} of {kind.api_version}. Install it, or change --rules."
            ) from None
        if ChildRef.of(written).content != content_digest(wanted):
            # An apply leaves what others have added.
            written = await self.kube.replace(kind, key, written | content_of(wanted))
        return written

    def _manifest(self, rules: RuleSet) -> Raw:
        manifest = rule_object(self.object_cache.kind, rules.metadata, rules.groups, rules.labels)
        if self.object_cache.kind is names.CONFIG_MAP:
            # Sidecars put the keys of all namespaces into one folder.
            data = {rule_file_name(*rules.key): rule_file(rules.groups)}
            manifest = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": manifest["metadata"], "data": data}
        manifest["metadata"]["ownerReferences"] = [owner_reference(rules.key, rules.uid)]
        manifest["metadata"]["annotations"] = {DIGEST_ANNOTATION: digest(manifest)}
        return manifest


def _child_key(slo: Key) -> Key:
    return Key(slo.namespace, names.child_name(slo.name))
