import pytest

from tests.unit.manifests.samples import Import, pyrra


def settings(result):
    """spec.alerting, less the burn conditions."""
    alerting = result.spec["alerting"]
    for name in alerting.keys() & {"page", "ticket"}:
        alerting[name] = {key: value for key, value in alerting[name].items() if key not in ("windows", "for")}
    return {name: value for name, value in alerting.items() if value != {}}


def test_prefixed_labels_and_annotations_reach_the_alerts():
    metadata = {"labels": {"pyrra.dev/on-call": "pay", "role": "rules"}, "annotations": {"pyrra.dev/summary": "Slow"}}
    result = Import(pyrra(metadata=metadata))
    assert result.manifests[0]["metadata"] == {"name": "api"} | metadata
    assert settings(result) == {"labels": {"on_call": "pay"}, "annotations": {"summary": "Slow"}}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"disabled": True}, {"enabled": False, "absent": {"enabled": True}}),
        ({"burnrates": False, "absent": False}, {"enabled": False}),
        ({"absent": False, "name": "Burn"}, {"name": "Burn", "absent": {"enabled": False}}),
        (
            {"severities": {"fastBurn": "p1", "mediumBurn": "p1", "absent": "p2"}},
            {"page": {"labels": {"severity": "p1"}}, "absent": {"labels": {"severity": "p2"}}},
        ),
    ],
)
def test_alert_settings_keep_their_meaning(old, new):
    result = Import(pyrra(alerting=old))
    assert settings(result) == new
    assert result.is_complete


@pytest.mark.parametrize("label", ["app.kubernetes.io/instance", "app.kubernetes.io/managed-by", "helm.sh/chart"])
def test_a_deployment_tools_label_is_left_out_aloud(label):
    result = Import(pyrra(metadata={"labels": {label: "old", "team": "pay"}}))
    assert (result.manifests[0]["metadata"]["labels"], result.is_complete) == ({"team": "pay"}, True)
    assert f"{label}: note: left out" in result.remarks


def test_shadow_also_silences_an_alert_that_was_on_by_itself():
    assert "absent" not in Import(pyrra(alerting={"disabled": True}), shadow=True).spec["alerting"]


@pytest.mark.parametrize(
    ("alerting", "remark"),
    [({"severities": {"longTermBurn": "info"}}, "none has info"), ({"absentName": "Gone"}, "SLOMetricAbsent")],
)
def test_an_alert_setting_with_no_counterpart_is_named(alerting, remark):
    result = Import(pyrra(alerting=alerting))
    assert remark in result.remarks
    assert not result.is_complete


def test_the_alert_name_and_matcher_labels_that_routes_match_on_are_kept_on_request():
    alerting = settings(Import(pyrra(), keep_alert_labels=True))
    assert alerting == {"name": "ErrorBudgetBurn", "labels": {"job": "shop"}}


@pytest.mark.parametrize(("metric", "threshold"), [("took_seconds", "250ms"), ("took", "0.25")])
def test_a_native_histogram_is_in_seconds_whatever_its_name(metric, threshold):
    native = {"latency": "250ms", "total": {"metric": metric}, "grouping": ["route"]}
    spec = Import(pyrra({"latencyNative": native})).spec
    assert spec["indicator"] == {"latency": {"histogram": metric, "threshold": threshold, "native": True}}
    assert spec["groupBy"] == ["route"]


@pytest.mark.parametrize("name", ["Caf\u00e9 API", "Cafe\u0301 API", "\uff23afe_api"])
def test_a_name_that_kubernetes_would_refuse_is_mended_aloud(name):
    result = Import(pyrra(metadata={"name": name}))
    assert result.manifests[0]["metadata"]["name"] == "cafe-api"
    assert "named cafe-api" in result.remarks


@pytest.mark.parametrize(
    ("errors", "narrowed"),
    [
        ('hits_total{code="500"}', 'hits_total{code="500",job="shop"}'),
        ('hits_total{job="shop",code="500"}', None),
        ("lost_total", None),
    ],
)
def test_errors_of_the_totals_own_metric_are_narrowed_to_it_aloud(errors, narrowed):
    result = Import(pyrra({"ratio": {"errors": {"metric": errors}, "total": {"metric": 'hits_total{job="shop"}'}}}))
    assert result.spec["indicator"]["ratio"]["errors"] == (narrowed or errors)
    assert ("was added from total" in result.remarks, result.is_complete) == (bool(narrowed), True)


@pytest.mark.parametrize("total", ['code!~"5.."', 'code=~"2.."', 'code="200"'])
def test_narrowing_never_leaves_errors_that_match_nothing(total):
    sides = {"errors": {"metric": 'hits_total{code=~"5.."}'}, "total": {"metric": f"hits_total{{{total}}}"}}
    assert Import(pyrra({"ratio": sides})).spec["indicator"]["ratio"]["errors"] == 'hits_total{code=~"5.."}'
    assert "may leave these errors out" in Import(pyrra({"ratio": sides})).remarks


@pytest.mark.parametrize(
    ("errors", "total"),
    [
        ('route!="/up"', 'route="/pay"'),
        ('job=~"a|b"', 'job="a"'),
        ('code=~"5.."', 'code!="503"'),
        ('code=~"5.."', 'code!~"4..|501"'),
    ],
)
def test_a_label_that_both_name_is_narrowed_too_where_that_leaves_errors(errors, total):
    sides = {"errors": {"metric": f"hits_total{{{errors}}}"}, "total": {"metric": f"hits_total{{{total}}}"}}
    assert Import(pyrra({"ratio": sides})).spec["indicator"]["ratio"]["errors"] == f"hits_total{{{errors},{total}}}"


def test_ten_labels_to_group_by_carry_over():
    labels = list("abcdefghij")
    assert Import(pyrra({"bool_gauge": {"metric": "up", "grouping": labels}})).spec["groupBy"] == labels
