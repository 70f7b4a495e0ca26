"""SLOs as a table, with the columns of `kubectl get slo`."""

from collections.abc import Iterable, Mapping, Sequence

from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.api.status import ConditionType, Status
from slo_operator.figures import group_name


def number(value: float | None, unit: str = "") -> str:
    return "-" if value is None else f"{value:.12g}{unit}"


def group_cell(labels: Mapping[str, str]) -> str:
    """A label's value can hold line breaks and terminal escapes."""
    name = group_name(labels)
    return name if name.isprintable() else ascii(name)


def aligned(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Plain columns, never wrapped or cut, so that they can be piped."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("   ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def slo_table(slos: Iterable[ServiceLevelObjective]) -> str:
    header = (
        "NAMESPACE",
        "NAME",
        "TARGET",
        "SLI",
        "BUDGET LEFT",
        "BURN RATE",
        "WINDOW",
        "COVERAGE",
        "PHASE",
        "REASON",
        "BURNING",
    )
    return aligned(header, (row for slo in slos for row in _rows(slo, slo.status or Status())))


def _rows(slo: ServiceLevelObjective, status: Status) -> Iterable[Sequence[str]]:
    compliant, burning = map(status.condition, (ConditionType.COMPLIANT, ConditionType.BURNING))
    yield (
        slo.metadata.namespace,
        slo.metadata.name,
        number(status.target, "%"),
        number(status.current_sli, "%"),
        number(status.error_budget.remaining if status.error_budget else None, "%"),
        number(status.burn_rate),
        slo.spec.window,
        number(status.window.coverage if status.window else None, "%"),
        status.phase or "-",
        compliant.reason if compliant else "-",
        burning.status if burning else "-",
    )
    for group in status.groups or ():
        verdict = {True: "Compliant", False: "Violated", None: "-"}[group.compliant]
        figures = number(group.current_sli, "%"), number(group.error_budget.remaining, "%")
        yield "", f"  {group_cell(group.labels)}", "", *figures, "", "", "", verdict, "", ""
