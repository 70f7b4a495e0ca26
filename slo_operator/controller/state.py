"""All that the operator remembers of an SLO between reconciles. It can be rebuilt from the cluster."""

from __future__ import annotations

import asyncio
import logging
import zlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from slo_operator.alerts.outputs import RuleState
from slo_operator.alerts.thresholds import Thresholds, thresholds_of
from slo_operator.alerts.verdict import ExportedVerdict
from slo_operator.api.objective import ObjectiveSpec
from slo_operator.api.status import BeforeFreeze, Incident, IncidentCause, IncidentChange, Reason, Status
from slo_operator.figures import Outcome
from slo_operator.incidents.burning import AlertMemory
from slo_operator.kube.cache import ObjectCache
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.sync import LedgerSync
from slo_operator.ledger.terms import TermsChange, TermsLog
from slo_operator.objective import Objective, compile_objective, member_keys
from slo_operator.problems import Problem
from slo_operator.prometheus.combining import CombiningBackend
from slo_operator.prometheus.datasource import Datasource, Datasources
from slo_operator.retries import ChildHealth
from slo_operator.times import parse_duration, parse_time

log = logging.getLogger(__name__)

_CRASHED = Outcome(Reason.INVALID_SPEC, "The operator failed to compile this spec. Its log has the cause.")
SUSPENDED = Outcome(Reason.SUSPENDED, "spec.suspend is true, so it is not evaluated.")


class Superseded(Exception):
    """The SLO changed while it was being worked on. The change has queued it again."""


@dataclass(frozen=True, slots=True)
class AcceptedSpec:
    objective: Objective
    datasource: Datasource
    backend: CombiningBackend
    thresholds: Thresholds
    memory: AlertMemory = field(default_factory=AlertMemory)


@dataclass(frozen=True, slots=True)
class CompiledSpec:
    """One generation of an SLO, with its labels."""

    generation: int = -1
    labels: dict[str, str] = field(default_factory=dict)
    spec: ObjectiveSpec | None = None
    result: AcceptedSpec | Outcome = SUSPENDED
    """An outcome says why there is nothing to evaluate."""
    scrape_interval: str | None = None
    """The measured one that the status had."""

    @classmethod
    def of(cls, stored: StoredSLO, datasources: Datasources, scrape_interval: float) -> CompiledSpec:
        spec, measured = None, stored.status.scrape_interval
        compiled = partial(cls, stored.generation, stored.labels, scrape_interval=measured)
        try:
            slo = stored.parsed()
            if (spec := slo.spec).suspend:
                return compiled(spec)
            datasource = datasources.find(spec.datasource, stored.key.namespace)
            objective = compile_objective(slo, datasource.dialect)
            if measured and not spec.scrape_interval and parse_duration(measured) > scrape_interval:
                objective = replace(objective, spec=spec.model_copy(update={"scrape_interval": measured}))
            thresholds = thresholds_of(objective, scrape_interval)
            accepted = AcceptedSpec(objective, datasource, CombiningBackend(datasource), thresholds)
            return compiled(spec, accepted)
        except Problem as problem:
            return compiled(spec, Outcome.of_problem(problem))
        except Exception:
            # Otherwise the SLO would have no status, and could not be deleted.
            log.exception("Compiling %s crashed", stored.key)
            return compiled(spec, _CRASHED)

    def is_of(self, stored: StoredSLO) -> bool:
        own = self.generation, self.labels, self.scrape_interval
        return own == (stored.generation, stored.labels, stored.status.scrape_interval)

    @property
    def objective(self) -> Objective | None:
        return self.result.objective if isinstance(self.result, AcceptedSpec) else None


@dataclass(frozen=True, slots=True)
class IncidentState:
    start: int
    causes: list[IncidentCause] | None = None
    changes: list[IncidentChange] | None = None
    """Of its own workloads."""
    has_searched: bool = False
    is_announced: bool = False
    shown: Incident | None = None
    """As the status last had it."""
    search: asyncio.Task[tuple[list[IncidentCause] | None, list[IncidentChange] | None]] | None = None
    pause: float = 0
    search_at: float = 0
    searched_to: int = 0

    @classmethod
    def of(cls, shown: Incident | None) -> IncidentState | None:
        """After a restart. Its start was announced when its causes came."""
        if shown is None:
            return None
        is_known = shown.causes is not None
        return cls(int(parse_time(shown.since)), shown.causes, shown.changes, is_known, is_known, shown)


@dataclass(slots=True)
class TermsState:
    inputs: tuple[object, ...] = ()
    """Of the last comparison with the stored log."""
    unsaved: TermsLog | None = None
    unannounced: Sequence[TermsChange] = ()
    health: ChildHealth = field(default_factory=ChildHealth)


@dataclass(slots=True)
class SLOState:
    """Only the SLO's own reconcile assigns to it."""

    key: Key
    uid: str
    status: Status
    """That of the latest reconcile, written or not."""
    written: Status
    offset: int
    """A number of its own, which spreads SLOs over their interval and over the status heartbeat."""
    compiled: CompiledSpec = field(default_factory=CompiledSpec)
    outcome: Outcome | None = None
    """The latest for the compiled spec."""
    rules: RuleState = field(default_factory=RuleState)
    ledger: LedgerSync | None = None
    earlier_ledgers: tuple[LedgerSync, ...] = ()
    """Those of earlier indicators, until their last hours are saved."""
    incident: IncidentState | None = None
    verdict: ExportedVerdict | None = None
    """The latest. It stays through a time without figures, and expires by itself."""
    amendment: str | None = None
    """The value of the amend annotation that is applied."""
    refused_amendment: str | None = None
    """The value of the amend annotation that has had its Warning."""
    terms: TermsState = field(default_factory=TermsState)
    deletes_ledger: bool = False
    before_freeze: BeforeFreeze | None = None
    revisions_due: float = 0
    """When they may be listed again, after that has failed."""
    _wait: asyncio.Timeout | None = None

    @property
    def ledgers(self) -> tuple[LedgerSync, ...]:
        return (*self.earlier_ledgers, self.ledger) if self.ledger else self.earlier_ledgers

    @property
    def has_new_scrape_interval(self) -> bool:
        return self.written.scrape_interval != self.compiled.scrape_interval

    @property
    def child_health(self) -> list[ChildHealth]:
        return [self.rules.health, self.terms.health, *(ledger.health for ledger in self.ledgers)]

    def is_open_to(self, namespace: str) -> bool:
        """Whether that namespace could read the SLO's series itself."""
        if namespace == self.key.namespace:
            return True
        if not isinstance(accepted := self.compiled.result, AcceptedSpec):
            return False
        return accepted.datasource.config.allows(namespace) and not accepted.datasource.dialect.confining(namespace)

    @asynccontextmanager
    async def interruptible(self) -> AsyncIterator[None]:
        """A wait that `interrupt` cuts short, so that an edit or a deletion never waits on a slow query."""
        try:
            async with asyncio.timeout(None) as self._wait:
                yield
        except TimeoutError:
            raise Superseded from None
        finally:
            self._wait = None

    def end_search(self) -> None:
        if self.incident and self.incident.search:
            self.incident.search.cancel()

    def interrupt(self) -> None:
        if self._wait and not self._wait.expired():
            self._wait.reschedule(0)


class SLOStates:
    def __init__(self, slos: ObjectCache[StoredSLO]) -> None:
        self._stored = slos.objects
        self.by_key: dict[Key, SLOState] = {}
        self.composites_of: dict[Key, set[Key]] = {}
        """By member, those that have ever listed it: waking one too many does no harm."""

    def of(self, stored: StoredSLO) -> SLOState:
        slo = self.by_key.get(stored.key)
        if slo is None or slo.uid != stored.uid:
            offset = zlib.crc32(stored.uid.encode())
            slo = self.by_key[stored.key] = SLOState(stored.key, stored.uid, stored.status, stored.status, offset)
            slo.incident = IncidentState.of(stored.status.incident)
        slo.deletes_ledger = stored.deletes_ledger
        return slo

    def latest(self, slo: SLOState) -> StoredSLO:
        """The object as it is stored now. Raises Superseded unless that is still what was compiled."""
        stored = self._stored.get(slo.key)
        if stored is None or (stored.uid, stored.generation) != (slo.uid, slo.compiled.generation):
            raise Superseded
        return stored

    def member(self, composite: SLOState, key: Key) -> SLOState | None:
        """None if there is no such SLO for it. One whose spec has not had its turn is given as it was before any."""
        stored = self._stored.get(key)
        if stored is None or stored.deleted_at is not None:
            return None
        slo = self.by_key.get(key)
        if slo and slo.uid == stored.uid and slo.compiled.is_of(stored):
            return slo if slo.is_open_to(composite.key.namespace) else None
        return SLOState(stored.key, stored.uid, stored.status, stored.status, 0)

    def note_members(self, slo: SLOState) -> None:
        for key in member_keys(slo.compiled.objective):
            self.composites_of.setdefault(key, set()).add(slo.key)

    def forget(self, key: Key) -> None:
        if slo := self.by_key.pop(key, None):
            slo.end_search()
            for member in member_keys(slo.compiled.objective):
                self.composites_of.get(member, set()).discard(key)
