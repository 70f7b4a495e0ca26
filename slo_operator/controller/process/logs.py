"""Logs as text or JSON, on standard error."""

from __future__ import annotations

import logging
from datetime import UTC, datetime

import orjson

_FIELDS = ("slo", "from", "to", "reason")
# At debug level these print URLs and headers.
_LIBRARIES = ("kopf", "urllib3", "aiohttp", "kubernetes", "transitions", "asyncio", "prometheus_api_client")


class JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{name: str(getattr(record, name)) for name in _FIELDS if hasattr(record, name)},
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return orjson.dumps(entry).decode()


def set_up_logs(level: str, style: str) -> None:
    handler = logging.StreamHandler()
    text = logging.Formatter("%(asctime)s %(levelname)-7s %(message)s")
    handler.setFormatter(JSONFormatter() if style == "json" else text)
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    for library in _LIBRARIES:
        logging.getLogger(library).setLevel(logging.WARNING)
    # It quotes a malformed answer's headers, and the URL.
    logging.getLogger("urllib3").setLevel(logging.ERROR)
    # It warns that it cannot take signals in a thread, which is the reason for the thread.
    logging.getLogger("kopf._core.reactor.running").setLevel(logging.ERROR)
