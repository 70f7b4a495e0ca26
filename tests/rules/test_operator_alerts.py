from tests.support.promtool import firings
from tools.generate import ROOT
from tools.generate_operator_rules import PATH, alerts

MINUTES = 30


def slo_series(name, phase="Compliant", ready=1, loaded=1, reliable=1, valid_until=10**6):
    labels = f'slo_namespace="shop",slo="{name}",pod="a"'
    values = {
        f'slo_phase{{{labels},phase="{phase}"}}': 1,
        f'slo_condition{{{labels},type="Ready"}}': ready,
        f'slo_condition{{{labels},type="AlertsLoaded"}}': loaded,
        f'slo_condition{{{labels},type="DataReliable"}}': reliable,
        f"slo_valid_until_timestamp_seconds{{{labels}}}": valid_until,
    }
    return {series: [value] * MINUTES for series, value in values.items() if value is not None}


def leader(samples, shard="main", pod="a"):
    return {f'slo_operator_leader{{shard="{shard}",pod="{pod}"}}': samples}


def fired(series):
    found = firings((ROOT / PATH).read_text(), series, minutes=MINUTES - 1)
    return sorted((f.labels["alertname"], f.labels.get("slo") or f.labels.get("shard", "")) for f in found)


def test_each_fault_of_an_slo_raises_one_alert_and_a_suspended_one_none():
    series = (
        leader([1] * MINUTES)
        | slo_series("healthy")
        | slo_series("suspended", "Pending", valid_until=60)
        | slo_series("stale", "Error", valid_until=60)
        | slo_series("never", "Error", valid_until=None)
        | slo_series("invalid", "Error", ready=0, loaded=0, valid_until=60)
        | slo_series("unloaded", loaded=0)
        | slo_series("doubtful", "Pending", reliable=0)
        | slo_series("deleted", "Deleting", ready=0, valid_until=60)
    )
    assert fired(series) == [
        ("SLOAlertsNotLoaded", "unloaded"),
        ("SLODataUnreliable", "doubtful"),
        ("SLOEvaluationStale", "never"),
        ("SLOEvaluationStale", "stale"),
        ("SLONotReady", "invalid"),
        ("SLOStuckDeleting", "deleted"),
    ]


def test_a_dead_operator_raises_one_alert():
    series = leader([1] * 5) | leader([1] * 5, "other") | slo_series("a", valid_until=300) | slo_series("b")
    assert fired({name: samples[:5] for name, samples in series.items()}) == [("SLOOperatorDown", "")]


def test_a_failover_raises_nothing():
    assert fired(leader([1] * 5 + ["stale"]) | leader([0] * 7 + [1] * 23, pod="b")) == []


def test_a_shard_without_a_leader_is_named():
    assert fired(leader([1] * MINUTES) | leader([0] * MINUTES, "eu", "b")) == [("SLOOperatorDown", "eu")]


def test_each_alert_has_a_runbook_entry():
    manual = (ROOT / "docs/alerts.md").read_text()
    assert [alert.name for alert in alerts() if f"\n### {alert.name}\n" not in manual] == []


def test_an_archive_that_stays_behind_raises_one_alert_and_one_that_catches_up_none():
    def behind(samples):
        return leader([1] * MINUTES) | {'slo_operator_archive_behind{pod="a"}': samples}

    assert fired(behind([3] * MINUTES)) == [("SLOOperatorArchiveBehind", "")]
    assert fired(behind([3] * 10 + [0] * 20)) == []
