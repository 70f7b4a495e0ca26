import base64
import json
import zlib
from zoneinfo import ZoneInfo

import pytest

from slo_operator.budget import Tally, Target
from slo_operator.counting.bucket import Anomaly, Bucket, Cause, DataQuality, Margin, tallied
from slo_operator.figures import Terms, figures_of
from slo_operator.ledger.ledger import Column, Ledger
from slo_operator.ledger.pages import DamagedPage, decode_page, encode_pages, longest_pages
from slo_operator.ledger.past import Past
from slo_operator.ledger.periods import ClosedPeriod
from slo_operator.maintenance import Exclusion
from slo_operator.times import Span
from tests.support.stored import hourly_ledger

HOUR = Span(1_700_002_800, 1_700_006_400)
FULL = Bucket(Tally(1.5, 1000), 3600, True, {("/pay",): Tally(1.5, 1000)})


def holding(bucket):
    ledger = Ledger()
    ledger.put(HOUR, bucket)
    return ledger


@pytest.mark.parametrize(
    "emptier",
    [FULL._replace(covered=1800), FULL._replace(whole=False), FULL._replace(tally=Tally()), FULL._replace(groups=None)],
)
def test_counts_are_never_replaced_by_emptier_ones_from_either_side(emptier):
    for first, second in ((FULL, emptier), (emptier, FULL)):
        ledger = holding(first)
        ledger.absorb(holding(second), HOUR)
        assert ledger.get(HOUR) == FULL


@pytest.mark.parametrize(
    "change",
    [
        {"tally": Tally(2, 1000)},
        {"groups": {("/cart",): Tally(1.5, 1000)}},
        {"groups": {("/pay",): Tally(1, 1000)}},
        {"quality": DataQuality(repairs=1)},
        {"samples": 1},
        {"recounts": 1},
        {"revision": 1},
    ],
)
def test_merging_finds_the_one_hour_that_differs_in_one_field(change):
    day = Span(HOUR.start - 12 * 3600, HOUR.start + 12 * 3600)
    mine, theirs = Ledger(), Ledger()
    for hour in day.split(3600):
        mine.put(hour, FULL)
        theirs.put(hour, FULL._replace(**change) if hour == HOUR else FULL)
    mine.unsaved = []
    mine.absorb(theirs, day)
    assert (mine.get(HOUR), mine.unsaved) == (FULL._replace(**change), [HOUR])


@pytest.mark.parametrize(
    ("samples", "is_recount", "wins"), [(60, False, True), (61, False, True), (59, False, False), (30, True, True)]
)
def test_a_later_reading_wins_unless_it_rests_on_fewer_samples_and_is_no_recount(samples, is_recount, wins):
    ledger, stored = Ledger(), Ledger()
    ledger.record(HOUR, FULL._replace(samples=60))
    stored.absorb(ledger, HOUR)
    ledger.record(HOUR, FULL._replace(tally=Tally(0, 900), samples=samples), is_recount=is_recount)
    expected = Tally(0, 900) if wins else FULL.tally
    assert ledger.get(HOUR).tally == expected
    ledger.absorb(stored, HOUR)
    stored.absorb(ledger, HOUR)
    assert ledger.get(HOUR).tally == stored.get(HOUR).tally == expected


@pytest.mark.parametrize(("is_in_doubt", "samples", "wins"), [(False, 30, False), (True, 30, True), (True, 0, False)])
def test_a_recount_of_less_time_wins_only_over_doubt_and_never_with_nothing(is_in_doubt, samples, wins):
    doubt = DataQuality.of_doubt(Anomaly(HOUR.start, Cause.JUMP, "a"), 5, 0)
    ledger = holding(FULL._replace(samples=60, quality=doubt if is_in_doubt else None, revision=1))
    ledger.record(HOUR, Bucket(Tally(0, 500), 60 * samples, False, {}, samples=samples), is_recount=True)
    assert ledger.get(HOUR).tally == (Tally(0, 500) if wins else FULL.tally)


def test_doubt_and_rank_are_stored_with_hours_and_parts():
    doubt, repair = Anomaly(HOUR.start + 5, Cause.JUMP, 'a{b="ü"}'), Anomaly(HOUR.start + 9, Cause.GLITCH, "c")
    bucket = FULL._replace(quality=DataQuality(Margin(1, 2), Margin(3.5, 4), doubt, 3.5, 2, repair), samples=70_000)
    bucket, part = bucket._replace(recounts=2, revision=300), Span(HOUR.start, HOUR.start + 60)
    ledger = holding(bucket)
    ledger.put(part, bucket)
    ((_, payload),) = encode_pages(ledger, *longest_pages(HOUR))
    assert (decode_page(payload).get(HOUR), decode_page(payload).get(part)) == (bucket, bucket)


def test_a_page_says_how_far_second_readings_have_come_but_nothing_of_later_pages():
    (first,) = longest_pages(HOUR)
    later, ledger = Span(first.end + 3600, first.end + 7200), holding(FULL)
    ledger.put(later, FULL)
    ledger.reviewed_until = later.start
    spans = longest_pages(ledger.span)
    pages = [(decode_page(payload), span) for longest in spans for span, payload in encode_pages(ledger, longest)]
    assert [page.reviewed_until for page, _ in pages] == [first.end, later.start]
    loaded = Ledger()
    for page, span in reversed(pages):
        loaded.absorb(page, span)
    assert loaded.reviewed_until == later.start


def test_a_column_keeps_every_value_as_it_widens():
    column, values = Column(), [0, 255, 256.0, 65_536, -1, 2**31, 0.1, 1e300]
    for count, value in enumerate(values):
        column.write(count * 3600, [value])
        assert list(column.read(column.span)) == values[: count + 1]


def test_a_page_reads_back_as_it_was_and_any_damage_shows():
    ((_, payload),) = encode_pages(holding(FULL), *longest_pages(HOUR))
    assert decode_page(payload).get(HOUR) == FULL
    flipped = payload[:30] + ("A" if payload[30] != "A" else "B") + payload[31:]
    others = (base64.b64encode(zlib.compress(text)).decode() for text in (b"[]", b"{}", b'{"start":1e99,"flags":7}'))
    for damaged in ("", "?", payload[:-8], flipped, *others):
        with pytest.raises(DamagedPage):
            decode_page(damaged)


def test_hours_that_are_not_saved_are_not_forgotten():
    ledger = holding(FULL)
    ledger.forget_before(HOUR.end)
    assert ledger.get(HOUR) == FULL
    ledger.unsaved = []
    ledger.forget_before(HOUR.end)
    assert (ledger.get(HOUR), ledger.groups) == (None, {})


def test_a_count_of_good_events_is_stored_as_the_bad_ones():
    assert tallied({("a",): 100}, {("a",): 97}, part_is_good=True) == (Tally(3, 100), {("a",): Tally(3, 100)})


def test_a_recounted_hour_leaves_nothing_of_its_old_sum_groups_or_doubt():
    ledger = holding(FULL._replace(quality=DataQuality.of_doubt(Anomaly(HOUR.start, Cause.JUMP, "a"), 5, 0)))
    assert ledger.sum(HOUR).tally == FULL.tally
    ledger.record(HOUR, Bucket(Tally(0, 900), 3600, True, {("/cart",): Tally(0, 900)}, samples=60), is_recount=True)
    found = ledger.sum(HOUR)
    assert (found.tally, found.quality) == (Tally(0, 900), None)
    assert ledger.get(HOUR).groups == {("/cart",): Tally(0, 900)}


def test_a_closed_period_keeps_its_terms_when_another_copy_has_others():
    mine, theirs = Ledger(), Ledger()
    for ledger, target in ((mine, 99.9), (theirs, 90)):
        ledger.close(ClosedPeriod(HOUR, "month", "UTC", Target.of(target), (), HOUR.end))
    mine.absorb(theirs, HOUR)
    assert mine.periods[HOUR].target == Target.of(99.9)


def test_an_hour_of_maintenance_is_added_up_apart():
    ledger, planned = holding(FULL), Span(HOUR.end, HOUR.end + 3600)
    ledger.put(planned, Bucket(Tally(700, 800), 3600, True, {}))
    terms = Terms(Span(HOUR.start, planned.end), ZoneInfo("UTC"), Target.of(99), "", (Exclusion(planned, "db", ""),))
    found = figures_of(Past.of_hours(ledger, planned.end), terms)
    assert (found.tally, found.counted_seconds, found.excluded.tally) == (FULL.tally, 3600, Tally(700, 800))


def rewritten(ledger, **changes):
    """Its one page, with other values under some keys. None takes a key out."""
    ((_, payload),) = encode_pages(ledger, longest_pages(ledger.span)[0])
    document = json.loads(zlib.decompress(base64.b64decode(payload))) | changes
    return base64.b64encode(
        zlib.compress(json.dumps({k: v for k, v in document.items() if v is not None}).encode())
    ).decode()


@pytest.mark.parametrize(
    "changes",
    [
        {"bad": [5, -1, 5]},
        {"bad": [5, -500, 5], "belowZero": None},
        {"total": [1000, 1e308, 1000]},
        {"covered": [3600, -1, 3600]},
    ],
    ids=str,
)
def test_a_page_with_an_impossible_hour_is_damaged_and_its_other_hours_are_kept(changes):
    with pytest.raises(DamagedPage) as damage:
        decode_page(rewritten(hourly_ledger(3600, 4 * 3600, lambda _: 5), **changes))
    assert [bucket and bucket.tally for bucket in map(damage.value.intact.get, Span(3600, 4 * 3600).split(3600))] == [
        (5, 1000),
        None,
        (5, 1000),
    ]


@pytest.mark.parametrize("changes", [{}, {"belowZero": None}], ids=["of this release", "of an earlier one"])
def test_good_events_that_are_counted_an_hour_after_their_total_are_no_damage(changes):
    ledger = hourly_ledger(3600, 3 * 3600, lambda hour: 400 if hour == 3600 else -400)
    assert decode_page(rewritten(ledger, **changes)).sum(ledger.span).tally == (0, 2000)
