"""Pages against incidents, and the tuning, on counts that are given minute by minute."""

from dataclasses import replace
from itertools import product

from slo_operator.alerts.plan import Plan
from slo_operator.alerts.rules import RuleSettings
from slo_operator.backtest.pages import History
from slo_operator.backtest.replay import Counts, Replay, recorded_from_counts
from slo_operator.backtest.tuning import TuningResult, tune, with_page
from slo_operator.budget import Piece, Tally
from slo_operator.incidents.explanation import IncidentBudget, PastIncident
from slo_operator.suggest.paging import suggested_paging
from slo_operator.times import DAY, HOUR, Span
from tests.support.months import KINDS, MONTH, TARGETS, Month, months
from tests.support.promtool import RATIO
from tests.support.slos import objective


def plan_of(target=99.9, **spec):
    return Plan(objective({"target": target, "window": "30d", "indicator": RATIO, **spec}), RuleSettings())


def history_of(plan, month, groups=None):
    replay = Replay(None, range(month.span.start + 60, month.span.end + 1, 60))
    recorded = recorded_from_counts(plan, replay, groups or {(): Counts(month.bad, month.total)})
    return History(month.span, replay, recorded, [PastIncident(at, False, spent, None) for at, spent in month.planted])


def steady(*incidents, days=8, a_minute=1000):
    """Each incident is its first hour, its minutes and the bad events of each."""
    bad, planted = [0] * (days * 1440), []
    for hour, minutes, each in incidents:
        bad[hour * 60 : hour * 60 + minutes] = [each] * minutes
        planted.append((Span(hour * HOUR, hour * HOUR + 60 * minutes), 100 * minutes * each / (43.2 * a_minute)))
    return Month(Span(0, days * DAY), bad, [a_minute] * len(bad), planted)


def tuned(month, plan=None):
    plan = plan or plan_of()
    return tune(plan, history_of(plan, month), month.span.seconds)


def test_in_the_month_after_the_tuning_needless_pages_are_halved_and_no_major_incident_is_missed():
    before = after = 0
    for kind, seed in product(KINDS, range(2)):
        plan, (first, later) = plan_of(TARGETS[kind]), months(kind, seed, 0)
        page, history = tune(plan, history_of(plan, first), MONTH).chosen.page, history_of(plan, later)
        paging = history.paging(with_page(plan, page)[0])
        assert (paging.missed, len(paging.major) >= 2) == (0, True), (kind, seed)
        before, after = before + history.paging(plan).needless_pages, after + paging.needless_pages
    assert before >= max(20, 2 * after)


def test_the_default_wins_a_tie():
    tuning = tuned(steady((30, 10, 1000)))
    assert (tuning.result, tuning.alerting, len(tuning.paging.pages)) == (TuningResult.DEFAULT, {}, 1)
    assert tuning.paging.incidents[0].time_to_page == 60


def test_a_slow_major_incident_that_the_default_misses_pages_once_tuned():
    tuning = tuned(steady((30, 300, 3)))
    assert (tuning.default.missed, tuning.paging.missed, len(tuning.paging.pages)) == (1, 0, 1)


def test_settings_from_a_history_without_a_major_incident_page_for_one_with_a_fifth_less_traffic():
    calm = steady()
    calm.total[3000:3120] = [10] * 120
    calm.bad[3100] = 10
    tuning = tuned(calm)
    assert (len(tuning.default.false_pages), tuning.paging.pages) == (1, [])
    plan = with_page(plan_of(), tuning.chosen.page)[0]
    later = history_of(plan, steady((30, 1, 692), (60, 346, 2), a_minute=800)).paging(plan)
    assert (len(later.major), later.missed) == (2, 0)


def test_an_alert_that_never_resolves_is_not_taken_for_one_that_pages_seldom():
    month = steady(*((hour, 1, 800) for hour in range(10, 190, 20)))
    month.bad[:] = [count + 2 for count in month.bad]
    tuning = tuned(month)
    assert all(page.end and page.end - page.start < 6 * HOUR for page in tuning.paging.pages)
    assert len(tuning.default.pages) == 9


def test_under_a_week_of_data_is_too_short():
    assert tuned(steady((30, 300, 3), days=5)).result is TuningResult.TOO_SHORT


def test_the_block_keeps_what_is_not_tuned():
    written = {"labels": {"team": "a"}, "page": {"labels": {"tier": "1"}, "for": "2h"}, "ticket": {"enabled": False}}
    alerting = tuned(steady((30, 300, 3)), plan_of(alerting=written)).alerting
    assert alerting == written | {"page": {"labels": {"tier": "1"}, "minBadEvents": 648, "windows": WINDOWS}}


WINDOWS = [
    {"long": "1h", "short": "5m", "burnRate": 14.4},
    {"long": "6h", "short": "30m", "burnRate": 6},
    {"long": "6h", "short": "2h", "burnRate": 2.1},
]


def test_a_hiccup_in_a_month_with_only_a_day_of_data_does_not_lower_the_thresholds():
    plan, month = plan_of(), steady((10, 1, 100))
    budget = IncidentBudget(Span(-29 * DAY, DAY), is_window=False, allowed_bad=1440)
    history = replace(
        history_of(plan, month), incidents=[budget.incident(Piece(month.planted[0][0], Tally(100)), False)]
    )
    assert history.paging(plan).missed == 1
    assert tune(plan, history, month.span.seconds).result is TuningResult.DEFAULT


def test_a_small_groups_outage_is_no_false_page_and_is_not_tuned_away():
    plan, large, small = plan_of(groupBy=["route"]), steady((30, 300, 300), a_minute=100_000), steady(a_minute=5)
    small.bad[6000:6010] = [5] * 10
    history = history_of(plan, large, {("/",): Counts(large.bad, large.total), ("/a",): Counts(small.bad, small.total)})
    tuning = tune(plan, history, large.span.seconds)
    assert (tuning.default.false_pages, tuning.default.minor_pages) == ([], 1)
    assert (tuning.result, [page.labels["route"] for page in tuning.paging.pages]) == (TuningResult.TUNED, ["/", "/a"])


def test_suggest_turns_off_a_page_that_no_setting_makes_useful():
    month = steady(*((hour, 2, 1) for hour in range(10, 70, 8)), days=3, a_minute=1)
    month.bad[:] = [count or (month.bad[at - 2] if at > 1 else 0) for at, count in enumerate(month.bad)]
    page, (line,) = suggested_paging(tuned(Month(month.span, month.bad, month.total, [])))
    assert page == {"enabled": False}
    assert line.startswith("Paging is off: it would have paged 8 times (8 with no incident)")
