"""Stands in for the on-call engineer's pager: it receives Alertmanager's notifications."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus

from slo_operator.api.names import NAME_SERIES_LABEL
from slo_operator.demo.service import serving
from slo_operator.sandbox import Alertmanager


@dataclass(frozen=True)
class Notification:
    firing: bool
    alert: str
    slo: str
    severity: str
    summary: str


@contextmanager
def alertmanager_paging(notify: Callable[[Notification], None]) -> Iterator[Alertmanager]:
    def receive(_: str, body: bytes) -> tuple[HTTPStatus, bytes]:
        message = json.loads(body)
        labels = message["commonLabels"]
        notify(
            Notification(
                firing=message["status"] == "firing",
                alert=labels.get("alertname", ""),
                slo=labels.get(NAME_SERIES_LABEL, ""),
                severity=labels.get("severity", ""),
                summary=message["commonAnnotations"].get("summary", ""),
            )
        )
        return HTTPStatus.NO_CONTENT, b""

    with serving(receive) as webhook:
        route = {"receiver": "pager", "group_by": ["..."], "group_wait": "0s", "group_interval": "1s"}
        receiver = {"name": "pager", "webhook_configs": [{"url": f"http://{webhook}/"}]}
        with Alertmanager({"route": route, "receivers": [receiver]}) as alertmanager:
            yield alertmanager
