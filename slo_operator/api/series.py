"""The series that the operator exports for each SLO. Rules and dashboards take their names from here."""

import re
from enum import StrEnum


class SLOSeries(StrEnum):
    SLI = "slo_sli_ratio"
    TARGET = "slo_target_ratio"
    BUDGET = "slo_error_budget_remaining_ratio"
    LOWEST_BUDGET = "slo_error_budget_lowest_ratio"
    HIGHEST_BUDGET = "slo_error_budget_highest_ratio"
    BURN_RATE = "slo_burn_rate"
    COMPLIANT = "slo_compliant"
    COVERAGE = "slo_coverage_ratio"
    PHASE = "slo_phase"
    CONDITION = "slo_condition"
    VIOLATION_OPEN = "slo_violation_open"
    FROZEN = "slo_frozen"
    BAD_EVENTS = "slo_bad_events"
    EVENTS = "slo_events"
    LAST_EVALUATION = "slo_last_evaluation_timestamp_seconds"
    VALID_UNTIL = "slo_valid_until_timestamp_seconds"
    LABELS = "slo_labels"
    GROUP_SLI = "slo_group_sli_ratio"
    GROUP_BUDGET = "slo_group_error_budget_remaining_ratio"
    GROUP_BURN_RATE = "slo_group_burn_rate"
    GROUP_COMPLIANT = "slo_group_compliant"
    VERDICT_UNTIL = "slo_verdict_until_timestamp_seconds"
    VERDICT_BURN_RATE = "slo_verdict_burn_rate"
    INCIDENT = "slo_incident_info"

    # They are looked up for each line of /metrics, and an enum's own hash is slow.
    __hash__ = str.__hash__


MEANINGS = {
    SLOSeries.SLI: "The share of good events in the window.",
    SLOSeries.TARGET: "The target.",
    SLOSeries.BUDGET: "The share of the error budget that is left. Below 0 when overspent.",
    SLOSeries.LOWEST_BUDGET: "The share left by the worst reading of the samples. Only while they are in doubt.",
    SLOSeries.HIGHEST_BUDGET: "The share left by the best reading of the samples. Only while they are in doubt.",
    SLOSeries.BURN_RATE: "The burn rate over the last hour.",
    SLOSeries.COMPLIANT: "1 when the target is met, 0 when it is missed. Absent when that is not known.",
    SLOSeries.COVERAGE: "The share of the window that has data.",
    SLOSeries.PHASE: "1 for the current phase, 0 for the others.",
    SLOSeries.CONDITION: "1 for a condition that is True, 0 for False. Absent for Unknown.",
    SLOSeries.VIOLATION_OPEN: "1 from a violation until the next Compliant result.",
    SLOSeries.FROZEN: "1 while rollouts are frozen. Absent without a freeze policy.",
    SLOSeries.BAD_EVENTS: "The bad events in the window.",
    SLOSeries.EVENTS: "All events in the window.",
    SLOSeries.LAST_EVALUATION: "The time of the figures.",
    SLOSeries.VALID_UNTIL: "When the figures go stale. From then on they are not exported.",
    SLOSeries.LABELS: "Always 1, with those of the SLO's labels that --export-labels names, as label_team.",
    SLOSeries.GROUP_SLI: "The share of good events of a group.",
    SLOSeries.GROUP_BUDGET: "The share of a group's error budget that is left.",
    SLOSeries.GROUP_BURN_RATE: "A group's burn rate over the last hour.",
    SLOSeries.GROUP_COMPLIANT: "1 when a group meets the target, 0 when it misses it. Absent when that is not known.",
    SLOSeries.VERDICT_UNTIL: "Until when the operator's verdict, and not the raw series, decides an urgency's alert.",
    SLOSeries.VERDICT_BURN_RATE: "The burn rate of each alert that the verdict fires, by slo_urgency and group.",
    SLOSeries.INCIDENT: "The time until which its labels hold. They are the annotations of a burn alert.",
}
URGENCY_LABEL = "slo_urgency"


def verdict_label(group_label: str) -> str:
    """The name of a groupBy label on the verdict. Under its own name, a scrape's labels could displace it."""
    return "group_" + re.sub("[^a-zA-Z0-9_]", lambda found: f"_{ord(found[0]):x}_", group_label)


def exported_label(key: str) -> str:
    """The name of an SLO's label on slo_labels. kube-state-metrics would give it the same."""
    return "label_" + re.sub("(?<=[a-z0-9])(?=[A-Z])|[^a-zA-Z0-9_]", "_", key).lower()
