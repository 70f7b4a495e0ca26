"""spec.alerting: which alerts an SLO raises, and what they carry."""

from typing import Annotated

from pydantic import Field, field_validator

from slo_operator.api.fields import LabelKey, duration_between
from slo_operator.api.wire import SpecModel

AlertLabels = Annotated[dict[LabelKey, Annotated[str, Field(max_length=1024)]], Field(max_length=32)]
AlertAnnotations = Annotated[dict[LabelKey, Annotated[str, Field(max_length=4096)]], Field(max_length=32)]


class AlertSpec(SpecModel):
    """Settings of one alert. They win over the shared ones."""

    enabled: bool | None = None
    """Whether this alert is raised. Follows alerting.enabled when not set."""
    labels: AlertLabels | None = None
    """Labels of this alert."""
    annotations: AlertAnnotations | None = None
    """Annotations of this alert. Prometheus templates pass through."""


class BurnWindowSpec(SpecModel):
    """The alert fires while the burn rate is over burnRate for both ranges."""

    long: Annotated[str, Field(max_length=32), duration_between("1s", "30d")]
    """The range that decides whether the burn matters."""
    short: Annotated[str, Field(max_length=32), duration_between("1s", "30d")]
    """The range that ends the alert soon after the burn. No longer than long."""
    burn_rate: Annotated[float, Field(gt=0, le=1_000_000)]
    """The threshold. 1 spends the budget in exactly one window."""


class BurnAlertSpec(AlertSpec):
    """Settings of one burn alert. They win over the shared ones."""

    windows: Annotated[list[BurnWindowSpec], Field(min_length=1, max_length=4)] | None = None
    """In place of the default ones. They are used as written, whatever the SLO's window and target."""
    pending_for: Annotated[
        Annotated[str, Field(max_length=32), duration_between("0s", "7d")] | None, Field(alias="for")
    ] = None
    """How long the condition must hold before the alert fires."""
    min_bad_events: Annotated[int, Field(ge=0, le=1_000_000_000_000)] | None = None
    """The alert needs at least this many bad events in its long range."""


class AlertingSpec(SpecModel):
    """The SLO's alerts. All are on by default."""

    enabled: bool = True
    """Whether alerts are raised."""
    name: Annotated[str, Field(min_length=1, max_length=253)] | None = None
    """The name of both burn alerts, in place of SLOErrorBudgetBurn and SLOErrorBudgetSlowBurn."""
    min_events: Annotated[int, Field(ge=0, le=1_000_000_000_000)] | None = None
    """A burn alert needs at least this many events in its long range."""
    labels: AlertLabels | None = None
    """Labels of every alert, for routing."""
    annotations: AlertAnnotations | None = None
    """Annotations of every alert. Prometheus templates pass through."""
    page: BurnAlertSpec | None = None
    """The alert for a fast burn."""
    ticket: BurnAlertSpec | None = None
    """The alert for a slow burn."""
    absent: AlertSpec | None = None
    """The alert for series that have stopped."""
    no_traffic: AlertSpec | None = None
    """The alert for events that have stopped while their series go on."""
    violated: AlertSpec | None = None
    """The alert for an open violation."""

    @field_validator("page", "ticket", mode="before")
    @classmethod
    def _takes_plain_settings(cls, given: object) -> object:
        return given.to_wire() if type(given) is AlertSpec else given
