"""Turns FILE arguments (files, folders and -) into text, and defines the findings that point into them."""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

MAX_FILE_MEBIBYTES = 32
EXTENSIONS = (".yaml", ".yml", ".json")
STANDARD_INPUT = "<stdin>"
_MAX_BYTES = MAX_FILE_MEBIBYTES * 2**20


class Severity(StrEnum):
    """The value is printed before the message."""

    MISTAKE = ""
    WARNING = "warning"
    UNCHECKED = "not checked against its data"
    NOTE = "note"
    LOSS = "not carried over"
    REFUSAL = "not converted"


@dataclass(frozen=True, order=True)
class Finding:
    """What a command says of a place in a file. For a whole file, the line is 0 and the field is empty."""

    file: str
    line: int
    field: str
    message: str
    severity: Severity = Severity.MISTAKE

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        text = ": ".join(filter(None, (place, self.field, self.severity, self.message)))
        # Shows what an editor hides, such as a no-break space, and keeps a file from steering the terminal.
        return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


class Unreadable(Exception):
    """A file or document that cannot be read any further."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line

    def finding(self, file: str) -> Finding:
        return Finding(file, self.line, "", str(self))


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    found_in_folder: bool = False


def read_sources(paths: Sequence[str]) -> Iterator[Source | Finding]:
    """Yield each file once, however many of the paths lead to it."""
    seen: set[str] = set()
    for path in paths:
        if path == "-":
            yield _read(path)
        elif os.path.isdir(path):
            yield from _read_folder(path, seen)
        elif _is_new(path, seen):
            yield _read(path)


def _is_new(path: str, seen: set[str]) -> bool:
    real = os.path.realpath(path)
    is_new = real not in seen
    seen.add(real)
    return is_new


def _read_folder(top: str, seen: set[str]) -> Iterator[Source | Finding]:
    errors: list[OSError] = []
    for folder, subfolders, files in os.walk(top, onerror=errors.append, followlinks=True):
        if not _is_new(folder, seen):
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(files):
            path = os.path.join(folder, name)
            if not name.startswith(".") and name.lower().endswith(EXTENSIONS) and _is_new(path, seen):
                yield _read(path, found_in_folder=True)
    yield from (_cannot_read(str(error.filename), error) for error in errors)


def _read(path: str, found_in_folder: bool = False) -> Source | Finding:
    name = STANDARD_INPUT if path == "-" else path
    try:
        if path == "-":
            data = sys.stdin.buffer.read(_MAX_BYTES + 1)
        else:
            with open(path, "rb") as file:
                data = file.read(_MAX_BYTES + 1)
        return Source(name, decode(data), found_in_folder)
    except OSError as error:
        return _cannot_read(name, error)
    except Unreadable as error:
        return error.finding(name)


def _cannot_read(name: str, error: OSError) -> Finding:
    return Finding(name, 0, "", f"cannot be read ({error.strerror}): check the path and its permissions")


def decode(data: bytes) -> str:
    if len(data) > _MAX_BYTES:
        raise Unreadable(0, f"is larger than {MAX_FILE_MEBIBYTES} MiB: split it into several files")
    # YAML tells its encodings apart as JSON does.
    encoding = json.detect_encoding(data).removesuffix("-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise Unreadable(line, f"is not {encoding.upper()} text: save it as plain UTF-8") from None
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Files joined with cat keep their byte order marks.
    return re.sub("\n\ufeff+", "\n", text.lstrip("\ufeff")) if "\ufeff" in text else text
