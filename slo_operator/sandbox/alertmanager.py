"""A real Alertmanager."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import yaml

from slo_operator.sandbox.loopback import answers
from slo_operator.sandbox.server import Server


class Alertmanager(Server):
    """`config` is the configuration file, as a mapping or as YAML."""

    def __init__(self, config: Mapping[str, Any] | str) -> None:
        super().__init__()
        self._config = config if isinstance(config, str) else yaml.safe_dump(dict(config))

    def _prepare(self) -> None:
        (self.folder / "alertmanager.yaml").write_text(self._config, encoding="utf-8")

    def start(self) -> None:
        flags = {
            "config.file": self.folder / "alertmanager.yaml",
            "storage.path": self.folder / "data",
            "web.listen-address": self.address,
            "web.external-url": self.url,
            # Otherwise it listens for peers on every interface.
            "cluster.listen-address": "",
        }
        self._spawn_with_flags("alertmanager", flags).wait_until(lambda: answers(f"{self.url}/-/ready"))
