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
from jinja2 import ChoiceLoader, PackageLoader

from slo_operator.api.status import MAX_LISTED_GROUPS, ConditionType, GroupStatus, Phase, Status
from slo_operator.budget import Piece
from slo_operator.conditions import FAST_BURN
from slo_operator.figures import Figures
from slo_operator.reports.documents import CONTENT_SECURITY_POLICY, environment
from slo_operator.reports.statement import Statement
from slo_operator.status import STALE, NotCurrent, shown_group

MOST_STEPS = 800


PAGE_POLICY = f"{CONTENT_SECURITY_POLICY}; script-src 'self'; connect-src 'self'"
PAGE_SIZE = 100
BURNING = "Burning"
WORST_FIRST = (Phase.VIOLATED, Phase.ERROR, STALE, Phase.PENDING, Phase.EVALUATING, Phase.DELETING, Phase.COMPLIANT)
_NO_FIGURES = Status()
_environment = environment.overlay(
    loader=ChoiceLoader([PackageLoader(__package__), PackageLoader("slo_operator.reports")])
)


@dataclass(frozen=True)
class Entry:
    namespace: str
    name: str
    spec_json: bytes
    status: Status
    not_current: NotCurrent | None

    @cached_property
    def spec(self) -> dict[str, Any]:
        """Read only for the entries that are shown or searched."""
        return dict(orjson.loads(self.spec_json))

    @property
    def state(self) -> str:
        return self.not_current.state if self.not_current else str(self.status.phase)

    @property
    def current(self) -> Status:
        """Figures that are not current are not shown."""
        return _NO_FIGURES if self.not_current else self.status

    @property
    def burn(self) -> str | None:
        """FastBurn or SlowBurn."""
        return burning.reason if (burning := self.current.burning) else None

    @property
    def shown_as(self) -> str:
        """What its colour goes by. An SLO that burns is never green."""
        return (
            self.state
            if not self.burn
            else Phase.VIOLATED
            if self.burn == FAST_BURN or self.state == Phase.VIOLATED
            else Phase.ERROR
        )

    @property
    def rank(self) -> tuple[object, ...]:
        """The fastest burn first, then the worst phase and the least budget."""
        burn = (self.burn != FAST_BURN, self.burn is None, -(self.current.burn_rate or 0) if self.burn else 0)
        return *burn, WORST_FIRST.index(self.state), self.budget or 0, self.namespace, self.name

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


def list_page(entries: Sequence[Entry], search: Search, now: float, silent_since: float | None = None) -> str:
    words = search.text.casefold().split()
    found = [e for e in entries if search.namespace in ("", e.namespace) and (not words or e.mentions(words))]
    totals = Counter(entry.state for entry in found)
    burning = [entry for entry in found if entry.burn]
    listed = burning if search.phase == BURNING else [entry for entry in found if search.phase in ("", entry.state)]
    listed.sort(key=lambda entry: entry.rank)
    pages = max(1, math.ceil(len(listed) / PAGE_SIZE))
    page = min(max(1, search.page), pages)
    return render(
        "list.html",
        entries=listed[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        is_empty=not entries,
        search=search,
        totals={state: totals[state] for state in WORST_FIRST if totals[state] or state == search.phase},
        namespaces=sorted({search.namespace, *(entry.namespace for entry in entries)} - {""}),
        burning=len(burning),
        silent_since=silent_since,
        policy=PAGE_POLICY,
        page=page,
        pages=pages,
        now=now,
    )


def slo_page(entry: Entry, statement: Statement, now: float, silent_since: float | None = None) -> str:
    figures, pieces = statement.figures, statement.timeline
    shown = {"points": chart(figures, pieces) if figures and pieces else None, "groups": _groups(entry, figures)}
    return render(
        "slo.html", entry=entry, statement=statement, now=now, silent_since=silent_since, policy=PAGE_POLICY, **shown
    )


def chart(figures: Figures, pieces: Sequence[Piece]) -> dict[str, list[tuple[int, float | None]]]:
    """Return points in milliseconds. A piece's burn rate is at its end. Of a long window, old pieces are joined."""
    start, allowed = pieces[0].span.start, float(figures.budget.target.allowed)
    left, grain, peak = 100.0, (pieces[-1].span.end - start) / MOST_STEPS, None
    budget: list[tuple[int, float | None]] = [(1000 * start, left)]
    burn: list[tuple[int, float | None]] = [(1000 * start, None)]
    for index, (span, (bad, total)) in enumerate(pieces):
        if index and span.start > pieces[index - 1].span.end:
            burn.append((1000 * span.start, None))
        left -= 100 * figures.spent(bad)
        peak = max(peak or 0, round(bad / total / allowed, 2)) if total > 0 else peak
        if span.end - budget[-1][0] / 1000 >= grain or index >= len(pieces) - MOST_STEPS // 8:
            budget.append((1000 * span.end, round(left, 2)))
            if burn[-1][1] is None and peak is not None:
                # A line needs a point to start from.
                burn.append((burn[-1][0], peak))
            burn.append((1000 * span.end, peak))
            peak = None
    return {"budget": budget, "burn": burn}


def render(template: str, **context: object) -> str:
    return _environment.get_template(template).render(context)


def _groups(entry: Entry, figures: Figures | None) -> list[GroupStatus]:
    """Those that burn now come first. The status lists only those with the least budget, which may lack them."""
    listed = entry.current.groups or []
    if listed and figures and figures.groups:
        is_known = listed[0].compliant is not None
        listed = [shown_group(group, is_known=is_known) for group in figures.groups.worst_first]
    return sorted(listed, key=lambda group: -rate if (rate := group.burn_rate or 0) > 1 else 0)[:MAX_LISTED_GROUPS]


def missing_page(namespace: str, name: str, now: float) -> str:
    return render("missing.html", namespace=namespace, name=name, now=now)
