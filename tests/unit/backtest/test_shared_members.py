"""Composites that share their members."""

from collections import Counter

import pytest

from slo_operator.alerts.rules import RuleSettings
from slo_operator.backend import Series
from slo_operator.backtest.backtester import Backtester
from slo_operator.indicators.terms import TERM_LABEL
from tests.support.slos import NOW, objective


class SteadyBackend:
    """Counts the replay's range queries, which a real backend would not tell. One event in a hundred is bad."""

    def __init__(self):
        self.ranges = Counter()

    async def instant(self, query, at, **_):
        return [Series({}, [(at, 0.99)])]

    async def ranged(self, query, first, last, step, **_):
        terms = [part.split('"')[1] for part in query.split(f'"{TERM_LABEL}",')[1:]]
        if not terms:
            return [Series({}, [(at, 0.99) for at in range(first, last + 1, step)])]
        self.ranges[query, first, last] += 1
        assert self.ranges[query, first, last] == 1, "a member is replayed a second time"
        return [Series({TERM_LABEL: term}, [(at, 0.01) for at in range(first, last + 1, step)]) for term in terms]


async def test_28_slos_that_are_2_wide_and_13_deep_are_each_replayed_once():
    def slo(side, depth):
        members = [{"name": f"{other}{depth - 1}"} for other in "ab"]
        query = f"avg(avg_over_time({side}_up[{{{{window}}}}]))"
        source = {"indicator": {"composite": {"objectives": members}}} if depth else {"metricQuery": query}
        return objective({"target": 99.9, "window": "1h", **source}, f"{side}{depth}")

    backend, slos = SteadyBackend(), [slo(side, depth) for depth in reversed(range(14)) for side in "ab"]
    backtests = await Backtester(slos, (), lambda _: (backend, NOW), RuleSettings()).run(NOW, lambda *_: None)
    assert len(backend.ranges) == 2
    assert [backtest.burn_down[-1][1] for backtest in backtests] == pytest.approx([-9] * 28)
    assert [max(alert.peak_burn_rate for alert in backtest.alerts) for backtest in backtests] == pytest.approx(
        [10] * 28
    )
