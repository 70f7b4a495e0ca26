"""Kubernetes Events. They are a courtesy: one that cannot be written fails nothing."""

import logging
import time
from dataclasses import dataclass

from slo_operator.api import names
from slo_operator.api.names import Kind
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key, KubeError
from slo_operator.times import format_time

log = logging.getLogger(__name__)

MAX_EVENT_MESSAGE = 1024


@dataclass(frozen=True)
class EventRecorder:
    kube: Kube

    async def record(self, kind: Kind, key: Key, uid: str, reason: str, message: str, *, is_warning: bool) -> None:
        now = time.time()
        involved = {"apiVersion": kind.api_version, "kind": kind.name, "namespace": key.namespace, "name": key.name}
        event = {
            # Names that sort by time keep Events of one second in order.
            "metadata": {"name": f"{names.shorten(key.name, 200)}.{time.time_ns():x}"},
            "involvedObject": involved | {"uid": uid},
            "reason": reason,
            "message": message[:MAX_EVENT_MESSAGE],
            "type": "Warning" if is_warning else "Normal",
            "source": {"component": names.OPERATOR},
            "firstTimestamp": format_time(now),
            "lastTimestamp": format_time(now),
            "count": 1,
        }
        try:
            await self.kube.create(names.EVENT, key.namespace, event)
        except KubeError as error:
            # A namespace that is being deleted takes no new objects.
            level = logging.DEBUG if "being terminated" in str(error) else logging.WARNING
            log.log(level, "%s: the %s Event was not recorded: %s", key, reason, error)
