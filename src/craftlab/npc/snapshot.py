"""Reading the world at the end."""

import asyncio

from craftlab.body.messages import View
from craftlab.core.places import Box, Cell
from craftlab.core.waiting import TICK_SECONDS
from craftlab.npc.checks.world import BlockRule, BuiltRule, StoredRule
from craftlab.npc.events import ActorState, BlockState, ChestState, Snapshot
from craftlab.npc.piles import counted
from craftlab.npc.stage import Stage
from craftlab.server import setup


async def take_snapshot(stage: Stage) -> Snapshot:
    await asyncio.sleep(3 * TICK_SECONDS)  # the last moves reach the others every second tick
    await asyncio.gather(*(actor.bot.sync() for actor in stage.actors.values()))
    views = {name: await actor.bot.view() for name, actor in stage.actors.items()}
    lying = counted({pile.id: pile for view in views.values() for pile in view.items}.values())
    scenario, wanted = stage.scenario, dict[Cell, set[str]]()
    for cells in (*(r.wanted() for r in scenario.rules(BlockRule)), *(r.wanted() for r in scenario.rules(BuiltRule))):
        for at, block in cells.items():
            wanted.setdefault(at, set()).add(block)
    return Snapshot(
        actors={name: _state(stage, view) for name, view in views.items()},
        blocks=[
            BlockState(at=at, block=await _block(stage, stage.frame.cell(at), names)) for at, names in wanted.items()
        ],
        chests=await read_chests(stage, [rule.at for rule in scenario.rules(StoredRule)]),
        lying=lying,
    )


def worn(view: View) -> list[str]:
    return [item for place, item in view.equipment.items() if place != "hand"]


def _state(stage: Stage, view: View) -> ActorState:
    here, sees = (
        stage.frame.from_world(view.position),
        {p.name: stage.frame.from_world(p.position) for p in view.players},
    )
    return ActorState(position=here, inventory=view.inventory, sees=sees, worn=worn(view))


async def read_chests(stage: Stage, others: list[Cell]) -> list[ChestState]:
    """The scenario's own chests, and others."""
    if not (console := stage.server.console):
        return []
    chests = []
    for at in dict.fromkeys([*(chest.at for chest in stage.scenario.world.chests), *others]):
        cell = stage.frame.cell(at)
        async with setup.loaded(console, Box(cell, cell)):
            chests.append(ChestState(at=at, items=await setup.contents(console, cell)))
    return chests


async def _block(stage: Stage, cell: Cell, candidates: set[str]) -> str | None:
    for actor in stage.actors.values():
        if name := (await actor.bot.blocks([cell]))[0]:
            return name
    if not (console := stage.server.console) or not stage.server.may_set_up:
        return None
    async with setup.loaded(console, Box(cell, cell)):  # out of everyone's sight, the console can only test a guess
        matches = [name for name in sorted(candidates) if await setup.block_is(console, cell, name)]
    return matches[0] if matches else "something else"
