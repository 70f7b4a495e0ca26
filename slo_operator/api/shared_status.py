"""Parts of a status that several shards of the operator may write together."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from slo_operator.api.status import MAX_MESSAGE_LENGTH
from slo_operator.api.wire import Model

MAX_SHARDS = 64

Word = Annotated[str, Field(max_length=64)]
Name = Annotated[str, Field(max_length=253)]
Message = Annotated[str, Field(max_length=MAX_MESSAGE_LENGTH)]
StatusTime = Annotated[str, Field(max_length=40, json_schema_extra={"format": "date-time"})]


class ObjectCondition(Model):
    """One aspect of the object's state."""

    type: Word
    """Which aspect."""
    status: Literal["True", "False", "Unknown"]
    """Whether the condition holds."""
    reason: Word
    """Why, as one word for programs."""
    message: Message = ""
    """Why, for people."""
    last_transition_time: StatusTime
    """When the status last changed."""
    observed_generation: int | None = None
    """The generation that this condition is about."""


class ShardShare(Model):
    name: Name
    """The shard, named as its Lease is."""
    observed_generation: int
    """The generation that this share is about."""
    renewed: StatusTime
    """When the shard last wrote it. It is dropped after 30 minutes without a renewal."""
