"""A real Prometheus behind a proxy that behaves as Thanos and Mimir do where they differ from it."""

import json
import re

from tests.support.faulty_backend import FaultyBackend, Reply

MAX_QUERY_BYTES = 16 * 1024
# What a range becomes unless raw samples are asked for.
DOWNSAMPLED = "[5m:5m]"
_RANGE = re.compile(r"\[[0-9a-z]+\]")


class QuirkyBackend(FaultyBackend):
    """Its retention begins at `retention_start`, and queries about times before `down_before` fail.

    While `only` is a matcher, the other series' store is missing.
    """

    retention_start = down_before = 0
    only = None

    def rewrite(self, params):
        query = params["query"].replace("resets(", "0 * resets(")
        if params.get("max_source_resolution") != "0":
            query = _RANGE.sub(DOWNSAMPLED, query)
        if self.only:
            query = query.replace('{job="', f'{{{self.only},job="')
        params = params | {"query": query}
        if "step" in params:
            # Thanos's frontend aligns a range with its step. Mimir then moves a start that lies before its retention.
            step = float(params["step"])
            start, end = (float(params[edge]) // step * step for edge in ("start", "end"))
            params |= {"start": min(max(start, self.retention_start), end), "end": end}
        return params

    def refusal(self, request):
        if len(request.query.encode()) > MAX_QUERY_BYTES:
            return Reply(422, {}, json.dumps({"status": "error", "error": "too long query"}).encode())
        if float(request.params.get("start") or request.params.get("time") or "inf") < self.down_before:
            return Reply(503, {}, json.dumps({"status": "error", "error": "store unavailable"}).encode())
        return super().refusal(request)
