from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from slo_operator.agreement import Agreement
from slo_operator.budget import Budget, Target
from slo_operator.figures import group_name, group_named, judge
from slo_operator.problems import InvalidSpec
from slo_operator.times import HOUR, Span
from tests.support.slos import figures, objective, of_members, spec
from tests.support.stored import at


def hours_within(first, last, zone, **hours):
    during = Span(at(first), at(last))
    outside = Agreement.of({"hours": hours}, ZoneInfo(zone)).hours.outside(during)
    return (during.seconds - sum(span.seconds for span in outside)) / HOUR, outside


@pytest.mark.parametrize(
    ("day", "start", "end", "expected"),
    [
        ("2026-03-28", "22:00", "06:00", 7),
        ("2026-10-24", "22:00", "06:00", 9),
        ("2026-06-06", "22:00", "06:00", 8),
        # 02:30 never comes in spring, and comes twice in autumn.
        ("2026-03-28", "23:00", "02:30", 3),
        ("2026-10-24", "23:00", "02:30", 3.5),
    ],
)
def test_hours_over_midnight_follow_the_clock_when_it_changes(day, start, end, expected):
    last = f"{day[:8]}{int(day[8:]) + 2:02}"
    assert hours_within(day, last, "Europe/Berlin", days=["Sat"], to=end, **{"from": start})[0] == expected


def test_business_hours_keep_their_local_time_across_a_change_of_the_clock():
    hours = {"days": ["Mon", "Fri"], "from": "07:00", "to": "20:00"}
    counted, outside = hours_within("2026-03-27", "2026-03-31", "Europe/Berlin", **hours)
    assert (counted, [span.end for span in outside[:2]]) == (26, [at("2026-03-27T06:00"), at("2026-03-30T05:00")])


def test_whole_days_that_follow_each_other_leave_no_seam():
    assert hours_within("2026-06-01", "2026-06-08", "UTC", days=["Tue", "Wed"])[1] == [
        Span(at("2026-06-01"), at("2026-06-02")),
        Span(at("2026-06-04"), at("2026-06-08")),
    ]


def test_a_group_has_the_target_of_the_first_entry_that_matches():
    entries = [({"tier": "gold", "customer": "acme"}, 99.99), ({"tier": "gold"}, 0.999), ({"customer": "acme"}, 90)]
    wire = {"groups": {"targets": [{"match": match, "target": target} for match, target in entries]}}
    agreement = Agreement.of(wire, ZoneInfo("UTC"))
    groups = [("acme", "gold"), ("other", "gold"), ("acme", "free"), ("other", "free")]
    found = [agreement.target_of({"customer": customer, "tier": tier}) for customer, tier in groups]
    assert found == [Target.of(99.99), Target.of(99.9), Target.of(90), None]
    assert Agreement.of(agreement.to_wire(), ZoneInfo("UTC")) == agreement


@pytest.mark.parametrize(("bad_in_a_million", "percent"), [(1000, 0), (1001, 10), (10_000, 10), (10_001, 25)])
def test_an_sli_that_is_exactly_at_a_step_is_not_below_it(bad_in_a_million, percent):
    credits = [{"below": 0.99, "percent": 25}, {"below": 99.9, "percent": 10}]
    assert Agreement.of({"credits": credits}, ZoneInfo("UTC")).credit(Decimal(bad_in_a_million) / 10**6) == percent


def composite(*members, **fields):
    return {"indicator": {"composite": {"objectives": list(members), **fields}}}


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"groups": {"judge": "Each"}}, "needs groupBy"),
        ({"groupBy": ["customer"], "groups": {"targets": [{"match": {"tenant": "a"}, "target": 99}]}}, "match.tenant"),
        ({"groupBy": ["a"], "groups": {"targets": [{"match": {"a": "b"}, "target": t} for t in (99, 98)]}}, "earlier"),
        ({"hours": {"from": "09:00", "to": "09:00"}}, "the same"),
        ({"credits": [{"below": 1, "percent": 5}]}, "ratio or a percentage"),
        (composite({"name": "payments/x"}), "its namespace beside it"),
        (composite({"name": "x", "weight": 2}, combine="Series"), "no meaning"),
    ],
)
def test_terms_that_cannot_work_are_refused_with_the_fix(fields, said):
    with pytest.raises((InvalidSpec, ValidationError), match=said):
        objective(spec("api") | fields)


@given(st.lists(st.decimals(0, 1, places=6), min_size=1, max_size=5))
def test_a_series_is_never_better_than_its_worst_member(ratios):
    span, target = Span(0, HOUR), Target.of(99.9)
    members = {f"m{place}": judge(figures(Budget(target, ratio), span), HOUR) for place, ratio in enumerate(ratios)}
    series, worst = (
        of_members(objective(spec("api") | composite(*({"name": name} for name in members), combine=how)), **members)
        for how in ("Series", "Worst")
    )
    good = Decimal(1)
    for ratio in ratios:
        good *= 1 - ratio
    assert series.figures.budget.error_ratio == pytest.approx(1 - good)
    assert series.figures.budget.remaining <= worst.figures.budget.remaining == 1 - max(ratios) / target.allowed


@given(st.dictionaries(st.sampled_from(["customer", "http.route"]), st.text(), min_size=1))
def test_a_groups_name_is_read_back_as_its_labels(labels):
    assert dict(group_named(group_name(labels))) == labels
