"""An object that the CRDs of 4bebf84 accepted is still accepted, and kubectl shows it the same way."""

from functools import cache

import pytest

from tests.compat.released import FOLDER, documents_in, lost, output_of, released, tightened

RELEASED = released("crds")
each_kind = pytest.mark.parametrize("kind", RELEASED)

MEANING = ("type", "default", "nullable", "x-kubernetes-int-or-string", "x-kubernetes-preserve-unknown-fields")
RESTRICTIONS = ("pattern", "format", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "x-kubernetes-list-type")


@cache
def current(kind):
    (crd,) = (found["spec"] for found in documents_in(output_of("crds")) if found["spec"]["names"]["kind"] == kind)
    (version,) = (found for found in crd["versions"] if found["name"] == "v1")
    return {
        "resource": {key: crd[key] for key in ("group", "scope", "names")}
        | {"served": version["served"], "subresources": version.get("subresources", {})},
        "columns": version["additionalPrinterColumns"],
        "fields": dict(fields_of(version["schema"]["openAPIV3Schema"])),
    }


def fields_of(schema, path=""):
    kept = (*MEANING, *RESTRICTIONS, "enum", "required")
    yield path or ".", {key: value for key, value in schema.items() if key in kept or key.startswith(("min", "max"))}
    for name, child in schema.get("properties", {}).items():
        yield from fields_of(child, f"{path}.{name}")
    for key, suffix in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(key), dict):
            yield from fields_of(schema[key], path + suffix)


def faults(kind, compare):
    """By path, for the fields that both releases have."""
    fields = current(kind)["fields"]
    found = {path: compare(old, fields[path]) for path, old in RELEASED[kind]["fields"].items() if path in fields}
    return {path: fault for path, fault in found.items() if fault}


@each_kind
def test_a_kind_is_served_under_the_same_names(kind):
    assert lost(RELEASED[kind]["resource"], current(kind)["resource"]) == []


@each_kind
def test_new_printer_columns_come_last(kind):
    old = RELEASED[kind]["columns"]
    for was, column in zip(old, current(kind)["columns"][: len(old)], strict=True):
        assert lost({"priority": 0} | was, {"priority": 0} | column) == []


@each_kind
def test_every_field_keeps_its_type_and_default(kind):
    old = {path: {key: f[key] for key in MEANING if key in f} for path, f in RELEASED[kind]["fields"].items()}
    # A break, with its upgrade step in the changelog.
    old.get(".spec.deletionPolicy", {}).update(default="Retain")
    assert lost(old, current(kind)["fields"]) == []


@each_kind
def test_no_field_loses_an_allowed_value(kind):
    def refused(old, new):
        return "enum" in new and lost(old.get("enum", "any value"), new["enum"])

    assert faults(kind, refused) == {}


@each_kind
def test_no_limit_is_tightened(kind):
    def stricter(old, new):
        return tightened(old, new) + [key for key in RESTRICTIONS if key in new and new[key] != old.get(key)]

    assert faults(kind, stricter) == {}


@each_kind
def test_no_field_becomes_required(kind):
    assert faults(kind, lambda old, new: set(new.get("required", ())) - set(old.get("required", ()))) == {}


def test_manifests_at_the_limits_of_the_validation_rules_are_still_valid():
    assert "No mistakes" in output_of("validate", FOLDER / "limits.yaml")
