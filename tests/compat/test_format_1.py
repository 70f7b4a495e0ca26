"""What format 1 stored opens whole. The files beside this one are never edited."""

from pathlib import Path

import yaml

from slo_operator.budget import Tally, Target
from slo_operator.counting.bucket import Bucket
from slo_operator.ledger.kubernetes import PageObject, page_in
from slo_operator.ledger.periods import ClosedPeriod, PastViolation
from slo_operator.maintenance import Exclusion
from slo_operator.manifests.compiled import load_compiled
from slo_operator.times import Span, parse_time

FOLDER = Path(__file__).parent / "format-1"
KEYS = {
    "checkout": "47acaacefb9f",
    "good": "b22ec3f1a97e",
    "latency": "8deb6793e9ea",
    "native": "a137351e7287",
    "probe": "3d53b5960821",
    "expression": "79b018b3d08f",
    "slices": "e0ce3f43e98f",
    "query": None,
    "composite": None,
}


def span(start, end):
    return Span(*(int(parse_time(f"2026-11-30T{time}:00Z")) for time in (start, end)))


def test_its_manifests_are_valid_and_find_their_ledgers():
    compiled = load_compiled([str(FOLDER / "objectives.yaml")])
    assert (compiled.findings, len(compiled.maintenance)) == ([], 1)
    assert {slo.value.metadata.name: slo.value.ledger_key for slo in compiled.objectives} == KEYS


def test_its_ledger_opens_whole():
    raw = yaml.safe_load((FOLDER / "ledger.yaml").read_text())
    raw["metadata"] |= {"namespace": "default", "uid": "1", "resourceVersion": "1"}
    page, ledger = page_in(raw), page_in(raw).decoded()
    assert (page.slo, page.ledger_key, PageObject.of(raw).is_foreign) == (
        ("default", "checkout"),
        KEYS["checkout"],
        False,
    )
    assert (ledger.span, ledger.group_by) == (span("16:00", "20:00"), ("route",))
    groups = {("/cart",): Tally(0, 3000), ("/pay",): Tally(3, 3000)}
    assert ledger.get(span("16:00", "17:00")) == Bucket(Tally(3, 6000), 3600, True, groups)
    assert ledger.get(span("17:00", "18:00")) == Bucket(Tally(), 0, False, {})
    assert ledger.get(span("19:00", "20:00")) == Bucket(Tally(1, 100), 1800, False, None)
    assert [ledger.get(part).tally for part in span("18:00", "19:00").split(1800)] == [(4, 2000), (6.5, 2000)]

    first, month_end = span("16:00", "18:30")
    upgrade = Exclusion(span("17:00", "18:00"), "upgrade", "Database upgrade")
    month = Span(month_end - 30 * 86_400, month_end)
    assert ledger.periods == {
        month: ClosedPeriod(month, "month", "Asia/Kolkata", Target.of(99.9), (upgrade,), first + 11_200)
    }
    assert (ledger.violations, ledger.indicator_changes) == (
        {first: PastViolation(first, first + 600, 99.87)},
        [first + 3600],
    )
