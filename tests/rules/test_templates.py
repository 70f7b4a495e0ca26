"""Our verdict on a template against that of Prometheus's own parser."""

import random
import re

import yaml

from slo_operator.promql.go_template import _FUNCTIONS, TemplateError, check_template, literal
from tests.support.promtool import promtool

VALID = [
    "plain } text {",
    "{{ $labels.route }} {{$value}} {{ $externalLabels.cluster }} {{ $externalURL }} {{ .Labels.job }} {{ $.Value }}",
    '{{ $value | printf "%.2f" }} {{ printf "%s\\n\\"}}" `raw}}` | toUpper }}',
    '{{ with query "up" }}{{ . | first | value | humanize }}{{ else }}none{{ end }}',
    '{{ range $i, $s := query "up" }}{{ if eq $i 3 }}{{ break }}{{ end }}{{ $s.Labels.job }}{{ end }}',
    "{{- if gt $value 1.5e3 -}} a {{- else if (lt $value -1) }} b {{ else }} c {{ end -}}",
    "{{/* note */}} {{- /* note */ -}} {{ $x := 0x1F }}{{ $x = 'a' }}{{ $x }} {{ true }}",
    '{{ define "a" }}{{ . }}{{ end }}{{ template "a" $value }}{{ block "b" . }}x{{ end }}',
    '{{ (index (query "up") 0).Value }}\n{{ print\n1 }}',
    " ".join(f"{{{{ {function} }}}}" for function in sorted(_FUNCTIONS)),
    *map(literal, ("{{", "{{{ x }}}", "a {", "{{window}}")),
]
BROKEN = [
    *("{{", "{{ $labels.route }", "{{ }}", "{{ window }}", "{{ $route }}", "{{ $labels.a-b }}", "{{ end }}"),
    *("{{ if 1 }}", "{{ if }}{{ end }}", "{{ else }}", "{{ if 1 }}{{ else }}{{ else }}{{ end }}", "{{ break }}"),
    *("{{ if 1 }}{{ $x := 1 }}{{ end }}{{ $x }}", '{{ define "a" }}{{ $labels }}{{ end }}', "{{ (1 }}", "{{ 1) }}"),
    *(
        '{{ "a }}',
        '{{ "\\d" }}',
        "{{ 1 | 2 }}",
        "{{ 09 }}",
        "{{ 99999999999999999999 }}",
        "{{ /* a */ }}",
        "{{ 'ab' }}",
    ),
    *("{{ $value | humanise }}", '{{ "a".b }}', "{{ $x=1 }}", "{{ $a, $b := 1 }}", "{{ 1 + 1 }}", "{{{ 1 }}}"),
]
PIECES = re.findall(r"\{\{-?|-?\}\}|:=|\s+|[\w$]+|.", " ".join(VALID[1:9]))


def passes(template):
    try:
        check_template(template)
    except TemplateError:
        return False
    return True


def refused_by_prometheus(templates):
    rules = [{"alert": f"A{n}", "expr": "up", "annotations": {"a": text}} for n, text in enumerate(templates)]
    _, output = promtool(yaml.safe_dump({"groups": [{"name": "g", "rules": rules}]}), "check", "rules", "rules.yaml")
    return [templates[n] for n in sorted(set(map(int, re.findall(r'"A(\d+)": annotation', output))))]


def test_we_and_prometheus_refuse_the_same_templates():
    assert refused_by_prometheus(VALID + BROKEN) == BROKEN
    assert [template for template in VALID + BROKEN if not passes(template)] == BROKEN


def test_no_mistyped_template_passes_that_prometheus_refuses():
    chance, mistyped = random.Random(0), set()
    for _ in range(10_000):
        text = chance.choice(VALID[1:9])
        at = chance.randrange(len(text))
        mistyped.add(text[:at] + chance.choice(["", *PIECES]) + text[at + chance.randrange(4) :])
    passed = sorted(filter(passes, mistyped))
    assert len(passed) > 1000
    assert refused_by_prometheus(passed) == []
