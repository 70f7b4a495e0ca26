import json
import textwrap

import pytest
import yaml

from slo_operator.manifests.compiled import load_compiled
from slo_operator.manifests.load import load_manifests
from slo_operator.manifests.parsing import MAX_DEPTH
from slo_operator.manifests.sources import MAX_FILE_MEBIBYTES
from tests.unit.manifests.samples import MAINTENANCE, SLO, pyrra, sloth

PLAIN = yaml.safe_load(SLO)
FROM_SERVER = PLAIN | {
    "metadata": PLAIN["metadata"] | {"uid": "1", "creationTimestamp": None, "managedFields": [{"fieldsV1": {".": {}}}]},
    "status": {"phase": "FromANewerVersion"},
}
SAVED_AS = {
    "CRLF": SLO.replace("\n", "\r\n").encode(),
    "CR": SLO.replace("\n", "\r").encode(),
    **{name: SLO.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "joined files": b"# one\n---\n" + SLO.encode("utf-8-sig"),
    "empty documents": f"---\n# none\n---\n\n--- # here\n{SLO}...\n---\n".encode(),
    "a directive": f"%YAML 1.1\n---\n{SLO}".encode(),
    "other kinds": f"apiVersion: v1\nkind: Service\n---\n{SLO}---\n{yaml.safe_dump(pyrra())}".encode(),
    "JSON": json.dumps(PLAIN, indent="\t").encode(),
    "a JSON stream": (json.dumps({"apiVersion": "v1", "kind": "Secret"}) + json.dumps(PLAIN)).encode(),
    "kubectl get": yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": [FROM_SERVER]}).encode(),
    "merges": SLO.replace("  window: 28d\n", "").replace("spec:\n", "spec:\n  <<: {window: 28d, target: 5}\n").encode(),
    "nulls": f"{SLO}  alerting:\n  suspend: ~\n  metricQuery: null\n".encode(),
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(content, loader=load_manifests):
        (tmp_path / "a.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return loader(["a.yaml"])

    return load


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_manifest_reads_the_same_however_it_was_saved(load, way):
    manifests = load(SAVED_AS[way])
    assert manifests.findings == []
    assert [slo.value for slo in manifests.objectives] == [load(SLO).objectives[0].value]


def test_scalars_are_read_as_kubectl_reads_them(load):
    manifests = load(f"{SLO}  suspend: yes\n  service: 1:30\n  alerting: {{minEvents: 1e3}}\n---\n{MAINTENANCE}")
    spec = manifests.objectives[0].value.spec
    assert (spec.suspend, spec.service, spec.alerting.min_events) == (True, "1:30", 1000)
    assert manifests.maintenance[0].value.spec.start == "2027-01-10T01:00:00Z"


def test_an_alias_shares_a_value_between_items_of_a_list(load):
    first = textwrap.indent(SLO.replace("spec:", "spec: &shared"), "  ")
    second = "{apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: b}, spec: *shared}"
    one, other = load(f"kind: List\nitems:\n-\n{first}- {second}").objectives
    assert one.value.spec == other.value.spec


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ("window: 28d", "target: 99", "a.yaml:9: spec.target: is already set on line 8"),
        ("window: 28d", "<<: {target: 50}", "a.yaml:8: spec.target: kubectl overwrites it"),
        ("window: 28d", "windw:", "a.yaml:9: spec.windw: unknown field: did you mean window?"),
        ("  window", "\twindow", "indent with plain spaces only"),
        ("  window", "  \xa0window", r"spec.\xa0window: unknown field"),
        ("  window", "window", "is not valid YAML"),
        (": ", ":\xa0", "no-break spaces"),
        ("apiVersion", "// ours\n\n# too\napiVersion", "remove the comments that begin with /"),
        ("window: ", "window:\xa0", "no-break spaces"),
        ("apiVersion", "```yaml\napiVersion", "from Markdown"),
        ("28d", "*month", "a.yaml:9: *month has no anchor"),
        ("28d", "'28d", "a.yaml:9: is not valid YAML"),
        ("28d", "{{ .Values.window }}", "a.yaml:9: has a key that is not text"),
        ("28d", "28d\x1a", "a.yaml:9: holds the control character U+001A"),
        ("99.9", ".nan", "a.yaml:8: spec.target: must be a ratio"),
        ("99.9", "9" * 5000, "a.yaml:8: spec.target: must be a number"),
        ("      total: hits_total\n", "", "a.yaml:11: spec.indicator.ratio.total: is required"),
        ("name: api", "name: My_API", "a.yaml:4: metadata.name: must be up to 253"),
        ("name: api", 'name: "api\\n"', "metadata.name: must be up to 253"),
        ("name: api", "name: 404", "metadata.name: must be text"),
        ("shop", "shop.eu", "write shop-eu"),
        ("namespace: shop", "labels: {live: no}", "metadata.labels.live: must be text, not false"),
        ("namespace: shop", "labels: {team: a b}", "is no label value"),
        ("namespace: shop", "annotations: {a/b/c: d}", "is no valid key"),
        ("namespace", "namepsace", "did you mean namespace?"),
        ("/v1", "/v1alpha1", "a.yaml:1: apiVersion: "),
        ("slo-operator.dev", "slo-operater.dev", "write slo-operator.dev/v1"),
        ("apiVersion: slo-operator.dev/v1\n", "", "apiVersion: is required"),
        ("ServiceLevelObjective", "SLO", 'kind: "SLO" is unknown: write ServiceLevelObjective'),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_found_where_it_stands_and_the_slo_is_not_used(load, old, new, finding):
    manifests = load(SLO.replace(old, new))
    assert [finding in str(found) for found in manifests.findings] == [True], manifests.findings
    assert manifests.objectives == []


def test_one_run_finds_mistakes_of_syntax_schema_and_promql_and_keeps_the_sound_slos(load):
    flawed = SLO.replace("99.9", "99.9%").replace("28d", "4 weeks").replace("errors", "erors").replace("api\n", "b\n")
    flawed = flawed.replace("total: hits_total", "total: rate(hits_total[5m])")
    compiled = load(f"{flawed}---\na: b: c\n---\n{SLO}---\n{MAINTENANCE}  timeZone: Mars\n", load_compiled)
    assert [(finding.line, finding.field) for finding in compiled.findings] == [
        (8, "spec.target"),
        (9, "spec.window"),
        (12, "spec.indicator.ratio.erors"),
        (13, "spec.indicator.ratio.total"),
        (15, ""),
        (38, "spec.timeZone"),
    ]
    assert [objective.value.metadata.name for objective in compiled.objectives] == ["api"]


def test_a_composite_that_holds_itself_is_found(load):
    composite = SLO[: SLO.index("    ratio")] + "    composite: {objectives: [{name: api}]}"
    [finding] = load(composite, load_compiled).findings
    assert "api -> api" in finding.message


def test_a_mistake_in_json_has_its_line(load):
    [finding] = load(json.dumps(PLAIN, indent=2).replace("99.9", '"99.9"')).findings
    assert (finding.line, finding.field) == (10, "spec.target")


def test_a_name_defined_in_two_files_names_both_and_another_namespace_is_no_duplicate(tmp_path):
    (tmp_path / "sub").mkdir()
    for name, text in {"a.yaml": SLO, "sub/b.YML": SLO, "c.yaml": SLO.replace("shop", "staging")}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    [finding] = load_manifests([str(tmp_path)]).findings
    assert finding.file.endswith("b.YML")
    assert f"shop/api is already defined at {tmp_path / 'a.yaml'}:4" in finding.message


def test_a_folder_gives_each_manifest_once_and_passes_over_other_files(tmp_path):
    for name, text in {"a.yaml": SLO, ".a.yaml": SLO, "values.yaml": "replicas: 2", "README.md": "a: b: c"}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    (tmp_path / "loop").symlink_to(tmp_path)
    manifests = load_manifests([str(tmp_path), str(tmp_path / "a.yaml")])
    assert (len(manifests.objectives), manifests.findings) == (1, [])


@pytest.mark.parametrize(
    ("content", "finding"),
    [
        ("", "holds no ServiceLevelObjective"),
        ("apiVersion: v1\nkind: Service", "holds no ServiceLevelObjective"),
        ("some words", "is no Kubernetes object"),
        (json.dumps([PLAIN]), "kubectl takes no bare list"),
        (yaml.safe_dump(sloth()), "Sloth's format: convert it with `slo-operator import a.yaml`"),
        (SLO.encode("cp1252", "ignore"), "a.yaml:7: is not UTF-8 text"),
        ("[" * 100_000, "flatten it"),
        ("[" * 200 + "]" * 200, f"nested more than {MAX_DEPTH} deep"),
        ("a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)), "nested more than"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "aliases expanded"),
        ("a: &a [*a]", "has no anchor"),
    ],
    ids=lambda value: str(value[:30]),
)
def test_input_with_nothing_usable_is_never_met_with_silence(load, content, finding):
    [found] = load(content).findings
    assert finding in str(found)


def test_a_file_over_the_size_limit_and_a_missing_one_are_findings(tmp_path):
    with (tmp_path / "big.yaml").open("wb") as file:
        file.truncate(MAX_FILE_MEBIBYTES * 2**20 + 1)
    big, missing = load_manifests([str(tmp_path / "big.yaml"), str(tmp_path / "missing.yaml")]).findings
    assert "is larger than" in big.message
    assert "No such file" in missing.message


def test_a_regular_expression_that_prometheus_refuses_is_found_with_its_slo_and_field(load):
    [finding] = load(SLO.replace("total: hits_total", 'total: hits_total{a=~"(a{100}){100}"}'), load_compiled).findings
    assert str(finding).startswith("a.yaml:13: spec.indicator.ratio.total: in api, Prometheus refuses the regular")
