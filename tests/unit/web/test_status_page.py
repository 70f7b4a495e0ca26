import re
import time

from aiohttp.test_utils import make_mocked_request

from slo_operator.api import names
from slo_operator.budget import Tally
from slo_operator.controller.cache import ClusterCache
from slo_operator.counting.bucket import Bucket
from slo_operator.kube.objects import Unreachable
from slo_operator.ledger.ledger import Ledger
from slo_operator.settings import AuthSettings
from slo_operator.times import DAY, HOUR, Span, round_down
from slo_operator.web.clusters import WatchedCluster
from slo_operator.web.live_view import LiveView
from slo_operator.web.pages import routes
from slo_operator.web.sign_in import Access
from tests.support.stored import ReadOnlyCluster, current_status, hourly_ledger, stored_pages, stored_slo

STALE = {"validUntil": "2020-01-01T00:00:00Z"}
CLUSTER = ReadOnlyCluster(
    stored_slo("fine", current_status(80), description="Checkout answers"),
    stored_slo("low", current_status(5), namespace="search"),
    stored_slo("stale", current_status(77.77, **STALE)),
    stored_slo("edited", current_status(77.77, observedGeneration=0)),
    stored_slo("spent", current_status(-20)),
    stored_slo("failing", current_status(77.77, phase="Error")),
)


async def get(cluster, path):
    store = ClusterCache("")
    for raw in cluster.objects:
        (store.slos if raw["kind"] == names.SLO.name else store.pages).on_event("ADDED", raw)
    listing, one, *_ = routes([WatchedCluster(LiveView(store, cluster))], Access(settings=AuthSettings("none")))
    found = re.fullmatch("/slos/(?P<namespace>.+?)/(?P<name>[^?]+).*", path)
    request = make_mocked_request("GET", path, match_info=found.groupdict() if found else {})
    return await (one if found else listing).handler(request)


async def listed(cluster, path):
    return re.findall(r'href="slos/\w+/([\w-]+)"', (await get(cluster, path)).text)


def with_ledger(**status):
    slo, end = stored_slo("web", current_status(**status), window="7d"), round_down(time.time(), HOUR) - 3 * HOUR
    ledger = hourly_ledger(end - 9 * DAY, end, lambda hour: {end - DAY: 777, end - 8 * DAY: 888}.get(hour, 0))
    return ReadOnlyCluster(slo, *stored_pages(slo, ledger))


async def test_the_list_is_worst_first_with_the_unknown_ahead_of_the_good():
    assert await listed(CLUSTER, "/") == ["spent", "failing", "stale", "edited", "low", "fine"]


async def test_figures_in_doubt_are_shown_nowhere():
    with_history = await get(with_ledger(**STALE), "/slos/shop/web")
    assert '<div class="unknown">\n<h3>Burn rate' in with_history.text
    for path in ("/", "/slos/shop/stale", "/slos/shop/edited", "/slos/shop/failing"):
        assert "77.77" not in (await get(CLUSTER, path)).text
    assert "80%" in (await get(CLUSTER, "/slos/shop/fine")).text


async def test_the_list_is_filtered_by_text_namespace_and_phase():
    assert await listed(CLUSTER, "/?q=CHECKOUT+shop") == ["fine"]
    assert await listed(CLUSTER, "/?namespace=search") == ["low"]
    assert await listed(CLUSTER, "/?namespace=shop&phase=Compliant") == ["fine"]
    assert await listed(CLUSTER, "/?phase=Nonsense") == []


async def test_a_long_list_has_pages_and_any_page_number_gives_one():
    cluster = ReadOnlyCluster(*(stored_slo(f"slo-{index:03}", current_status()) for index in range(102)))
    assert await listed(cluster, "/?page=2") == await listed(cluster, "/?page=99") == ["slo-100", "slo-101"]
    assert len(await listed(cluster, "/?page=-x")) == 100


async def test_an_slos_page_draws_its_current_window_from_the_ledger():
    text = (await get(with_ledger(), "/slos/shop/web")).text
    assert 'canvas id="budget"' in text
    assert "Worst days" in text
    assert "<td>777</td>" in text
    assert "<td>888</td>" not in text


async def test_an_slos_page_keeps_its_status_while_the_api_server_is_away():
    async def fail(*_):
        raise Unreachable

    cluster = with_ledger()
    cluster.get = fail
    text = (await get(cluster, "/slos/shop/web")).text
    assert "cannot be read just now" in text
    assert "50%" in text


async def test_an_unknown_slo_is_not_found_and_what_was_asked_for_stays_text():
    missing, searched = await get(CLUSTER, "/slos/shop/<i>"), await get(CLUSTER, '/?q="><i>&namespace=<i>&phase=<i>')
    assert missing.status == 404
    assert "<i>" not in missing.text + searched.text
    assert "default-src 'none'" in missing.headers["Content-Security-Policy"]


async def test_figures_that_are_in_doubt_say_so_and_give_their_range():
    doubt = {"type": "DataReliable", "status": "False", "reason": "NotACounter", "message": "x<i> rises and falls"}
    doubt["lastTransitionTime"] = "2020-01-01T00:00:00Z"
    budget = {"remaining": 50, "lowest": 20, "highest": 70}
    cluster = ReadOnlyCluster(stored_slo("web", current_status(errorBudget=budget, conditions=[doubt])))
    text = (await get(cluster, "/slos/shop/web")).text
    assert all(words in text for words in ("Data in doubt", "between 20% and 70%", "x&lt;i&gt; rises and falls"))
    assert "data in doubt" in (await get(cluster, "/")).text
    assert "data in doubt" not in (await get(CLUSTER, "/")).text


async def test_a_groups_page_is_not_compliant_by_older_hours_while_the_status_says_that_it_missed():
    listed = [{"labels": {"customer": "acme"}, "compliant": False, "errorBudget": {"remaining": -5}}]
    slo = stored_slo("sla", current_status(groups=listed), window="7d", groupBy=["customer"])
    ledger, end = Ledger(), round_down(time.time(), HOUR) - 3 * HOUR
    ledger.group_by = ("customer",)
    for hour in Span(end - 8 * DAY, end).split(HOUR):
        ledger.put(hour, Bucket(Tally(0, 20), HOUR, True, {("acme",): Tally(0, 10), ("big",): Tally(0, 10)}))
    cluster = ReadOnlyCluster(slo, *stored_pages(slo, ledger))
    pages = [await get(cluster, f"/slos/shop/sla?group=customer={name}") for name in ("acme", "big")]
    assert [re.findall(r'class="badge \w+">(\w+)', page.text) for page in pages] == [["Unknown"], ["Compliant"]]
