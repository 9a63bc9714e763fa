"""Walking and looking."""

from typing import Self

from pydantic import Field, model_validator

from craftlab.body.messages import Point, Walk
from craftlab.core.mistakes import Written
from craftlab.core.waiting import eventually
from craftlab.npc.actor import Actor
from craftlab.npc.events import Faced
from craftlab.npc.geometry import FACING_DEGREES, distance, facing_error, flat_distance, pitch_towards, yaw_towards
from craftlab.npc.names import PersonName, PlaceName, Position
from craftlab.npc.results import Result, blocked, done, transient
from craftlab.npc.tools.base import find_person, find_place, tool
from craftlab.server.setup import locate

WALK_SECONDS = 30
_CONFIRM_SECONDS = 3
_LOOK_TRIES = 3
_SURELY_IN_SIGHT = 24


class MoveTo(Written):
    target: PersonName | None = None
    """An actor or player, followed if they move."""
    position: Position | None = None
    """[x, y, z] in the scenario's coordinates."""
    place: PlaceName | None = None
    """A place that the scenario or the actor has named."""
    within: float | None = Field(None, ge=0.3, le=64)
    """How near counts as arrived: by default 1 block for a target, 0.5 for a position."""
    seconds: float = Field(WALK_SECONDS, gt=0, le=600)
    """The deadline."""

    @model_validator(mode="after")
    def _one_goal(self) -> Self:
        if [self.target, self.position, self.place].count(None) != 2:
            raise ValueError('move_to takes one of "target", "position" and "place".')
        return self


@tool(
    "arrived",
    "no_path timed_out target_lost",
    one_of=("target", "position", "place"),
    fine_print=("within", "seconds"),
    walks=True,
    yields=True,
    target=lambda seen: [other.name for other in seen.actors if other.distance > 1],
    place=lambda seen: seen.places,
)
async def move_to(actor: Actor, args: MoveTo) -> Result:
    """Walk to someone, or to a position [x, y, z]."""
    goal: str | Point
    if args.target:
        await _seek_owner(actor, args.target, args.seconds)
        goal = label = find_person(actor, await actor.bot.view(), args.target).name
    elif args.place:
        goal, label = find_place(actor, args.place), args.place
    else:
        assert args.position
        goal, label = actor.stage.frame.to_world(args.position), "[{:g}, {:g}, {:g}]".format(*args.position)
    within = args.within or (1 if args.target else 0.5)
    walk = await actor.bot.walk(goal, within=within, seconds=args.seconds)
    if walk.code == "arrived" and not await eventually(lambda: _others_agree(actor), _CONFIRM_SECONDS):
        return transient("not_confirmed", "The server does not show the others where this walk ended.")
    return walk_result(walk, label)


async def _others_agree(actor: Actor) -> bool:
    """Whether the first other actor that sees this one sees it where it believes it is."""
    here = (await actor.bot.view()).position
    for other in actor.stage.actors.values():
        if other is not actor and other.connected and (seen := (await other.bot.view()).player(actor.name)):
            return distance(seen.position, here) < 0.5
    return True


async def _seek_owner(actor: Actor, name: str, seconds: float) -> None:
    """An owner may call from out of sight. Only the console knows where to, so head there until they are seen."""
    console, view = actor.stage.server.console, await actor.bot.view()
    unseen = actor.stage.scenario.is_owner(name) and name in view.online and not view.player(name)
    if unseen and console and (there := await locate(console, name)):
        await actor.bot.walk(there, within=_SURELY_IN_SIGHT, seconds=seconds)


def walk_result(walk: Walk, label: str) -> Result:
    before, after = (None if value is None else round(value, 2) for value in (walk.before, walk.after))
    measured = {"distance_before": before, "distance_after": after}
    if walk.code == "arrived":
        return done("arrived", f"Arrived {after} blocks from {label}.", **measured)
    if walk.code == "lost":
        return blocked("target_lost", f"Lost sight of {label}.", **measured)
    if walk.code == "no_path":
        return blocked("no_path", f"There is no way to {label}; stopped {after} blocks away.", **measured)
    return blocked("timed_out", f"Ran out of time {after} blocks from {label}.", **measured)


class LookAtActor(Written):
    target: PersonName


@tool("looked", "not_facing target_lost", target=lambda seen: [other.name for other in seen.actors if not other.faced])
async def look_at_actor(actor: Actor, args: LookAtActor) -> Result:
    """Turn to face someone."""
    actors = actor.stage.actors
    # A human's view cannot be read, so then another actor is asked, and failing that the actor itself.
    witnesses = sorted(actors.values(), key=lambda other: (other.name != args.target, other is actor))
    seen: Faced | None = None

    async def is_facing() -> bool:
        nonlocal seen
        for witness in witnesses:
            view = await witness.bot.view()
            me, them = (view if name == witness.name else view.player(name) for name in (actor.name, args.target))
            if me and them:
                error = facing_error(me.position, me.yaw, them.position)
                seen = Faced(actor=actor.name, target=args.target, witness=witness.name, error_degrees=error)
                return error <= FACING_DEGREES
        return False

    for _ in range(_LOOK_TRIES):
        view = await actor.bot.view()
        there = find_person(actor, view, args.target).position
        if flat_distance(view.position, there) < 0.05:
            return blocked("not_facing", f"You stand on the same spot as {args.target}, so there is no way to face.")
        await actor.bot.look(yaw_towards(view.position, there), pitch_towards(view.position, there))
        if facing := await eventually(is_facing, 0.6):
            break
    if seen is None:
        return blocked("target_lost", f"Lost sight of {args.target}.")
    actor.stage.log.add(seen)
    measured = {"witness": seen.witness, "error_degrees": seen.error_degrees}
    if not facing:
        return blocked("not_facing", f"{seen.witness} sees you {seen.error_degrees} degrees off.", **measured)
    return done("looked", f"Facing {args.target}.", **measured)
