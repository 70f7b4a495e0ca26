"""The traffic that the ledgers in 7fe76bd/ were counted from: that of 4bebf84, and more of the same form.

A gauge was scraped at second 30 of every minute, and held that minute's value.
"""

from tests.compat.traffic_4bebf84 import OUTAGE, UPGRADE, at

# In this minute's scrape, checkout's counter of good requests to /cart read 0.
GLITCH = at("2026-12-15T09:20")
INCIDENT_START = at("2026-12-30T09:40")
LATE_HOUR = at("2026-12-30T07:00")


def payments(minute):
    """Failed and all payments, by provider."""
    failed = 150 * (minute >= INCIDENT_START)
    return {"card": (failed, 200), "invoice": (int(minute % 3600 == 0), 100)}


def jobs(minute):
    """Failed and all jobs, as gauges."""
    return {"": (int(minute % 1200 == 0) + 5 * (minute in UPGRADE), 10 + minute // 3600 % 5)}


def probes(minute):
    """Whether the one probe failed."""
    return {"": (int(minute % 86_400 == 43_200 or minute in UPGRADE or minute in OUTAGE), 1)}


def replicas(minute):
    """Whether either of two replicas was down. Only the second ever was, and its series arrived late."""
    return {"": (int(LATE_HOUR <= minute < LATE_HOUR + 1800), 1)}
