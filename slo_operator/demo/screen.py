"""What the demo shows: a line for each thing that happens or pages, and on a terminal a live table below them."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from http import HTTPStatus

from rich import box
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from slo_operator.api.names import NAME_SERIES_LABEL
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.api.status import ConditionType, Incident, Phase, Status
from slo_operator.demo.sandbox import Alertmanager
from slo_operator.demo.service import serving
from slo_operator.status import describe_incident

PHASE_STYLES = {
    Phase.PENDING: "yellow",
    Phase.EVALUATING: "cyan",
    Phase.COMPLIANT: "green",
    Phase.VIOLATED: "bold red",
    Phase.ERROR: "magenta",
    Phase.DELETING: "dim",
}


@dataclass(frozen=True)
class Notification:
    firing: bool
    alert: str
    slo: str
    severity: str
    summary: str


@contextmanager
def alertmanager_paging(notify: Callable[[Notification], None]) -> Iterator[Alertmanager]:
    def receive(_: str, body: bytes) -> tuple[HTTPStatus, bytes]:
        message = json.loads(body)
        labels, annotations = message["commonLabels"], message["commonAnnotations"]
        notify(
            Notification(
                firing=message["status"] == "firing",
                alert=labels.get("alertname", ""),
                slo=labels.get(NAME_SERIES_LABEL, ""),
                severity=labels.get("severity", ""),
                summary=". ".join(filter(None, map(annotations.get, ("summary", "description")))),
            )
        )
        return HTTPStatus.NO_CONTENT, b""

    with serving(receive) as webhook:
        # As in a real cluster, only a page reaches somebody at once.
        pages = {"receiver": "pager", "matchers": ['severity = "critical"']}
        route = {
            "receiver": "tickets",
            "group_by": ["..."],
            "group_wait": "0s",
            "group_interval": "1s",
            "routes": [pages],
        }
        receivers = [{"name": "tickets"}, {"name": "pager", "webhook_configs": [{"url": f"http://{webhook}/"}]}]
        with Alertmanager({"route": route, "receivers": receivers}) as alertmanager:
            yield alertmanager


class Screen:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._began = time.monotonic()
        self.has_paged = False
        self._table = _table([])
        self._live = Live(console=console, auto_refresh=False)

    def live(self) -> AbstractContextManager[object]:
        return self._live if self._console.is_terminal else nullcontext()

    def say(self, *parts: str | Text, style: str = "") -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        line = Text.assemble((f"{minutes:2}:{seconds:02}  ", "dim"), Text.assemble(*parts, style=style))
        self._console.print(line, soft_wrap=True)

    def list_places(self, places: dict[str, str]) -> None:
        width = max(map(len, places))
        lines = (f"  {name:{width}}  {place}" for name, place in places.items())
        self._console.print(Text("\n".join(["", *lines, ""])), soft_wrap=True)

    def phase_changed(self, slo: ServiceLevelObjective, phases: list[Phase]) -> None:
        verdict = slo.status.condition(ConditionType.COMPLIANT) if slo.status else None
        why = Text(f"  {verdict.message or verdict.reason}" if verdict else "", "dim")
        self.say(f"{slo.metadata.name}: ", phase_trail(phases[-2:]), why)

    def found_causes(self, slo: ServiceLevelObjective, incident: Incident) -> None:
        self.say(f"{slo.metadata.name}: ", Text("Burning", "bold red"), f". {describe_incident(incident)}")

    def notified(self, notification: Notification) -> None:
        self.has_paged |= notification.firing
        state = Text("FIRING", "bold red") if notification.firing else Text("RESOLVED", "green")
        summary = f": {notification.summary}" if notification.firing and notification.summary else ""
        self.say(
            "Alertmanager: ", state, f" {notification.alert} ({notification.severity}) {notification.slo}{summary}"
        )

    def update_table(self, slos: Iterable[ServiceLevelObjective]) -> None:
        self._table = _table(slos)
        self._live.update(self._table, refresh=self._live.is_started)

    def show_table(self) -> None:
        """A terminal has it in view all the time."""
        if not self._console.is_terminal:
            self._console.print(self._table)


def phase_trail(phases: list[Phase]) -> Text:
    return Text(" → ").join(Text(phase, PHASE_STYLES[phase]) for phase in phases)


def _table(slos: Iterable[ServiceLevelObjective]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("SLO", overflow="fold")
    for heading in ("Window", "Target", "SLI", "Budget left", "Burn"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Phase", no_wrap=True)
    for slo in slos:
        status = slo.status or Status()
        table.add_row(
            slo.metadata.name,
            slo.spec.window,
            _figure(status.target, "{:g}%"),
            _figure(status.current_sli, "{:.3f}%"),
            _figure(status.error_budget.remaining if status.error_budget else None, "{:.1f}%"),
            _figure(status.burn_rate, "{:.1f}"),
            phase_trail([status.phase] if status.phase else []),
        )
    return table


def _figure(value: float | None, template: str) -> str:
    return "-" if value is None else template.format(value)
