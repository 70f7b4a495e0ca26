"""Fits the allocator and the garbage collector to a large heap that hardly changes."""

import asyncio
import ctypes
import gc
import math
import sys
from contextlib import suppress

_M_ARENA_MAX = -8
COLLECT_YOUNG_EVERY, WEIGH_HEAP_EVERY = 5, 3600
TOLERATED_GROWTH = 1.1
_NEVER = 2**31 - 1


def tune_memory() -> None:
    # Each SLO's figures live for an interval, so by default they all reach the oldest generation, and set off
    # collections of the whole heap. So does parsing an answer of raw samples.
    gc.set_threshold(10_000, 10, 720)
    # By default glibc may give each query thread an arena, whose free memory no other thread can use.
    with suppress(AttributeError, OSError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


async def collect_garbage() -> None:
    """The collector waits for growth. New figures only replace old ones, so it would get to all of them at once.

    A full collection holds the event loop for as long as the heap is large, so it is left until the heap has grown.
    """
    gc.set_threshold(*gc.get_threshold()[:2], _NEVER)
    settled = math.inf
    while True:
        for _ in range(round(WEIGH_HEAP_EVERY / COLLECT_YOUNG_EVERY)):
            await asyncio.sleep(COLLECT_YOUNG_EVERY)
            gc.collect(1)
        if sys.getallocatedblocks() > TOLERATED_GROWTH * settled:
            gc.collect()
            settled = math.inf
        settled = min(settled, sys.getallocatedblocks())


def return_free_memory() -> None:
    with suppress(AttributeError, OSError):
        ctypes.CDLL(None).malloc_trim(0)
