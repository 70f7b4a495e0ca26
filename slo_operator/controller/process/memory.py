"""Fits the allocator and the garbage collector to a large heap that hardly changes."""

from __future__ import annotations

import asyncio
import ctypes
import gc
from contextlib import suppress

_M_ARENA_MAX = -8
COLLECT_YOUNG_EVERY, COLLECT_ALL_EVERY = 5, 3600


def tune_memory() -> None:
    # Each SLO's figures live for an interval, so by default they all reach the oldest generation, and set off
    # collections of the whole heap. So does parsing an answer of raw samples.
    gc.set_threshold(10_000, 10, COLLECT_ALL_EVERY // COLLECT_YOUNG_EVERY)
    # By default glibc may give each query thread an arena, whose free memory no other thread can use.
    with suppress(AttributeError, OSError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


async def collect_young_objects() -> None:
    """The collector waits for growth. New figures only replace old ones, so it would get to all of them at once."""
    while True:
        await asyncio.sleep(COLLECT_YOUNG_EVERY)
        gc.collect(1)


def return_free_memory() -> None:
    with suppress(AttributeError, OSError):
        ctypes.CDLL(None).malloc_trim(0)
