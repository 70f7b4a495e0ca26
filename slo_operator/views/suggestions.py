"""The evidence for suggested SLOs, and what was skipped, as lines of text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from slo_operator.api.durations import DAY, HOUR, MINUTE
from slo_operator.core.suggest.metrics import Skipped
from slo_operator.core.suggest.suggestion import Suggestion
from slo_operator.views.phrases import amount, percent

_MAX_LISTED = 20
_FEW_BAD_EVENTS = 10


def evidence_lines(suggestion: Suggestion) -> list[str]:
    candidate, tally, budget = suggestion.candidate, suggestion.tally, suggestion.budget
    seconds, pages = suggestion.seconds_with_data, suggestion.pages
    events = "requests" if candidate.faults or candidate.is_latency else "probes"
    lines = [
        f"{candidate.service}, from {candidate.metric.name} ({candidate.metric.convention.title})",
        f"Traffic: {tally.total:,.0f} {events}" + (f", {_rate(tally.total / seconds)}" if seconds else ""),
        f"Attained: {percent(budget.sli_percent)} ({tally.bad:,.0f} {'slow' if candidate.is_latency else 'failed'}), "
        f"which leaves {percent(budget.remaining_percent)} of the budget",
        f"History: {_length(seconds)} of the {suggestion.spec['window']} window",
        f"Would have paged: {pages:,} {'time' if pages == 1 else 'times'}",
    ]
    if candidate.left_out:
        lines.append(f"Left out: {_listed(candidate.left_out)}")
    if tally.total * float(budget.target.allowed) < _FEW_BAD_EVENTS:
        lines.append(f"Caution: at this target, so few {events} allow fewer than {_FEW_BAD_EVENTS} bad ones.")
    if suggestion.is_doubtful:
        lines.append("Caution: some samples can be read in more than one way. The target holds for the worst.")
    return [_one_line(line) for line in lines]


def skipped_lines(skipped: Sequence[Skipped]) -> list[str]:
    """One for each reason."""
    subjects: dict[str, set[str]] = defaultdict(set)
    for each in skipped:
        subjects[each.reason].add(each.subject)
    return [_one_line(f"Skipped {_listed(sorted(own))}: {reason}") for reason, own in subjects.items()]


def _listed(items: Sequence[str]) -> str:
    return ", ".join(items[:_MAX_LISTED]) + f" and {len(items) - _MAX_LISTED:,} more" * (len(items) > _MAX_LISTED)


def _rate(a_second: float) -> str:
    size, unit = next(
        (pair for pair in ((1, "a second"), (MINUTE, "a minute")) if a_second * pair[0] >= 1), (DAY, "a day")
    )
    return f"{amount(a_second * size)} {unit}"


def _length(seconds: float) -> str:
    size, unit = next((pair for pair in ((DAY, "d"), (HOUR, "h")) if seconds >= pair[0]), (MINUTE, "m"))
    return f"{round(seconds / size, 1):g}{unit}"


def _one_line(text: str) -> str:
    """A label's value must neither end a YAML comment nor steer a terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
