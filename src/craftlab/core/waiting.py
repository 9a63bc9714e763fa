"""Waiting for something that a server does in its own time."""

import asyncio
import time
from collections.abc import Awaitable, Callable

TICK_SECONDS = 0.05

Condition = Callable[[], Awaitable[object]]


async def eventually(condition: Condition, seconds: float, clock: Callable[[], float] = time.monotonic) -> bool:
    """Look once a tick."""
    deadline = clock() + seconds
    while not await condition():
        if clock() >= deadline:
            return False
        await asyncio.sleep(TICK_SECONDS)
    return True
