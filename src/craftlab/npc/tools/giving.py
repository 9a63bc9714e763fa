"""Giving. Players cannot hand things over, so a gift is thrown to where only its receiver reaches it."""

import collections
import contextlib
from collections.abc import AsyncIterator

from craftlab.body.messages import BodyEvent, Collected, Point
from craftlab.core.mistakes import Written
from craftlab.core.waiting import eventually
from craftlab.npc.actor import Actor
from craftlab.npc.geometry import PICKUP_REACH, distance, flat_distance, handoff_spots, throw_pitch, yaw_towards
from craftlab.npc.names import Count, ItemName, PersonName
from craftlab.npc.results import Result, Stop, blocked, done
from craftlab.npc.tools.base import find_person, in_sight, tool
from craftlab.npc.tools.items import PICKUP_SECONDS, collect, has_room, require_held, throw
from craftlab.npc.tools.moving import WALK_SECONDS, walk_result

_NEAR = 2.8
"""Within a lob, which is how a gift crosses a counter or goes down a hole."""
_THROWING_DISTANCE = 1.2
_PLACING_DISTANCE = 0.4
"""With a bystander near, or onto a step, the item is dropped nearly straight down, where it scatters least."""
_MERGE_DISTANCE = 2.5
_APPROACHES = 3


class GiveItem(Written):
    target: PersonName
    item: ItemName
    count: Count = 1


@tool(
    "given",
    "missing_item inventory_full no_path timed_out target_lost crowded target_moving taken_by_other not_taken",
    walks=True,
    target=in_sight,
    item=lambda seen: seen.inventory,
)
async def give_item(actor: Actor, args: GiveItem) -> Result:
    """Walk to someone and hand them items."""
    async with _both_free(actor, args.target):
        view, receiver = await actor.bot.view(), actor.stage.actors.get(args.target)
        find_person(actor, view, args.target)
        require_held(view, args.item, args.count)
        if receiver and not has_room(actor, await receiver.bot.view(), args.item, args.count):
            return blocked("inventory_full", f"{args.target} has no room for {args.count} {args.item}.")

        async def holds() -> int:
            return (await receiver.bot.view()).inventory.get(args.item, 0) if receiver else 0

        async def receiver_holds_them() -> bool:
            return not receiver or await holds() - held >= args.count

        spot = await _aim(actor, args.target)
        held = await holds()
        takers, piles = await _throw_and_watch(actor, args, spot)
        given = min(takers[args.target], args.count)
        facts = {"item": args.item, "count": given, "taken_by": dict(takers)}
        if given == args.count and await eventually(receiver_holds_them, 1):
            return done("given", f"{args.target} now holds the {args.count} {args.item}.", **facts)
        if others := [name for name in takers if name not in (args.target, actor.name)]:
            return blocked("taken_by_other", f"{' and '.join(others)} took the {args.item} first.", **facts)
        rest = "you have the rest back" if await _fetch_back(actor, piles) else "the rest lies on the ground"
        return blocked("not_taken", f"{args.target} took {given} of {args.count} {args.item}; {rest}.", **facts)


@contextlib.asynccontextmanager
async def _both_free(actor: Actor, receiver: str) -> AsyncIterator[None]:
    """Handoffs that share a person take turns, since a giver steps away from what is thrown."""
    engaged, pair = actor.stage.handing_over, {actor.name, receiver}

    async def are_free() -> bool:
        return not engaged & pair

    if not await eventually(are_free, 2 * WALK_SECONDS):
        raise Stop(blocked("timed_out", f"{receiver} is still in another handoff."))
    engaged |= pair
    try:
        yield
    finally:
        engaged -= pair


async def _aim(actor: Actor, receiver: str) -> Point:
    """Get within a throw of a place that only the receiver reaches, face it, and return it."""
    for _ in range(_APPROACHES):
        walk = await actor.bot.walk(receiver, within=_NEAR, seconds=WALK_SECONDS)
        if walk.code != "arrived":
            raise Stop(walk_result(walk, receiver))
        view = await actor.bot.view()
        there = find_person(actor, view, receiver).position
        spots = handoff_spots(there, [player.position for player in view.players if player.name != receiver])
        if not spots:
            raise Stop(blocked("crowded", f"Someone stands too close to {receiver} and would take it. Nothing thrown."))
        rise, lob = there[1] - view.position[1], False
        within = _THROWING_DISTANCE if spots[0] == there and rise < 0.9 else _PLACING_DISTANCE
        for spot in spots[:_APPROACHES] if rise > -1.5 else ():  # nobody climbs out of a deeper hole
            if (walk := await actor.bot.walk(spot, within=within, seconds=10)).code == "arrived":
                break
        else:
            spot, lob = spots[0], True
        view = await actor.bot.view()
        if flat_distance(view.position, spot) > _NEAR + 0.5:
            raise Stop(blocked("no_path", f"There is no way to within a throw of {receiver}. Nothing thrown."))
        if distance(find_person(actor, view, receiver).position, there) < 0.3:
            await actor.bot.look(yaw_towards(view.position, spot), throw_pitch(view.position, spot, lob=lob))
            return spot
    raise Stop(blocked("target_moving", f"{receiver} does not stand still. Nothing thrown."))


async def _throw_and_watch(actor: Actor, args: GiveItem, spot: Point) -> tuple[collections.Counter[str], set[int]]:
    """Who took how many from the piles that were thrown, as the server told the giver; and those piles."""
    pickups: list[Collected] = []

    def note(event: BodyEvent) -> None:
        if isinstance(event, Collected) and event.bot == actor.name:
            pickups.append(event)

    async def all_taken() -> bool:
        lying = [pile for pile in (await actor.bot.view()).items if pile.item == args.item]
        if merged := piles - {pile.id for pile in lying} - {pickup.entity for pickup in pickups}:
            piles.difference_update(merged)
            piles.update(pile.id for pile in lying if distance(pile.position, spot) < _MERGE_DISTANCE)
        return sum(pickup.count for pickup in pickups if pickup.entity in piles) >= args.count

    with actor.stage.body.listening(note):
        piles = {pile.id for pile in await throw(actor, args.item, args.count)}
        await actor.bot.walk(spot, within=PICKUP_REACH + 0.9, seconds=1.5, away=True)  # or the giver takes it back
        await eventually(all_taken, PICKUP_SECONDS)
    takers: collections.Counter[str] = collections.Counter()
    for pickup in pickups:
        if pickup.entity in piles:
            takers[pickup.collector or "someone"] += pickup.count
    return takers, piles


async def _fetch_back(actor: Actor, piles: set[int]) -> bool:
    """Whether nothing is left lying."""
    for number in piles:
        view = await actor.bot.view()
        for pile in view.items:
            if pile.id == number and pile.position[1] > view.position[1] - 1.5:
                await collect(actor, view, pile)
    return not any(pile.id in piles for pile in (await actor.bot.view()).items)
