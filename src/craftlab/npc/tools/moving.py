"""Walking and looking."""

from typing import Self

from pydantic import Field, model_validator

from craftlab.body.messages import Point, Walk
from craftlab.core.mistakes import Written
from craftlab.npc.actor import Actor
from craftlab.npc.events import Faced
from craftlab.npc.geometry import facing_error, flat_distance, pitch_towards, yaw_towards
from craftlab.npc.names import PersonName, Position
from craftlab.npc.results import Result, blocked, done
from craftlab.npc.schedule import eventually
from craftlab.npc.tools.base import find_person, tool

WALK_SECONDS = 30
FACING_DEGREES = 10
_LOOK_TRIES = 3


class MoveTo(Written):
    target: PersonName | None = None
    """An actor or player, followed if they move."""
    position: Position | None = None
    """[x, y, z] in the scenario's coordinates."""
    within: float | None = Field(None, ge=0.3, le=64)
    """How near counts as arrived: by default 1 block for a target, 0.5 for a position."""
    seconds: float = Field(WALK_SECONDS, gt=0, le=600)
    """The deadline."""

    @model_validator(mode="after")
    def _one_goal(self) -> Self:
        if (self.target is None) == (self.position is None):
            raise ValueError('move_to takes either "target" or "position".')
        return self


@tool("arrived", "no_path timed_out target_lost")
async def move_to(actor: Actor, args: MoveTo) -> Result:
    """Walk to someone or to a position. Never breaks or places a block."""
    goal: str | Point
    if args.target:
        goal = label = find_person(actor, await actor.bot.view(), args.target).name
    else:
        assert args.position
        goal, label = actor.stage.frame.to_world(args.position), "[{:g}, {:g}, {:g}]".format(*args.position)
    within = args.within or (1 if args.target else 0.5)
    return walk_result(await actor.bot.walk(goal, within=within, seconds=args.seconds), label)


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


@tool("looked", "not_facing target_lost")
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
                together = flat_distance(me.position, them.position) < 0.05  # then there is no direction to face
                error = 0 if together else facing_error(me.position, me.yaw, them.position)
                seen = Faced(actor=actor.name, target=args.target, witness=witness.name, error_degrees=error)
                return error <= FACING_DEGREES
        return False

    for _ in range(_LOOK_TRIES):
        view = await actor.bot.view()
        there = find_person(actor, view, args.target).position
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
