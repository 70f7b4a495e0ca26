import pytest
import yaml

from tests.support.promtool import (
    ABSENT,
    PAGE,
    TICKET,
    answer,
    counter,
    firings,
    render,
    requests,
    run_case,
    slo,
)

TARGETS = (50, 90, 99.999)


@pytest.mark.parametrize("window", ["1m", "12h", "quarter"])
def test_for_any_window_and_target_a_total_outage_pages_and_errors_at_the_budget_raise_nothing(window):
    slos, series = [], {}
    for target in TARGETS:
        selector = f'requests_total{{target="{target}"'
        ratio = {"errors": f'{selector},code="500"}}', "total": f"{selector}}}"}
        slos.append(slo(f"t{target}", target=target, window=window, indicator={"ratio": ratio}))
        allowed = round(1 - target / 100, 9)
        series |= requests((10, allowed), (58, 1), labels=f',target="{target}"', per_minute=1_000_000)
    found = firings(render(*slos), series)
    assert len(found.named(PAGE)) == len(TARGETS)
    assert min(firing.first for firing in found) > 10


def test_errors_at_exactly_the_budget_raise_nothing_once_every_range_is_full():
    assert firings(render(slo(window="1d")), requests((160, 0.001), per_minute=7000)) == []


def test_a_burn_rate_of_five_opens_its_ticket_after_three_fifths_of_a_day():
    found = firings(render(slo()), requests((870, 0.005), step=30), step=30, evaluation=120)
    assert [firing.labels["alertname"] for firing in found] == [TICKET]
    assert abs(found[0].first - 864) <= 3


def test_a_burn_rate_of_ten_pages_by_the_second_pair():
    assert abs(firings(render(slo()), requests((240, 0.01))).one(PAGE).first - 216) <= 3


def test_a_page_ends_half_an_hour_after_the_outage():
    assert firings(render(slo()), requests((10, 0), (5, 1), (40, 0))).one(PAGE).last == pytest.approx(45, abs=2)


def test_min_events_keeps_one_failure_in_three_requests_from_paging_but_not_an_outage():
    rules = render(slo("guarded", alerting={"minEvents": 20}), slo("bare"))
    series = {
        'requests_total{code="200"}': counter((10, 0), (2, 1), (100, 0)),
        'requests_total{code="500"}': counter((12, 0), (1, 1), (89, 0), (10, 10)),
    }
    first = {page.labels["slo"]: page.first for page in firings(rules, series).named(PAGE)}
    assert first["bare"] == 13
    assert 102 < first["guarded"] <= 105


def test_only_the_burning_group_alerts_and_its_labels_win():
    rules = render(slo(groupBy=["route", "team", "namespace"], service="web", alerting={"labels": {"team": "core"}}))
    series = requests((5, 0), (5, 1), labels=',route="/pay",team="pay"') | requests((10, 0), labels=',route="/"')
    assert firings(rules, series).one(PAGE).labels == {
        "alertname": PAGE,
        "slo_namespace": "shop",
        "slo": "api",
        "namespace": "shop",
        "service": "web",
        "severity": "critical",
        "urgency": "page",
        "route": "/pay",
        "team": "pay",
    }


def test_a_group_without_an_error_series_has_no_errors():
    series = requests((10, 0.5), labels=',host="a"') | requests((10, 0), labels=',host="b"')
    ratios = answer(render(slo(groupBy=["host"])), series, 'slo:errors:ratio{slo_range="5m"}', 600)
    assert {labels["host"]: value for labels, value in ratios} == {"a": 0.5, "b": 0}


def test_without_group_by_several_regions_raise_one_alert():
    series = requests((10, 1), labels=',region="eu"') | requests((10, 1), labels=',region="us"')
    assert "region" not in firings(render(slo()), series).one(PAGE).labels


def test_slos_of_one_name_in_two_namespaces_share_no_alert():
    def of(namespace):
        total = f'requests_total{{env="{namespace}"'
        return slo(namespace=namespace, indicator={"ratio": {"errors": f'{total},code="500"}}', "total": f"{total}}}"}})

    series = requests((5, 0), (5, 1), labels=',env="shop"') | requests((10, 0), labels=',env="staging"')
    assert {firing.labels["slo_namespace"] for firing in firings(render(of("shop"), of("staging")), series)} == {"shop"}


def test_recordings_with_an_external_label_are_not_counted_twice():
    rules, series = render(slo()), requests((40, 0.01))
    for labels, value in answer(rules, series, '{__name__=~"slo:.*",__name__!="slo:rules:info"}', 2400):
        name = labels.pop("__name__")
        matchers = "".join(f'{label}="{text}",' for label, text in labels.items())
        series[f'{name}{{{matchers}prometheus="main"}}'] = [value] * 41
    ((_, events),) = answer(rules, series, 'slo:events:increase{slo_range="30m",prometheus=""}', 2400)
    assert events == pytest.approx(30 * 6000, rel=0.03)


def test_a_service_that_idles_for_hours_is_not_absent_before_absent_after():
    found = firings(render(slo(absentAfter="2h")), requests((10, 0)), minutes=135)
    assert [(firing.labels["alertname"], firing.first) for firing in found] == [(ABSENT, pytest.approx(130, abs=1))]


def test_alerts_say_what_burns_and_users_text_stays_text():
    awkward = 'a "b" {{ $value }} \\ {'
    alerting = {
        "name": "Checkout",
        "annotations": {"where": "{{ $labels.route }}"},
        "page": {"labels": {"severity": "p1"}},
    }
    manifest = slo(groupBy=["route"], service=awkward, description=awkward, alerting=alerting)
    rules = render(manifest, flags=["--grafana-url", "https://grafana.example.com/"])
    rule = next(rule for rule in yaml.safe_load(rules)["groups"][0]["rules"] if rule.get("alert") == "Checkout")
    labels = {"slo_namespace": "shop", "slo": "api", "namespace": "shop", "service": awkward, "route": "/pay"}
    expected = {
        "exp_labels": labels | {"severity": "p1", "urgency": "page"},
        "exp_annotations": {
            "summary": "shop/api (route=/pay) is burning its error budget 20.0 times too fast",
            "description": "Errors come 20.0 times as fast as a target of 99.9% over 30d allows. "
            f"For more, run: kubectl describe slobj api -n shop. The objective: {awkward}",
            "dashboard_url": "https://grafana.example.com/d/slo-operator-slo?var-namespace=shop&var-slo=api",
            "where": "/pay",
            **dict.fromkeys(["cause", "since", "budget_left", "exhausts_at", "change", "upstream"], ""),
            "slo_revision": rule["annotations"]["slo_revision"],
        },
    }
    series = {
        'requests_total{code="200",route="/pay"}': counter((10, 980)),
        'requests_total{code="500",route="/pay"}': counter((10, 20)),
    }
    case = {"alert_rule_test": [{"eval_time": "10m", "alertname": "Checkout", "exp_alerts": [expected]}]}
    status, output = run_case(rules, series, case)
    assert status == 0, output


def composite(name, **weights):
    members = [{"name": member, "weight": weight} for member, weight in weights.items()]
    return slo(name, indicator={"composite": {"objectives": members}})


def test_a_composite_burns_by_the_weighted_mean_of_members_that_raise_no_alerts_themselves():
    silent = {"alerting": {"enabled": False}}
    rules = render(
        slo("api", groupBy=["route"], **silent),
        slo("probe", metricQuery="avg(avg_over_time(probe_success[{{window}}]))", **silent),
        composite("shop", api=3, probe=1),
        composite("site", shop=1, missing=1),
    )
    series = requests((70, 0), (10, 1), labels=',route="a"', per_minute=100) | {"probe_success": [1] * 81}
    series |= requests((80, 0), labels=',route="b"', per_minute=300)
    ratios = answer(
        rules, {s: v[-6:] for s, v in series.items()}, 'slo:errors:ratio{slo_range="5m",slo=~"shop|site"}', 300
    )
    assert {labels["slo"]: value for labels, value in ratios} == pytest.approx({"shop": 3 / 16, "site": 3 / 32})
    first = {page.labels["slo"]: page.first for page in firings(rules, series).named(PAGE)}
    assert first == pytest.approx({"shop": 75, "site": 80}, abs=1)
