"""Crafting tables, furnaces and chests: which actor has which in use, and tallied work in their windows."""

import asyncio
import contextlib
import math
import weakref
from collections.abc import Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from craftlab.body import windows
from craftlab.body.messages import Cell
from craftlab.body.process import BodyFault
from craftlab.body.windows import Handled, Move
from craftlab.core.waiting import eventually
from craftlab.npc.actor import Actor
from craftlab.npc.effort import CUTS
from craftlab.npc.geometry import cell_of
from craftlab.npc.results import Stop, blocked
from craftlab.npc.tools.base import require_work_area
from craftlab.npc.work import handling
from craftlab.npc.work.claims import shared
from craftlab.npc.work.ground import widened
from craftlab.npc.work.hands import where

NEAR_BLOCKS = 16
"""How far an actor goes for a table or a furnace."""
_MOST_CONSIDERED = 8
_ROOM_BLOCKS = 8


@dataclass(eq=False)
class Firing:
    """A furnace that an actor has claimed. It stays claimed until the actor's things are out of it."""

    at: Cell
    source: str
    product: str
    pending: int = 0
    """Put in, and not yet taken out as either."""
    fuel: dict[str, int] = field(default_factory=dict)
    """Put in, and not yet seen to burn."""
    tended: bool = True
    """A step is at work on it."""


@dataclass
class Holdings:
    placed: set[Cell] = field(default_factory=set)
    """Put down by the actor for a while, to be picked up again."""
    firings: list[Firing] = field(default_factory=list)
    looking_into: Cell | None = None


_HOLDINGS: weakref.WeakKeyDictionary[Actor, Holdings] = weakref.WeakKeyDictionary()


def holdings_of(actor: Actor) -> Holdings:
    return _HOLDINGS.setdefault(actor, Holdings())


def everyones(actor: Actor) -> list[Holdings]:
    return [holdings_of(each) for each in actor.stage.actors.values()]


def is_anothers(actor: Actor, cell: Cell) -> bool:
    """Whether another actor is putting that block down, or will take it away."""
    others = (holdings for holdings in everyones(actor) if holdings is not holdings_of(actor))
    return cell in shared(actor).working or any(cell in holdings.placed for holdings in others)


async def nearby(actor: Actor, block: str) -> list[Cell]:
    return await handling.nearest(actor, [block], _MOST_CONSIDERED, radius=NEAR_BLOCKS)


async def can_reach(actor: Actor, cell: Cell) -> bool:
    try:
        await handling.reach(actor, cell)
    except Stop:
        return False
    return True


async def require_spot(actor: Actor, item: str) -> None:
    """Refuse early, before the block is crafted, where no work area is near enough to put it down in."""
    here, areas = cell_of((await actor.bot.view()).position), actor.stage.work_areas
    if areas is not None and not any(here in widened(area, *[_ROOM_BLOCKS] * 3) for area in areas):
        require_work_area(actor, here, f"put down a {item}")


async def put_down(actor: Actor, item: str, note: Callable[[Cell], None]) -> Cell:
    """`note` is told where, also when the step is cut short."""

    def on_placed(cell: Cell) -> None:
        holdings_of(actor).placed.add(cell)
        note(cell)

    return await handling.place_nearby(actor, item, on_placed)


async def pick_up_again(actor: Actor, cell: Cell, item: str) -> str:
    """If the actor put that block down. Returns a sentence if it does not come back, and otherwise nothing."""
    placed = holdings_of(actor).placed
    if cell not in placed:
        return ""
    held, note = (await actor.bot.view()).inventory.get(item, 0), ""
    try:
        if await actor.bot.blocks([cell]) == [item]:
            await handling.dig(actor, cell)
        if (await actor.bot.view()).inventory.get(item, 0) <= held:
            note = f"You did not get your {item} back from {where(actor, cell)}."
    except Stop as stop:
        note = f"You left your {item} at {where(actor, cell)}. {stop.result.message}"
    except asyncio.CancelledError:
        with contextlib.suppress(BodyFault):
            if await actor.bot.blocks([cell]) != [item]:
                placed.discard(cell)
        raise
    placed.discard(cell)
    return note


async def see_it_through(actor: Actor) -> None:
    """From the last moves on, only the deadline ends the step: a script that resumed it would do the work twice."""
    actor.effort.ignore(*CUTS)
    await asyncio.sleep(0)  # a cut that is already on its way arrives before the moves


async def heard_out(work: Coroutine[Any, Any, Handled]) -> Handled:
    """Work in a window is brief, and what the server has done must be tallied. So it ends before a cancelled step."""
    task = asyncio.create_task(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.gather(task, return_exceptions=True)
        raise


async def visit(
    actor: Actor, cell: Cell, block: str, moves: Sequence[Move] = (), note: Callable[[Handled], None] | None = None
) -> Handled:
    """Actors take turns at a container. `note` is told what happened, also when the step is cancelled."""

    async def is_free() -> bool:
        return all(holdings.looking_into != cell for holdings in everyones(actor))

    async def tallied() -> Handled:
        handled = await windows.visit(actor.bot, cell, block, moves)
        if handled.change:
            actor.tally(block, made=handled.gained, used=handled.lost, at=cell)
        if note:
            note(handled)
        return handled

    await eventually(is_free, math.inf)
    holdings_of(actor).looking_into = cell
    try:
        return await heard_out(tallied())
    finally:
        holdings_of(actor).looking_into = None


def not_opened(actor: Actor, cell: Cell, block: str, handled: Handled) -> Stop:
    if handled.code == "gone":
        return Stop(blocked(f"no_{block}", f"The {block} at {where(actor, cell)} is gone."))
    causes = "a block may lie on it, or it is locked" if block == "chest" else "it may be locked"
    return Stop(blocked("cannot_open", f"The {block} at {where(actor, cell)} did not open: {causes}."))


def in_words(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {item}" for item, count in counts.items()) or "nothing"


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
