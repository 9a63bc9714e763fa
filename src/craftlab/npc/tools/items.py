"""Dropping, picking up and giving. An item is thrown forward, and after 40 ticks whoever is in reach takes it."""

import collections
import math

from craftlab.body.messages import BodyEvent, Collected, Pile, Point, View
from craftlab.body.process import BodyFault
from craftlab.core.mistakes import Written
from craftlab.npc.actor import Actor
from craftlab.npc.geometry import PICKUP_REACH, distance, handoff_spots, throw_pitch, yaw_towards
from craftlab.npc.names import Count, ItemName, PersonName
from craftlab.npc.results import Result, blocked, done
from craftlab.npc.schedule import eventually
from craftlab.npc.tools.base import Stop, find_person, tool
from craftlab.npc.tools.moving import WALK_SECONDS, walk_result

PICKUP_SECONDS = 4
"""Twice the time for which a thrown item cannot be taken."""
_MAX_PILES = 36
_THROWING_DISTANCE = 1.2
_PLACING_DISTANCE = 0.4
"""With a bystander near, the item is dropped nearly straight down, where it scatters least."""
_APPROACHES = 3


class DropItem(Written):
    item: ItemName
    count: Count = 1


@tool("dropped", "missing_item")
async def drop_item(actor: Actor, args: DropItem) -> Result:
    """Throw items on the ground ahead of you."""
    view = await actor.bot.view()
    _require_held(view, args.item, args.count)
    await actor.bot.look(view.yaw, 0)  # thrown level, it lands beyond the thrower's own reach
    await _throw(actor, args.item, args.count)
    return done("dropped", f"Dropped {args.count} {args.item}.", item=args.item, count=args.count)


class PickUp(Written):
    item: ItemName
    count: Count | None = None
    """The least to collect; by default the nearest pile. A pile is always taken whole."""


@tool("picked_up", "missing_item inventory_full no_path timed_out not_taken")
async def pick_up(actor: Actor, args: PickUp) -> Result:
    """Walk to items that lie on the ground and collect them."""
    held = (await actor.bot.view()).inventory.get(args.item, 0)
    gained, obstacle = 0, None
    for _ in range(_MAX_PILES):
        view = await actor.bot.view()
        gained = view.inventory.get(args.item, 0) - held
        piles = [pile for pile in view.items if pile.item == args.item]
        if gained >= (args.count or 1) or obstacle or not piles:
            break
        obstacle = await _collect(actor, view, min(piles, key=lambda pile: math.dist(pile.position, view.position)))
    if gained >= (args.count or 1):
        return done("picked_up", f"Picked up {gained} {args.item}.", item=args.item, count=gained)
    so_far = f" Picked up {gained} of {args.count}." if gained else ""
    code, why = (obstacle.code, obstacle.message) if obstacle else ("missing_item", f"No {args.item} lies in sight.")
    return blocked(code, why + so_far, item=args.item, count=gained)


async def _collect(actor: Actor, view: View, pile: Pile) -> Result | None:
    """Returns what stood in the way, if anything."""
    held = view.inventory.get(pile.item, 0)
    if not _has_room(actor, view, pile.item, 1):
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


class GiveItem(Written):
    target: PersonName
    item: ItemName
    count: Count = 1


@tool("given", "missing_item inventory_full no_path timed_out crowded target_moving taken_by_other not_taken")
async def give_item(actor: Actor, args: GiveItem) -> Result:
    """Walk to someone and hand them items."""
    view, receiver = await actor.bot.view(), actor.stage.actors.get(args.target)
    find_person(actor, view, args.target)
    _require_held(view, args.item, args.count)
    if receiver and not _has_room(actor, await receiver.bot.view(), args.item, args.count):
        return blocked("inventory_full", f"{args.target} has no room for {args.count} {args.item}.")
    spot = await _approach(actor, args.target)
    here = (await actor.bot.view()).position
    await actor.bot.look(yaw_towards(here, spot), throw_pitch(here, spot))

    async def holds() -> int:
        return (await receiver.bot.view()).inventory.get(args.item, 0) if receiver else 0

    held = await holds()
    takers: collections.Counter[str] = collections.Counter()
    lying = {pile.id for pile in view.items if distance(pile.position, spot) > 2 * PICKUP_REACH}

    def count_takers(event: BodyEvent) -> None:
        if (
            isinstance(event, Collected)
            and (event.bot, event.item) == (actor.name, args.item)
            and event.entity not in lying
        ):
            takers[event.collector or "someone"] += event.count

    async def all_taken() -> bool:
        return takers.total() >= args.count

    async def receiver_holds_them() -> bool:
        return not receiver or await holds() - held >= args.count

    with actor.stage.body.listening(count_takers):
        await _throw(actor, args.item, args.count)
        await actor.bot.walk(spot, within=PICKUP_REACH + 0.9, seconds=2, away=True)  # or the giver takes it back
        await eventually(all_taken, PICKUP_SECONDS)
    given = min(takers[args.target], args.count)
    facts = {"item": args.item, "count": given, "taken_by": dict(takers)}
    if given == args.count and await eventually(receiver_holds_them, 1):
        return done("given", f"{args.target} now holds the {args.count} {args.item}.", **facts)
    if others := [name for name in takers if name not in (args.target, actor.name)]:
        return blocked("taken_by_other", f"{' and '.join(others)} took the {args.item} first.", **facts)
    rest = "came back to you" if takers[actor.name] else "lies on the ground"
    return blocked("not_taken", f"{args.target} took {given} of {args.count} {args.item}; the rest {rest}.", **facts)


async def _approach(actor: Actor, receiver: str) -> Point:
    """Get within a throw of a place that only the receiver reaches, and return that place."""
    for _ in range(_APPROACHES):
        walk = await actor.bot.walk(receiver, within=_THROWING_DISTANCE + 0.5, seconds=WALK_SECONDS)
        if walk.code != "arrived":
            raise Stop(walk_result(walk, receiver))
        view = await actor.bot.view()
        there = find_person(actor, view, receiver).position
        spots = handoff_spots(there, [player.position for player in view.players if player.name != receiver])
        if not spots:
            raise Stop(blocked("crowded", f"Someone stands too close to {receiver} and would take it. Nothing thrown."))
        for spot in spots[:_APPROACHES]:
            walk = await actor.bot.walk(
                spot, within=_THROWING_DISTANCE if spot == there else _PLACING_DISTANCE, seconds=5
            )
            if walk.code == "arrived":
                break
        else:
            raise Stop(walk_result(walk, receiver))
        if distance(find_person(actor, await actor.bot.view(), receiver).position, there) < 0.3:
            return spot
    raise Stop(blocked("target_moving", f"{receiver} does not stand still. Nothing thrown."))


async def _throw(actor: Actor, item: str, count: int) -> None:
    _require_held(await actor.bot.view(), item, count)
    shown = sum(pile.count for pile in await actor.bot.toss(item, count))
    if shown < count:
        raise BodyFault("not_confirmed", f"The server showed {shown} of the {count} {item} that were thrown.")


def _require_held(view: View, item: str, count: int) -> None:
    if (held := view.inventory.get(item, 0)) < count:
        raise Stop(blocked("missing_item", f"You hold {held} {item}, not {count}.", item=item, held=held))


def _has_room(actor: Actor, view: View, item: str, count: int) -> bool:
    stack = actor.stage.catalog.stack_sizes[item]
    return view.free_slots * stack + -view.inventory.get(item, 0) % stack >= count
