"""The raw rules of an SLO whose groups are each judged."""

from tests.support.promtool import PAGE, counter, firings, planned, render, requests, slo

EACH = {"groupBy": ["customer"], "groups": {"judge": "Each"}, "alerting": {"ticket": {"enabled": False}}}


def customers(failing, count=7, per_minute=600, minutes=10):
    each = (
        requests(
            (62, 0), (minutes, failing.get(f"c{n}", 0)), (40, 0), labels=f',customer="c{n}"', per_minute=per_minute
        )
        for n in range(count)
    )
    return {name: samples for series in each for name, samples in series.items()}


def paged(rules, series):
    return sorted(firing.labels.get("customer", "all") for firing in firings(rules, series).named(PAGE))


def test_one_customers_outage_pages_for_that_customer_and_three_failed_requests_do_not():
    tiny = {'requests_total{code="500",customer="tiny"}': counter((62, 0), (3, 1), (47, 0))}
    assert paged(render(slo(**EACH)), customers({"c1": 1}, 2) | tiny) == ["c1"]


def test_a_broad_outage_is_one_page_from_its_start_to_its_end():
    assert paged(render(slo(**EACH)), customers({f"c{n}": 0.3 + n / 10 for n in range(7)})) == ["all"]


def test_an_outage_of_customers_who_are_each_too_small_to_page_is_one_page():
    assert paged(render(slo(**EACH)), customers({f"c{n}": 1 for n in range(3)}, 3, 1, 6)) == ["all"]


def test_a_group_pages_by_its_own_target():
    targets = [{"match": {"customer": name}, "target": target} for name, target in (("c0", 99.99), ("c1", 95))]
    rules = render(slo(**EACH | {"groups": {"targets": targets}}))
    assert paged(rules, customers({"c0": 0.02, "c1": 0.5, "c2": 0.02}, 3)) == ["c0"]


def test_maintenance_of_one_group_quiets_only_that_group_also_after_its_end():
    good = {"ratio": {"good": 'requests_total{code="200"}', "total": "requests_total"}}
    slos = slo(groupBy=["customer"]), slo("good", groupBy=["customer"], indicator=good)
    rules = render(*slos, planned(62, 72, groups={"customer": "c0"}), flags=["--at", "1970-01-01"])
    assert {firing.labels["customer"] for firing in firings(rules, customers({"c0": 1, "c1": 1}, 2))} == {"c1"}


def test_an_outage_outside_the_hours_pages_only_if_it_goes_on_into_them():
    rules = render(slo(hours={"from": "01:30", "to": "09:00"}), flags=["--at", "1970-01-01"])
    assert firings(rules, requests((62, 0), (20, 1), (25, 0))) == []
    assert 90 < firings(rules, requests((62, 0), (38, 1))).one(PAGE).first <= 95


def test_a_series_pages_for_a_member_of_another_namespace_that_a_mean_would_hide():
    def of(code):
        return {
            "ratio": {
                "errors": f'requests_total{{code="500",customer="{code}"}}',
                "total": f'requests_total{{customer="{code}"}}',
            }
        }

    quiet = {"alerting": {"enabled": False}}
    members = slo("a", indicator=of("c0"), **quiet), slo("b", "payments", indicator=of("c1"), **quiet)
    listed = [{"name": "a"}, {"name": "b", "namespace": "payments"}]
    composites = (
        slo(how.lower(), indicator={"composite": {"combine": how, "objectives": listed}})
        for how in ("Weighted", "Series", "Worst")
    )
    found = firings(render(*members, *composites), customers({"c1": 0.12}, 2))
    assert sorted(firing.labels["slo"] for firing in found.named(PAGE)) == ["series", "worst"]
