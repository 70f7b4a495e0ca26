"""Native histograms as a remote write request: promtool 2 has no notation for them."""

import struct

from slo_operator.demo.sandbox.server import fetch


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def histogram(at, fast, slow):
    """With two buckets: up to one second, and up to two."""
    deltas = b"".join(varint(delta << 1 ^ delta >> 63) for delta in (fast, slow - fast))
    return field(1, fast + slow) + field(11, field(2, 2)) + field(12, deltas) + field(15, at * 1000)


def written(labels, samples):
    """Each sample is its time, and the fast and the slow observations so far."""
    pairs = ({b"__name__": b"duration_seconds"} | labels).items()
    named = b"".join(field(1, field(1, name) + field(2, value)) for name, value in pairs)
    return field(1, named + b"".join(field(4, histogram(*sample)) for sample in samples))


def series(route, now, slow_minutes):
    slow = [600 * max(0, minute - 60 + slow_minutes) for minute in range(61)]
    return written({b"route": route}, [(now - 3600 + 60 * m, 600 * (m + 1) - slow[m], slow[m]) for m in range(61)])


def send(prometheus, request):
    """As one literal of Snappy, not compressed."""
    body = varint(len(request)) + b"\xf4" + struct.pack("<H", len(request) - 1) + request
    fetch(f"{prometheus.url}/api/v1/write", body, {"Content-Type": "application/x-protobuf"})
