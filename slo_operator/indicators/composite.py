"""indicator.composite: other SLOs and their weights."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from slo_operator.api.indicator import CompositeSpec
from slo_operator.indicators.base import Fields, Indicator, T


@dataclass(frozen=True, slots=True)
class Composite(Indicator):
    weights: Mapping[str, Decimal]

    def by_source(self, events: object, query: object, members: Callable[[Composite], T]) -> T:
        return members(self)

    @property
    def members(self) -> Mapping[str, Decimal]:
        return self.weights

    @property
    def shares(self) -> dict[str, Decimal]:
        """The weights, scaled to add up to 1."""
        return {name: weight / self.total_weight for name, weight in self.weights.items()}

    @property
    def total_weight(self) -> Decimal:
        return sum(self.weights.values(), Decimal(0))


def compile_composite(spec: CompositeSpec, fields: Fields) -> Composite:
    weights: dict[str, Decimal] = {}
    for index, member in enumerate(spec.objectives):
        if member.name in weights:
            fields.under("objectives", index).refuse("name", f"{member.name} is listed twice: raise its weight instead")
        weights[member.name] = Decimal(repr(member.weight))
    return Composite(weights)
