"""When incidents begin and end, on counts by the minute. The target is 99.9 %."""

import itertools
import random
from decimal import Decimal

import pytest

from slo_operator.alerts.thresholds import thresholds_of
from slo_operator.api.status import Reason
from slo_operator.budget import Budget, Piece, Tally, span_of
from slo_operator.figures import Burn, Outcome
from slo_operator.incidents.burning import _dated
from slo_operator.incidents.timeline import incidents_in
from slo_operator.ledger.past import Past
from slo_operator.times import Span
from tests.support.incident_simulator import _binomial
from tests.support.slos import DAY, HOUR, figures, objective, of_members, spec

SLO = objective(spec("shop"))
THRESHOLDS = thresholds_of(SLO, 30)


async def starts_shown(per_minute, failing):
    """Each start, as a minute, that the evaluations from minute 4,420 to 4,700 give."""
    chance = random.Random(1)
    bad = [0, *itertools.accumulate(_binomial(chance, per_minute, failing(minute)) for minute in range(4700))]

    def tally(start, end):
        return Tally(bad[end // 60] - bad[start // 60], per_minute * (end - start) // 60)

    async def sample(times, seconds, *, is_thorough=False):
        return {time: tally(time - seconds, time) for time in times}

    starts = [None]
    for now in range(4420 * 60, 4700 * 60, 300):
        cuts = [*range((now - 3 * DAY) // HOUR * HOUR, now - HOUR, HOUR), *range(now - HOUR, now + 1, 300)]
        pieces = [Piece(Span(*cut), tally(*cut)) for cut in itertools.pairwise(cuts)]
        starts.append((await _dated(SLO, THRESHOLDS, pieces, sample, starts[-1])).start)
    return [start // 60 for start, _ in itertools.groupby(starts[1:])]


@pytest.mark.parametrize(("per_minute", "ratio"), [(5000, 0.003), (5000, 0.0012), (10, 0.003), (5000, 0.1)])
async def test_a_burn_that_is_older_than_the_longest_window_keeps_one_start(per_minute, ratio):
    assert await starts_shown(per_minute, lambda _: ratio) == [pytest.approx(100, abs=120)]


async def test_short_pauses_do_not_start_a_new_incident_and_a_long_one_does():
    flapping = await starts_shown(5000, lambda minute: 0.0001 + 0.1 * (minute >= 4400 and minute % 20 < 10))
    twice = await starts_shown(5000, lambda minute: 0.0001 + 0.1 * (4400 <= minute < 4430 or 4470 <= minute < 4500))
    assert (flapping, twice) == (pytest.approx([4400], abs=2), pytest.approx([4400, 4470], abs=2))


async def test_an_outage_during_a_slow_burn_has_its_own_start():
    starts = await starts_shown(50_000, lambda minute: 0.004 + 0.2 * (4500 <= minute < 4530))
    assert starts[1:] == pytest.approx([4500], abs=2)


@pytest.mark.parametrize(("born", "broken"), [(0, 4 * DAY + 545), (4 * DAY + 500, 4 * DAY + 520)])
async def test_a_burn_of_a_few_seconds_is_not_dated_from_the_start_of_the_last_piece(born, broken):
    now = 4 * DAY + 590

    def tally(start, end):
        return Tally(100 * max(0, end - max(start, broken)), 100 * max(0, end - max(start, born)))

    async def sample(times, seconds, *, is_thorough=False):
        return {time: tally(time - seconds, time) for time in times if time > born}

    cuts = [*range(DAY, 4 * DAY + 1, HOUR), now]
    pieces = [Piece(Span(*cut), tally(*cut)) for cut in itertools.pairwise(cuts)]
    assert (await _dated(SLO, THRESHOLDS, pieces, sample, None)).start == pytest.approx(broken, abs=60)


def test_with_little_traffic_a_stray_error_does_not_stretch_an_incident():
    bad = {20: 1, **dict.fromkeys(range(30, 60), 3), 70: 1}
    pieces = [Piece(Span(60 * minute, 60 * minute + 60), Tally(bad.get(minute, 0), 60)) for minute in range(120)]
    assert [span_of(found) for found in incidents_in(pieces, 0.0003, 0.001)] == [Span(30 * 60, 60 * 60)]


def test_a_composites_outage_is_not_dated_by_a_member_that_burns_slowly():
    now, window = 40 * DAY, Span(10 * DAY, 40 * DAY)
    whole = objective(spec("", indicator={"composite": {"objectives": [{"name": "slow"}, {"name": "down"}]}}))

    def burning(seconds, ratio, is_fast):
        found = figures(Budget(SLO.target, Decimal(0)), window, past=Past.of_ratios({300: ratio, seconds: ratio}, now))
        return Outcome(Reason.TARGET_MISSED, "", now, found, burning=Burn(is_fast, Span(now - seconds, now), 0))

    burn = of_members(whole, slow=burning(3 * DAY, 0.003, False), down=burning(HOUR, 0.1, True)).burning
    assert (burn.span.start, [cause.labels for cause in burn.causes]) == (now - HOUR, [{"slo": "down"}])
