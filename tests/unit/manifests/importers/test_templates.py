import pytest

from tests.unit.manifests.forms import raw
from tests.unit.manifests.samples import ERRORS, TOTAL, Import, events, pyrra, sloth


def routed(errors, total, template="{{ $labels.site }}"):
    sli = events(ERRORS.replace("sum", errors), TOTAL.replace("sum", total))
    return Import(sloth(sli, alerting={"labels": {"site": template}}))


@pytest.mark.parametrize("template", ["{{ $labels.site }}", "{{ .Labels.site }}", '{{ index $labels "site" }}'])
@pytest.mark.parametrize("aggregation", ["sum by (site) ", "sum without (code) ", "max by (site) ", ""])
def test_a_label_that_a_template_reads_becomes_a_group(aggregation, template):
    result = routed(aggregation, aggregation, template)
    assert (result.spec["groupBy"], result.is_complete) == (["site"], True)
    assert "SLOMetricAbsent and SLOViolated have no site" in result.remarks


@pytest.mark.parametrize("sides", [("sum by (site) ", "sum"), ("sum", "sum by (site) ")])
def test_a_label_that_only_one_side_keeps_is_refused(sides):
    result = routed(*sides)
    assert (result.manifests, "reads the label site, which would be empty" in result.remarks) == ([], True)


@pytest.mark.parametrize("aggregation", ["sum", "sum without (site) "])
def test_a_label_for_routing_that_no_query_gives_fails_the_run(aggregation):
    result = routed(aggregation, aggregation)
    assert ("groupBy" in result.spec, result.is_complete) == (False, False)


@pytest.mark.parametrize(
    "query", ['label_replace(avg(lost), "site", "eu", "", "")', "avg by (pod) (lost) * on (pod) group_left (site) info"]
)
def test_a_label_that_the_query_adds_becomes_a_group(query):
    definition = raw(query)
    definition["slos"][0]["alerting"] = {"page_alert": {"labels": {"to": "{{ $labels.site }}"}}}
    result = Import(definition)
    assert ("site" in result.spec["groupBy"], "share one budget" in result.remarks) == (True, False)


def test_the_labels_that_sloth_put_on_its_series_are_written_out():
    title = "{{$labels.sloth_service}}: {{ $labels.team | toUpper }} at {{ $value }}, not $labels.team"
    result = Import(sloth(labels={"team": 'a "b"'}, alerting={"annotations": {"title": title}}))
    expected = r'shop: {{ "a \"b\"" | toUpper }} at {{ $value }}, not $labels.team'
    assert (result.spec["alerting"]["annotations"], result.is_complete) == ({"title": expected}, True)


def test_the_labels_that_pyrra_put_on_its_series_are_written_out():
    result = Import(pyrra(metadata={"annotations": {"pyrra.dev/summary": "{{ $labels.job }} {{ $labels.slo }}"}}))
    assert result.spec["alerting"]["annotations"] == {"summary": "shop {{ $labels.slo }}"}
