"""indicator.composite: other SLOs, and how their SLIs are combined."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import TypeVar

from slo_operator.api.indicator import CompositeSpec
from slo_operator.api.labels import is_name, is_namespace
from slo_operator.indicators.base import Fields, Indicator, T
from slo_operator.kube.objects import Key

N = TypeVar("N", Decimal, float)


class Combine(StrEnum):
    WEIGHTED = "Weighted"
    SERIES = "Series"
    WORST = "Worst"

    def error_ratio(self, members: Sequence[tuple[N, N]]) -> N:
        """Combine the members' error ratios, each after its share of the weight."""
        if self is Combine.WORST:
            return max(ratio for _, ratio in members)
        if self is Combine.SERIES:
            return 1 - math.prod((1 - ratio for _, ratio in members[1:]), start=1 - members[0][1])
        return sum((share * ratio for share, ratio in members[1:]), members[0][0] * members[0][1])

    def factors(self, members: Sequence[tuple[Decimal, Decimal]]) -> list[Decimal]:
        """Return what each member's errors count for, so that together they are the composite's."""
        if self is Combine.WEIGHTED:
            return [share for share, _ in members]
        ratios = [ratio for _, ratio in members]
        if not any(ratios):
            return [Decimal(1)] * len(ratios)
        if self is Combine.WORST:
            return [Decimal(place == ratios.index(max(ratios))) for place in range(len(ratios))]
        return [self.error_ratio(members) / sum(ratios)] * len(ratios)


@dataclass(frozen=True, slots=True)
class Composite(Indicator):
    weights: Mapping[Key, Decimal]
    combine: Combine = Combine.WEIGHTED

    def by_source(self, events: object, query: object, members: Callable[[Composite], T]) -> T:
        return members(self)

    @property
    def members(self) -> Mapping[Key, Decimal]:
        return self.weights

    @property
    def shares(self) -> dict[Key, Decimal]:
        """The weights, scaled to add up to 1."""
        return {key: weight / self.total_weight for key, weight in self.weights.items()}

    @property
    def total_weight(self) -> Decimal:
        return sum(self.weights.values(), Decimal(0))


def compile_composite(spec: CompositeSpec, fields: Fields) -> Composite:
    weights: dict[Key, Decimal] = {}
    for index, member in enumerate(spec.objectives):
        own, key = fields.under("objectives", index), Key(member.namespace or fields.namespace, member.name)
        if not is_name(member.name):
            own.refuse("name", "is no name of an SLO: write the name alone, and its namespace beside it")
        elif member.namespace and not is_namespace(member.namespace):
            own.refuse("namespace", "is no name of a namespace: write one such as payments")
        elif key in weights:
            own.refuse("name", f"{member.name} is listed twice: raise its weight instead")
        if member.weight != 1 and Combine(spec.combine) is not Combine.WEIGHTED:
            own.refuse("weight", f"has no meaning with combine: {spec.combine}. Remove it")
        weights[key] = Decimal(repr(member.weight))
    return Composite(weights, Combine(spec.combine))
