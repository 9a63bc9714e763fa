"""Digging and placing one block from where the actor stands. What the server shows is tallied, come what may."""

import collections
from collections.abc import Callable

from craftlab.body import blocks
from craftlab.body.messages import Pile
from craftlab.core.places import Box, Cell
from craftlab.npc.actor import Actor
from craftlab.npc.cancelling import heard_out
from craftlab.npc.guards import require_work_area, where
from craftlab.npc.piles import counted
from craftlab.npc.results import Stop, blocked
from craftlab.npc.work.ground import SIDEWAYS, UP, Ground, moved
from craftlab.npc.work.materials import UNKNOWN, Material, materials

_TALL_PLANTS = ("sunflower", "lilac", "rose_bush", "peony", "tall_grass", "large_fern", "pitcher_plant")


def material(actor: Actor, name: str) -> Material:
    return materials(actor.stage.catalog).get(name, UNKNOWN)


async def survey(actor: Actor, box: Box) -> Ground:
    region = await blocks.region(actor.bot, box.low, box.high)
    kinds = [material(actor, name) for name in region.names]
    return Ground(box, [kinds[index] for index in region.cells])


def missing_tool(block: Material) -> Stop:
    least = block.needs[0]
    return Stop(blocked("missing_tool", f"You need at least a {least} for {block.name}.", tool=least))


async def break_block(actor: Actor, cell: Cell, block: Material) -> list[Pile] | None:
    """With the best tool held. Returns the drops, or None if the block was no longer there."""
    require_work_area(actor, cell, "dig")
    view = await actor.bot.view()
    if not block.yields_to(view.inventory):
        raise missing_tool(block)
    tool, in_hand = block.best_tool(view.inventory), view.equipment.get("hand", "")
    if tool or in_hand.endswith(("_pickaxe", "_axe", "_shovel", "_hoe", "_sword")):
        await blocks.hold(actor.bot, tool)

    async def tallied() -> blocks.Dug:
        dug = await blocks.dig(actor.bot, cell, block.name)
        made = counted(dug.drops)
        if block.container:  # what spills from it is not new
            made &= collections.Counter(block.drops)
        if dug.code == "dug":
            actor.claims.dug.add(cell)
            actor.tally("dug", made=made, used={dug.broke: 1} if dug.broke else {}, at=cell)
        return dug

    dug = await heard_out(tallied(), hurrying=actor.bot)
    if dug.code == "refused":
        raise Stop(blocked("refused", f"The server did not let you dig the {block.name} at {where(actor, cell)}."))
    return dug.drops if dug.code == "dug" else None


async def put_block(
    actor: Actor,
    item: str,
    ground: Ground,
    cell: Cell,
    side: Cell,
    *,
    yaw: float | None = None,
    on_placed: Callable[[], None] = lambda: None,
) -> bool:
    """Against the neighbour on that side of the cell. Returns whether the server placed it."""
    halves = SIDEWAYS if item.endswith("_bed") else [UP] if item in _TALL_PLANTS else []  # a bed may lie any way round
    for part in (cell, *(moved(cell, half) for half in halves)):
        require_work_area(actor, part, "build")
    if not await blocks.hold(actor.bot, item):
        raise Stop(blocked("missing_item", f"You hold no {item}.", item=item, held=0))
    support, face = moved(cell, side), (-side[0], -side[1], -side[2])

    async def tallied() -> bool:
        if not material(actor, (await blocks.inspect(actor.bot, cell)).block).replaceable:
            return False
        clicked = await blocks.click(actor.bot, support, face, sneak=ground[support].usable, yaw=yaw)
        if placed := item in (clicked.across.block, clicked.across.block.replace("wall_", "")):
            actor.tally("placed", used={item: 1}, at=cell)
            on_placed()
        return placed

    return await heard_out(tallied(), hurrying=actor.bot)
