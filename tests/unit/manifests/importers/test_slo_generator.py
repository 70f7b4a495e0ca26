import pytest

from tests.unit.manifests.samples import Import, slo_generator

RATIO = {"ratio": {"good": 'hits_total{code="200"}', "total": "hits_total"}}
LATENCY = {"latency": {"histogram": 'wait_seconds{job="a"}', "threshold": "0.25"}}


def ratio(good='hits_total{code="200"}', **sli):
    return slo_generator("good_bad_ratio", {"filter_good": good} | sli)


def query(expression):
    return slo_generator("query_sli", {"expression": expression})


def cut(expression='wait_seconds_bucket{job="a"}', threshold=0.25):
    return slo_generator("distribution_cut", {"expression": expression, "threshold_bucket": threshold})


def configuration(*steps, name="default"):
    steps = [{"name": "step", "window": s, "burn_rate_threshold": rate, "alert": alert} for s, rate, alert in steps]
    backends = {"prometheus": {"url": "${URL}", "headers": {"Authorization": "Basic ${SECRET}"}}}
    return {"backends": backends, "error_budget_policies": {name: {"steps": steps}}}


INDICATORS = {
    "bare filters": (ratio(filter_valid="hits_total"), RATIO),
    "filters with the window": (ratio('hits_total{code="200"}[window]', filter_valid="hits_total[window]\n"), RATIO),
    "other operators": (ratio(filter_valid="hits_total", operators=["rate", "sum"]), RATIO),
    "no operators": (
        ratio('sum(rate(hits_total{code="200"}[window]))', filter_valid="sum(rate(hits_total[window]))", operators=[]),
        RATIO,
    ),
    "good and bad codes, which leave others out": (
        ratio(filter_bad='hits_total{code=~"5.."}', filter_valid="ignored_total"),
        {"ratio": {"errors": 'hits_total{code=~"5.."}', "total": 'hits_total{code=~"200|5.."}'}},
    ),
    "good and bad that are opposites": (
        ratio(filter_bad='hits_total{code!="200"}'),
        {"ratio": {"errors": 'hits_total{code!="200"}', "total": "hits_total"}},
    ),
    "a quotient": (query('sum(rate(hits_total{code="200"}[window]))\n/\nsum(rate(hits_total[window]))\n'), RATIO),
    "one less the errors": (
        query("1 - sum(rate(lost_total[window])) / sum(rate(hits_total[window]))"),
        {"ratio": {"errors": "lost_total", "total": "hits_total"}},
    ),
    "a bucket against its count": (
        query(
            'increase(wait_seconds_bucket{job="a",le="0.25"}[window])'
            ' / ignoring (le) increase(wait_seconds_count{job="a"}[window])'
        ),
        LATENCY,
    ),
    "a cut": (cut(), LATENCY),
    "a cut with the window": (cut('wait_seconds_bucket{job="a"}[window]', "0.250"), LATENCY),
    "a cut without matchers": (cut("wait_bucket", 500), {"latency": {"histogram": "wait", "threshold": "500"}}),
}


@pytest.mark.parametrize(("definition", "indicator"), INDICATORS.values(), ids=INDICATORS)
def test_each_method_is_counted_exactly(definition, indicator):
    result = Import(definition)
    assert (result.spec["indicator"], result.spec["target"], result.is_complete) == (indicator, 99.5, True)


def test_a_query_that_counts_no_events_is_sampled_with_a_note():
    result = Import(query("avg(avg_over_time(up[window]))"))
    assert "avg_over_time(up[5m])" in result.spec["indicator"]["expression"]["good"]
    assert "read each minute, with 5m as [window]" in result.remarks


def test_labels_go_to_the_alerts_as_text_and_to_the_object_where_they_fit():
    labels = {"service_name": "shop", "feature_name": "Pay & go {{"}
    result = Import(
        slo_generator(description="Hits", exporters=["a"]) | {"metadata": {"name": "A_b", "labels": labels}}
    )
    assert result.manifests[0]["metadata"] == {"name": "a-b", "labels": {"service_name": "shop"}}
    assert (result.spec["service"], result.spec["description"], result.is_complete) == ("shop", "Hits", True)
    assert result.spec["alerting"]["labels"] == {"service_name": "shop", "feature_name": 'Pay & go {{ "{{" }}'}


def test_placeholders_are_filled_from_the_environment_and_secrets_are_not_read():
    sli = {"filter_good": 'hits_total{code="${OK}"}', "filter_valid": "${METRIC}"}
    definition = slo_generator(sli=sli, goal="${GOAL}") | {"metadata": {"name": "hits-${OK}"}}
    environment = {"OK": "200", "METRIC": "hits_total", "GOAL": "0.9", "SECRET": "hunter2"}
    result = Import(definition, configuration((3600, 9, True)), environment=environment)
    assert (result.spec["indicator"], result.spec["target"], result.is_complete) == (RATIO, 90, True)
    assert result.manifests[0]["metadata"]["name"] == "hits-200"
    assert "hunter2" not in f"{result.manifests}{result.remarks}"


def test_the_policy_gives_the_window_and_the_burn_conditions():
    policy = configuration((3600, 9, True), (2419200, 1, False), (604800, 1.5, False), name="strict")
    result = Import(slo_generator(error_budget_policy="strict"), policy)
    assert (result.spec["window"], result.is_complete) == ("28d", True)
    assert result.spec["alerting"] == {
        "page": {"windows": [{"long": "1h", "short": "1h", "burnRate": 9}]},
        "ticket": {"windows": [{"long": "7d", "short": "7d", "burnRate": 1.5}]},
    }


@pytest.mark.parametrize("policies", [[], [configuration((3600, 9, True), (43200, 3, True))]])
def test_without_a_step_for_the_whole_budget_the_window_is_assumed(policies):
    result = Import(slo_generator(), *policies, window="14d")
    assert (result.spec["window"], result.is_complete, "14d is assumed" in result.remarks) == ("14d", True, True)


@pytest.mark.parametrize(
    ("definitions", "remark"),
    [
        (
            [slo_generator(backend="datadog/eu", goal="${UNSET}")],
            "only the backend prometheus can be converted, not datadog",
        ),
        ([slo_generator("window")], "spec.method: not converted: must be one of good_bad_ratio"),
        ([slo_generator(goal=99.9)], "spec.goal: not converted: must be a ratio above 0 and below 1, such as 0.999"),
        ([ratio()], "needs filter_valid or filter_bad"),
        ([ratio(filter_valid='hits_total{env="${ENV}"}')], "filter_valid: not converted: the environment has no ENV"),
        ([ratio(filter_valid="sum(hits_total)")], "slo-generator asks for it as sum(increase(...[window]))"),
        ([cut("wait_seconds")], "expression: not converted: must select buckets"),
        ([cut(threshold=None)], "threshold_bucket: not converted: is required"),
        ([{"slo_name": "a", "slo_target": 0.9, "backend": {"class": "Prometheus"}}], "run `slo-generator migrate`"),
        ([slo_generator(), configuration((0, 1, True))], "must be a whole number of seconds"),
        ([slo_generator(), configuration((60, 1, True)), configuration((90, 1, True))], "several files define"),
    ],
)
def test_what_cannot_be_converted_is_refused_by_name(definitions, remark):
    result = Import(*definitions)
    assert result.manifests == []
    assert remark in result.remarks
