import pytest

from slo_operator.problems import InvalidSpec
from tests.support.slos import objective, spec


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"alerting": {"labels": {"rate": "{{ $value }}"}}}, "spec.alerting.labels.rate: .* use an annotation"),
        ({"groupBy": ["without"]}, r"spec.groupBy\[0\]: without is reserved"),
        ({"groupBy": ["route", "slo"]}, r"spec.groupBy\[1\]: slo is reserved"),
        ({"timeZone": "../etc"}, "spec.timeZone: .* IANA"),
        (
            {"indicator": {"latency": {"histogram": "took", "threshold": "1s"}}},
            "threshold: the name took does not tell",
        ),
        ({"indicator": {"expression": {"errors": "a", "total": "b"}}}, "total: must count .*errors: must count"),
    ],
)
def test_what_the_schema_cannot_check_is_refused_by_field(fields, message):
    with pytest.raises(InvalidSpec, match=message):
        objective(spec("shop", **fields))
