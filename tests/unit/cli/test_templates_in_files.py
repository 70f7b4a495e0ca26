import yaml
from click.testing import CliRunner

from slo_operator.api import names
from slo_operator.cli import main
from tests.support.slos import spec
from tests.support.templates import template, workload


def run(command, *manifests):
    text = yaml.safe_dump_all(manifests, sort_keys=False)
    return CliRunner().invoke(main, [*command.split(), "-"], input=text, catch_exceptions=False)


def test_render_gives_the_rules_of_each_match():
    result = run(
        "render -o prometheusrule",
        template(match={"namespaceSelector": {"matchLabels": {"env": "prod"}}}),
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"env": "prod"}}},
        workload("cart", namespace="shop"),
        workload("pay", "Deployment", namespace="shop"),
        workload("admin", namespace="shop", annotations={"target.slo-operator.dev/availability": "none"}),
        workload("cart", namespace="other"),
    )
    (rules,) = yaml.safe_load_all(result.stdout)
    assert (rules["metadata"]["namespace"], rules["metadata"]["name"]) == ("shop", "slo-operator-cart-availability")
    assert any('requests_total{job="cart"}' in rule["expr"] for rule in rules["spec"]["groups"][0]["rules"])
    assert "the labels of the namespace other are not known" in result.stderr


def test_a_template_alone_is_checked_and_other_kinds_of_a_like_name_are_left_alone():
    result = run("validate", template(), {"apiVersion": "v1", "kind": "PodTemplate"})
    assert (result.exit_code, result.stdout) == (0, "No mistakes in 0 SLOs and 1 template.\n")
    assert "selects no Service" in result.stderr
    assert "spec.template.spec.service" in run("validate", template(service="$(nme)")).stdout


def test_validate_names_each_match_that_gets_no_slo():
    own = {"apiVersion": names.API_VERSION, "kind": names.SLO.name, "metadata": {"name": "b-t"}, "spec": spec("b")}
    result = run(
        "validate",
        template("t", timeZone="$(labels.zone)"),
        own,
        workload("a"),
        workload("b", labels={"zone": "UTC"}),
        workload("c", labels={"zone": "UTC"}, annotations={"target.slo-operator.dev/t": 99.5}),
        workload("d", labels={"zone": "Mars"}),
    )
    zone, missing, taken, unquoted = result.stdout.splitlines()
    assert result.exit_code == 1
    assert zone.startswith("<stdin>:15: spec.template.spec.timeZone: for Service default/d, ")
    assert "Service default/a gets no SLO from the template t, as it has no label zone" in missing
    assert "the SLO b-t is already defined at <stdin>:20" in taken
    assert "put it in quotes" in unquoted


def test_a_match_with_a_mistake_is_not_said_to_be_missing():
    result = run("validate", template(), workload("cart", labels={"tier": 1}))
    assert (result.exit_code, "put it in quotes" in result.stdout) == (1, True)
    assert "selects no" not in result.stderr
