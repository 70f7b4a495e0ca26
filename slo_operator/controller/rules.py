"""Keeps each SLO's rules written, and says whether they run."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from slo_operator.alerts.directory import DirectoryOutput
from slo_operator.alerts.former import former_kinds, remove_former
from slo_operator.alerts.groups import rule_groups
from slo_operator.alerts.loaded import LOADED, LoadedRules, alerts_loaded
from slo_operator.alerts.notices import VIOLATED
from slo_operator.alerts.outputs import ChildOutput, GoogleOutput, Output, RuleSet, RuleState, RuleTarget, rule_targets
from slo_operator.alerts.plan import Plan, QuietGroups, quiet_groups, quiet_spans
from slo_operator.alerts.ruler import ClusterID, RulerOutput
from slo_operator.alerts.rules import RuleSettings
from slo_operator.alerts.verdict import watch_error_ratios
from slo_operator.api import names
from slo_operator.api.status import ConditionType, Phase, Reason
from slo_operator.confinement import alert_mistakes
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.state import AcceptedSpec, SLOState, SLOStates
from slo_operator.figures import Outcome
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.terms import Version
from slo_operator.maintenance import maintenance_of
from slo_operator.objective import Objective, compile_objective
from slo_operator.problems import InvalidSpec
from slo_operator.prometheus.datasource import Datasources
from slo_operator.prometheus.ruler import RulerAPI
from slo_operator.retries import ChildConflict, ChildFailed
from slo_operator.settings import Settings
from slo_operator.status import ObservedCondition
from slo_operator.times import Span

# More repairs than this, each within a minute of the last, mean that another writer is at work.
MOST_REPAIRS = 5
PEACE_SECONDS = 60

_NO_RULER = alerts_loaded(
    "False",
    "NoRuler",
    "No backend can run this SLO's rules, so it has no alerts. Give its datasource a rules setting.",
)
_NO_OUTPUT = alerts_loaded(
    "False",
    "NoOutput",
    "The cluster serves no PrometheusRule, so this SLO has no alerts. Install that CRD, or set rules.mode.",
)
_UNPARSABLE = alerts_loaded(
    "False",
    "Unparsable",
    "The backend cannot parse the query, so this SLO has no rules: they would keep other SLOs' from loading.",
)
_WITHDRAWN = alerts_loaded(
    "False",
    "Withdrawn",
    "This SLO has no alerts until it is evaluated. Earlier rules, if any, might have read what its namespace may not.",
)
_NOT_WRITTEN = alerts_loaded("False", "NotWritten", "The rules could not be written. See the Ready condition.")


class RuleStep:
    def __init__(
        self, settings: Settings, kube: Kube, cache: ClusterCache, datasources: Datasources, wake: Callable[[Key], None]
    ) -> None:
        self._settings, self._cache, self._wake, self._kube = settings, cache, wake, kube
        self._datasources = datasources
        self._rule_settings = RuleSettings(
            settings.scrape_interval, settings.grafana_url, settings.external_url, settings.export_labels
        )
        self._targets = rule_targets(settings, datasources) if settings.rules != "none" else {}
        # A folder or ruler that only another mode writes to is still looked after, to remove what that mode left.
        addressed = (*rule_targets(replace(settings, rules="auto"), datasources).values(), *self._targets.values())
        known = {target.ruler: target for target in addressed}.values()
        self._rule_objects = (GoogleOutput if settings.rules == "gmp" else ChildOutput)(kube, cache.rule_objects)
        self._config_maps = ChildOutput(kube, cache.config_maps)
        self._folders = {
            target: DirectoryOutput(target.directory, target.ruler, settings, wake, lambda: kube.may_write())
            for target in known
            if target.directory
        }
        self._rulers = {
            target: RulerOutput(
                RulerAPI(target.ruler, rules.ruler),
                settings,
                wake,
                kube,
                sweeps="namespace" in rules.ruler.model_fields_set,
            )
            for target in known
            if (rules := target.ruler.config.rules) and rules.ruler
        }
        self._loaded = {target: LoadedRules(target.ruler) for target in self._targets.values()}

    async def run(self, states: SLOStates) -> None:
        exists = self._cache.slos.objects.__contains__
        outputs = [*(f.run(exists) for f in self._folders.values()), *(r.run(exists) for r in self._rulers.values())]
        polls = (loaded.run(lambda: self._wake_those_with_news(states)) for loaded in self._loaded.values())
        scrapes = self._settings.scrape_interval
        looks = (
            watch_error_ratios(t.ruler, partial(_page_limits, states, t), self._wake, scrapes) for t in self._loaded
        )
        former = (
            remove_former(self._kube, kind, self._settings.namespaces, partial(_has_replaced_rules, states))
            for kind in former_kinds(self._settings)
        )
        await asyncio.gather(*outputs, *polls, *looks, *former)

    async def publish(self, slo: SLOState, stored: StoredSLO, accepted: AcceptedSpec) -> RuleState:
        """A failure shows in the state's health."""
        held, has_series = slo.rules, accepted.datasource.name in self._targets
        target = self._targets[accepted.datasource.name] if has_series else self._target_of_verdict(accepted)
        is_withheld = self._is_withheld(slo)
        output = self._output_of(target) if target and not is_withheld and self._has_output(target) else None
        maintenance, now = maintenance_of(accepted.objective, self._cache.maintenance_of(stored)), int(time.time())
        quiet = quiet_spans(maintenance, now), quiet_groups(maintenance, now)
        is_violated = slo.status.has_open_violation if target and target.is_namespace_enforced else None
        # The kind of a span matters too, and equality ignores it.
        spans = quiet, tuple(map(type, quiet[0]))
        inputs = (stored.generation, stored.labels, slo.compiled.scrape_interval, spans, output, is_violated)
        is_repair = inputs == held.inputs
        if is_repair and not held.health.fault and (output is None or output.version(slo.key) == held.version):
            return held
        withheld_from = stored.generation if is_withheld else None
        state = replace(held, is_current=is_repair, withheld_from=withheld_from, is_withdrawn=False)
        if held.health.is_resting:
            return state
        with held.health.attempt(accepted.objective.interval):
            revisions, has_written, version = {}, False, None
            if target and output:
                cluster = await output.cluster() if isinstance(output, RulerOutput) else None
                rules = await asyncio.to_thread(self._rule_set, stored, accepted, target, quiet, is_violated, cluster)
                revisions = {group.name: group.revision for group in rules.groups}
                has_written, version = await output.put(rules)
            await self.withdraw(slo, keep=output)
            state = replace(
                state,
                inputs=inputs,
                is_current=True,
                target=target,
                revisions=revisions,
                version=version,
                is_violated=is_violated,
                has_series=has_series,
                reads_verdict=Plan(accepted.objective, self._rule_settings, is_violated=is_violated).reads_verdict,
            )
            if target and has_written:
                self._loaded[target].expect_change()
                state = _with_repair(state) if is_repair else state
                if is_repair and state.repairs > MOST_REPAIRS:
                    raise ChildConflict(
                        "Another writer keeps changing this SLO's rules, so repairs are spaced out. Stop that writer."
                    )
        return state

    async def withdraw(self, slo: SLOState, keep: Output | None = None, *, orphan: bool = False) -> None:
        """Files and a ruler's groups go even when the children are to be orphaned."""
        children = () if orphan else (self._rule_objects, self._config_maps)
        outputs: list[Output] = [*self._folders.values(), *self._rulers.values(), *children]
        for output in outputs:
            if output is not keep:
                await output.remove(slo.key, slo.uid)

    def is_forbidden(self, slo: SLOState, last_accepted: Callable[[], Version | None]) -> bool:
        """Whether its spec, or rules that an earlier process left, would read what the namespace may not."""
        spec, result, namespace = slo.compiled.spec, slo.compiled.result, slo.key.namespace
        if isinstance(result, Outcome) and result.reason is Reason.FORBIDDEN:
            return True
        known, default = self._datasources.by_name, names.DEFAULT_DATASOURCE
        if (named := known.get(spec.datasource) if spec else None) and not named.config.allows(namespace):
            return True
        if slo.rules.inputs:
            return False
        # They may be from a time of wider access. With no record and no valid name, any datasource may be theirs.
        last = last_accepted()
        used = [last.spec.get("datasource", default)] if last else [named.name] if named else [*known]
        targets = filter(None, (self._targets.get(name) or self._targets.get(default) for name in used))
        matchers = last.matchers.split(",") if last else ()
        return any(
            not one.config.allows(namespace) or any(str(m) not in matchers for m in one.dialect.confining(namespace))
            for one in (*filter(None, map(known.get, used)), *(target.ruler for target in targets))
        )

    def remove_files(self, key: Key) -> None:
        """Of an SLO that is gone, or that another shard has. A file has no owner reference to remove it."""
        for folder in self._folders.values():
            folder.remove_file(key)

    def findings(self, slo: SLOState) -> list[ObservedCondition]:
        if self._settings.rules == "none":
            return []
        if slo.compiled.objective is None:
            return [_WITHDRAWN] if slo.rules.is_withdrawn else []
        finding, target = self._finding(slo), slo.rules.target
        if finding and finding.reason in ("NotLoaded", "Outdated") and target:
            self._output_of(target).reload_once()
        if finding is None and (held := slo.status.condition(ConditionType.ALERTS_LOADED)):
            # After a restart, what was known stands until the first poll is in.
            finding = alerts_loaded(held.status, held.reason, held.message)
        return [finding] if finding else []

    def is_behind(self, slo: SLOState) -> bool:
        """Whether the last outcome calls for other rules than those that are written."""
        if slo.compiled.objective is None or slo.rules.health.fault:
            return False
        return slo.rules.is_behind(slo.status) or self._is_withheld(slo) != slo.rules.is_withheld

    def _is_withheld(self, slo: SLOState) -> bool:
        """One file with a query that the backend cannot parse stops it from loading any other.

        Rules stay if this generation's query has ever been answered, or if they are loaded.
        """
        generation, status, outcome = slo.compiled.generation, slo.status, slo.outcome
        if slo.rules.withheld_from == generation:
            return outcome is None or outcome.at is None
        if not (outcome and outcome.is_unparsable):
            return False
        finding, was_answered = (
            self._finding(slo),
            status.observed_generation == generation and status.last_evaluation_time,
        )
        return not (was_answered or (finding and finding.reason in ("Loaded", "LoadedTwice", "RuleFailing")))

    def _target_of_verdict(self, accepted: AcceptedSpec) -> RuleTarget | None:
        """A verdict needs no data beside it, so the default ruler can alert for a datasource that has none."""
        target, objective = self._targets.get(names.DEFAULT_DATASOURCE), accepted.objective
        if target is None or target.is_namespace_enforced or not Plan(objective, self._rule_settings).reads_verdict:
            return None
        namespace, confining = objective.metadata.namespace, _confining(target, objective)
        if target.ruler.config.allows(namespace) and not confining:
            return target
        # An alert's template can query the ruler's series, which this namespace may not all read.
        return None if any(alert_mistakes(objective.spec, namespace, confining, objective.confining)) else target

    def _has_output(self, target: RuleTarget) -> bool:
        return self._cache.may_use_config_maps or self._output_of(target) is not self._config_maps

    def _output_of(self, target: RuleTarget) -> Output:
        mode, config = self._settings.rules, target.ruler.config.rules
        if mode == "directory" or (config and config.directory):
            return self._folders[target]
        if target in self._rulers:
            return self._rulers[target]
        if mode in names.RULE_KINDS or (mode == "auto" and self._cache.is_rule_kind_served):
            return self._rule_objects
        return self._folders[target] if mode == "auto" and target in self._folders else self._config_maps

    def _rule_set(
        self,
        stored: StoredSLO,
        accepted: AcceptedSpec,
        target: RuleTarget,
        quiet: tuple[tuple[Span, ...], QuietGroups],
        is_violated: bool | None,
        cluster: ClusterID | None,
    ) -> RuleSet:
        objective, has_series = accepted.objective, accepted.datasource.name in self._targets
        if has_series and target.ruler.dialect != accepted.datasource.dialect:
            try:
                objective = replace(
                    compile_objective(stored.parsed(), accepted.datasource.dialect.run_on(target.ruler.dialect)),
                    spec=objective.spec,
                )
            except InvalidSpec as error:
                raise ChildFailed(f"Datasource {target.ruler.name} cannot run the rules: {error}") from None
        objective = replace(objective, confining=objective.confining | _confining(target, objective))
        settings = replace(self._rule_settings, query_delay=(target.ruler if has_series else accepted.datasource).delay)
        settings = replace(settings, share=target.ruler.dialect.matchers if cluster else ())
        groups = rule_groups(objective, settings, *quiet, is_violated=is_violated, has_series=has_series)
        if cluster:
            groups = [replace(group, name=f"{group.name}:{cluster}") for group in groups]
        return RuleSet(objective.metadata, stored.uid, groups, target.labels, objective.scope)

    def _finding(self, slo: SLOState) -> ObservedCondition | None:
        rules = slo.rules
        if rules.health.fault and not rules.is_current:
            return _NOT_WRITTEN
        if not rules.inputs:
            return _WITHDRAWN if rules.is_withdrawn else None
        if rules.target is None:
            return _NO_RULER
        if rules.is_withheld:
            return _UNPARSABLE
        if not self._has_output(rules.target):
            return _NO_OUTPUT
        reads_operator = (
            rules.is_violated is None and slo.compiled.objective and VIOLATED.is_enabled(slo.compiled.objective)
        )
        loaded, advice = self._loaded[rules.target], self._output_of(rules.target).advice
        finding = loaded.finding(rules.revisions, advice, reads_operator=bool(reads_operator))
        if finding is LOADED and rules.reads_verdict and _has_verdict(slo):
            return loaded.verdict_finding(slo.key, has_series=rules.has_series)
        return finding

    def _wake_those_with_news(self, states: SLOStates) -> None:
        """An SLO in Error keeps to its backoff, and a backfill to its turn."""
        for slo in states.by_key.values():
            finding, held = self._finding(slo), slo.written.condition(ConditionType.ALERTS_LOADED)
            is_news = finding and (not held or (finding.reason, finding.message) != (held.reason, held.message))
            if is_news and slo.written.phase not in (Phase.ERROR, Phase.EVALUATING):
                self._wake(slo.key)


def _confining(target: RuleTarget, objective: Objective) -> set[str]:
    return {matcher.name for matcher in target.ruler.dialect.confining(objective.metadata.namespace)}


def _has_replaced_rules(states: SLOStates, key: Key, uid: str) -> bool:
    slo = states.by_key.get(key)
    return slo is not None and slo.uid == uid and (slo.rules.is_current or slo.rules.is_withdrawn)


def _has_verdict(slo: SLOState) -> bool:
    """After a restart, the status tells of the last process's."""
    burning = slo.status.condition(ConditionType.BURNING)
    return slo.verdict is not None or (burning is not None and burning.status != "Unknown")


def _page_limits(states: SLOStates, target: RuleTarget) -> dict[Key, float]:
    """Return the error ratio that would page, for each SLO of this ruler whose verdict holds a page back."""
    return {
        slo.key: accepted.thresholds.each[0].error_ratio
        for slo in states.by_key.values()
        if slo.rules.target is target
        and slo.verdict
        and slo.written.phase is not Phase.ERROR
        and isinstance(accepted := slo.compiled.result, AcceptedSpec)
        and not any(alert.is_fast and not alert.labels for alert in slo.verdict.firing)
    }


def _with_repair(state: RuleState) -> RuleState:
    now = time.monotonic()
    is_peaceful = now - state.repaired_at > PEACE_SECONDS and not state.health.fault
    return replace(state, repairs=1 if is_peaceful else state.repairs + 1, repaired_at=now)
