"""The status page's list, and its page for one SLO."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

import orjson

from slo_operator.api.status import ConditionType, Phase, Status
from slo_operator.core.report.statement import Statement
from slo_operator.core.status.doubt import STALE, Doubt
from slo_operator.views.templating import render

PAGE_SIZE = 100
WORST_FIRST = (Phase.VIOLATED, Phase.ERROR, STALE, Phase.PENDING, Phase.EVALUATING, Phase.DELETING, Phase.COMPLIANT)
_NO_FIGURES = Status()


@dataclass(frozen=True)
class Entry:
    namespace: str
    name: str
    spec_json: bytes
    status: Status
    doubt: Doubt | None

    @cached_property
    def spec(self) -> dict[str, Any]:
        """Read only for the entries that are shown or searched."""
        return dict(orjson.loads(self.spec_json))

    @property
    def state(self) -> str:
        return self.doubt.state if self.doubt else str(self.status.phase)

    @property
    def current(self) -> Status:
        """Figures that are in doubt are not shown."""
        return _NO_FIGURES if self.doubt else self.status

    @property
    def budget(self) -> float | None:
        return self.current.error_budget.remaining if self.current.error_budget else None

    @property
    def is_data_in_doubt(self) -> bool:
        reliable = self.status.condition(ConditionType.DATA_RELIABLE)
        return reliable is not None and reliable.status == "False"

    def mentions(self, words: Sequence[str]) -> bool:
        text = f"{self.namespace}/{self.name} {self.spec.get('service', '')} {self.spec.get('description', '')}"
        return all(word in text.casefold() for word in words)


@dataclass(frozen=True, slots=True)
class Search:
    text: str = ""
    namespace: str = ""
    phase: str = ""
    page: int = 1

    def link(self, *, phase: str | None = None, page: int = 1) -> str:
        fields = {"q": self.text, "namespace": self.namespace, "phase": self.phase if phase is None else phase}
        query = {name: value for name, value in fields.items() if value} | ({"page": str(page)} if page > 1 else {})
        return f"?{urlencode(query)}" if query else "./"


def list_page(entries: Sequence[Entry], search: Search, now: float) -> str:
    words = search.text.casefold().split()
    found = [e for e in entries if search.namespace in ("", e.namespace) and (not words or e.mentions(words))]
    totals = Counter(entry.state for entry in found)
    listed = [entry for entry in found if search.phase in ("", entry.state)]
    listed.sort(key=lambda entry: (WORST_FIRST.index(entry.state), entry.budget or 0, entry.namespace, entry.name))
    pages = max(1, math.ceil(len(listed) / PAGE_SIZE))
    page = min(max(1, search.page), pages)
    return render(
        "list.html",
        entries=listed[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        is_empty=not entries,
        search=search,
        totals={state: totals[state] for state in WORST_FIRST if totals[state] or state == search.phase},
        namespaces=sorted({search.namespace, *(entry.namespace for entry in entries)} - {""}),
        page=page,
        pages=pages,
        now=now,
    )


def slo_page(entry: Entry, statement: Statement, now: float) -> str:
    return render("slo.html", entry=entry, statement=statement, now=now)


def missing_page(namespace: str, name: str, now: float) -> str:
    return render("missing.html", namespace=namespace, name=name, now=now)
