import pytest

from slo_operator.api.status import Phase, Reason, Violation
from slo_operator.phases import PhaseChange, advance

PENDING, EVALUATING, COMPLIANT, VIOLATED, ERROR, DELETING = Phase
LEADS_TO = {
    PENDING: "Validating Suspended NoData MetricAbsent MemberUnknown UnreliableData",
    EVALUATING: "FirstEvaluation Backfilling",
    COMPLIANT: "TargetMet NoTraffic",
    VIOLATED: "TargetMissed",
    ERROR: "BackendUnavailable BackendUnauthorized QueryFailed SLIOutOfRange AmbiguousResult "
    "UnknownDatasource InvalidSpec Forbidden",
    DELETING: "Deleting",
}
OPEN = Violation(start="then", lowest_sli=98)


@pytest.mark.parametrize("before", [None, *Phase])
@pytest.mark.parametrize("reason", sorted(set(Reason) - {Reason.CHILD_CONFLICT, Reason.CHILD_FAILED}))
def test_a_reason_leads_to_its_phase_from_every_phase_and_only_a_change_is_announced(before, reason):
    (phase,) = (phase for phase, reasons in LEADS_TO.items() if reason in reasons.split())
    change = advance(PhaseChange(before, reason))
    assert change.state is phase
    assert change.announcement == (None if phase is before else (before, phase, reason, phase in (VIOLATED, ERROR)))


@pytest.mark.parametrize(
    ("before", "reason", "path"),
    [
        (COMPLIANT, Reason.TARGET_MISSED, [COMPLIANT, EVALUATING, VIOLATED]),
        (VIOLATED, Reason.INVALID_SPEC, [VIOLATED, PENDING, ERROR]),
        (DELETING, Reason.TARGET_MET, [DELETING, PENDING, EVALUATING, COMPLIANT]),
    ],
)
def test_a_verdict_is_reached_only_through_evaluating_also_after_a_restore(before, reason, path):
    assert advance(PhaseChange(before, reason)).path == path


@pytest.mark.parametrize(
    ("held", "reason", "sli", "expected"),
    [
        ([], Reason.TARGET_MISSED, 97, [Violation(start="now", lowest_sli=97)]),
        ([OPEN], Reason.TARGET_MISSED, 97, [Violation(start="then", lowest_sli=97)]),
        ([OPEN], Reason.TARGET_MISSED, 99, [OPEN]),
        ([OPEN], Reason.NO_DATA, None, [OPEN]),
        ([OPEN], Reason.QUERY_FAILED, None, [OPEN]),
        ([OPEN], Reason.TARGET_MET, 100, [Violation(start="then", end="now", lowest_sli=98)]),
    ],
)
def test_missing_opens_a_violation_and_only_meeting_closes_it(held, reason, sli, expected):
    assert advance(PhaseChange(ERROR, reason, held, sli, "now")).violations == expected


def test_a_violation_is_closed_also_where_other_slos_made_the_same_move_without_one():
    advance(PhaseChange(COMPLIANT, Reason.TARGET_MET))
    assert advance(PhaseChange(COMPLIANT, Reason.TARGET_MET, [OPEN], 100, "now")).violations[0].end == "now"
