"""How the rules weigh the operator's verdict against the raw series."""

import yaml

from slo_operator.alerts.groups import rule_groups
from slo_operator.alerts.notices import incident_texts
from slo_operator.alerts.rules import RuleSettings, rule_file
from slo_operator.api.status import Status
from tests.support.promtool import ABSENT, PAGE, TICKET, firings, render, requests, run_case, slo
from tests.support.slos import objective

HOLDS = 140


def operator(minutes, *, pod="a", firing=(), group="", namespace="shop"):
    """A pod that is scraped in these minutes, and pages in some of them."""

    def series(name, urgency, when, value, more=""):
        labels = f'slo_namespace="{namespace}",slo="api",slo_urgency="{urgency}",pod="{pod}"{more}'
        return {f"{name}{{{labels}}}": ["_"] * when.start + [*map(value, when), "stale"]} if when else {}

    found = series("slo_verdict_burn_rate", "page", firing, lambda _: 20, group)
    for urgency in ("page", "ticket"):
        found |= series("slo_verdict_until_timestamp_seconds", urgency, minutes, lambda minute: 60 * minute + HOLDS)
    return found


def test_a_calm_verdict_silences_the_raw_series_through_a_failover_and_no_longer_than_it_holds():
    series = requests((20, 1)) | operator(range(5)) | operator(range(7, 11), pod="b")
    assert firings(render(slo()), series, minutes=20).one(PAGE).minutes == list(range(13, 21))


def test_a_page_is_one_alert_from_the_verdict_to_the_raw_series_and_back():
    group = ',group_pod="web-1"'
    series = requests((5, 0), (35, 1), labels=',pod="web-1"') | operator(range(10), firing=range(6, 10), group=group)
    series |= operator(range(35, 41), pod="b", firing=range(35, 38), group=group)
    page = firings(render(slo(groupBy=["pod"])), series, minutes=40).one(PAGE)
    assert (page.labels["pod"], page.minutes) == ("web-1", list(range(6, 38)))


def test_a_page_that_the_raw_series_do_not_show_outlasts_a_restart_but_not_the_operator():
    series = (
        requests((40, 0)) | operator(range(3), firing=range(3)) | operator(range(9, 12), pod="b", firing=range(9, 12))
    )
    found = firings(render(slo()), series, minutes=40)
    assert (found.one(PAGE).minutes, found.named(TICKET)) == (list(range(29)), [])


def test_a_ruler_without_the_series_pages_by_the_verdict_and_says_when_there_is_none():
    api = objective(slo()["spec"], "api")
    rules, namespace = rule_file(rule_groups(api, RuleSettings(), has_series=False)), api.metadata.namespace
    series = requests((25, 1)) | operator(range(8), firing=range(3, 6), namespace=namespace)
    series[f'slo_phase{{slo_namespace="{namespace}",slo="api",phase="Pending"}}'] = [1] * 26
    found = firings(rules, series)
    assert (found.one(PAGE).minutes, found.one(ABSENT).first) == ([3, 4, 5], 22)
    assert "requests_total" not in rules


def test_the_annotations_say_what_the_status_does():
    since, out = "2026-11-30T07:03:32Z", "2026-11-30T07:24:00Z"
    change = {"time": since, "kind": "Deployment", "namespace": "pay", "name": "api", "from": "v1", "to": "{{ v2 }}"}
    incident = {"since": since, "spent": 3, "causes": [{"labels": {"route": "/pay"}, "share": 100, "trafficShare": 51}]}
    incident |= {"changes": [change], "upstream": [{"namespace": "pay", "name": "api", "since": since}]}
    status = Status.model_validate({"incident": incident, "errorBudget": {"remaining": 41.5, "exhaustsAt": out}})
    texts = ",".join(f'{name}="{text}"' for name, text in incident_texts(status).items())
    series = operator(range(4), firing=range(4))
    series['slo_incident_info{slo_namespace="shop",slo="api",cause="an earlier guess"}'] = [HOLDS + 60, "stale"]
    series[f'slo_incident_info{{slo_namespace="shop",slo="api",{texts}}}'] = ["_", HOLDS + 120, "stale"]
    rules = render(slo(), flags=["--external-url", "https://slo.example.com/"])
    cause = "route=/pay (100% of the excess, 51% of the traffic)"
    deploy = f"Deployment pay/api from v1 to {{{{ v2 }}}} at {since}"
    annotations = {
        "summary": "shop/api is burning its error budget 20.0 times too fast",
        "description": f"Errors come 20.0 times as fast as a target of 99.9% over 30d allows. It began at {since}. "
        f"The cause is {cause}. The likeliest change is {deploy}. The upstream SLO pay/api burns too. "
        f"Budget left: 41.5%. It runs out at {out}. For more, run: kubectl describe slobj api -n shop.",
        "cause": cause,
        "since": since,
        "budget_left": "41.5%",
        "exhausts_at": out,
        "change": deploy,
        "upstream": "pay/api",
        "status_url": "https://slo.example.com/slos/shop/api",
        "slo_revision": yaml.safe_load(rules)["groups"][0]["rules"][-1]["annotations"]["slo_revision"],
    }
    labels = {"slo_namespace": "shop", "slo": "api", "namespace": "shop", "severity": "critical", "urgency": "page"}
    expected = [{"exp_labels": labels, "exp_annotations": annotations}]
    case = {"alert_rule_test": [{"eval_time": "3m", "alertname": PAGE, "exp_alerts": expected}]}
    status, output = run_case(rules, series, case)
    assert status == 0, output
