"""Where rules can be written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from slo_operator.api.wire import Metadata
from slo_operator.core.alerts import RuleGroup
from slo_operator.kube.objects import Key


@dataclass(frozen=True, slots=True)
class RuleSet:
    metadata: Metadata
    uid: str
    groups: Sequence[RuleGroup]
    labels: Mapping[str, str]

    @property
    def key(self) -> Key:
        return Key(self.metadata.namespace, self.metadata.name)


class Output(Protocol):
    @property
    def advice(self) -> str:
        """What to check when the backend does not run the rules."""

    async def put(self, rules: RuleSet) -> tuple[bool, object]:
        """Return whether anything had to be written, and the version that was left.

        Raises ChildConflict, KubeError or OSError.
        """

    def version(self, slo: Key) -> object:
        """Something that changes whenever the rules do. It makes no request."""

    async def remove(self, slo: Key, uid: str) -> None: ...

    def reload_once(self) -> None:
        """Called when the backend does not run the rules."""
