import time
from pathlib import Path
from urllib.parse import urlsplit

import jsonschema
import pytest
import yaml
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from slo_operator.api import names
from slo_operator.controller.cache import ClusterCache
from slo_operator.times import DAY, HOUR, round_down
from slo_operator.web import api
from slo_operator.web.live_view import LiveView
from slo_operator.web.openapi import openapi
from slo_operator.web.sign_in import Access
from tests.support.stored import ReadOnlyCluster, current_status, hourly_ledger, stored_pages, stored_slo

EXAMPLES = Path(__file__).parents[3] / "examples/rollouts"
END = round_down(time.time(), HOUR) - 3 * HOUR


def burning(truth, reason):
    return [{"type": "Burning", "status": truth, "reason": reason, "lastTransitionTime": "2026-01-01T00:00:00Z"}]


def labelled(slo, **labels):
    slo["metadata"]["labels"] = labels
    return slo


GROUPS = [{"labels": {"route": "/pay"}, "compliant": False, "errorBudget": {"remaining": -5}}]
CALM = labelled(
    stored_slo("checkout-availability", current_status(80, burnRate=0.5, conditions=burning("False", "NotBurning"))),
    team="pay",
)
SLOS = [
    CALM,
    labelled(stored_slo("hot", current_status(60, burnRate=30, conditions=burning("True", "FastBurn"))), team="web"),
    stored_slo("grouped", current_status(60, burnRate=1, groups=GROUPS)),
    stored_slo("one-fast-group", current_status(60, burnRate=1, highestGroupBurnRate=9)),
    stored_slo("stale", current_status(80, validUntil="2020-01-01T00:00:00Z"), namespace="search"),
]


@pytest.fixture
async def ask():
    """Every answer is checked against the API's own description."""
    cluster, cache = (
        ReadOnlyCluster(*SLOS, *stored_pages(CALM, hourly_ledger(END - 2 * DAY, END, lambda _: 7))),
        ClusterCache(""),
    )
    for raw in cluster.objects:
        (cache.slos if raw["kind"] == names.SLO.name else cache.pages).on_event("ADDED", raw)
    application = web.Application()
    application.add_routes(api.api_routes(LiveView(cache, cluster), Access(), lambda: None))
    async with TestClient(TestServer(application)) as client:

        async def ask(path, method="GET", **options):
            answer = await client.request(method, f"/api/v1/{path}", **options)
            if answer.status == 405:
                return 405, None
            body, parts = await answer.json(), path.partition("?")[0].split("/")
            route = "/".join(["slos", "{namespace}", "{name}", *parts[3:]] if len(parts) > 2 else parts)
            described = openapi()["paths"][f"/api/v1/{route}"][method.lower()]["responses"][str(answer.status)]
            jsonschema.validate(
                body, described["content"]["application/json"]["schema"] | {"components": openapi()["components"]}
            )
            return answer.status, body

        yield ask


def names_in(body):
    return [item["metadata"]["name"] for item in body["items"]]


async def test_the_list_is_selected_and_paged(ask):
    _, first = await ask("slos?limit=3")
    _, second = await ask(f"slos?limit=3&continue={first['metadata']['continue']}")
    assert (names_in(first), names_in(second), second["metadata"]) == (
        ["stale", "checkout-availability", "grouped"],
        ["hot", "one-fast-group"],
        {},
    )
    for selector, expected in [
        ("team=web", ["hot"]),
        ("team in (web, x),team!=pay", ["hot"]),
        ("!team", ["grouped", "one-fast-group"]),
    ]:
        assert names_in((await ask(f"slos?namespace=shop&labelSelector={selector}"))[1]) == expected
    assert (await ask("slos/shop/hot"))[1]["status"]["burnRate"] == 30
    assert (await ask("slos/shop/none"))[0] == 404


async def test_an_answer_is_bounded_and_keeps_what_settles_the_verdict(ask, monkeypatch):
    monkeypatch.setattr(api, "MOST_BYTES", 100)
    assert (await ask("slos"))[1]["metadata"] == {"continue": "search/stale"}
    _, body = await ask("gate?notBurning=true")
    assert (body["verdict"], names_in(body), body["omitted"]) == ("Closed", ["hot"], 4)


async def test_history_gives_the_hours_that_were_asked_for(ask):
    _, body = await ask(f"slos/shop/checkout-availability/history?from={END - 2 * HOUR}")
    assert [(hour["bad"], hour["covered"]) for hour in body["hours"]] == [(7, 3600)] * 2


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("name=hot", 200),
        ("name=hot&notBurning", 409),
        ("name=hot&maxBurnRate=29", 409),
        ("name=hot&maxBurnRate=30", 200),
        ("name=hot&name=checkout-availability&minBudget=70", 409),
        ("name=grouped", 200),
        ("name=grouped&eachGroup=true", 409),
        ("name=grouped&notBurning=true", 503),
        ("name=one-fast-group&maxBurnRate=2", 200),
        ("name=one-fast-group&maxBurnRate=2&eachGroup=true", 409),
        ("name=none", 503),
        ("labelSelector=team=none", 503),
    ],
)
async def test_the_gate_answers_in_its_body_and_the_check_in_its_status(ask, query, status):
    verdict = {200: "Open", 409: "Closed", 503: "Unknown"}[status]
    plain, body = await ask(f"gate?namespace=shop&{query}")
    assert (plain, body["verdict"]) == (200, verdict)
    assert [(await ask(f"gate/check?namespace=shop&{query}", method))[0] for method in ("GET", "POST")] == [status] * 2


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("gate?minbudget=10", "minbudget: no such parameter"),
        ("gate?minBudget=nan", "minBudget: "),
        ("gate?minBudget=1&minBudget=2", "minBudget: is given twice"),
        ("gate?name=hot", "name: needs namespace"),
        ("gate?notBurning=maybe", "notBurning: "),
        ("slos?limit=501", "limit: "),
        ("slos?continue=x", "continue: "),
        ("slos?labelSelector=a=(", "labelSelector: write it as kubectl"),
        ("slos/shop/hot/history?from=yesterday", "from: 'yesterday' is no time"),
        ("slos/shop/hot/history?from=2001-01-01", "from: must be before to"),
    ],
)
async def test_a_bad_parameter_is_named(ask, path, said):
    status, body = await ask(path)
    assert (status, body["error"][: len(said)]) == (400, said)


async def test_nothing_can_be_written(ask):
    assert {(await ask("slos/shop/hot", method))[0] for method in ("PUT", "POST", "PATCH", "DELETE")} == {405}


async def test_the_examples_for_flagger_and_argo_ask_what_they_mean_to(ask):
    for webhook in yaml.safe_load((EXAMPLES / "flagger-canary.yaml").read_text())["spec"]["analysis"]["webhooks"]:
        sent = {
            "name": "hot",
            "namespace": "shop",
            "phase": "Progressing",
            "checksum": "1",
            "metadata": webhook["metadata"],
        }
        status, body = await ask(urlsplit(webhook["url"]).path.removeprefix("/api/v1/"), "POST", json=sent)
        assert (status, names_in(body)) == (200, ["checkout-availability"])
    (metric,) = yaml.safe_load((EXAMPLES / "argo-analysis.yaml").read_text())["spec"]["metrics"]
    url = metric["provider"]["web"]["url"].replace("{{args.namespace}}", "shop").replace("{{args.slo}}", "hot")
    verdict = (await ask(url.partition("/api/v1/")[2]))[1]["verdict"]
    assert metric["failureCondition"] == f'result == "{verdict}"'
