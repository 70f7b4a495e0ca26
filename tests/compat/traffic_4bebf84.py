"""The traffic that the ledgers in 4bebf84/ were counted from.

Each counter was 0 half a minute before FIRST_MINUTE. At second 30 of every minute it had risen by that minute's events.
"""

from datetime import datetime


def at(text):
    """The Unix time of "2026-11-03" or "2026-11-03T04:30", in UTC."""
    return int(datetime.fromisoformat(f"{text if 'T' in text else f'{text}T00:00'}Z").timestamp())


FIRST_MINUTE = at("2026-10-31T22:00")
UPGRADE = range(at("2026-11-28T02:20"), at("2026-11-28T04:40"))
OUTAGE = range(at("2026-12-10T14:00"), at("2026-12-10T15:00"))


def checkout(minute):
    """Failed and all requests, by route."""
    cart = int(minute % 3600 == 0)
    pay = 2 * (minute % 3600 == 1800) + 20 * (minute in UPGRADE) + 200 * (minute in OUTAGE)
    return {"/cart": (cart, cart + 100 + minute // 3600 % 24), "/pay": (pay, pay + 50)}


def search(minute):
    """Requests slower than 300 ms, and all."""
    slow = 1 + minute // 86_400 % 3 + 90 * (minute in UPGRADE)
    return {"": (slow, slow + 400)}


def true_counts(traffic, start, end, route=None):
    minutes = map(traffic, range(max(start, FIRST_MINUTE), end, 60))
    counts = [pair for routes in minutes for name, pair in routes.items() if route in (None, name)]
    return sum(bad for bad, _ in counts), sum(total for _, total in counts)
