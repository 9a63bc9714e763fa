"""Tools that leave the world alone."""

import asyncio

from pydantic import Field

from craftlab.core.mistakes import Written
from craftlab.npc.actor import Actor
from craftlab.npc.memory import MAX_NOTE_LENGTH
from craftlab.npc.results import Result, done
from craftlab.npc.schedule import TICK_SECONDS
from craftlab.npc.tools.base import tool


class Observe(Written):
    pass


@tool("observed")
async def observe(actor: Actor, args: Observe) -> Result:
    """Look around."""
    seen = await actor.observe()
    sights = [f"{other.name} at {other.distance} blocks" for other in seen.actors[:4]]
    sights += [f"{pile.count} {pile.item} at {pile.distance} blocks" for pile in seen.items[:4]]
    return done("observed", f"You see {', '.join(sights) or 'nobody, and no items'}.")


class Wait(Written):
    ticks: int = Field(ge=1, le=12_000)
    """20 ticks are a second."""
    reason: str | None = Field(None, max_length=MAX_NOTE_LENGTH)


@tool("waited")
async def wait(actor: Actor, args: Wait) -> Result:
    """Do nothing for a while."""
    await asyncio.sleep(args.ticks * TICK_SECONDS)
    return done("waited", f"Waited {args.ticks} ticks.")


class Remember(Written):
    note: str = Field(min_length=1, max_length=MAX_NOTE_LENGTH)


@tool("remembered")
async def remember(actor: Actor, args: Remember) -> Result:
    """Keep a note for later."""
    actor.memory.note(args.note)
    return done("remembered", "Noted.")


class Finish(Written):
    summary: str | None = Field(None, max_length=MAX_NOTE_LENGTH)


@tool("finished")
async def finish(actor: Actor, args: Finish) -> Result:
    """End your part for good. It proves nothing: the checks decide."""
    return done("finished", "Finished.")
