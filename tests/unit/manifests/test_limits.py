import pytest

from slo_operator.manifests import parsing as events
from slo_operator.manifests.documents import Document, documents_in
from slo_operator.manifests.sources import Source


def read(text):
    return [one.value if isinstance(one, Document) else str(one) for one in documents_in(Source("a.yaml", text))]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("- 1\n" * 50, 51),
        ("a: [" + "1, " * 50 + "]", 53),
        ("- a: # note\n    - - &x b\n  c: 'd, e: [f]'\n  g: |\n    - h: i\n" * 50, 451),
        ("a: {b: []}\n---\n" * 50, 251),
        ('{"a": [1, "b, c"]}' * 50, 250),
        ("a: b: c\n---\n" + "- 1\n" * 50, 54),
    ],
    ids=["block", "flow", "nested", "documents", "JSON", "after a syntax error"],
)
def test_a_file_is_read_up_to_the_limit_on_values_and_past_it_nothing_is_built(monkeypatch, text, values):
    whole = read(text)
    monkeypatch.setattr(events, "MAX_VALUES", values)
    assert read(text) == whole
    for limit in (values - 1, 10):
        monkeypatch.setattr(events, "MAX_VALUES", limit)
        assert read(text) == [f"a.yaml: has more than {limit} values: split the file"]


@pytest.mark.parametrize("empty", ["---\n", "{}"])
def test_empty_documents_count_towards_the_limit_on_documents(empty):
    too_many = "a.yaml: has more than 200,000 documents, empty ones included: split the file"
    assert read(empty * (events.MAX_DOCUMENTS + 1)) == [too_many]


@pytest.mark.parametrize(
    "text",
    [
        "[" + "1," * 500 + "1]",
        "a: {b: [" + "1,\n " * 500 + "1]}",
        "- 1\n" * 500,
        "a: 1\n" * 500,
        "[" + "[]," * 500 + "1]",
    ],
    ids=["JSON", "flow", "block", "mapping", "empty lists"],
)
def test_a_file_far_past_the_limit_on_values_is_refused_from_its_head_alone(monkeypatch, text):
    monkeypatch.setattr(events, "MAX_VALUES", 200)
    monkeypatch.delattr(events, "_is_json")
    assert read(text) == ["a.yaml: has more than 200 values: split the file"]


@pytest.mark.parametrize(
    "text",
    ["a: '" + "1," * 500 + "'", "a: " + "[1],".join("x" * 500), "a: |\n" + "  - 1\n" * 500, "# 1,\n" * 500 + "a: 1"],
    ids=["quoted", "plain", "literal", "comments"],
)
def test_commas_and_lines_that_are_no_values_do_not_count_towards_the_limit(monkeypatch, text):
    monkeypatch.setattr(events, "MAX_VALUES", 200)
    assert [list(document) for document in read(text)] == [["a"]]
