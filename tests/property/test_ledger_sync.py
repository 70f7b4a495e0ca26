"""No count is lost, whatever the order of saves, failed saves, edits, restarts and outside writes.

The fakes are here to inject those. The backend keeps three hours, so a count that is dropped stays lost.
"""

import asyncio
import time
from collections import defaultdict
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from slo_operator.api import names
from slo_operator.api.status import Status
from slo_operator.backend import Series
from slo_operator.kube.objects import Key
from slo_operator.ledger.pages import unsaved_in
from tests.support.memory_cluster import KEY, MemoryCluster
from tests.support.slos import HOUR, objective
from tests.support.stored import ledger_in

START = 2048 * HOUR * 240 - 9 * HOUR + 400
METRICS = ("first", "second", "third")


def spec(metric, policy):
    sides = {side: f"increase({metric}_{side}[{{{{window}}}}])" for side in ("errors", "total")}
    return {"target": 90, "window": "9d", "deletionPolicy": policy, "indicator": {"expression": sides}}


class Ledgers(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.now, self.metric, self.policy = START, METRICS[0], "Delete"
        self.cluster, self.backups, self.loop = MemoryCluster(), [], asyncio.new_event_loop()
        self.known = defaultdict(dict)
        """By ledger key and hour: the total of the latest reading that must not be lost."""
        self.clocks = patch.multiple(time, time=lambda: self.now, monotonic=lambda: self.now)
        self.clocks.start()
        self.write_slo()
        self.restart()
        self.reconcile()

    @property
    def ledger_key(self):
        return objective(spec(self.metric, self.policy)).ledger_key

    async def instant(self, query, at, **_):
        return await self.ranged(query, at, at, 1)

    async def ranged(self, query, first, last, step, **_):
        """An hour later, an error turns out to be a success and a further event: neither reading is the fuller."""
        series = []
        for end in (end for end in range(first, last + 1, step) if end > self.now - 3 * HOUR):
            is_hour, is_revised = "[59m59s999ms]" in query, self.now > end + HOUR
            counts = {"total": 1000 + is_revised, "part": 5 - is_revised, "probes": 12} if is_hour else {"total": 1}
            series += [Series({"slo_term": term}, [(end, count)]) for term, count in counts.items()]
            if is_hour:
                self.known[self.ledger_key][end - HOUR] = counts["total"]
        return series

    def write_slo(self, **metadata):
        self.cluster.write_slo(spec(self.metric, self.policy), **metadata)

    def stored(self, ledger_key):
        pages = [ledger_in(raw) for raw in self.cluster.pages_of(ledger_key)]
        return {
            h.start: page.total.get(h.start) for page in pages for h in page.span.split(HOUR) if page.total.get(h.start)
        }

    @rule(minutes=st.sampled_from([0, 20, 60, 60, 120, 420]))
    def reconcile(self, minutes=0):
        self.now += 60 * minutes
        for ledger_key, known in self.known.items():
            # A restored page brings back hours that were lost with a deleted one.
            self.known[ledger_key] = self.stored(ledger_key) | known
        self.loop.run_until_complete(self.cluster.settle(self.leadership))

    @rule(refuses=st.booleans())
    def let_saves_fail(self, refuses):
        self.cluster.refuses_pages = refuses

    @rule(metric=st.sampled_from(METRICS), policy=st.sampled_from(["Delete", "Retain"]))
    def edit(self, metric, policy):
        self.metric, self.policy = metric, policy
        self.write_slo()
        self.reconcile()

    @rule()
    def restart(self):
        """What is neither in a page nor in the status goes with the process."""
        self.known = defaultdict(dict, {ledger_key: self.stored(ledger_key) for ledger_key in self.known})
        if unsaved := unsaved_in(Status.model_validate(self.cluster.slo.get("status", {}))):
            totals = {hour.start: bucket.tally.total for hour, bucket in unsaved.closed.items() if bucket.tally.total}
            self.known[unsaved.ledger_key] |= totals
        self.leadership = self.cluster.start_operator(self)
        self.reconcile()

    @rule()
    def label_the_pages_and_back_them_up(self):
        for raw in self.cluster.pages_of(self.ledger_key):
            raw["metadata"]["labels"]["backup"] = str(len(self.backups))
            self.backups.append(self.cluster.put(names.LEDGER, raw))
            self.cluster.tell(names.LEDGER, self.backups[-1])

    @precondition(lambda self: self.backups)
    @rule(which=st.integers(0, 20))
    def restore_a_page(self, which):
        if (raw := self.backups[which % len(self.backups)])["spec"]["key"] == self.ledger_key:
            self.cluster.tell(names.LEDGER, self.cluster.put(names.LEDGER, raw))

    @rule()
    def delete_a_page(self):
        for raw in self.cluster.pages_of(self.ledger_key)[:1]:
            self.cluster.tell(names.LEDGER, self.cluster.objects.pop((names.LEDGER, Key.of(raw))), "DELETED")

    @invariant()
    def the_figures_hold_the_latest_reading_of_every_hour(self):
        outcome = self.leadership.states.by_key[KEY].outcome
        if outcome.figures:
            # The rest is one event in each of the open hour's pieces.
            assert 0 < outcome.figures.tally.total - sum(self.known[self.ledger_key].values()) <= 13
            assert outcome.figures.tally.bad == sum(1005 - total for total in self.known[self.ledger_key].values())

    def teardown(self):
        try:
            self.let_saves_fail(False)
            self.edit(self.metric, "Retain")
            self.write_slo(deletionTimestamp="2026-01-01T00:00:00Z")
            self.reconcile()
            assert {ledger_key: self.stored(ledger_key) for ledger_key in self.known} == self.known
        finally:
            self.clocks.stop()
            self.loop.close()


TestLedgers = Ledgers.TestCase
TestLedgers.settings = settings(max_examples=25, stateful_step_count=25, deadline=None, derandomize=True, database=None)
