"""A real single-node VictoriaMetrics."""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import islice
from urllib.parse import urlencode

from slo_operator.sandbox.history import History, samples
from slo_operator.sandbox.loopback import answers, fetch
from slo_operator.sandbox.server import Server

SAMPLES_PER_REQUEST = 200_000


class VictoriaMetrics(Server):
    def __init__(self, *, history: History = (), flags: Sequence[str] = ()) -> None:
        super().__init__()
        self._unsent = samples(history)
        self._flags = flags

    def _prepare(self) -> None:
        (self.folder / "data").mkdir()

    def start(self) -> None:
        flags = {"storageDataPath": self.folder / "data", "httpListenAddr": self.address, "retentionPeriod": "10y"}
        # Its cache assumes that the past does not change, and importing history changes it.
        process = self._spawn_with_flags("victoria-metrics", flags, "-search.disableCache", *self._flags)
        process.wait_until(lambda: answers(f"{self.url}/health"))
        while batch := list(islice(self._unsent, SAMPLES_PER_REQUEST)):
            lines = (f"{series} {value} {round(time * 1000)}\n" for series, time, value in batch)
            fetch(f"{self.url}/api/v1/import/prometheus", "".join(lines).encode(), {"Content-Type": "text/plain"})
            process.wait_until(lambda: self._is_searchable(*batch[-1][:2]))

    def _is_searchable(self, series: str, time: float) -> bool:
        fetch(f"{self.url}/internal/force_flush")
        query = urlencode({"match[]": series, "start": int(time) - 1, "end": int(time) + 1})
        found = fetch(f"{self.url}/api/v1/export?{query}").splitlines()
        return any(round(time * 1000) in json.loads(line)["timestamps"] for line in found)
