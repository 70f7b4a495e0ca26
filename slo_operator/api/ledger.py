"""The ErrorBudgetLedger."""

from typing import Annotated

from pydantic import Field

from slo_operator.api import names
from slo_operator.api.wire import Metadata, Model

MAX_PAYLOAD_LENGTH = 240_000


class LedgerSpec(Model):
    """One page of an SLO's event counts. It is kept out of status because backup tools drop that."""

    format: int
    """The version of the payload's format."""
    slo: Annotated[str, Field(max_length=253)] = ""
    """The SLO's name."""
    key: Annotated[str, Field(max_length=63)] = ""
    """A hash of what is counted: indicator, grouping and datasource."""
    start: Annotated[str, Field(max_length=40)] = ""
    """Where this page's time begins."""
    end: Annotated[str, Field(max_length=40)] = ""
    """Where this page's time ends."""
    written: Annotated[str, Field(max_length=40)] = ""
    """When this page was last written."""
    payload: Annotated[str, Field(max_length=MAX_PAYLOAD_LENGTH)] = ""
    """The counts, in an opaque form."""


class ErrorBudgetLedger(Model):
    """An SLO's event counts over time. Only the operator writes it."""

    api_version: str = names.API_VERSION
    kind: str = names.LEDGER.name
    metadata: Metadata
    spec: LedgerSpec
