import pytest
import yaml

from slo_operator.api.crd_files import read_crds

SCHEMAS = {
    crd["spec"]["names"]["kind"]: crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
    for crd in yaml.safe_load_all(read_crds())
}
KINDS = ["ServiceLevelObjective", "MaintenanceWindow", "ErrorBudgetLedger", "SLOTemplate"]


def walk(path, node):
    yield path, node
    for name, field in node.get("properties", {}).items():
        yield from walk(f"{path}.{name}", field)
    for key in ("items", "additionalProperties"):
        if key in node:
            yield from walk(f"{path}[]", node[key])


@pytest.mark.parametrize("kind", KINDS)
def test_kubectl_explain_has_a_description_of_every_field(kind):
    fields = [
        field for part in ("spec", "status") if part in SCHEMAS[kind] for field in walk(part, SCHEMAS[kind][part])
    ]
    assert [path for path, node in fields if not path.endswith("[]") and not node.get("description")] == []


@pytest.mark.parametrize("kind", KINDS)
def test_every_string_list_and_map_in_a_spec_has_a_maximum(kind):
    def is_unbounded(node):
        grows = node["type"] in ("string", "array") or "additionalProperties" in node
        return grows and not node.keys() & {"enum", "maxLength", "maxItems", "maxProperties"}

    assert [path for path, node in walk("spec", SCHEMAS[kind]["spec"]) if is_unbounded(node)] == []
