import pytest
from pydantic import ValidationError

from slo_operator.api.maintenance import MaintenanceSpec
from slo_operator.api.objective import ObjectiveSpec
from slo_operator.mistakes import mistakes_in


def mistakes(model, spec):
    with pytest.raises(ValidationError) as caught:
        model.model_validate(spec)
    return [str(mistake) for mistake in mistakes_in(caught.value, model, ("spec",))]


@pytest.mark.parametrize(
    ("field", "written", "advice"),
    [
        *[("target", written, "write 99.9,") for written in ("99.9", "99.9%", "99,9", "99,9 %")],
        *[("window", written, "write 30d") for written in ("30 days", "30D", "P30D", "30-day", "1 month", "1M", 30)],
        ("window", "4 weeks", "write 28d"),
        ("window", "1.5d", "write 1d12h"),
        ("window", "Monthly", "write month"),
        ("window", "500d", "must be from 1m to 400d"),
        ("window", "soon", "write a whole number and a unit"),
        ("evaluationInterval", "PT5M", "write 5m"),
        ("evaluationInterval", "1 min, 30 sec", "write 1m30s"),
        ("suspend", "true", "without quotes"),
        ("groupBy", "route", "write it as [a, b]"),
        ("service", 404, "put it in quotes"),
        ("deletionPolicy", "retain", "'Delete' or 'Retain'"),
        ("windwo", "1d", "did you mean window?"),
        ("time_zone", "UTC", "did you mean timeZone?"),
        ("ratio", {}, "indent it under indicator"),
        ("owner", "me", "use one of description, service"),
    ],
)
def test_a_mistake_names_its_field_and_shows_the_right_spelling(field, written, advice):
    [mistake] = mistakes(ObjectiveSpec, {"target": 99, "metricQuery": "up", field: written})
    assert mistake.startswith(f"spec.{field}: ")
    assert advice in mistake


def test_a_misspelled_required_field_is_one_mistake_and_not_two():
    spec = {"target": 99, "indicator": {"composite": {"objectives": [{"nmae": "a"}]}}}
    assert mistakes(ObjectiveSpec, spec) == [
        "spec.indicator.composite.objectives[0].nmae: unknown field: did you mean name?"
    ]


def test_a_field_that_is_indented_too_far_is_told_where_it_belongs():
    spec = {"indicator": {"boolGauge": {"metric": "up"}, "target": 99}}
    assert mistakes(ObjectiveSpec, spec) == ["spec.indicator.target: unknown field: move it out, beside indicator"]


def test_a_label_that_shares_a_fields_name_is_not_taken_for_that_field():
    [mistake] = mistakes(ObjectiveSpec, {"target": 99, "metricQuery": "up", "alerting": {"labels": {"window": 30}}})
    assert mistake.endswith("put it in quotes")


@pytest.mark.parametrize("written", ["7:00", "07:00:00", "7am", 7])
def test_a_time_of_day_is_shown_as_it_should_be_written(written):
    spec = {"target": 99, "indicator": {"boolGauge": {"metric": "up"}}, "hours": {"from": written}}
    [mistake] = mistakes(ObjectiveSpec, spec)
    assert (mistake.startswith("spec.hours.from: "), 'as in "07:00"' in mistake) == (True, True)


def test_a_time_is_shown_in_rfc_3339():
    [mistake] = mistakes(MaintenanceSpec, {"selector": {}, "start": "2027-03-04 05:06", "end": "2027-03-05T00:00:00Z"})
    assert mistake.endswith("write it as 2027-03-04T05:06:00Z")
