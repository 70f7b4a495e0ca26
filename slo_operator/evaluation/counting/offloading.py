"""Keeps the arithmetic on large answers off the event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Handing work to a thread costs more than so little of it.
SMALL = 100


async def computed(size: int, compute: Callable[[], T]) -> T:
    """`size` is the number of series, or of series in each span."""
    return compute() if size <= SMALL else await asyncio.to_thread(compute)
