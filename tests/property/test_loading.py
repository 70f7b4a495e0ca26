import copy
import json
import random

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from slo_operator.manifests.compiled import compile_manifests
from slo_operator.manifests.documents import documents_in
from slo_operator.manifests.importers.convert import import_documents
from slo_operator.manifests.importers.draft import Options
from slo_operator.manifests.load import load_documents
from slo_operator.manifests.sources import Source, Unreadable, decode
from slo_operator.mistakes import respell_duration
from slo_operator.times import format_duration, parse_duration
from slo_operator.yaml_values import list_to_yaml, to_yaml
from tests.unit.manifests.forms import FORMS
from tests.unit.manifests.samples import MAINTENANCE, SLO, Import, openslo, pyrra, sloth

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)

ROUNDS = 1500
POLICY = {"spec": {"conditions": [{"spec": {"severity": "a", "condition": {"lookbackWindow": "1h"}}}]}}
CALENDAR = {"duration": "1M", "calendar": {"startTime": "2027-01-01 00:00:00", "timeZone": "UTC"}}
FOREIGN = [
    *(form.definition for form in FORMS.values()),
    sloth(labels={"a": "b"}, alerting={"page_alert": {"labels": {"c": "d"}}}, plugins={"chain": [{"id": "e"}]}),
    pyrra(metadata={"labels": {"pyrra.dev/a": "b"}}, alerting={"severities": {"fastBurn": "c"}}),
    openslo(alertPolicies=[POLICY], timeWindow=[CALENDAR]),
]
OURS = [*Import(*FOREIGN).manifests, *[yaml.load(MAINTENANCE, yaml.BaseLoader)] * 10]
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1e308,
    1e-320,
    10**400,
    "",
    " ",
    "1",
    "²",
    "x{",
    "9999999999y",
    "\0",
    "../x",
    "é" * 300,
]
ODD_VALUES += [[], {}, [None], [[]], [{}], {"": None}, {"name": []}, "0001-01-01T00:00:00+23:59", "vector(1)", "1e400"]
ODD_BYTES = [
    *(bytes([byte]) for byte in b"\0\t\n\r !\"#%&'*,-:>?[\\]{|}\x85\xff"),
    b"---\n",
    b"<<: ",
    b"&a ",
    b"*a",
    b"!!int ",
]


def read_with_every_command(text):
    documents = list(documents_in(Source("fuzz.yaml", text)))
    for finding in compile_manifests(load_documents(documents)).findings:
        assert str(finding).isprintable()
    imported = import_documents(documents, Options(keep_alert_labels=True))
    assert imported.manifests or not imported.is_complete
    output = compile_manifests(load_documents(documents_in(Source("out.yaml", "---\n".join(imported.manifests)))))
    assert (len(output.objectives), output.findings) == (len(imported.manifests), [])


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("samples", [OURS, FOREIGN], ids=["ours", "foreign"])
def test_any_value_in_any_field_gives_findings_or_valid_output_and_never_a_traceback(samples):
    chance = random.Random(1)
    for _ in range(ROUNDS):
        document = copy.deepcopy(chance.choice(samples))
        for holder, key in chance.sample(list(places(document)), chance.randint(1, 2)):
            if isinstance(holder, dict) and chance.random() < 0.2:
                holder[key + chance.choice(["s", "_", " "])] = holder.pop(key)
            else:
                holder[key] = chance.choice(ODD_VALUES)
        read_with_every_command(json.dumps(document))


def test_damaged_bytes_give_findings_or_valid_output_and_never_a_traceback():
    chance = random.Random(2)
    texts = [SLO, MAINTENANCE, json.dumps(OURS[0], indent=1), *map(yaml.safe_dump, FOREIGN[-3:])]
    for _ in range(ROUNDS):
        data = bytearray(chance.choice(texts).encode(chance.choice(["utf-8"] * 9 + ["utf-16"])))
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(data))
            data[start : start + chance.choice([0, 0, 1, 20])] = chance.choice(ODD_BYTES)
        try:
            text = decode(bytes(data))
        except Unreadable:
            continue
        read_with_every_command(text)


@seeded
@given(st.dictionaries(*[st.text() | st.text("0123456789.eE_xo+-yn~<\n #:", max_size=5)] * 2, min_size=1))
def test_written_text_is_read_back_as_the_same_text(labels):
    [document] = documents_in(Source("out.yaml", decode(to_yaml({"labels": labels}).encode())))
    assert document.value == {"labels": labels}


@seeded
@given(st.lists(st.fixed_dictionaries({"text": st.text() | st.text("a \n", max_size=4)}), max_size=3))
def test_a_list_written_item_by_item_is_one_document_with_those_items(items):
    [document] = documents_in(Source("out.yaml", decode(list_to_yaml("groups", items).encode())))
    assert document.value == {"groups": items}


@seeded
@given(st.integers(0, 10**12))
def test_a_formatted_duration_parses_back(milliseconds):
    assert parse_duration(format_duration(milliseconds / 1000)) == milliseconds / 1000


@seeded
@given(st.lists(st.sampled_from([*"0139 .,-dDhmMsPTw٣", "days", "min", "ms", "999999999"]), max_size=6).map("".join))
def test_a_duration_is_either_read_or_refused_and_then_any_suggestion_is_right(text):
    try:
        seconds = parse_duration(text)
    except ValueError:
        suggestion = respell_duration(text)
        assert suggestion is None or parse_duration(suggestion.partition(",")[0]) >= 0
    else:
        assert seconds >= 0
        assert respell_duration(text) is None
