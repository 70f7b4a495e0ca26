import pytest

from tests.unit.manifests.samples import GOOD, TOTAL, Import, openslo, openslo_object, ratio_metric, source


def referring(query):
    return {"metricSource": {"metricSourceRef": "main", "spec": {"query": query}}}


SLI = openslo_object("SLI", "hits", {"ratioMetric": {"good": referring(GOOD), "total": referring(TOTAL)}})


def datasource(kind):
    return openslo_object("DataSource", "main", {"type": kind, "connectionDetails": {"token": "hush"}})


def test_references_are_followed_across_documents_and_no_credential_is_printed():
    result = Import(openslo(indicator=None, indicatorRef="hits"), datasource("Prometheus"), SLI)
    assert result.spec["indicator"] == {"ratio": {"good": 'hits_total{code!="500"}', "total": "hits_total"}}
    assert result.spec["target"] == 99.5
    assert result.is_complete
    assert "hush" not in f"{result.manifests}{result.remarks}"


@pytest.mark.parametrize(
    ("definitions", "remark"),
    [
        ([openslo(indicator=None, indicatorRef="hits"), SLI, datasource("Datadog")], "Datadog is not Prometheus"),
        ([openslo({"thresholdMetric": source("x", "Splunk")})], "Splunk is not Prometheus"),
        ([openslo(indicator=None, indicatorRef="hit"), SLI], "no SLI is named hit: did you mean hits?"),
        ([openslo(indicator=None, indicatorRef="hits"), SLI, SLI | {"spec": {}}], "both define the SLI hits"),
        ([openslo(objective={"target": 99.5})], "targetPercent"),
        ([openslo(budgetingMethod="Timeslices")], "timeSliceTarget: not converted: is required"),
        ([openslo() | {"apiVersion": "openslo.com/v2alpha"}], "must be one of openslo/v1"),
    ],
)
def test_what_cannot_be_converted_is_refused_in_openslos_own_words(definitions, remark):
    result = Import(*definitions)
    assert result.manifests == []
    assert remark in result.remarks


@pytest.mark.parametrize(
    ("duration", "start", "window", "is_complete"),
    [
        ("1w", "2027-01-04 00:00:00", "week", True),
        ("1M", "2027-02-01 00:00:00", "month", True),
        ("3M", "2027-04-01 00:00:00", "quarter", True),
        ("1w", "2027-01-03 00:00:00", "week", False),
        ("1M", "2027-02-01 12:00:00", "month", False),
        ("1Q", "2027-02-01 00:00:00", "quarter", False),
        ("1m", "2027-02-01 00:00:00", "month", False),
    ],
)
def test_a_calendar_window_keeps_its_zone_and_another_start_is_named(duration, start, window, is_complete):
    calendar = {"startTime": start, "timeZone": "Asia/Tokyo"}
    result = Import(openslo(timeWindow=[{"duration": duration, "calendar": calendar}]))
    assert (result.spec["window"], result.spec["timeZone"], result.is_complete) == (window, "Asia/Tokyo", is_complete)


@pytest.mark.parametrize(
    ("duration", "rolls", "window"), [("1M", True, "30d"), ("12h", True, "12h"), ("1Y", False, "365d")]
)
def test_other_windows_roll_and_one_that_did_not_is_named(duration, rolls, window):
    result = Import(openslo(timeWindow=[{"duration": duration, "isRolling": rolls}]))
    assert (result.spec["window"], result.is_complete) == (window, rolls)


def test_series_named_like_counters_are_taken_for_counters_aloud():
    result = Import(openslo(ratio_metric(good="ok_total", total="all_total")))
    assert result.spec["indicator"] == {"ratio": {"good": "ok_total", "total": "all_total"}}
    assert "taken for counters" in result.remarks


def test_each_objective_becomes_an_slo():
    result = Import(openslo(objectives=[{"displayName": "The SLA", "target": 0.99}, {"targetPercent": 99.95}]))
    targets = {manifest["metadata"]["name"]: manifest["spec"]["target"] for manifest in result.manifests}
    assert targets == {"api-the-sla": 99, "api-1": 99.95}


def test_a_composite_becomes_its_members_and_their_weighted_mean():
    member = {"indicator": openslo()["spec"]["indicator"]}
    objectives = [member | {"target": 0.99, "compositeWeight": 3}, member | {"target": 0.95}]
    result = Import(openslo(indicator=None, objectives=objectives))
    composite = result.manifests[2]["spec"]
    members = [{"name": "api-0", "weight": 3}, {"name": "api-1", "weight": 1}]
    assert (composite["target"], composite["indicator"]) == (98, {"composite": {"objectives": members}})
    assert "burns do not add up" in result.remarks


def test_an_alert_policy_gives_its_severity_and_its_burn_rate():
    test = {"kind": "burnrate", "op": "gte", "threshold": 2, "lookbackWindow": "1d"}
    condition = openslo_object("AlertCondition", "slow", {"severity": "sev3", "condition": test})
    policy = openslo_object("AlertPolicy", "tell", {"alertWhenNoData": True, "conditions": [{"conditionRef": "slow"}]})
    result = Import(openslo(alertPolicies=[{"alertPolicyRef": "tell"}]), policy, condition)
    ticket = {"windows": [{"long": "1d", "short": "1d", "burnRate": 2}], "labels": {"severity": "sev3"}}
    assert (result.spec["alerting"], result.is_complete) == ({"page": {"enabled": False}, "ticket": ticket}, True)


def test_a_label_with_several_values_keeps_the_first_and_names_the_rest():
    result = Import(openslo() | {"metadata": {"name": "api", "labels": {"team": ["pay", "web"]}}})
    assert result.spec["alerting"]["labels"] == {"team": "pay"}
    assert "metadata.labels.team[1]: not carried over" in result.remarks


@pytest.mark.parametrize(
    "query",
    [
        "sum(%s and on (pod) (canary == 1))",
        "sum(%s unless on () (changes(deploys_total[5m]) > 0))",
        "sum(%s * on (pod) group_left () pod_info)",
        "sum(pod_info * on (pod) group_right () %s)",
        "sum(weight * %s)",
    ],
)
def test_only_the_counter_that_carries_the_value_is_turned_into_its_growth(query):
    result = Import(openslo(ratio_metric(True, bad=query % "lost_total", total="sum(hits_total)")))
    assert query % "increase(lost_total[5m])" in result.spec["indicator"]["expression"]["errors"]
    assert result.is_complete


def test_a_recorded_rate_is_not_taken_for_a_counter():
    result = Import(openslo(ratio_metric(True, bad="sum(job:lost:rate5m)", total="sum(job:hits:rate5m)")))
    assert "increase" not in str(result.spec["indicator"])
    assert "job:lost:rate5m is a recorded rate" in result.remarks


def test_a_counter_that_is_not_named_like_one_is_counted_aloud():
    result = Import(openslo(ratio_metric(True, bad="sum(lost)", total="sum(hits_total)")))
    assert (result.spec["indicator"], result.is_complete) == (
        {"ratio": {"errors": "lost", "total": "hits_total"}},
        True,
    )
    assert "lost is read as a counter" in result.remarks


@pytest.mark.parametrize("bad", ["count(lost_total)", "lost_total > 5", "rate(lost_total[5m])", "job:lost:rate5m"])
def test_a_query_that_cannot_be_set_against_a_counters_growth_is_refused(bad):
    result = Import(openslo(ratio_metric(True, bad=bad, total="hits_total")))
    assert result.manifests == []
    assert "ratioMetric.counter: not converted" in result.remarks


@pytest.mark.parametrize(("old", "new"), [("5m", "{{window}}"), ("1h", "1h"), ("2h", "2h")])
def test_a_range_is_widened_to_its_slice_and_never_narrowed(old, new):
    sli = ratio_metric(good=GOOD.replace("{{.window}}", old), total=TOTAL.replace("{{.window}}", old))
    result = Import(openslo(sli, {"timeSliceTarget": 0.9, "timeSliceWindow": "1h"}, budgetingMethod="Timeslices"))
    assert f"sum(rate(hits_total[{new}]))" in result.spec["indicator"]["timeSlices"]["query"]


def test_objectives_of_one_definition_may_share_a_title():
    result = Import(openslo(objectives=[{"displayName": "Up", "target": target} for target in (0.9, 0.99)]))
    assert (len({manifest["metadata"]["name"] for manifest in result.manifests}), result.is_complete) == (2, True)


def test_a_deployment_tools_marks_stay_off_the_object():
    marks = {"labels": {"helm.sh/chart": "old"}, "annotations": {"meta.helm.sh/release-name": "old"}}
    assert Import(openslo() | {"metadata": {"name": "api"} | marks}).manifests[0]["metadata"] == {"name": "api"}


def test_a_refusal_hides_the_unknown_fields_only_of_what_it_left_half_read():
    sound = openslo_object("SLI", "sound", ratio_metric(good=GOOD, total=TOTAL) | {"colour": "red"})
    foreign = openslo_object("SLI", "foreign", {"ratioMetric": {"good": source("x", "Splunk"), "total": source("y")}})
    slos = [openslo(indicator=None, indicatorRef=name) for name in ("foreign", "sound")]
    remarks = Import(*slos, sound, foreign).remarks
    assert "spec.colour: not carried over" in remarks
    assert remarks.count("not carried over") == 1
