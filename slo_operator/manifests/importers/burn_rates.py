"""Fits another tool's burn conditions to what an alert can hold here, and names what does not fit."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from slo_operator.api.durations import DAY, format_duration
from slo_operator.manifests.importers.draft import Alerts, DraftAlert, DraftWindow
from slo_operator.manifests.importers.fields import Field
from slo_operator.manifests.importers.report import Gravity, Report

_LONGEST_RANGE, _LONGEST_WAIT, _MOST_WINDOWS = 30 * DAY, 7 * DAY, 4


def fitted(alerts: Alerts, percent: Decimal, where: Field, report: Report, gravity: Gravity = Gravity.LOSS) -> Alerts:
    """`gravity` is that of a change: the old tool's built-in conditions are nobody's choice."""

    def fit(alert: DraftAlert, name: str) -> DraftAlert:
        kept: list[DraftWindow] = []
        for window in dict.fromkeys(alert.windows if alert.enabled else ()):
            condition = f"a burn rate of {window.rate:.6g} over {format_duration(window.long)}"
            if window.rate * (100 - percent) >= 100:
                report.caveat(where, f"left out {condition}: not even a total outage exceeds it at this target")
            elif not 1 <= window.short <= window.long <= _LONGEST_RANGE or window.wait > _LONGEST_WAIT:
                limits = "ranges are from 1s to 30d, the short one first, and a wait is at most 7d"
                report.caveat(where, f"left out {condition}: {limits}", gravity)
            elif len(kept) == _MOST_WINDOWS:
                report.caveat(where, f"left out {condition}: the {name} alert has {_MOST_WINDOWS} already", gravity)
            else:
                kept.append(window)
        if alert.enabled and alert.windows and not kept:
            report.caveat(where, f"no condition of the {name} alert is left, so the default ones apply", gravity)
        if len({window.wait for window in kept}) > 1:
            message = "an alert has one `for`, so it got the shortest: its other conditions fire sooner than before"
            report.caveat(where, message, gravity)
        return replace(alert, windows=tuple(kept))

    return replace(alerts, page=fit(alerts.page, "page"), ticket=fit(alerts.ticket, "ticket"))
