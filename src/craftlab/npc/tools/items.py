"""Dropping and picking up. An item is thrown forward, and after 40 ticks whoever is in reach takes it."""

import asyncio
import math

from craftlab.body.messages import Pile, View
from craftlab.body.process import BodyFault
from craftlab.core.mistakes import Written
from craftlab.core.waiting import TICK_SECONDS, eventually
from craftlab.npc.actor import Actor
from craftlab.npc.names import Count, ItemName
from craftlab.npc.results import Result, Stop, blocked, done
from craftlab.npc.tools.base import tool
from craftlab.npc.tools.moving import WALK_SECONDS, walk_result

PICKUP_SECONDS = 4
"""Twice the time for which a thrown item cannot be taken."""
_MAX_PILES = 36


class DropItem(Written):
    item: ItemName
    count: Count = 1


@tool("dropped", "missing_item", item=lambda seen: seen.inventory)
async def drop_item(actor: Actor, args: DropItem) -> Result:
    """Throw items on the ground ahead of you."""
    view = await actor.bot.view()
    require_held(view, args.item, args.count)
    await actor.bot.look(view.yaw, 0)  # thrown level, it lands beyond the thrower's own reach
    await throw(actor, args.item, args.count)
    return done("dropped", f"Dropped {args.count} {args.item}.", item=args.item, count=args.count)


class PickUp(Written):
    item: ItemName
    count: Count | None = None
    """The least to collect; by default the nearest pile. A pile is always taken whole."""


@tool(
    "picked_up",
    "missing_item inventory_full no_path stuck timed_out not_taken",
    fine_print=("count",),
    walks=True,
    yields=True,
    item=lambda seen: [pile.item for pile in seen.items],
)
async def pick_up(actor: Actor, args: PickUp) -> Result:
    """Walk to items that lie on the ground and collect them."""
    actor.stage.market.scavenging.add(actor.name)
    try:
        await actor.bot.ask("keep_clear", key=None, zone=None)
        return await _pick_up(actor, args)
    finally:
        actor.stage.market.scavenging.discard(actor.name)


async def _pick_up(actor: Actor, args: PickUp) -> Result:
    held = (await actor.bot.view()).inventory.get(args.item, 0)
    gained, obstacle = 0, None
    for tries in range(_MAX_PILES):
        if tries:  # a pile that is taken vanishes up to a tick before the inventory shows it
            await asyncio.sleep(2 * TICK_SECONDS)
        view = await actor.bot.view()
        gained = view.inventory.get(args.item, 0) - held
        piles = [pile for pile in view.items if pile.item == args.item]
        if gained >= (args.count or 1) or obstacle or not piles:
            break
        obstacle = await collect(actor, view, min(piles, key=lambda pile: math.dist(pile.position, view.position)))
    if gained >= (args.count or 1):
        return done("picked_up", f"Picked up {gained} {args.item}.", item=args.item, count=gained)
    so_far = f" Picked up {gained} of {args.count}." if gained else ""
    code, why = (obstacle.code, obstacle.message) if obstacle else ("missing_item", f"No {args.item} lies in sight.")
    return blocked(code, why + so_far, item=args.item, count=gained)


async def collect(actor: Actor, view: View, pile: Pile) -> Result | None:
    """Returns what stood in the way, if anything."""
    held = view.inventory.get(pile.item, 0)
    if not has_room(actor, view, pile.item, 1):
        return blocked("inventory_full", f"You have no room for {pile.item}.")

    async def taken() -> bool:
        return (await actor.bot.view()).inventory.get(pile.item, 0) > held

    for _ in range(PICKUP_SECONDS * 2):  # a pile in flight is seen where it was thrown, so keep up with it
        walk = await actor.bot.walk(pile.id, within=1, seconds=WALK_SECONDS)
        if await eventually(taken, 0.5) or walk.code == "lost":
            return None
        flying = (await actor.bot.view()).items != view.items
        if walk.code != "arrived" and not flying:
            return walk_result(walk, f"the {pile.item}")
        view = await actor.bot.view()
    return blocked("not_taken", f"You stood at the {pile.item}, and could not take it.")


async def throw(actor: Actor, item: str, count: int) -> list[Pile]:
    require_held(await actor.bot.view(), item, count)
    piles = await actor.bot.toss(item, count)
    if (shown := sum(pile.count for pile in piles)) < count:
        raise BodyFault("not_confirmed", f"The server showed {shown} of the {count} {item} that were thrown.")
    return piles


def require_held(view: View, item: str, count: int) -> None:
    if (held := view.inventory.get(item, 0)) < count:
        raise Stop(blocked("missing_item", f"You hold {held} {item}, not {count}.", item=item, held=held))


def has_room(actor: Actor, view: View, item: str, count: int) -> bool:
    stack = actor.stage.catalog.stack_sizes[item]
    return view.free_slots * stack + -view.inventory.get(item, 0) % stack >= count
