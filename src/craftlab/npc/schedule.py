"""When actors get to act, and the clock that they wait by."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable

TICK_SECONDS = 0.05

Condition = Callable[[], Awaitable[object]]


async def eventually(condition: Condition, seconds: float) -> bool:
    """Look once a tick, by the wall clock."""
    deadline = time.monotonic() + seconds
    while not await condition():
        if time.monotonic() >= deadline:
            return False
        await asyncio.sleep(TICK_SECONDS)
    return True


class Schedule:
    """Every actor acts as soon as it is ready."""

    def now(self) -> float:
        return time.monotonic()

    @contextlib.asynccontextmanager
    async def turn(self, actor: str) -> AsyncIterator[None]:
        """Held from the start of a decision to the end of its step."""
        await asyncio.sleep(0)
        yield

    async def pause(self, actor: str, until: Condition, seconds: float) -> bool:
        """Within a turn, wait for something that others must do. Returns whether it came about."""
        return await eventually(until, seconds)
