"""Where an SLO's rules go: the ruler of each datasource, and the child objects that hold rules."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from slo_operator.alerts.google import stored_size
from slo_operator.alerts.rules import RuleGroup, rule_file, rule_file_name, rule_object
from slo_operator.api import names
from slo_operator.api.status import Status
from slo_operator.api.wire import Metadata
from slo_operator.kube.cache import ObjectCache
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import (
    DIGEST_ANNOTATION,
    ChildRef,
    Denied,
    Key,
    NotFound,
    Raw,
    content_digest,
    content_of,
    digest,
    owner_reference,
)
from slo_operator.problems import InvalidSpec
from slo_operator.prometheus.config import RulesConfig
from slo_operator.prometheus.datasource import Datasource, Datasources
from slo_operator.promql import Matcher
from slo_operator.retries import ChildConflict, ChildFailed, ChildHealth
from slo_operator.settings import Settings

# Of the ConfigMap's MiB. The rest is left to the cluster's other rules.
GOOGLE_ROOM = 768 * 1024
OPERATOR_CONFIG = names.Kind("OperatorConfig", "operatorconfigs", names.GOOGLE_RULES.api_version)
GOOGLE_CONFIG = Key("gmp-public", "config")
_ADVICE = {
    names.PROMETHEUS_RULE: "Check that the Prometheus's ruleSelector and ruleNamespaceSelector match the "
    "PrometheusRule; the operator's --rule-labels adds labels to it.",
    names.VM_RULE: "Check that the VMAlert's ruleSelector and ruleNamespaceSelector match the VMRule; the operator's "
    "--rule-labels adds labels to it.",
    names.GOOGLE_RULES: "Check the status of the Rules object, and the log of Google's rule-evaluator.",
    names.CONFIG_MAP: "Check that the ConfigMap reaches a folder in the Prometheus's rule_files, and that it reloads.",
}


@dataclass(frozen=True, slots=True)
class RuleSet:
    metadata: Metadata
    uid: str
    groups: Sequence[RuleGroup]
    labels: Mapping[str, str]
    scope: Sequence[Matcher] = ()
    """The datasource's matchers, which the rules have."""

    @property
    def key(self) -> Key:
        return Key(self.metadata.namespace, self.metadata.name)


class Output(Protocol):
    @property
    def advice(self) -> str:
        """What to check when the backend does not run the rules."""

    async def put(self, rules: RuleSet) -> tuple[bool, object]:
        """Return whether anything had to be written, and the version that was left.

        Raises ChildConflict, KubeError or OSError.
        """

    def version(self, slo: Key) -> object:
        """Something that changes whenever the rules do. It makes no request."""

    async def remove(self, slo: Key, uid: str) -> None: ...

    def reload_once(self) -> None:
        """Called when the backend does not run the rules."""


@dataclass(frozen=True, eq=False)
class RuleTarget:
    ruler: Datasource
    labels: Mapping[str, str]
    """What makes the ruler pick a child up."""
    directory: Path | None
    is_namespace_enforced: bool = False
    """The ruler adds the SLO's namespace to each selector, which hides the operator's series from its rules."""


def rule_targets(settings: Settings, datasources: Datasources) -> dict[str, RuleTarget]:
    """By datasource. One that says nothing of rules has no ruler for its series."""
    targets = {}
    for datasource in datasources:
        config = datasource.config.rules or RulesConfig()
        directory = Path(config.directory) if config.directory else None
        is_enforced = config.enforced_namespace or settings.rules == "gmp"
        if settings.rules == "ruler" and not (config.ruler or directory):
            continue
        if datasource.name == names.DEFAULT_DATASOURCE:
            labels = {**settings.rule_labels, **(config.labels or {})}
            targets[datasource.name] = RuleTarget(datasource, labels, directory or settings.rules_dir, is_enforced)
        elif directory or config.ruler or (config.labels is not None and settings.rules != "directory"):
            targets[datasource.name] = RuleTarget(datasource, config.labels or {}, directory, is_enforced)
    rulers = {d.name: (d.config.rules and d.config.rules.run_on) or d.name for d in datasources}
    return {name: targets[ruler] for name, ruler in rulers.items() if ruler in targets}


@dataclass(frozen=True, slots=True)
class RuleState:
    """What is known of one SLO's rules. They are not kept: building them again is cheaper than holding thousands."""

    inputs: tuple[object, ...] = ()
    """The inputs of the rules that were last written."""
    is_current: bool = False
    withheld_from: int | None = None
    """The generation whose query the backend cannot parse."""
    is_withdrawn: bool = False
    """They were removed, since they might read what the SLO's namespace may not."""
    target: RuleTarget | None = None
    revisions: Mapping[str, str] = field(default_factory=dict)
    version: object = None
    """The version of the object or file, as it was left."""
    health: ChildHealth = field(default_factory=ChildHealth)
    repairs: int = 0
    repaired_at: float = 0
    is_violated: bool | None = None
    """As it is written into the rules, if it is."""
    has_series: bool = True
    """False if the target is another datasource's ruler, on which the rules read only the operator's series."""
    reads_verdict: bool = False

    @property
    def is_withheld(self) -> bool:
        return self.withheld_from is not None

    def is_behind(self, status: Status) -> bool:
        """Whether the rules say otherwise of the violation than this status."""
        return self.is_violated is not None and self.is_violated != status.has_open_violation


@dataclass(eq=False)
class ChildOutput:
    kube: Kube
    object_cache: ObjectCache[ChildRef]

    @property
    def advice(self) -> str:
        return _ADVICE[self.object_cache.kind]

    async def put(self, rules: RuleSet) -> tuple[bool, int]:
        return await self._put(rules, self._manifest(rules))

    async def _put(self, rules: RuleSet, wanted: Raw) -> tuple[bool, int]:
        key = _child_key(rules.key)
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
        manifest = rule_object(self.object_cache.kind, rules.metadata, rules.groups, rules.labels, rules.scope)
        if self.object_cache.kind is names.CONFIG_MAP:
            # Sidecars put the keys of all namespaces into one folder.
            data = {rule_file_name(*rules.key): rule_file(rules.groups)}
            manifest = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": manifest["metadata"], "data": data}
        manifest["metadata"]["ownerReferences"] = [owner_reference(rules.key, rules.uid)]
        manifest["metadata"]["annotations"] = {DIGEST_ANNOTATION: digest(manifest)}
        return manifest


@dataclass(eq=False)
class GoogleOutput(ChildOutput):
    """Google puts all rules of a cluster into one ConfigMap. Once that is full, nobody's changes load."""

    _sizes: dict[Key, tuple[int, int]] = field(default_factory=dict)
    """The bytes that each child takes there: as it is, and compressed."""
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def put(self, rules: RuleSet) -> tuple[bool, int]:
        try:
            key, wanted = _child_key(rules.key), self._manifest(rules)
        except InvalidSpec as error:
            raise ChildFailed(str(error)) from None
        groups = wanted["spec"]["groups"]
        sizes = stored_size(groups, is_compressed=False), stored_size(groups, is_compressed=True)
        async with self._lock:
            child = self.object_cache.objects.get(key)
            if child is None or not (child.matches(wanted) or sizes <= self._sizes.get(key, (0, 0))):
                await self._check_room(key, sizes)
            result = await self._put(rules, wanted)
            self._sizes[key] = sizes
        return result

    async def remove(self, slo: Key, uid: str) -> None:
        await super().remove(slo, uid)
        self._sizes.pop(_child_key(slo), None)

    async def _check_room(self, key: Key, sizes: tuple[int, int]) -> None:
        """A child that has not been seen since the start is taken to be as large as this one."""
        others = [self._sizes.get(other, sizes) for other in self.object_cache.objects if other != key]
        plain, compressed = map(sum, zip(sizes, *others, strict=True))
        full = "Google keeps all rules of a cluster in one ConfigMap, and these would leave others too little of it."
        if compressed > GOOGLE_ROOM:
            raise ChildFailed(f"{full} Let a Prometheus run them, with the datasource's rules.runOn.")
        if plain > GOOGLE_ROOM and not await self._is_compressed():
            raise ChildFailed(
                f"{full} Set features.config.compression to gzip in the OperatorConfig {GOOGLE_CONFIG}, and let the "
                "operator get that object."
            )

    async def _is_compressed(self) -> bool:
        try:
            config = await self.kube.get(OPERATOR_CONFIG, GOOGLE_CONFIG) or {}
        except Denied:
            return False
        return bool(config.get("features", {}).get("config", {}).get("compression") == "gzip")


def _child_key(slo: Key) -> Key:
    return Key(slo.namespace, names.child_name(slo.name))
