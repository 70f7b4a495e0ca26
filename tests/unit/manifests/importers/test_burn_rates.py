import pytest

from tests.unit.manifests.samples import Import, openslo, pyrra, sloth


def conditions(result, name):
    alert = result.spec.get("alerting", {}).get(name, {})
    return [tuple(window.values()) for window in alert.get("windows", ())], alert.get("for")


@pytest.mark.parametrize(
    ("window", "page", "ticket"),
    [
        ("4w", ([("1h", "5m", 14), ("6h", "30m", 7)], "2m"), ([("1d", "2h", 2), ("4d", "6h", 1)], "1h")),
        ("2w", ([("30m", "3m", 14), ("3h", "15m", 7)], "1m"), ([("12h", "1h", 2), ("2d", "3h", 1)], "30m")),
        ("1h", ([], None), ([("9m", "1m", 1)], None)),
    ],
)
def test_pyrras_conditions_are_scaled_to_the_window_as_it_scales_them(window, page, ticket):
    result = Import(pyrra(window=window))
    assert (conditions(result, "page"), conditions(result, "ticket"), result.is_complete) == (page, ticket, True)


def test_a_burn_rate_that_no_outage_reaches_is_left_out_with_its_wait():
    result = Import(pyrra(target="90", window="4w"))
    assert (conditions(result, "page"), result.is_complete) == (([("6h", "30m", 7)], "15m"), True)
    assert "left out a burn rate of 14 over 1h" in result.remarks


def alert_windows(period, percent=1):
    def pair(*rows):
        names = "errorBudgetPercent", "longWindow", "shortWindow"
        return {pace: dict(zip(names, row, strict=True)) for pace, row in zip(("quick", "slow"), rows, strict=True)}

    page, ticket = pair((percent, "30m", "2m"), (5, "3h", "15m")), pair((10, "12h", "1h"), (10, "2d", "4h"))
    spec = {"sloPeriod": period, "page": page, "ticket": ticket}
    return {"apiVersion": "sloth.slok.dev/v1", "kind": "AlertWindows", "spec": spec}


def test_sloths_shares_of_the_budget_become_burn_rates():
    result = Import(sloth(), alert_windows("7d"), alert_windows("720h"))
    assert conditions(result, "page") == ([("30m", "2m", 14.4), ("3h", "15m", 12)], None)
    assert conditions(result, "ticket") == ([("12h", "1h", 6), ("2d", "4h", 1.5)], None)
    assert result.is_complete


@pytest.mark.parametrize(
    ("documents", "remark"),
    [
        ([alert_windows("7d")], "give --window 7d"),
        ([alert_windows("30d"), alert_windows("30d", 2)], "has this period too"),
        ([alert_windows("30 days")], "write 30d"),
        ([alert_windows("30d", 0)], "a percentage above 0"),
    ],
)
def test_alert_windows_that_are_not_used_fail_the_run(documents, remark):
    result = Import(sloth(), *documents)
    assert (len(result.manifests), result.is_complete, remark in result.remarks) == (1, False, True)


def with_policies(*tests):
    usual = {"kind": "burnrate", "op": "gte", "threshold": 10, "lookbackWindow": "1h", "alertAfter": "5m"}
    inline = ({"spec": {"severity": "page", "condition": usual | test}} for test in tests)
    return Import(openslo(alertPolicies=[{"spec": {"conditions": [condition]}} for condition in inline]))


@pytest.mark.parametrize(
    ("tests", "page", "is_complete"),
    [
        ([{}], ([("1h", "1h", 10)], "5m"), True),
        ([{"alertAfter": "0m"}], ([("1h", "1h", 10)], None), True),
        ([{}, {"threshold": 2.5, "lookbackWindow": "6h"}], ([("1h", "1h", 10), ("6h", "6h", 2.5)], "5m"), True),
        ([{}, {"threshold": 5, "alertAfter": "1h"}], ([("1h", "1h", 10), ("1h", "1h", 5)], "5m"), False),
        ([{"threshold": n} for n in range(1, 6)], ([("1h", "1h", n) for n in range(1, 5)], "5m"), False),
        ([{"op": "lte"}], ([], None), False),
        ([{"threshold": 200}], ([], None), False),
        ([{"alertAfter": "8d"}], ([], None), False),
    ],
)
def test_openslos_conditions_carry_over_or_fail_the_run(tests, page, is_complete):
    result = with_policies(*tests)
    assert (conditions(result, "page"), result.is_complete) == (page, is_complete)
