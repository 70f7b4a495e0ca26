import pytest

from tests.unit.manifests.samples import ERRORS, TOTAL, Import, sloth

ALERTING = {
    "name": "ShopBurns",
    "labels": {"team": "pay"},
    "annotations": {"runbook": "https://example.com/shop"},
    "page_alert": {"labels": {"severity": "wake"}, "annotations": {"hint": "{{ $value }}"}},
    "ticket_alert": {"disable": True},
}


def test_labels_annotations_names_severities_and_disabled_alerts_carry_over():
    result = Import(sloth(alerting=ALERTING, labels={"tier": 1}) | {"labels": {"repo": "org/shop", "tier": "3"}})
    assert result.manifests[0]["metadata"] == {"name": "shop-up", "labels": {"tier": "1"}}
    assert result.spec["alerting"] == {
        "name": "ShopBurns",
        "labels": {"repo": "org/shop", "tier": "1", "team": "pay"},
        "annotations": {"runbook": "https://example.com/shop"},
        "page": {"labels": {"severity": "wake"}, "annotations": {"hint": "{{ $value }}"}},
        "ticket": {"enabled": False},
    }
    assert result.is_complete


def test_the_kubernetes_form_keeps_its_namespace_and_drops_what_the_server_and_argo_added():
    slo = {"name": "Is_Up", "objective": 99, "sli": {"events": {"errorQuery": ERRORS, "totalQuery": TOTAL}}}
    annotations = {"argocd.argoproj.io/tracking-id": "x", "kubectl.kubernetes.io/last-applied-configuration": "{}"}
    result = Import(
        {
            "apiVersion": "sloth.slok.dev/v1",
            "kind": "PrometheusServiceLevel",
            "metadata": {"name": "x", "namespace": "web", "uid": "1", "annotations": annotations | {"owner": "me"}},
            "spec": {"service": "shop", "slos": [slo | {"alerting": {"pageAlert": {"disable": True}}}]},
            "status": {"processedSLOs": 1},
        }
    )
    assert result.manifests[0]["metadata"] == {"name": "shop-is-up", "namespace": "web", "annotations": {"owner": "me"}}
    assert result.spec["alerting"] == {"page": {"enabled": False}}
    assert result.is_complete


def test_with_both_alerts_disabled_no_new_alert_appears():
    off = {"page_alert": {"disable": True}, "ticket_alert": {"disable": True}}
    assert Import(sloth(alerting=off)).spec["alerting"] == {"enabled": False}


def test_the_labels_that_routes_match_on_are_kept_on_request():
    assert Import(sloth(), keep_alert_labels=True).spec["alerting"] == {
        "labels": {"sloth_id": "shop-up", "sloth_service": "shop", "sloth_slo": "up"},
        "page": {"labels": {"sloth_severity": "page"}},
        "ticket": {"labels": {"sloth_severity": "ticket"}},
    }


def test_a_label_that_a_template_reads_is_kept_unasked():
    alerting = {"annotations": {"title": "{{ $labels.sloth_slo }} burns"}}
    assert Import(sloth(alerting=alerting)).spec["alerting"]["labels"] == {"sloth_slo": "up"}


def test_shadow_turns_alerts_off_and_keeps_their_settings():
    alerting = Import(sloth(alerting=ALERTING), shadow=True).spec["alerting"]
    assert alerting == Import(sloth(alerting=ALERTING)).spec["alerting"] | {"enabled": False}


def test_the_assumed_window_is_printed():
    result = Import(sloth(), window="28d")
    assert result.spec["window"] == "28d"
    assert "28d is assumed" in result.remarks


def test_an_sli_plugin_is_refused_and_the_next_slo_is_still_converted():
    definition = sloth({"plugin": {"id": "home/grown"}}, name="first")
    definition["slos"] += sloth()["slos"]
    result = Import(definition)
    assert [manifest["metadata"]["name"] for manifest in result.manifests] == ["shop-up"]
    assert "old.yaml:8: slos[0].sli.plugin.id: not converted: the SLI plugin home/grown" in result.remarks
    assert not result.is_complete


@pytest.mark.parametrize(
    ("fields", "remark"),
    [
        ({"plugins": {"chain": [{"id": "home/grown", "config": {"a": 1}}]}}, "home/grown"),
        ({"alerting": {"pageAlert": {"disable": True}}}, "did you mean page_alert?"),
        ({"labels": {"slo": "mine"}}, "the operator sets the label slo"),
        ({"owner": "me"}, "slos[0].owner: not carried over"),
    ],
)
def test_what_cannot_carry_over_is_named_and_the_rest_is_converted(fields, remark):
    result = Import(sloth(**fields))
    assert result.spec["target"] == 99.5
    assert remark in result.remarks
    assert not result.is_complete


@pytest.mark.parametrize(
    ("fields", "remark"),
    [
        ({"objective": 100}, "leaves no error budget"),
        ({"objective": "99,9"}, "write 99.9"),
        ({"objective": None, "objetive": 99}, "did you misspell it as objetive?"),
        ({"description": "x" * 5000}, "in the result, spec.description: is too long"),
        ({"alerting": {"page_alert": {"disable": "true"}}}, "true or false"),
    ],
)
def test_an_slo_that_would_be_invalid_or_a_guess_is_not_written(fields, remark):
    result = Import(sloth(**fields))
    assert result.manifests == []
    assert remark in result.remarks


@pytest.mark.parametrize(("objective", "target"), [(1, 0.01), (0.5, 0.005)])
def test_a_tiny_percentage_does_not_turn_into_a_ratio(objective, target):
    assert Import(sloth(objective=objective)).spec["target"] == target


def names_in(result):
    return [manifest["metadata"]["name"] for manifest in result.manifests]


def test_a_name_that_another_document_has_gets_a_suffix_of_its_own_and_fails_the_run():
    result = Import(sloth(), sloth(objective=90))
    first, second = names_in(result)
    assert (first, second[:-6], result.is_complete) == ("shop-up", "shop-up-", False)
    assert f"not carried over: named {second}" in result.remarks
    assert names_in(Import(sloth(), sloth(objective=95), sloth(objective=90)))[-1] == second


def test_identical_slos_do_not_overwrite_each_other():
    assert len(set(names_in(Import(sloth(), sloth(), sloth())))) == 3
