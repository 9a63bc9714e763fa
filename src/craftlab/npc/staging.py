"""Bringing the actors into the world, and reading the world at the end."""

import asyncio
import math

from craftlab.core.errors import InputError, SystemFault
from craftlab.core.waiting import TICK_SECONDS, eventually
from craftlab.npc.actor import Actor
from craftlab.npc.checks import BlockRule
from craftlab.npc.events import ActorState, BlockState, Snapshot
from craftlab.npc.geometry import Cell, Frame, flat_distance
from craftlab.npc.scenario import Scenario
from craftlab.npc.stage import Stage
from craftlab.server import setup
from craftlab.server.console import Console
from craftlab.server.folder import FLAT_LAYERS, FLOOR_Y
from craftlab.server.running import Server
from craftlab.server.setup import Box

_CONFIRM_SECONDS = 20
_CLEAR_MARGIN = 8
_IN_SIGHT = 32
"""Any server shows players this near to each other."""


def require_setup_rights(scenario: Scenario, server: Server) -> None:
    if (needs := scenario.setup_needs()) and not server.may_set_up:
        remedy = (
            "Add --allow-setup to let craftlab place them."
            if server.console
            else "That takes RCON, which a world opened to LAN does not have. On a dedicated server, enable RCON, set "
            "CRAFTLAB_RCON_PASSWORD and add --allow-setup."
        )
        raise InputError(f"{scenario.name} cannot run on {server.address}: it needs {', '.join(needs[:4])}. {remedy}")
    if server.may_set_up and not server.folder and not scenario.origin:
        raise InputError(
            f"Say where on {server.address} the scenario may be set up: add --origin X,Y,Z, or `origin` in the file."
        )


async def raise_curtain(stage: Stage) -> None:
    """Returns when every actor's own connection shows its place, its items and its neighbours."""
    server = stage.server
    console = server.console if server.may_set_up else None
    if console:
        await _build(stage, console)
    await server.admit(stage.scenario.people)
    for actor in stage.actors.values():  # one at a time: a crowd of joins starves keep-alives
        await actor.bot.join(server.address, server.status.protocol)
        if console:
            await _place(actor, console)
    if not console and not stage.scenario.origin:
        name, first = next(iter(stage.actors.items()))
        pairs = zip((await first.bot.view()).position, stage.scenario.start_of(name), strict=True)
        x, y, z = (math.floor(world + 1e-6) - round(offset) for world, offset in pairs)
        stage.frame = Frame((x, y, z))
    if not await eventually(lambda: _all_see_each_other(stage), _CONFIRM_SECONDS):
        raise SystemFault(f"The server does not show the actors to each other after {_CONFIRM_SECONDS} s.")


async def _build(stage: Stage, console: Console) -> None:
    """Only the scenario's own boxes are touched, except in a kept world of ours, where its area is cleared first."""
    scenario, frame = stage.scenario, stage.frame
    boxes = [(Box(frame.cell(b.box.low), frame.cell(b.box.high)), b.block) for b in scenario.world.blocks]
    if stage.server.folder and not stage.server.child:
        await _reset(console, _area(stage, [box for box, _ in boxes]))
    for box, block in boxes:
        async with setup.loaded(console, box):
            await setup.fill(console, box, block)


async def _reset(console: Console, area: Box) -> None:
    """Make an area flat world again."""
    (x0, _, z0), (x1, top, z1) = area.low, area.high
    async with setup.loaded(console, area):
        for low, high, block in (*FLAT_LAYERS, (FLOOR_Y, max(top, FLOOR_Y), "air")):
            await setup.fill(console, Box((x0, low, z0), (x1, high, z1)), block)
        await setup.remove_items(console, Box((x0, FLAT_LAYERS[0][0], z0), area.high))


def _area(stage: Stage, boxes: list[Box]) -> Box:
    starts = [stage.frame.to_world(stage.scenario.start_of(name)) for name in stage.actors]
    cells = [(math.floor(x), math.floor(y), math.floor(z)) for x, y, z in starts]
    around = Box.around([*cells, *(corner for box in boxes for corner in (box.low, box.high))])
    floor = stage.frame.origin[1]
    return Box(
        (around.low[0] - _CLEAR_MARGIN, floor, around.low[2] - _CLEAR_MARGIN),
        (around.high[0] + _CLEAR_MARGIN, min(max(around.high[1], floor) + 4, 319), around.high[2] + _CLEAR_MARGIN),
    )


async def _place(actor: Actor, console: Console) -> None:
    stage, player = actor.stage, actor.bot.username
    start = stage.frame.to_world(stage.scenario.start_of(actor.name))
    wanted = stage.scenario.actors[actor.name].inventory
    await setup.teleport(console, player, start)
    if stage.server.folder:
        await setup.clear_inventory(console, player)
        held = {}
    else:  # on someone's own server, what a player holds is never destroyed
        await asyncio.sleep(4 * TICK_SECONDS)
        held = (await actor.bot.view()).inventory
    for item, count in wanted.items():
        if count > held.get(item, 0):
            await setup.give(console, player, item, count - held.get(item, 0))

    async def in_place() -> bool:
        view = await actor.bot.view()
        loaded = await actor.bot.blocks([(math.floor(start[0]), math.floor(start[1]), math.floor(start[2]))]) != [None]
        stocked = all(view.inventory.get(item, 0) >= count for item, count in wanted.items())
        return (
            loaded
            and flat_distance(view.position, start) < 0.5
            and (view.inventory == wanted if stage.server.folder else stocked)
        )

    if not await eventually(in_place, _CONFIRM_SECONDS):
        raise SystemFault(f"{actor.name} was not in place with its items {_CONFIRM_SECONDS} s after the commands.")
    if block := (await actor.bot.view()).buried_in:
        raise InputError(f"{actor.name} would start inside {block}. Change its `at`, or the origin.")


async def _all_see_each_other(stage: Stage) -> bool:
    views = {name: await actor.bot.view() for name, actor in stage.actors.items()}
    for name, view in views.items():
        for other, theirs in views.items():
            seen = view.player(other)
            if seen and math.dist(seen.position, theirs.position) > 0.1:
                return False
            if not seen and other != name and math.dist(view.position, theirs.position) < _IN_SIGHT:
                return False
    return True


async def take_snapshot(stage: Stage) -> Snapshot:
    await asyncio.sleep(3 * TICK_SECONDS)  # the last moves reach the others every second tick
    await asyncio.gather(*(actor.bot.sync() for actor in stage.actors.values()))
    frame, states = stage.frame, {}
    for name, actor in stage.actors.items():
        view = await actor.bot.view()
        sees = {player.name: frame.from_world(player.position) for player in view.players}
        states[name] = ActorState(position=frame.from_world(view.position), inventory=view.inventory, sees=sees)
    conditions = [condition for conditions in stage.scenario.checks.values() for condition in conditions]
    wanted: dict[Cell, set[str]] = {}
    for rule in (rule for condition in conditions for rule in condition.rules(BlockRule)):
        wanted.setdefault(rule.at, set()).add(rule.block)
    blocks = [BlockState(at=at, block=await _block(stage, frame.cell(at), names)) for at, names in wanted.items()]
    return Snapshot(actors=states, blocks=blocks)


async def _block(stage: Stage, cell: Cell, candidates: set[str]) -> str | None:
    for actor in stage.actors.values():
        if name := (await actor.bot.blocks([cell]))[0]:
            return name
    if not (console := stage.server.console) or not stage.server.may_set_up:
        return None
    async with setup.loaded(console, Box(cell, cell)):  # out of everyone's sight, the console can only test a guess
        matches = [name for name in sorted(candidates) if await setup.block_is(console, cell, name)]
    return matches[0] if matches else "something else"
