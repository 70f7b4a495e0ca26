"""Keeps the arithmetic on large answers off the event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Handing work to a thread costs more than so little of it.
SMALL = 100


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
