"""The reason and message of the condition DataReliable."""

from __future__ import annotations

from slo_operator.api.wire import format_time
from slo_operator.core.counting.quality import Cause
from slo_operator.core.reliability import Reliability

_COVER_IT = "If you know what happened then, cover that time with a MaintenanceWindow."
_DOUBTS = {
    Cause.NOT_A_COUNTER: (
        "NotACounter",
        "{series} rises and falls around {time}, as deltas, pushed batches or workers that share one address do. "
        "Export a cumulative counter for each process, or count it with an expression indicator.",
    ),
    Cause.DUPLICATE: (
        "DuplicateSeries",
        "{series} appeared at {time} with the values of a series that is still scraped, so one process seems to be "
        "counted twice. Narrow the selectors to one of the two.",
    ),
    Cause.FALL: (
        "Implausible",
        "{series} fell at {time}, and the samples do not show how many events that hides. If it is a recorded sum, "
        f"select the counters behind it. {_COVER_IT}",
    ),
    Cause.JUMP: (
        "Implausible",
        "{series} jumped at {time}, which may be a burst or a faulty sample. If that is its newest sample, the next "
        f"will tell. {_COVER_IT}",
    ),
    Cause.APPEARANCE: (
        "Implausible",
        "{series} appeared at {time} with a value that may be new events or old ones. Export it from the start of its "
        f"process, at 0. {_COVER_IT}",
    ),
}
_REPAIRS = {
    Cause.GLITCH: "left its course and came back, and was set aside",
    Cause.STEP_DOWN: "stepped down, and was counted on from there",
    Cause.EXPIRY: "came back after it had expired, and was counted from zero",
    Cause.DUPLICATE: "is a second scrape of one process, which was counted once",
}


def describe_reliability(reliability: Reliability) -> tuple[str, str]:
    quality = reliability.quality
    if quality and (doubt := quality.doubt) and reliability.is_doubtful:
        reason, message = _DOUBTS[doubt.cause]
        return reason, message.format(series=doubt.series, time=format_time(doubt.time))
    if quality and (repair := quality.repair):
        count = "1 irregularity was" if quality.repairs == 1 else f"{quality.repairs} irregularities were"
        newest = f"at {format_time(repair.time)}, {repair.series} {_REPAIRS[repair.cause]}"
        return "Repaired", f"{count} repaired. The newest: {newest}."
    return "Consistent", "Nothing in the samples casts doubt on the counts."
