"""What the outputs do with and without a right that the chart may not grant."""

import pytest

from slo_operator.alerts.former import remove_former
from slo_operator.alerts.groups import rule_groups
from slo_operator.alerts.outputs import GoogleOutput, RuleSet
from slo_operator.alerts.ruler import ClusterID
from slo_operator.alerts.rules import RuleSettings
from slo_operator.api import names
from slo_operator.controller.cache import ClusterCache
from slo_operator.kube.objects import Denied, Key
from slo_operator.retries import ChildFailed
from tests.support.slos import objective, spec


class Refusing:
    async def is_served(self, kind):
        return True

    async def get(self, kind, key):
        raise Denied

    def pages(self, *arguments, **options):
        raise Denied


class Compressing:
    async def get(self, kind, key):
        return {"features": {"config": {"compression": "gzip"}}} if key == ("gmp-public", "config") else None

    async def apply(self, kind, key, body, force):
        return body | {"metadata": body["metadata"] | {"uid": key.name, "resourceVersion": "1"}}


async def test_a_cluster_that_nothing_tells_from_others_writes_to_no_ruler():
    assert str(await ClusterID.find(Refusing(), "eu")) == "eu@"
    with pytest.raises(ChildFailed, match="--cluster-name"):
        await ClusterID.find(Refusing(), None)


async def test_the_log_says_how_to_remove_former_rules_that_the_operator_may_not(caplog):
    caplog.set_level("INFO")
    await remove_former(Refusing(), names.PROMETHEUS_RULE, (), lambda *_: True)
    assert "kubectl delete prometheusrules.monitoring.coreos.com -A -l" in caplog.text


async def test_with_compression_google_has_room_for_more_slos():
    output = GoogleOutput(Compressing(), ClusterCache("", rule_kind=names.GOOGLE_RULES).rule_objects)
    for number in range(60):
        slo = objective(spec("shop"), f"shop-{number}")
        await output.put(RuleSet(slo.metadata, "uid", rule_groups(slo, RuleSettings()), {}))
    assert output.version(Key("default", "shop-59")) == 1
