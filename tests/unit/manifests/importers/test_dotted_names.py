"""Names as OpenTelemetry sends them to Prometheus 3."""

import pytest

from tests.unit.manifests.forms import raw
from tests.unit.manifests.samples import Import, events, openslo, pyrra, ratio_metric, sloth

COUNT = '{"http.server.duration_count", "service.name"="shop"}'
BUCKET = '{"http.server.duration_bucket", "service.name"="shop", le="2"}'
ALL, FAST = (f'sum by ("http.route") (rate({selector}[{{{{.window}}}}]))' for selector in (COUNT, BUCKET))
PYRRA = pyrra({"latency": {"success": {"metric": BUCKET}, "total": {"metric": COUNT}, "grouping": ["http.route"]}})
DEFINITIONS = {
    "Sloth": sloth(events(f"{ALL} - {FAST}", ALL)),
    "Sloth raw": raw(f"1 - {FAST} / {ALL}"),
    "Pyrra": PYRRA,
    "OpenSLO": openslo(ratio_metric(good=FAST, total=ALL)),
    "OpenSLO counters": openslo(
        ratio_metric(True, good=f'sum by ("http.route") ({BUCKET})', total=f'sum by ("http.route") ({COUNT})')
    ),
}


@pytest.mark.parametrize("definition", DEFINITIONS.values(), ids=DEFINITIONS)
def test_every_importer_takes_them(definition):
    result = Import(definition)
    latency = {"histogram": '{__name__="http.server.duration","service.name"="shop"}', "threshold": "2"}
    assert (result.spec["indicator"], result.spec["groupBy"]) == ({"latency": latency}, ["http.route"])
    assert result.is_complete


def test_they_stay_quoted_in_a_query_that_is_sampled():
    spec = Import(raw('max by ("http.route") ({"lost.ratio"} * on ("k8s.pod") group_left ("a.b") info)')).spec
    query = 'max by ("http.route") ({__name__="lost.ratio"} * on ("k8s.pod") group_left ("a.b") info)'
    assert (query in spec["indicator"]["expression"]["errors"], spec["groupBy"]) == (True, ["http.route"])


def test_one_that_a_template_reads_becomes_a_group():
    definition = raw('{"lost.ratio"}')
    definition["slos"][0]["alerting"] = {"labels": {"route": '{{ index $labels "http.route" }}'}}
    assert Import(definition).spec["groupBy"] == ["http.route"]


def test_a_matcher_that_pyrra_copies_to_its_alerts_gets_a_name_that_alerts_take():
    assert Import(PYRRA, keep_alert_labels=True).spec["alerting"]["labels"] == {"service_name": "shop"}
