"""The cluster as the operator knows it, and which changes wake which SLO."""

import logging
from typing import Protocol

from slo_operator.api import names
from slo_operator.kube.cache import Change, ObjectCache
from slo_operator.kube.objects import ChildRef, Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.kubernetes import PageObject
from slo_operator.maintenance import Maintenance, StoredMaintenance
from slo_operator.problems import InvalidSpec

log = logging.getLogger(__name__)

OUR_CHILDREN = f"{names.MANAGED_BY_LABEL}={names.OPERATOR}"


class ChangeListener(Protocol):
    def slo_changed(self, key: Key) -> None:
        """Its spec, labels or annotations changed, or it came or went."""

    def dependency_changed(self, key: Key) -> None:
        """A child of it, or maintenance that selects it, changed."""

    def maintenance_refused(self, key: Key, uid: str, message: str) -> None: ...


class ClusterCache:
    def __init__(self, selector: str, *, rule_kind: names.Kind | None = None) -> None:
        self.listener: ChangeListener | None = None
        """Only the leader listens."""
        self.slos = ObjectCache(names.SLO, selector, StoredSLO.of, self._slo_changed)
        self.windows = ObjectCache(names.MAINTENANCE_WINDOW, "", StoredMaintenance.of, self._maintenance_changed)
        self.pages = ObjectCache(names.LEDGER, OUR_CHILDREN, PageObject.of, self._page_changed)
        self.config_maps = ObjectCache(names.CONFIG_MAP, OUR_CHILDREN, ChildRef.of, self._rules_changed)
        self.rule_objects = ObjectCache(
            rule_kind or names.PROMETHEUS_RULE, OUR_CHILDREN, ChildRef.of, self._rules_changed
        )
        self.is_rule_kind_served = False
        self.may_use_config_maps = True
        self._maintenance: dict[str, dict[str, Maintenance]] = {}
        self._pages: dict[Key, dict[str, PageObject]] = {}
        self._by_label: dict[Key, Key] = {}

    def set_rule_kind_served(self, is_served: bool) -> None:
        """Note that the CRD of the rule objects came or went, which may move every SLO's rules."""
        self.is_rule_kind_served = is_served
        if not is_served:
            self.rule_objects.objects.clear()
        if self.listener:
            for key in self.slos.objects:
                self.listener.dependency_changed(key)

    def maintenance_of(self, slo: StoredSLO) -> list[Maintenance]:
        windows = self._maintenance.get(slo.key.namespace, {}).values()
        return [window for window in windows if window.selects(slo.key.namespace, slo.labels)]

    def pages_of(self, slo: Key) -> list[PageObject]:
        return list(self._pages.get(slo, {}).values())

    def _rules_changed(self, change: Change[ChildRef]) -> None:
        for child in (change.before, change.after):
            if child and not change.is_ours:
                self._child_changed(change.key.namespace, child.labels.get(names.SLO_LABEL, ""))

    def _child_changed(self, namespace: str, slo_label: str) -> None:
        if self.listener and (slo := self._by_label.get(Key(namespace, slo_label))):
            self.listener.dependency_changed(slo)

    def _slo_changed(self, change: Change[StoredSLO]) -> None:
        key, before, after = change.key, change.before, change.after
        if before is None:
            self._by_label[_labelled(key)] = key
        elif after is None:
            del self._by_label[_labelled(key)]
        if not self.listener:
            return
        if _inputs(before) != _inputs(after):
            self.listener.slo_changed(key)
        elif before and after and set(before.finalizers) - set(after.finalizers) and not change.is_ours:
            self.listener.dependency_changed(key)

    def _maintenance_changed(self, change: Change[StoredMaintenance]) -> None:
        key, before, after = change.key, change.before, change.after
        if before and after and (before.uid, before.generation) == (after.uid, after.generation):
            return
        held = self._maintenance.setdefault(key.namespace, {})
        versions = [held.pop(key.name)] if key.name in held else []
        if after and isinstance(after.compiled, InvalidSpec):
            log.warning("MaintenanceWindow %s is ignored: %s", key, after.compiled)
            if self.listener:
                self.listener.maintenance_refused(key, after.uid, str(after.compiled))
        elif after and isinstance(after.compiled, Maintenance):
            held[key.name] = after.compiled
            versions.append(after.compiled)
        if self.listener:
            for slo in list(self.slos.objects.values()):
                if any(window.selects(slo.key.namespace, slo.labels) for window in versions):
                    self.listener.dependency_changed(slo.key)

    def _page_changed(self, change: Change[PageObject]) -> None:
        key, before, after = change.key, change.before, change.after
        if before:
            owner = before.page.slo
            del self._pages[owner][key.name]
            if not self._pages[owner]:
                del self._pages[owner]
        if after:
            self._pages.setdefault(after.page.slo, {})[key.name] = after
        for slo in {held.page.slo for held in (before, after) if held and not change.is_ours}:
            self._child_changed(*_labelled(slo))


def _labelled(slo: Key) -> Key:
    return Key(slo.namespace, names.shorten(slo.name, names.MAX_LABEL_VALUE_LENGTH))


def _inputs(slo: StoredSLO | None) -> tuple[object, ...] | None:
    """The status is not among them: our own writes must not wake us."""
    return (slo.uid, slo.generation, slo.labels, slo.annotations, slo.deleted_at) if slo else None
