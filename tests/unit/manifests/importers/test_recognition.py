import pytest
import yaml

from slo_operator.manifests.documents import documents_in
from slo_operator.manifests.load import load_documents
from slo_operator.manifests.sources import Source
from tests.unit.manifests.samples import (
    GOOD,
    SLO,
    TOTAL,
    Import,
    openslo,
    openslo_object,
    pyrra,
    ratio_metric,
    slo_generator,
    sloth,
)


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
    "another tool's in a list": [{"apiVersion": "n9/v1alpha", "kind": "SLO", "spec": {}}],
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


def kind_list(items):
    return {"apiVersion": "v1", "kind": "List", "items": items}


LISTS = {
    "bare": list,
    "a List": kind_list,
    "nested, with an empty item": lambda items: [items[:2], None, kind_list([items[2:]])],
}


@pytest.mark.parametrize("listed", LISTS.values(), ids=LISTS)
def test_the_objects_of_a_list_are_converted_as_if_each_were_a_document(listed):
    sli = openslo_object("SLI", "hits", ratio_metric(good=GOOD, total=TOTAL))
    objects = [
        openslo(indicator=None, indicatorRef="hits"),
        sloth(),
        pyrra(metadata={"name": "p"}),
        sli,
        slo_generator(),
    ]
    result = Import(listed(objects))
    assert (result.manifests, result.is_complete) == (Import(*objects).manifests, True)
    assert [manifest["metadata"]["name"] for manifest in result.manifests] == ["api", "shop-up", "p", "hits"]


def test_a_mistake_in_a_list_has_its_own_line_and_spares_the_other_items():
    result = Import([pyrra(target="all"), sloth()])
    assert result.spec["service"] == "shop"
    assert "old.yaml:6: spec.target: not converted" in result.remarks


def test_other_commands_point_a_list_of_foreign_objects_to_import():
    manifests = load_documents(documents_in(Source("old.yaml", yaml.safe_dump([openslo()]))))
    assert manifests.findings == []
    assert "OpenSLO's format: convert it with `slo-operator import old.yaml`" in str(manifests.notes[0])
