"""Which SLO is upstream, whose pod a pod is, and which incidents a status remembers."""

from decimal import Decimal

import pytest

from slo_operator.api.status import Reason, Status
from slo_operator.budget import Budget
from slo_operator.figures import Burn, Outcome
from slo_operator.incidents.upstream import Burnt, origins_of, reachable
from slo_operator.incidents.workloads import owner_of
from slo_operator.kube.objects import Key
from slo_operator.problems import InvalidSpec
from slo_operator.status import Facts, next_status
from slo_operator.times import Span
from tests.support.slos import DAY, HOUR, NOW, figures, objective, spec


def upstream_of_a(graph, starts):
    def dependencies(key):
        return [Key("shop", name) for name in graph.get(key.name, "")]

    burnt = {name: [Burnt(Span(NOW + start, NOW + HOUR), [])] for name, start in starts.items()}
    incidents = {key: burnt.get(key.name, []) for key in reachable(Key("shop", "a"), dependencies)}
    return "".join(one.name for one in origins_of(Key("shop", "a"), NOW, [], incidents, dependencies).upstream)


@pytest.mark.parametrize(
    ("graph", "starts", "expected"),
    [
        ({"a": "b", "b": "c"}, {"b": -10, "c": -20}, "c"),
        ({"a": "b", "b": "c"}, {"c": -20}, "c"),
        ({"a": "b", "b": "c"}, {"b": -10, "c": -HOUR}, "b"),
        ({"a": "b"}, {"b": 600}, ""),
        ({"a": "bc"}, {"b": -300, "c": -20}, "cb"),
        ({"a": "b", "b": "c", "c": "b"}, {"b": -40, "c": -20}, "b"),
        ({"a": "b", "b": "a"}, {"b": -40}, "b"),
        ({"a": "b", "b": "a"}, {"b": 40}, ""),
    ],
)
def test_upstream_is_the_far_end_that_began_at_about_the_same_time(graph, starts, expected):
    assert upstream_of_a(graph, starts) == expected


@pytest.mark.parametrize(
    ("pod", "name", "kind"),
    [
        ("pay-api-7d9f8c6b5d-x7k2p", "pay-api", "Deployment"),
        ("pay-api-bcdfghjkl-x7k2p", "pay-api", "Deployment"),
        ("node-exporter-x7k2p", "node-exporter", None),
        ("backup-29123456-x7k2p", "backup-29123456", None),
        ("kafka-12", "kafka", "StatefulSet"),
    ],
)
def test_a_pod_s_name_tells_its_workload(pod, name, kind):
    assert owner_of(pod)[:2] == (name, kind)


@pytest.mark.parametrize(
    ("dependency", "field"),
    [({"name": "payments/api"}, "name"), ({"name": "example"}, "name"), ({"name": "a", "namespace": "A"}, "namespace")],
)
def test_a_dependency_that_can_name_no_other_slo_is_refused(dependency, field):
    with pytest.raises(InvalidSpec, match=rf"spec.dependsOn\[0\].{field}: is"):
        objective(spec("shop", dependsOn=[dependency]))


def test_the_status_keeps_the_costliest_ended_incidents_of_the_window_each_once():
    shop, status = objective(spec("shop")), Status()

    def evaluated(burn=None, reason=Reason.TARGET_MISSED, now=NOW):
        found = figures(Budget(shop.target, Decimal(1)), Span(now - 30 * DAY, now))
        outcome = (
            Outcome(reason, "", now, found, burning=burn) if reason is Reason.TARGET_MISSED else Outcome(reason, "")
        )
        return next_status(status, Facts(outcome, now, shop.spec, 1))[0]

    for day in range(12, 0, -1):
        burn = Burn(True, Span(NOW - day * DAY, NOW - day * DAY + HOUR), spent=day)
        for reason in (Reason.TARGET_MISSED, Reason.BACKEND_UNAVAILABLE, Reason.TARGET_MISSED):
            status = evaluated(burn, reason)
        assert day not in [one.spent for one in status.past_incidents or ()]
    status = evaluated()
    assert [one.spent for one in status.past_incidents] == list(range(3, 13))
    assert [one.spent for one in evaluated(now=NOW + 25 * DAY).past_incidents] == [3, 4, 5]
