"""Sloth's AlertWindows: the burn conditions of all its SLOs with one period."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from decimal import Decimal

from slo_operator.api.durations import parse_duration
from slo_operator.api.objective import CALENDAR_WINDOWS
from slo_operator.manifests.importers.draft import DraftWindow, Run
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.manifests.importers.report import Gravity

KIND = "AlertWindows"


def windows_for_period(roots: Iterable[Field], run: Run) -> Mapping[str, tuple[DraftWindow, ...]]:
    """By alert, those for --window. Empty if no document has any."""
    window = run.options.window
    seconds = None if window in CALENDAR_WINDOWS else parse_duration(window)
    chosen: dict[str, tuple[DraftWindow, ...]] = {}
    others = []
    for root in roots:
        with run.report.attempt(root):
            root["apiVersion"].choice("sloth.slok.dev/v1")
            root.settle("kind", "metadata")
            spec = root["spec"].required()
            period = parse_duration(spec["sloPeriod"].duration())
            found = {
                name: tuple(_window(spec[name][pace].required(), period) for pace in ("quick", "slow"))
                for name in ("page", "ticket")
            }
            if period != seconds:
                others.append(spec["sloPeriod"])
            elif chosen and found != chosen:
                raise Refusal(spec["sloPeriod"], f"an earlier {KIND} has this period too, and is used: remove one")
            else:
                chosen = found
    for other in others:
        message = f"these windows are not used, as the SLOs have {window}: for them, give --window {other.text()}"
        run.report.caveat(other, message, Gravity.NOTE if chosen else Gravity.LOSS)
    return chosen


def _window(condition: Field, period: float) -> DraftWindow:
    long, short = (parse_duration(condition[name].duration()) for name in ("longWindow", "shortWindow"))
    share = condition["errorBudgetPercent"]
    if not 0 < share.number() <= 100:
        raise Refusal(share, "must be a percentage above 0, such as 2")
    if not long:
        raise Refusal(condition["longWindow"], "must be longer than 0s")
    return DraftWindow(long, short, share.number() / 100 * Decimal(period) / Decimal(long))
