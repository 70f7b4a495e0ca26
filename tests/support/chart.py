"""The Helm chart, through the real helm."""

import json
import subprocess
from pathlib import Path

import yaml

from slo_operator.demo.sandbox import find_program

CHECKOUT = Path(__file__).parents[2]
CHART = CHECKOUT / "charts/slo-operator"


class HelmError(Exception):
    pass


def helm(*arguments, values=None):
    flags = [] if values is None else ["--values=-"]
    command = [find_program("helm"), *arguments, *flags]
    done = subprocess.run(command, input=json.dumps(values), capture_output=True, text=True, timeout=120)
    if done.returncode:
        raise HelmError(done.stderr)
    return done.stdout


def render(values=None, *, namespace="slo-operator", release="slo-operator"):
    return manifests_in(helm("template", release, CHART, f"--namespace={namespace}", values=values or {}))


def manifests_in(text):
    return [manifest for manifest in yaml.load_all(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) if manifest]


def of_kind(manifests, kind):
    return [manifest for manifest in manifests if manifest["kind"] == kind]


def pod_of(manifests):
    (deployment,) = of_kind(manifests, "Deployment")
    return deployment["spec"]["template"]


def arguments_of(manifests):
    return pod_of(manifests)["spec"]["containers"][0]["args"]
