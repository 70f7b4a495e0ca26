"""A status that shards write together: each replaces only its own share, and sums up all."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from slo_operator.api.status import MAX_MESSAGE_LENGTH
from slo_operator.api.wire import Model
from slo_operator.times import format_time, parse_time

MAX_SHARDS = 64

Word = Annotated[str, Field(max_length=64)]
Name = Annotated[str, Field(max_length=253)]
Message = Annotated[str, Field(max_length=MAX_MESSAGE_LENGTH)]
StatusTime = Annotated[str, Field(max_length=40, json_schema_extra={"format": "date-time"})]
RENEW_AFTER = 600
DROP_AFTER = 3 * RENEW_AFTER
Truth = Literal["True", "False", "Unknown"]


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


S = TypeVar("S", bound=ShardShare)


def with_share(stored: Sequence[S] | None, own: S, now: float) -> list[S]:
    """The stored share stays while it says the same and is young, so that nothing needs to be written."""
    shares = {share.name: share for share in stored or () if now - parse_time(share.renewed) < DROP_AFTER}
    held = shares.pop(own.name, None)
    if held and now - parse_time(held.renewed) < RENEW_AFTER:
        own = held if held == own.model_copy(update={"renewed": held.renewed}) else own
    return sorted([own, *shares.values()][:MAX_SHARDS], key=lambda share: share.name)


def conditions_after(
    previous: Sequence[ObjectCondition], found: dict[str, tuple[Truth, str, str]], generation: int, now: float
) -> list[ObjectCondition]:
    """`found` has the status, the reason and the message of each type."""
    since = {(condition.type, condition.status): condition.last_transition_time for condition in previous}
    return [
        ObjectCondition(
            type=kind,
            status=status,
            reason=reason,
            message=message[:MAX_MESSAGE_LENGTH],
            last_transition_time=since.get((kind, status)) or format_time(now),
            observed_generation=generation,
        )
        for kind, (status, reason, message) in found.items()
    ]
