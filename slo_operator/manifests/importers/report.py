"""What an import has to say besides its manifests."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import groupby

from slo_operator.manifests.findings import Finding
from slo_operator.manifests.importers.fields import Field, Refusal


class Gravity(StrEnum):
    NOTE = "note"
    LOSS = "not carried over"
    REFUSAL = "not converted"


@dataclass(frozen=True, order=True)
class Remark:
    finding: Finding
    gravity: Gravity

    def __str__(self) -> str:
        return str(replace(self.finding, message=f"{self.gravity}: {self.finding.message}"))


def summarized(remarks: Iterable[Remark]) -> Iterator[Remark]:
    """One for each that repeats. What needs mending keeps all its places."""
    alike: dict[tuple[Gravity, str, str], list[Remark]] = {}
    for remark in remarks:
        name = re.sub(r"\[\d+\]", "", remark.finding.field).rpartition(".")[2]
        alike.setdefault((remark.gravity, name, remark.finding.message), []).append(remark)
    for first, *others in alike.values():
        message = first.finding.message
        if others and first.gravity is Gravity.NOTE:
            message += f" ({len(others) + 1} times)"
        elif others:
            by_file = groupby((other.finding for other in others), key=lambda finding: finding.file)
            places = (f"{file}:{','.join(str(one.line) for one in found)}" for file, found in by_file)
            message += f" ({len(others) + 1} times, also at {' '.join(places)})"
        yield replace(first, finding=replace(first.finding, message=message))


@dataclass
class Report:
    remarks: list[Remark] = field(default_factory=list)

    def note(self, where: Field, message: str) -> None:
        """Say what was assumed, or what has no counterpart because none is needed."""
        self._add(where, message, Gravity.NOTE)

    def loss(self, where: Field, message: str) -> None:
        """Name something that the converted SLO lacks."""
        self._add(where, message, Gravity.LOSS)

    def caveat(self, where: Field, message: str, gravity: Gravity = Gravity.NOTE) -> None:
        """Remark on a whole section, whose unknown fields are still to be named."""
        self.remarks.append(Remark(where.finding(message), gravity))

    def refusal(self, finding: Finding) -> None:
        self.remarks.append(Remark(finding, Gravity.REFUSAL))

    @contextmanager
    def attempt(self, scope: Field) -> Iterator[None]:
        """Let a refusal end the work on this part of a document, and no other."""
        try:
            yield
        except Refusal as refusal:
            self.refusal(refusal.where.finding(str(refusal)))
            scope.settle()

    def _add(self, where: Field, message: str, gravity: Gravity) -> None:
        where.settle()
        self.caveat(where, message, gravity)
