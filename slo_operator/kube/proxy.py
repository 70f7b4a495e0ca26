"""Whether the API server is reached through a proxy, decided as kubectl does."""

from __future__ import annotations

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass


def proxy_for(server: str) -> str | None:
    parts, proxies = urlsplit(server), getproxies()
    host, proxy = parts.hostname or "", proxies.get(parts.scheme)
    # Python's own check of NO_PROXY knows no address ranges.
    ranges = ("127.0.0.0/8", "::1", *proxies.get("no", "").split(","))
    if not proxy or host == "localhost" or proxy_bypass(parts.netloc) or any(_holds(r, host) for r in ranges):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _holds(network: str, host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host) in ip_network(network.strip(), strict=False)
    return False
