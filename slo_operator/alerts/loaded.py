"""One poll of a backend's rules API, shared by all SLOs whose rules it should run."""

import asyncio
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from slo_operator.alerts.pacing import Pacing
from slo_operator.alerts.plan import Recorded
from slo_operator.alerts.rules import loaded_revision, without_cluster
from slo_operator.api import names
from slo_operator.api.series import SLOSeries
from slo_operator.api.status import ConditionType
from slo_operator.backend import Series
from slo_operator.kube.objects import Key
from slo_operator.problems import Problem, QueryFailed
from slo_operator.prometheus.datasource import Datasource
from slo_operator.status import ObservedCondition, Truth

SOONEST, LATEST = 1, 30
_OPERATORS_SERIES = re.compile(rf"{SLOSeries.VIOLATION_OPEN}{{(.*?)}}")


class LoadedGroup(NamedTuple):
    name: str
    revision: str | None
    failing_rule: str | None
    is_scoped: bool = False
    """The ruler has added a matcher of its own to the selectors."""
    file: str = ""
    """Its name, without the folder."""
    is_twice: bool = False
    """Another file has a group of this name too."""


def alerts_loaded(truth: Truth, reason: str, message: str) -> ObservedCondition:
    return ObservedCondition(ConditionType.ALERTS_LOADED, truth, reason, message)


LOADED = alerts_loaded("True", "Loaded", "The backend runs this SLO's current rules.")
_WITH_VERDICT = alerts_loaded("True", "Loaded", f"{LOADED.message} They see the operator's verdict.")
_SCRAPE_IT = "They cannot see the operator's verdict, so {}. Have datasource {} scrape the operator."
_VERDICTS = f"group by ({names.NAMESPACE_SERIES_LABEL}, {names.NAME_SERIES_LABEL}) ({Recorded.VERDICT_UNTIL})"


def slo_of(series: Series) -> Key:
    return Key(series.labels.get(names.NAMESPACE_SERIES_LABEL, ""), series.labels.get(names.NAME_SERIES_LABEL, ""))


class LoadedRules:
    def __init__(self, ruler: Datasource) -> None:
        self._ruler = ruler
        self._state: dict[str, LoadedGroup] | str | None = None
        """Our groups by name, or why they are not known, or None before the first poll."""
        self._with_verdict: frozenset[Key] = frozenset()
        self._written = asyncio.Event()
        api = ruler.config.rules and ruler.config.rules.ruler
        self._filter = {"match[]": f'{{{names.NAMESPACE_SERIES_LABEL}=~".+"}}'} | (
            {"file[]": api.namespace} if api else {}
        )

    def expect_change(self) -> None:
        self._written.set()

    def finding(
        self, revisions: Mapping[str, str], advice: str, *, reads_operator: bool = False
    ) -> ObservedCondition | None:
        state = self._state
        if not isinstance(state, dict):
            return (
                None
                if state is None
                else alerts_loaded("Unknown", "RulesUnknown", f"Its rules cannot be listed. {state}")
            )
        who = f"Datasource {self._ruler.name}"
        for name, revision in revisions.items():
            if (group := state.get(name)) is None:
                return alerts_loaded("False", "NotLoaded", f"{who} does not run this SLO's rules. {advice}")
            unmarked = without_cluster(name)
            if group.is_twice or (unmarked != name and unmarked in state):
                message = (
                    f"{who} runs this SLO's rules twice, so it may page twice. Delete those that an earlier --rules "
                    "mode or release wrote. Its rules page shows their file."
                )
                return alerts_loaded("False", "LoadedTwice", message)
            if group.revision != revision:
                return alerts_loaded(
                    "False", "Outdated", f"{who} runs an earlier version of this SLO's rules. {advice}"
                )
            if group.failing_rule:
                message = f"{who} fails to evaluate {group.failing_rule}. Its rules page shows the error."
                return alerts_loaded("False", "RuleFailing", message)
            if group.is_scoped and reads_operator:
                message = (
                    f"{who} confines this SLO's rules to its namespace, so SLOViolated cannot fire. "
                    "Set rules.enforcedNamespace in the datasource's settings."
                )
                return alerts_loaded("False", "NamespaceEnforced", message)
        return LOADED

    def verdict_finding(self, slo: Key, *, has_series: bool) -> ObservedCondition:
        """For an SLO whose rules are loaded, and that has a verdict for them to see."""
        if slo in self._with_verdict:
            return _WITH_VERDICT
        if has_series:
            advice = _SCRAPE_IT.format("alerts come from the raw series alone", self._ruler.name)
            return LOADED._replace(message=f"{LOADED.message} {advice}")
        advice = _SCRAPE_IT.format("no alert can fire", self._ruler.name)
        return alerts_loaded(
            "False", "VerdictUnseen", f"This SLO's datasource has no ruler, so another runs its rules. {advice}"
        )

    async def run(self, on_change: Callable[[], None]) -> None:
        """Poll soon after rules were written, and ever more slowly from then on."""
        wait: float = SOONEST
        pacing = Pacing(SOONEST, 10 * LATEST)
        while True:
            began = time.monotonic()
            before, state = (self._state, self._with_verdict), await self._poll()
            if state and isinstance(state, dict):
                with suppress(Problem):
                    self._with_verdict = frozenset(map(slo_of, await self._ruler.instant_aside(_VERDICTS)))
            self._state = state
            if (state, self._with_verdict) != before:
                on_change()
            await asyncio.sleep(pacing.pause_after(began, time.monotonic()) if self._is_known else SOONEST)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._written.wait(), wait - SOONEST)
            wait = SOONEST if self._written.is_set() else min(wait * 1.5, LATEST)
            self._written.clear()

    @property
    def _is_known(self) -> bool:
        return isinstance(self._state, dict)

    async def _groups(self) -> list[object]:
        """Most backends ignore a filter that they lack. Google's rule-evaluator refuses it."""
        try:
            return await self._ruler.rule_groups(_shrink, self._filter)
        except QueryFailed:
            if self._filter.pop("match[]", None) is None:
                raise
            return await self._groups()

    async def _poll(self) -> dict[str, LoadedGroup] | str:
        try:
            groups = await self._groups()
            if not groups and not await self._ruler.has_ruler():
                return f"Datasource {self._ruler.name} knows of no ruler. Give its address as rules.statusUrl."
        except Problem as problem:
            return str(problem)
        found: dict[str, LoadedGroup] = {}
        for group in groups:
            if not isinstance(group, LoadedGroup):
                continue
            # Replicas behind a query layer each list the group. It runs well only if all of them agree.
            other = found.get(group.name, group)
            revision = group.revision if group.revision == other.revision else None
            found[group.name] = group._replace(
                revision=revision,
                failing_rule=group.failing_rule or other.failing_rule,
                is_twice=other.is_twice or group.file != other.file,
            )
        return found


def _shrink(value: dict[str, Any]) -> object:
    """Called for each JSON object as it is parsed, so that the whole answer is never in memory as objects."""
    if not isinstance(value.get("rules"), list):
        return value
    if not str(value.get("name")).startswith(names.OPERATOR):
        return None
    failing = next((str(rule.get("name")) for rule in value["rules"] if rule.get("health") == "err"), None)
    file = str(value.get("file")).rpartition("/")[2]
    return LoadedGroup(value["name"], loaded_revision(value), failing, any(map(_is_scoped, value["rules"])), file)


def _is_scoped(rule: dict[str, Any]) -> bool:
    matchers = _OPERATORS_SERIES.search(str(rule.get("query"))) if rule.get("name") == Recorded.VIOLATION_OPEN else None
    return bool(matchers and matchers[1].count('="') > 2)
