"""What releases offered and stored, and the comparison that allows additions. A release's files are never edited."""

from pathlib import Path

import yaml
from click.testing import CliRunner

from slo_operator.cli import main

FOLDER = Path(__file__).parent / "4bebf84"
JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


def documents_in(text):
    return list(yaml.load_all(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


def released(name):
    (document,) = documents_in((FOLDER / f"{name}.yaml").read_text())
    return document


def stored_objects(*names, release="4bebf84"):
    folder = FOLDER.with_name(release)
    return [found for name in names for found in documents_in((folder / f"{name}.yaml").read_text())]


def output_of(*arguments, stdin=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def lost(old, new, path=""):
    """What `old` has and `new` lacks. A mapping may gain keys, and a list may gain items anywhere."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{path}/{key} is gone" for key in old if key not in new]
        return gone + [loss for key in old if key in new for loss in lost(old[key], new[key], f"{path}/{key}")]
    if isinstance(old, list) and isinstance(new, list):
        return [f"{path} lacks {item!r}" for item in old if all(lost(item, other) for other in new)]
    return [] if old == new else [f"{path} was {old!r} and is {new!r}"]


def tightened(old, new):
    """The lower and upper limits, such as minLength and maximum, that are new or stricter."""
    lower = [key for key in new if key.startswith("min") and (key not in old or new[key] > old[key])]
    return lower + [key for key in new if key.startswith("max") and (key not in old or new[key] < old[key])]


def json_fields(document):
    """The types found at each path, such as {".items[].notes": ["array"]}."""
    types = {}

    def visit(value, path):
        types.setdefault(path, set()).update([] if value is None else [JSON_TYPES[type(value)]])
        if isinstance(value, dict):
            for key, child in value.items():
                visit(child, f"{path}.{key}")
        elif isinstance(value, list):
            for child in value:
                visit(child, f"{path}[]")

    visit(document, "")
    return {path: sorted(found) for path, found in types.items() if path}
