import pytest
import yaml

from tests.unit.manifests.samples import SLO, Import, openslo, pyrra, ratio_metric, sloth


@pytest.mark.parametrize("header", [{"apiVersion": "v1alpha1"}, {"apiVersion": None, "kind": None}])
def test_pyrras_file_mode_needs_no_proper_header(header):
    result = Import(pyrra() | header)
    assert (result.manifests, result.is_complete) == (Import(pyrra()).manifests, True)


SKIPPED = {
    "another tool's": {"apiVersion": "n9/v1alpha", "kind": "SLO", "spec": {}},
    "a misspelt group": openslo() | {"apiVersion": "open-slo/v1"},
    "in a ConfigMap": {"apiVersion": "v1", "kind": "ConfigMap", "data": {"a.yaml": yaml.safe_dump(pyrra())}},
    "Sloth's in a ConfigMap": {"apiVersion": "v1", "kind": "ConfigMap", "data": {"a.yaml": yaml.safe_dump(sloth())}},
    "in a chart's values": {"monitoring": sloth()},
    "in a bare list": [pyrra()],
}


@pytest.mark.parametrize("document", SKIPPED.values(), ids=SKIPPED)
def test_an_slo_that_is_not_read_fails_the_run(document):
    result = Import(pyrra(), document)
    assert (len(result.manifests), result.is_complete, "not converted" in result.remarks) == (1, False, True)


def test_other_objects_and_our_own_slos_are_skipped_with_a_note():
    owner = {"kind": "PrometheusServiceLevel", "name": "shop"}
    rule = {"kind": "PrometheusRule", "metadata": {"ownerReferences": [owner]}, "spec": {"groups": []}}
    result = Import(pyrra(), rule, yaml.safe_load(SLO))
    assert (result.is_complete, result.remarks.count("note: skipped")) == (True, 2)


def test_openslo_as_a_kubernetes_resource_is_converted():
    header = {"apiVersion": "openslo.com/v1", "status": {"ready": "True"}}
    sli = ratio_metric(True, good="ok_total", total="all_total")
    sli["ratioMetric"]["good"]["metricSource"] |= {"type": None, "metricSourceRef": "main"}
    metadata = {"name": "api", "uid": "1", "labels": {"label.osko.dev/team": "pay"}}
    datasource = {"kind": "Datasource", "metadata": {"name": "main"}, "spec": {"type": "mimir"}}
    result = Import(openslo(sli, {"target": "0.99"}) | header | {"metadata": metadata}, datasource | header)
    assert result.spec["indicator"] == {"ratio": {"good": "ok_total", "total": "all_total"}}
    assert (result.spec["target"], result.spec["alerting"]["labels"], result.is_complete) == (99, {"team": "pay"}, True)
