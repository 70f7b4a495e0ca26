"""What the status page needs of a cluster, and how a watched one gives it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlencode

import orjson

from slo_operator.agreement import Match
from slo_operator.api.status import ConditionType, Phase, Status
from slo_operator.figures import Figures, figures_of
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.store import StoredLedgers
from slo_operator.problems import SLIOutOfRange
from slo_operator.record import Record
from slo_operator.reports.drafting import Statements
from slo_operator.reports.statement import Statement
from slo_operator.status import FAST_BURN, STALE, NotCurrent, why_not_current
from slo_operator.web.live_view import LiveView

ARCHIVED = "Archived"
WORST_FIRST = (
    Phase.VIOLATED,
    Phase.ERROR,
    STALE,
    Phase.PENDING,
    Phase.EVALUATING,
    Phase.DELETING,
    Phase.COMPLIANT,
    ARCHIVED,
)
_NO_FIGURES = Status()


@dataclass(frozen=True)
class Entry:
    namespace: str
    name: str
    spec_json: bytes
    status: Status
    not_current: NotCurrent | None
    cluster: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def query(self) -> str:
        """What a link to an SLO of its cluster ends in."""
        return f"?{urlencode({'cluster': self.cluster})}" if self.cluster else ""

    @cached_property
    def spec(self) -> dict[str, Any]:
        """Read only for the entries that are shown or searched."""
        return dict(orjson.loads(self.spec_json))

    @property
    def queries(self) -> list[tuple[str, str]]:
        """What the SLO counts, as its spec has it, by field."""
        counted = {name: self.spec.get(name) for name in ("metricQuery", "indicator", "groupBy", "datasource")}
        return list(_fields(counted))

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
        """What its colour goes by. An SLO that burns, or of which a group has missed, is never green."""
        if not self.burn and self.state == Phase.COMPLIANT and self.current.violated_groups:
            return Phase.ERROR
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
        return *burn, WORST_FIRST.index(self.state), self.budget or 0, self.namespace, self.name, self.cluster

    @property
    def budget(self) -> float | None:
        return self.current.error_budget.remaining if self.current.error_budget else None

    @property
    def is_data_in_doubt(self) -> bool:
        reliable = self.status.condition(ConditionType.DATA_RELIABLE)
        return reliable is not None and reliable.status == "False"

    def mentions(self, words: Sequence[str]) -> bool:
        said = f"{self.spec.get('service', '')} {self.spec.get('description', '')}"
        text = f"{self.cluster}/{self.namespace}/{self.name} {said}"
        return all(word in text.casefold() for word in words)


def _fields(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, own in value.items():
            yield from _fields(own, f"{path}.{name}" if path and path != "indicator" else name)
    elif isinstance(value, list):
        yield path, ", ".join(" ".join(text for _, text in _fields(own)) for own in value)
    elif value is not None:
        yield path, str(value)


class Silence(NamedTuple):
    cluster: str
    since: float | None
    """When it was last heard. None if its SLOs are missing altogether."""
    why: str = ""


class Cluster(Protocol):
    @property
    def name(self) -> str:
        """Empty where there is only one."""

    async def silence(self) -> Silence | None:
        """Call it before the others."""

    def entries(self, now: float) -> Sequence[Entry]: ...

    async def one(self, key: Key, now: int, group: Match = ()) -> tuple[Entry, Statement] | None: ...


@dataclass(frozen=True)
class WatchedCluster:
    view: LiveView
    name: str = ""
    why_unlisted: Callable[[], str | None] = lambda: None

    async def silence(self) -> Silence | None:
        if why := self.why_unlisted():
            return Silence(self.name, None, why)
        return Silence(self.name, since) if (since := await self.view.silent_since()) else None

    def entries(self, now: float) -> Sequence[Entry]:
        return [] if self.why_unlisted() else [self._entry(slo, now) for slo in self.view.cache.slos.objects.values()]

    async def one(self, key: Key, now: int, group: Match = ()) -> tuple[Entry, Statement] | None:
        view = self.view
        if (slo := view.cache.slos.objects.get(key)) is None or self.why_unlisted():
            return None
        figures, record = view.figures(slo), Record.of(slo, StoredLedgers(), view.cache.maintenance_of(slo))
        figures = _of_group(figures, group) if figures and group else figures
        terms = figures.terms if figures else record.terms_of_window(now)
        if terms and group and not figures:
            terms = terms.of_group(group, record.past)
        statement = Statement(record, terms, figures)
        if figures is None and not await view.silent_since() and (records := await view.records(slo, group=group)):
            statement = statement_of_window(records, key, now, group)
        elif figures is None:
            statement = replace(statement, notes=("The ledger cannot be read just now.",))
        return self._entry(slo, now), statement

    def _entry(self, slo: StoredSLO, now: float) -> Entry:
        doubt = why_not_current(slo.status, slo.generation, now, is_deleting=slo.deleted_at is not None)
        return Entry(*slo.key, slo.spec, slo.status, doubt, self.name, slo.labels)


def _of_group(whole: Figures, group: Match) -> Figures | None:
    if (past := whole.past) is None:
        return None
    with suppress(SLIOutOfRange):
        figures = figures_of(past, whole.terms.of_group(group, lambda _: past), with_burn_rates=True)
        return figures if figures.has_events else None
    return None


def statement_of_window(records: dict[Key, Record], key: Key, now: int, group: Match = ()) -> Statement:
    return Statements(records, lambda one: one.terms_of_window(now), now, with_burn_rates=True, group=group).of(
        records[key]
    )
