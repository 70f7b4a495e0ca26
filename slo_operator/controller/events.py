"""Kubernetes Events. They are a courtesy: one that cannot be written fails nothing."""

from __future__ import annotations

import logging
import time
from dataclasses import dataclass

from slo_operator.api.names import Kind
from slo_operator.kube.client import Kube
from slo_operator.kube.errors import KubeError
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import record_event

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EventRecorder:
    kube: Kube

    async def record(self, kind: Kind, key: Key, uid: str, reason: str, message: str, *, is_warning: bool) -> None:
        try:
            await record_event(self.kube, kind, key, uid, reason, message, time.time(), is_warning=is_warning)
        except KubeError as error:
            # A namespace that is being deleted takes no new objects.
            level = logging.DEBUG if "being terminated" in str(error) else logging.WARNING
            log.log(level, "%s: the %s Event was not recorded: %s", key, reason, error)
