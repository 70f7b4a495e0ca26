"""The reconcile of an SLO with a ledger, against a simple model of its phase, violations, counts and Events."""

import asyncio
import time
from fractions import Fraction
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from slo_operator.api import names
from slo_operator.backend import Series
from slo_operator.problems import BackendUnavailable
from slo_operator.times import parse_time
from tests.support.memory_cluster import MemoryCluster
from tests.support.slos import HOUR

START = 491_520 * HOUR
WINDOW_HOURS, EVENTS_AN_HOUR = 100, 1000
SIDES = {side: f"increase({side}[{{{{window}}}}])" for side in ("errors", "total")}


class Model:
    """What the manual promises, with none of the operator's code."""

    def __init__(self):
        self.errors = {START + hour * HOUR: 0 for hour in range(-1, 1)}
        """By the end of each hour."""
        self.target, self.spec_is, self.backend_is_up = 99, "valid", True
        self.phase, self.violations, self.events = "Evaluating", [], ["Pending", "Evaluating"]

    @property
    def now(self):
        return max(self.errors) + 400

    @property
    def counts(self):
        inside = [bad for end, bad in self.errors.items() if end > max(self.errors) - WINDOW_HOURS * HOUR]
        return sum(inside), EVENTS_AN_HOUR * len(inside)

    @property
    def overspent_since(self):
        """A violation that nobody saw begin dates from then, but from no earlier than the end of the last."""
        left = self.counts[1] * Fraction(100 - self.target, 100)
        for end, bad in list(self.errors.items())[-WINDOW_HOURS:]:
            if bad > left:
                return max([end - HOUR + int(HOUR * left / bad), *(ended + 1 for _, ended in self.violations[:1])])
            left -= bad
        return None

    def reconcile(self):
        good = 100 - Fraction(*self.counts) * 100
        verdict = "Error" if not self.backend_is_up else "Compliant" if good >= self.target else "Violated"
        phase = {"valid": verdict, "suspended": "Pending", "invalid": "Error"}[self.spec_is]
        self.events += [phase] * (phase != self.phase)
        was_compliant = self.phase == "Compliant"
        self.phase, is_open = phase, bool(self.violations) and self.violations[0][1] is None
        if phase == "Violated" and not is_open:
            self.violations = [(self.now if was_compliant else self.overspent_since, None), *self.violations[:9]]
        if phase == "Compliant" and is_open:
            self.violations[0] = self.violations[0][0], self.now


class Reconciles(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.model, self.cluster, self.loop = Model(), MemoryCluster(), asyncio.new_event_loop()
        self.clocks = patch.multiple(time, time=lambda: self.model.now, monotonic=lambda: self.model.now)
        self.clocks.start()
        self.write_slo()
        self.restart()

    async def instant(self, query, at, **_):
        return await self.ranged(query, at, at, 1)

    async def ranged(self, query, first, last, step, **_):
        """Every event falls in a closed hour."""
        if not self.model.backend_is_up:
            raise BackendUnavailable("It is down.")
        answer = []
        for end in range(first, last + 1, step):
            counts = {"total": 0}
            if "[59m59s999ms]" in query:
                bad = self.model.errors.get(end)
                counts = {} if bad is None else {"total": EVENTS_AN_HOUR, "part": bad, "probes": 12}
            answer += [Series({"slo_term": term}, [(end, count)]) for term, count in counts.items()]
        return answer

    def write_slo(self):
        sides = SIDES | ({"total": "sum("} if self.model.spec_is == "invalid" else {})
        spec = {"target": self.model.target, "window": f"{WINDOW_HOURS}h", "indicator": {"expression": sides}}
        self.cluster.write_slo(spec | {"suspend": self.model.spec_is == "suspended"})

    def reconcile(self):
        self.loop.run_until_complete(self.cluster.settle(self.leadership))
        self.model.reconcile()

    @rule(hours=st.sampled_from([1, 1, 3, 60]), bad=st.sampled_from([0, 0, 10, 11, 400]))
    def pass_time(self, hours, bad):
        for _ in range(hours):
            self.model.errors[max(self.model.errors) + HOUR] = bad
        self.reconcile()

    @rule(percent=st.sampled_from([99, 80]), spec_is=st.sampled_from(["valid", "valid", "suspended", "invalid"]))
    def edit(self, percent, spec_is):
        self.model.target, self.model.spec_is = percent, spec_is
        self.write_slo()
        self.reconcile()

    @rule(is_up=st.sampled_from([True, True, False]))
    def switch_the_backend(self, is_up):
        self.model.backend_is_up = is_up
        self.reconcile()

    @rule()
    def restart(self):
        self.leadership = self.cluster.start_operator(self)
        self.reconcile()

    @rule()
    def restore_a_status_that_says_deleting(self):
        self.model.phase = self.cluster.slo["status"]["phase"] = "Deleting"
        self.cluster.tell(names.SLO, self.cluster.put(names.SLO, self.cluster.slo))
        self.reconcile()

    @invariant()
    def the_stored_status_is_the_models(self):
        status, model = self.cluster.slo["status"], self.model
        phases = [reason for reason in self.cluster.events if not reason.startswith(("Incident", "TermsChanged"))]
        assert (status["phase"], phases) == (model.phase, model.events)
        times = [
            one.get(edge) and parse_time(one[edge]) for one in status.get("violations", []) for edge in ("start", "end")
        ]
        assert times == pytest.approx([time for violation in model.violations for time in violation], abs=1)
        assert status.get("compliant") == {"Compliant": True, "Violated": False}.get(model.phase)
        if "compliant" in status:
            assert (status["events"]["bad"], status["events"]["total"]) == model.counts
            assert self.cluster.pages_of(status["ledgerKeys"][0])

    def teardown(self):
        self.clocks.stop()
        for search in asyncio.all_tasks(self.loop):
            search.cancel()
        self.loop.run_until_complete(asyncio.sleep(0))
        self.loop.close()


TestReconciles = Reconciles.TestCase
TestReconciles.settings = settings(
    max_examples=40, stateful_step_count=20, deadline=None, derandomize=True, database=None
)
