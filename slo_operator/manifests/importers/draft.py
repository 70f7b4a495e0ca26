"""An SLO on its way in: what every importer fills in and remarks on, and how that becomes a manifest."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import groupby
from typing import Any, TypeVar

from slo_operator.alerts.rules import is_tracking_label
from slo_operator.api import names
from slo_operator.api.fields import LABEL_NAME_PATTERN
from slo_operator.api.labels import is_label_key, is_label_value
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.manifests.load import IGNORED_FIELDS, as_name
from slo_operator.manifests.sources import Finding, Severity
from slo_operator.mistakes import show
from slo_operator.promql import tree
from slo_operator.times import DAY, format_duration

# Business hours leave the total empty for this long over a long weekend.
LONGEST_GAP = "4d"
_RESERVED_LABELS = (names.NAME_SERIES_LABEL, names.NAMESPACE_SERIES_LABEL)
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
# A copy of these would make a deployment tool take the new object for its own, and prune it.
_OWNERSHIP_ANNOTATION = re.compile(
    r"argocd\.argoproj\.io/(tracking-id|instance|installation-id)|meta\.helm\.sh/.*|.*\.toolkit\.fluxcd\.io/name.*"
    r"|config\.k8s\.io/owning-inventory|kapp\.k14s\.io/(identity|original.*)|objectset\.rio\.cattle\.io/.*"
)
_LEFT_OUT = "left out: it marks the old object as a deployment tool's own"
_Section = TypeVar("_Section", "Alerts", "DraftAlert")
_LONGEST_RANGE, _LONGEST_WAIT, _MOST_WINDOWS = 30 * DAY, 7 * DAY, 4


@dataclass(frozen=True)
class OriginalQueries:
    """How the old tool measured an SLO, in the queries that its author wrote."""

    queries: tuple[tree.Node, ...]
    """A share, or a part and its total."""
    part_is_good: bool
    spans_the_window: bool = False
    """The queries are asked once, over the SLO's window, and not all along it, over five minutes."""


def summarized(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Yield one finding for each that repeats. What needs mending keeps all its places."""
    alike: dict[tuple[Severity, str, str], list[Finding]] = {}
    for finding in findings:
        name = re.sub(r"\[\d+\]", "", finding.field).rpartition(".")[2]
        alike.setdefault((finding.severity, name, finding.message), []).append(finding)
    for first, *others in alike.values():
        message = first.message
        if others and first.severity is Severity.NOTE:
            message += f" ({len(others) + 1} times)"
        elif others:
            by_file = groupby(others, key=lambda finding: finding.file)
            places = (f"{file}:{','.join(str(one.line) for one in found)}" for file, found in by_file)
            message += f" ({len(others) + 1} times, also at {' '.join(places)})"
        yield replace(first, message=message)


@dataclass
class Report:
    """What an import has to say besides its manifests."""

    remarks: list[Finding] = field(default_factory=list)

    def note(self, where: Field, message: str) -> None:
        """Say what was assumed, or what has no counterpart because none is needed."""
        where.settle()
        self.caveat(where, message, Severity.NOTE)

    def loss(self, where: Field, message: str) -> None:
        """Name something that the converted SLO lacks."""
        where.settle()
        self.caveat(where, message, Severity.LOSS)

    def caveat(self, where: Field, message: str, severity: Severity = Severity.NOTE) -> None:
        """Remark on a whole section, whose unknown fields are still to be named."""
        self.remarks.append(where.finding(message, severity))

    def refusal(self, finding: Finding) -> None:
        self.remarks.append(replace(finding, severity=Severity.REFUSAL))

    @contextmanager
    def attempt(self, scope: Field) -> Iterator[None]:
        """Let a refusal end the work on this part of a document, and no other."""
        try:
            yield
        except Refusal as refusal:
            self.refusal(refusal.where.finding(str(refusal)))
            scope.settle()


@dataclass(frozen=True)
class Options:
    window: str = "30d"
    keep_alert_labels: bool = False
    shadow: bool = False
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    """For slo-generator's placeholders."""


@dataclass(frozen=True)
class DraftIndicator:
    """An indicator: its kind, and its fields by their wire names."""

    kind: str
    fields: Mapping[str, object]
    group_by: tuple[str, ...] = ()
    has_gaps: bool = False
    """The total is empty at times by design."""
    forgives_idle_time: bool = False
    """The old queries took a time without events for an outage, and this indicator does not."""
    original: OriginalQueries | None = None


@dataclass(frozen=True)
class DraftWindow:
    """A burn condition. Its times are in seconds."""

    long: float
    short: float
    rate: Decimal
    wait: float = 0

    def to_wire(self) -> dict[str, object]:
        rate = float(f"{self.rate:.6g}")
        ranges = {"long": format_duration(self.long), "short": format_duration(self.short)}
        return {**ranges, "burnRate": int(rate) if rate.is_integer() else rate}


@dataclass(frozen=True)
class DraftAlert:
    enabled: bool = True
    labels: Mapping[str, str] = field(default_factory=dict)
    annotations: Mapping[str, str] = field(default_factory=dict)
    windows: tuple[DraftWindow, ...] = ()


@dataclass(frozen=True)
class Alerts:
    name: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    annotations: Mapping[str, str] = field(default_factory=dict)
    page: DraftAlert = DraftAlert()
    ticket: DraftAlert = DraftAlert()
    absent: DraftAlert = DraftAlert()

    def with_texts(self, change: Callable[[str], str]) -> Alerts:
        """Change the value of every label and annotation."""

        def changed(section: _Section) -> _Section:
            labels, annotations = (
                {k: change(v) for k, v in one.items()} for one in (section.labels, section.annotations)
            )
            return replace(section, labels=labels, annotations=annotations)

        return replace(changed(self), page=changed(self.page), ticket=changed(self.ticket), absent=changed(self.absent))

    def to_wire(self, shadow: bool) -> dict[str, object]:
        # Whoever turned both burn alerts off does not want ours for a violation either.
        enabled = not shadow and (self.page.enabled or self.ticket.enabled)
        wire: dict[str, object] = {"enabled": None if enabled else False, "name": self.name}
        wire |= {"labels": self.labels, "annotations": self.annotations}
        for name, alert in (("page", self.page), ("ticket", self.ticket), ("absent", self.absent)):
            # In shadow, an alert that was off says so itself, and so stays off when the rest are turned on.
            follows = alert.enabled if shadow else alert.enabled == enabled
            wait = min((window.wait for window in alert.windows), default=0)
            own = {
                "enabled": None if follows else alert.enabled,
                "windows": [window.to_wire() for window in alert.windows],
                "for": format_duration(wait) if wait else None,
            }
            wire[name] = _filled(own | {"labels": alert.labels, "annotations": alert.annotations})
        return _filled(wire)


@dataclass(frozen=True)
class Identity:
    name: str
    namespace: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    annotations: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Draft:
    origin: Field
    identity: Identity
    percent: Decimal
    window: str
    measure: DraftIndicator
    alerts: Alerts
    description: str = ""
    service: str = ""
    time_zone: str = ""
    datasource: str = ""

    def to_wire(self, shadow: bool) -> dict[str, Any]:
        # A target of up to 1 would be read as a ratio.
        target = self.percent if self.percent > 1 else self.percent / 100
        absent = replace(self.alerts.absent, enabled=False) if self.measure.has_gaps else self.alerts.absent
        spec = {
            "description": self.description.strip(),
            "service": self.service,
            "target": int(target) if target == int(target) else float(target),
            "window": self.window,
            "timeZone": self.time_zone,
            "datasource": self.datasource,
            "indicator": {self.measure.kind: dict(self.measure.fields)},
            "groupBy": list(self.measure.group_by),
            "absentAfter": LONGEST_GAP if self.measure.has_gaps else None,
            "alerting": replace(self.alerts, absent=absent).to_wire(shadow),
        }
        metadata = _filled(vars(self.identity))
        return {"apiVersion": names.API_VERSION, "kind": names.SLO.name, "metadata": metadata, "spec": _filled(spec)}


@dataclass
class Run:
    """What the importers of one run share."""

    options: Options
    report: Report = field(default_factory=Report)
    sloth_windows: Mapping[str, tuple[DraftWindow, ...]] = field(default_factory=dict)
    """By alert."""
    _taken: dict[tuple[str, str], Field] = field(default_factory=dict)

    def claim_name(self, wanted: str, namespace: str, origin: Field, meaning: tuple[DraftIndicator, Decimal]) -> str:
        """Return a valid object name that nothing else in the output has."""
        name = first = as_name(wanted)
        count = 0
        while (namespace or "default", name) in self._taken:
            count += 1
            name = as_name(f"{first}-{_digest(*meaning)}{f'-{count}' if count > 1 else ''}")
        if name != first:
            holder = self._taken[namespace or "default", first]
            place = holder.finding("")
            message = f"named {name}, because {place.file}:{place.line} already gives {first}"
            if holder.document is origin.document:
                self.report.caveat(origin, message)
            else:
                # Imported without the other document, this SLO would take that one's name and overwrite it.
                self.report.caveat(origin, f"{message}: rename one of them", Severity.LOSS)
        elif name != wanted:
            self.report.caveat(origin, f"named {name}, because Kubernetes takes no name like {show(wanted)}")
        self._taken[namespace or "default", name] = origin
        return name

    def assumed_window(self, where: Field) -> str:
        message = f"the file holds no window, so {self.options.window} is assumed: --window sets it"
        self.report.note(where, message)
        return self.options.window


def _digest(measure: DraftIndicator, percent: Decimal) -> str:
    """A suffix that comes from the SLO alone, so that it is the same whatever else is imported."""
    meaning = json.dumps([measure.kind, dict(measure.fields), measure.group_by, float(percent)], sort_keys=True)
    return hashlib.sha256(meaning.encode()).hexdigest()[:6]


def percent_in(target: Field, report: Report) -> Decimal:
    percent = target.number()
    if not 0 < percent < 100:
        raise Refusal(target, "must be a percentage below 100, such as 99.9: 100 leaves no error budget")
    if percent < 1:
        report.note(target, f"{percent} means {percent} % here, and is kept so: for {percent * 100:g} %, write that")
    return percent


def object_identity(metadata: Field, report: Report) -> Identity:
    """Read the metadata of a Kubernetes object, without what the server and deployment tools put there."""
    metadata.settle(*IGNORED_FIELDS)
    labels = {}
    for key, entry in metadata["labels"].entries().items():
        if is_tracking_label(key):
            report.note(entry, _LEFT_OUT)
        else:
            labels[key] = entry.text()
    annotations = object_annotations(metadata["annotations"], report)
    return Identity(metadata["name"].text(), metadata["namespace"].text(), labels, annotations)


def object_annotations(annotations: Field, report: Report) -> dict[str, str]:
    kept = {}
    for key, entry in annotations.entries().items():
        if _OWNERSHIP_ANNOTATION.fullmatch(key):
            report.note(entry, _LEFT_OUT)
        elif key != _LAST_APPLIED:
            kept[key] = entry.text()
    return kept


def fit_for_objects(labels: Mapping[str, str]) -> dict[str, str]:
    return {
        key: value
        for key, value in labels.items()
        if is_label_key(key) and is_label_value(value) and not is_tracking_label(key)
    }


def alert_labels(entries: Mapping[str, Field], report: Report) -> dict[str, str]:
    labels = {}
    for name, entry in entries.items():
        if name in _RESERVED_LABELS:
            report.loss(entry, f"the operator sets the label {name} itself: give this one another name")
        else:
            labels[_label_name(name, entry, report)] = entry.text()
    return labels


def alert_annotations(entries: Mapping[str, Field], report: Report) -> dict[str, str]:
    return {_label_name(name, entry, report): entry.text() for name, entry in entries.items()}


def as_label_name(name: str) -> str:
    return re.sub("[^a-zA-Z0-9_]|^(?=[0-9])", "_", name)


def _label_name(name: str, entry: Field, report: Report) -> str:
    if re.fullmatch(LABEL_NAME_PATTERN, name):
        return name
    fitted = as_label_name(name)
    report.note(entry, f"is {fitted} on alerts, where a name holds only letters, digits and _")
    return fitted


def _filled(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value not in (None, "", {}, [])}


def fitted(
    alerts: Alerts, percent: Decimal, where: Field, report: Report, severity: Severity = Severity.LOSS
) -> Alerts:
    """Fit burn conditions to what an alert can hold here, and name what does not fit.

    `severity` is that of a change: the old tool's built-in conditions are nobody's choice.
    """

    def fit(alert: DraftAlert, name: str) -> DraftAlert:
        kept: list[DraftWindow] = []
        for window in dict.fromkeys(alert.windows if alert.enabled else ()):
            condition = f"a burn rate of {window.rate:.6g} over {format_duration(window.long)}"
            if window.rate * (100 - percent) >= 100:
                report.caveat(where, f"left out {condition}: not even a total outage exceeds it at this target")
            elif not 1 <= window.short <= window.long <= _LONGEST_RANGE or window.wait > _LONGEST_WAIT:
                limits = "ranges are from 1s to 30d, the short one first, and a wait is at most 7d"
                report.caveat(where, f"left out {condition}: {limits}", severity)
            elif len(kept) == _MOST_WINDOWS:
                report.caveat(where, f"left out {condition}: the {name} alert has {_MOST_WINDOWS} already", severity)
            else:
                kept.append(window)
        if alert.enabled and alert.windows and not kept:
            report.caveat(where, f"no condition of the {name} alert is left, so the default ones apply", severity)
        if len({window.wait for window in kept}) > 1:
            message = "an alert has one `for`, so it got the shortest: its other conditions fire sooner than before"
            report.caveat(where, message, severity)
        return replace(alert, windows=tuple(kept))

    return replace(alerts, page=fit(alerts.page, "page"), ticket=fit(alerts.ticket, "ticket"))
