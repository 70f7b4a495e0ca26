"""Rules for Google's managed Prometheus."""

import pytest

from slo_operator.alerts.groups import rule_groups
from slo_operator.alerts.rules import RuleSettings, rule_object
from slo_operator.api import names
from tests.support.slos import objective, spec


@pytest.mark.parametrize("label", ["cluster", "location", "namespace"])
def test_an_slo_may_group_by_a_label_that_google_sets(label):
    slo = objective(spec("shop", groupBy=[label, "route"]))
    (group,) = rule_object(names.GOOGLE_RULES, slo.metadata, rule_groups(slo, RuleSettings()), {})["spec"]["groups"]
    queries = " ".join(rule["expr"] for rule in group["rules"])
    assert (f',{label}="' in queries, 'route=""' in queries) == (False, True)
