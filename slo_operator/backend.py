"""What evaluation needs of a metrics backend. Every failure is a `Problem`."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, Protocol, TypeVar

from slo_operator.problems import Problem, QueryTimedOut, QueryTooLarge, SeriesClash
from slo_operator.times import Span, round_down

T = TypeVar("T")
P = TypeVar("P")
# Handing work to a thread costs more than so little of it.
SMALL = 100


class CaselessLabels(dict[str, str]):
    """A series' labels from a backend that ignores case. They are kept in lower case, and found by a name in any."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        super().__init__((name.lower(), value.lower()) for name, value in labels.items())

    def get(self, name: str, default: Any = None, /) -> Any:
        return super().get(name.lower(), default)

    def __getitem__(self, name: str) -> str:
        return super().__getitem__(name.lower())

    def __contains__(self, name: object) -> bool:
        return super().__contains__(str(name).lower())


class Points(Sequence[tuple[float, float]]):
    """Times and values by turns in one list, since a pair for each of millions of samples costs more than counting."""

    __slots__ = ("numbers",)

    def __init__(self, numbers: list[float]) -> None:
        self.numbers = numbers

    def __len__(self) -> int:
        return len(self.numbers) // 2

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self)[index]
        return float(self.numbers[2 * index]), float(self.numbers[2 * index + 1])

    def __iter__(self) -> Iterator[tuple[float, float]]:
        numbers = map(float, self.numbers)
        return zip(numbers, numbers, strict=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


def numbers_of(points: Sequence[tuple[float, float]]) -> list[float]:
    """Times and values by turns."""
    return points.numbers if type(points) is Points else list(chain.from_iterable(points))


class Series(NamedTuple):
    labels: dict[str, str]
    points: Sequence[tuple[float, float]]
    """Times and values, oldest first."""

    @property
    def value(self) -> float:
        return self.points[-1][1]


async def computed(size: int, compute: Callable[[], T]) -> T:
    """`size` is about the number of series or groups that it walks."""
    if size <= SMALL:
        return compute()
    thread = asyncio.ensure_future(asyncio.to_thread(compute))
    try:
        return await asyncio.shield(thread)
    finally:
        # A thread cannot be cancelled, and must not go on using what the next reconcile changes.
        await asyncio.wait([thread])


class Backend(Protocol):
    """`fresh` asks for a new connection, which behind a load balancer may reach another replica.

    A `combinable` query may share a request with those of other SLOs. It is small and gives a vector, and none of it
    is a user's own text, which could reach into its neighbours.
    """

    async def instant(
        self, query: str, at: float, *, fresh: bool = False, combinable: bool = False
    ) -> list[Series]: ...

    async def ranged(
        self, query: str, first: int, last: int, step: int, *, fresh: bool = False, combinable: bool = False
    ) -> list[Series]: ...


async def at_ends(
    backend: Backend, query: str, spans: Sequence[Span], *, fresh: bool = False, combinable: bool = False
) -> list[Series]:
    """Ask at the end of each of these consecutive, equally long spans."""
    if len(spans) == 1:
        return await backend.instant(query, spans[0].end, fresh=fresh, combinable=combinable)
    return await backend.ranged(
        query, spans[0].end, spans[-1].end, spans[0].seconds, fresh=fresh, combinable=combinable
    )


def steps_in(span: Span, step: int) -> range:
    """The multiples of the step after its start. Thanos's frontend moves any other times of a range query."""
    return range(round_down(span.start, step) + step, span.end + 1, step)


async def halving(
    ask: Callable[[P], Awaitable[list[T]]], whole: P, halves: Callable[[P, Problem], Sequence[P]]
) -> list[T]:
    """Ask for the whole, or for its halves if the backend refuses so much. With no halves the refusal stands."""
    try:
        return await ask(whole)
    except (QueryTooLarge, QueryTimedOut, SeriesClash) as refusal:
        if not (parts := halves(whole, refusal)):
            raise
    return [found for part in parts for found in await halving(ask, part, halves)]


def halves_of(steps: Sequence[Any], _: Problem) -> Sequence[Any]:
    return (steps[: len(steps) // 2], steps[len(steps) // 2 :]) if len(steps) > 1 else ()


async def in_pieces(backend: Backend, query: str, times: range) -> list[Series]:
    """Ask at each of these times, in as many requests as the backend needs. A series may come once for each."""

    def ask(part: Sequence[int]) -> Awaitable[list[Series]]:
        return backend.ranged(query, part[0], part[-1], times.step)

    return await halving(ask, times, halves_of)
