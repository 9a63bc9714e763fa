"""Putting a scenario's blocks, chests and mobs into the world."""

import asyncio

from craftlab.core.errors import InputError, SystemFault
from craftlab.core.places import Box, Cell
from craftlab.core.waiting import TICK_SECONDS
from craftlab.npc.checks.world import BlockRule, BuiltRule, StoredRule
from craftlab.npc.geometry import cell_of
from craftlab.npc.stage import Stage
from craftlab.npc.world import Blocks
from craftlab.server import gamerules, setup
from craftlab.server.console import Console
from craftlab.server.folder import FLAT_LAYERS, FLOOR_Y

_CLEAR_MARGIN = 8
_SAFE_FALL = 3


async def build(stage: Stage, console: Console) -> None:
    """Only the scenario's own boxes are touched, except in a kept world of ours, where its area is cleared first."""
    world = stage.scenario.world
    if stage.server.folder and not stage.server.child:
        await _reset(console, _area(stage), {"item", *(mob.mob for mob in world.mobs)})
    if stage.server.folder:
        await gamerules.set_conditions(console, world.difficulty, world.time)
    else:
        boxes = [box for blocks in world.blocks for box, _ in _fills(stage, blocks)]
        boxes += [stage.frame.box(Box(chest.at, chest.at)) for chest in world.chests]
        await setup.require_nothing_stored(console, boxes, stage.scenario.name)
        if world.terrain != "hills":  # where actors are put on the surface
            await _require_ground(stage, console, boxes)
    for blocks in world.blocks:
        for box, state in _fills(stage, blocks):
            async with setup.loaded(console, box):
                await setup.fill(console, box, blocks.block, state)
    for chest in world.chests:
        await _stock(stage, console, stage.frame.cell(chest.at), chest.items)


async def _require_ground(stage: Stage, console: Console, built: list[Box]) -> None:
    floor = stage.frame.origin[1]
    for name in stage.actors:
        x, y, z = cell_of(stage.frame.to_world(stage.scenario.start_of(name)))
        below = Box((x, min(y, floor) - _SAFE_FALL - 1, z), (x, y - 1, z))
        async with setup.loaded(console, below):
            for cell in sorted(below.cells(), reverse=True):
                if any(cell in box for box in built) or not await setup.block_is(console, cell, "air"):
                    break
            else:
                raise InputError(
                    f"{name} would start in the air, at {[x, y, z]}. Nothing was changed. "
                    "The origin's Y is that of the feet: the block above the ground."
                )


async def summon_mobs(stage: Stage, console: Console) -> None:
    for mob in stage.scenario.world.mobs:
        cell = cell_of(at := stage.frame.to_world(mob.at))
        async with setup.loaded(console, Box(cell, cell)):
            await setup.block_is(console, cell, "air")  # which waits for the chunk
            try:
                await setup.summon(console, mob.mob, at)
            except SystemFault as fault:
                raise InputError(f"The server cannot summon a {mob.mob}. {fault}") from None
    if stage.scenario.world.mobs:  # until the actors have been shown them, at the end of a tick
        await asyncio.sleep(2 * TICK_SECONDS)
        await asyncio.gather(*(actor.bot.sync() for actor in stage.actors.values()))


def _fills(stage: Stage, blocks: Blocks) -> list[tuple[Box, dict[str, str]]]:
    """Boxes of the world, each with its state. A door gets both its halves."""
    box, state = stage.frame.box(blocks.box), {key: str(value) for key, value in blocks.state.items()}
    if not blocks.block.endswith("_door") or "half" in state:
        return [(box, state)]
    (x, y, z), (far_x, _, far_z) = box.low, box.high
    return [
        (Box((x, y + rise, z), (far_x, y + rise, far_z)), state | {"half": half})
        for rise, half in enumerate(("lower", "upper"))
    ]


async def _stock(stage: Stage, console: Console, cell: Cell, items: dict[str, int]) -> None:
    sizes = stage.catalog.stack_sizes
    stacks = [
        (item, min(sizes[item], count - n)) for item, count in items.items() for n in range(0, count, sizes[item])
    ]
    async with setup.loaded(console, Box(cell, cell)):
        await setup.fill(console, Box(cell, cell), "chest")
        for slot, (item, count) in enumerate(stacks):
            await setup.stock(console, cell, slot, item, count)


async def _reset(console: Console, area: Box, entities: set[str]) -> None:
    """Make an area flat world again."""
    (x0, _, z0), (x1, top, z1) = area.low, area.high
    async with setup.loaded(console, area):
        for low, high, block in (*FLAT_LAYERS, (FLOOR_Y, max(top, FLOOR_Y), "air")):
            await setup.fill(console, Box((x0, low, z0), (x1, high, z1)), block)
        for kind in sorted(entities, key=lambda kind: kind == "item"):  # a mob that is killed leaves items
            await setup.remove_entities(console, Box((x0, FLAT_LAYERS[0][0], z0), area.high), kind)


def _area(stage: Stage) -> Box:
    """It takes in what the checks read, or else the last run's building would pass this one's."""
    scenario, frame = stage.scenario, stage.frame
    points = [*map(scenario.start_of, stage.actors), *(mob.at for mob in scenario.world.mobs)]
    points += [*(chest.at for chest in scenario.world.chests), *(place.box.low for place in scenario.places.values())]
    points += [cell for rule in scenario.rules(BuiltRule) for cell in rule.wanted()]
    points += [*(rule.at for rule in scenario.rules(BlockRule)), *(rule.at for rule in scenario.rules(StoredRule))]
    corners = [frame.cell(corner) for blocks in scenario.world.blocks for corner in (blocks.box.low, blocks.box.high)]
    around, floor = Box.around([*(cell_of(frame.to_world(point)) for point in points), *corners]), frame.origin[1]
    return Box(
        (around.low[0] - _CLEAR_MARGIN, floor, around.low[2] - _CLEAR_MARGIN),
        (around.high[0] + _CLEAR_MARGIN, min(max(around.high[1], floor) + 4, 319), around.high[2] + _CLEAR_MARGIN),
    )
