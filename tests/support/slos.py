"""Specs, steady series, and evaluation without a cluster."""

import asyncio
import time
from contextlib import contextmanager
from zoneinfo import ZoneInfo

from slo_operator.api.maintenance import MaintenanceWindow
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.figures import Figures, Terms
from slo_operator.maintenance import compile_maintenance
from slo_operator.objective import compile_objective
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.datasource import Datasource
from slo_operator.status import with_status

HOUR, DAY = 3600, 86_400
NOW = int(time.time()) // HOUR * HOUR


def ratio(job, metric="requests_total"):
    return {"ratio": {"errors": f'{metric}{{job="{job}",code="500"}}', "total": f'{metric}{{job="{job}"}}'}}


def spec(job, **fields):
    return {"target": 99.9, "window": "30d", "evaluationInterval": "1s", "indicator": ratio(job), **fields}


def objective(spec, name="example"):
    return compile_objective(ServiceLevelObjective.model_validate({"metadata": {"name": name}, "spec": spec}))


def maintenance(name="planned", **spec):
    manifest = {"metadata": {"name": name}, "spec": {"selector": {}, **spec}}
    return compile_maintenance(MaintenanceWindow.model_validate(manifest))


def counter(series, per_minute, start, end, step=60, first=0):
    """`per_minute` is a number, or a function of the time."""
    times, values, value = range(start, end + 1, step), [], first
    for moment in times:
        value += (per_minute(moment) if callable(per_minute) else per_minute) * step // 60
        values.append(value)
    return series, times, values


def service(job, good, bad, start, end, step=60, labels=""):
    rates = {"200": good, "500": bad}
    return [
        counter(f'requests_total{{job="{job}",code="{c}"{labels}}}', rate, start, end, step)
        for c, rate in rates.items()
    ]


@contextmanager
def datasource(url, **config):
    backend = Datasource("default", DatasourceConfig.model_validate({"url": url, **config}))
    try:
        yield backend
    finally:
        backend.close()


async def status_of(url, spec, at, *, maintenance=(), filler=None, **config):
    """The status that `evaluate` would print."""
    compiled = objective(spec)
    with datasource(url, **config) as backend:
        outcome = await evaluate_objective(compiled, backend, at, EvaluationContext(maintenance), filler)
    return with_status(compiled, outcome, at).status.to_wire()


def condition(subject, kind="Compliant"):
    """Of a status, or of a whole object."""
    return next((c for c in subject.get("status", subject).get("conditions", []) if c["type"] == kind), None)


def figures(budget, span, **fields):
    return Figures(Terms(span, ZoneInfo("UTC"), budget.target, is_rolling=True), budget, span.end, **fields)


def of_members(composite, **outcomes):
    return asyncio.run(
        evaluate_objective(composite, None, NOW, EvaluationContext(find_outcome=lambda key: outcomes.get(key.name)))
    )
