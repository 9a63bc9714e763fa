"""Finding and gathering blocks."""

import contextlib
import re

from craftlab.body import blocks
from craftlab.body.messages import View
from craftlab.body.process import BodyFault
from craftlab.core.mistakes import Written
from craftlab.npc.actor import Actor
from craftlab.npc.guards import has_room, where
from craftlab.npc.names import BlockKind, Count, Deadline
from craftlab.npc.observation import Observation
from craftlab.npc.results import Result, Stop, blocked, done, invalid
from craftlab.npc.tools.base import tool
from craftlab.npc.wording import in_words
from craftlab.npc.work.handling import SEARCH_BLOCKS
from craftlab.npc.work.hands import material, missing_tool
from craftlab.npc.work.materials import Harvest, blocks_called, harvest_called
from craftlab.npc.work.prospecting import Prospector
from craftlab.npc.work.quarry import Quarry

_LISTED = 5
_FIXTURE = r"\w*(door|fence_gate|chest|furnace|table|bed)|lever|barrel|smoker|anvil|bell|lava"


class Gather(Written):
    block: BlockKind
    """A block, a family such as `log`, or the item wanted, such as `raw_iron`."""
    count: Count = 1
    """Items to gain."""
    seconds: Deadline = 300


def _resources(seen: Observation) -> list[str]:
    return [near.block for near in seen.blocks if not re.fullmatch(_FIXTURE, near.block)]


def _is_for_work(actor: Actor) -> bool:
    """Then what is wanted may be buried, far off, or of a kind that no observation lists."""
    scenario = actor.stage.scenario
    return bool(scenario.work_areas) or scenario.world.terrain == "hills"


@tool(
    "gathered",
    "not_found missing_tool inventory_full no_path outside_work_area refused",
    fine_print=("seconds",),
    walks=True,
    long=True,
    applies=lambda actor, seen: (bool(_resources(seen)) or _is_for_work(actor)) and actor.stage.work_areas != [],
)
async def gather(actor: Actor, args: Gather) -> Result:
    """Dig blocks of a kind, buried or not, and collect `count` of what they drop."""
    harvest = harvest_called(args.block, actor.stage.catalog)
    if not harvest.items:
        return invalid("bad_arguments", f"Digging {args.block} gives nothing.")
    actor.effort.progress(f"Gathered 0 of {args.count}.", count=0, items={})
    view, quarry = await actor.bot.view(), Quarry(actor)
    before = view.inventory

    async def take_stock() -> dict[str, int]:
        nonlocal view
        view = await actor.bot.view()
        gains = {item: count - before.get(item, 0) for item, count in view.inventory.items()}
        items = {item: gain for item, gain in gains.items() if gain > 0}
        count = sum(items.get(item, 0) for item in harvest.items)
        summary = f"Gathered {count} of {args.count}{f' ({in_words(items)})' if items else ''}."
        if left := quarry.left(view):
            summary += f" {in_words(left)} still on the ground."
        actor.effort.progress(summary, {"count": max(args.count - count, 1)}, count=count, items=dict(items))
        return {item: gain for item, gain in items.items() if item in harvest.items}

    prospector = Prospector(quarry, args.block)
    try:
        while (lacking := args.count - sum((await take_stock()).values())) > 0:
            if sum(pile.count for pile in quarry.lying(view) if pile.item in harvest.items) >= lacking:
                await quarry.sweep()
                continue
            try:
                await prospector.dig_one(_workable(actor, view, harvest))
            except Stop:
                await quarry.sweep()
                if sum((await take_stock()).values()) < args.count:
                    raise
        await quarry.sweep()
    finally:
        with contextlib.suppress(BodyFault):
            await take_stock()

    gained, facts, left = await take_stock(), actor.effort.facts, quarry.left(view)
    besides = {item: n - before.get(item, 0) for item, n in view.inventory.items() if item not in gained}
    notes = {"Also picked up": {item: n for item, n in besides.items() if n > 0}, "Could not pick up": left}
    remarks = "".join(f" {words} {in_words(items)}." for words, items in notes.items() if items)
    return done("gathered", f"Gathered {in_words(gained)}.{remarks}", **facts)


def _workable(actor: Actor, view: View, harvest: Harvest) -> list[str]:
    """The kinds that the actor has a tool for, and room for the drop of. A tool may break on the way."""
    kinds = [material(actor, name) for name in harvest.blocks]
    if not (equipped := [kind for kind in kinds if kind.yields_to(view.inventory)]):
        raise missing_tool(max(kinds, key=lambda kind: len(kind.needs)))
    wanted = {kind.name: harvest.items.intersection(kind.drops) for kind in equipped}
    if names := [name for name, items in wanted.items() if any(has_room(actor, view, item, 1) for item in items)]:
        return names
    raise Stop(blocked("inventory_full", f"You have no room for {min(harvest.items)}."))


class FindBlocks(Written):
    block: BlockKind


@tool("found", "not_found", applies=lambda actor, seen: bool(seen.blocks) or _is_for_work(actor))
async def find_blocks(actor: Actor, args: FindBlocks) -> Result:
    """List the nearest blocks of a kind."""
    catalog = actor.stage.catalog
    names = blocks_called(args.block, catalog) or harvest_called(args.block, catalog).blocks
    found = await blocks.find(actor.bot, names, SEARCH_BLOCKS, _LISTED)
    if not (nearest := sorted(found, key=lambda block: not block.exposed)[:_LISTED]):
        return blocked("not_found", f"There is no {args.block} within {SEARCH_BLOCKS} blocks.")
    words = (f"{it.block} at {where(actor, it.at)}{'' if it.exposed else ' (buried)'}" for it in nearest)
    listed = [{"block": it.block, "at": where(actor, it.at), "exposed": it.exposed} for it in nearest]
    return done("found", f"Found {', '.join(words)}.", blocks=listed)
