"""A tool is declared once: a typed argument model, a description and an async function."""

import inspect
import typing
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from craftlab.body.messages import Cell, Point, SeenPlayer, View
from craftlab.core.errors import suggest
from craftlab.core.mistakes import Written
from craftlab.npc.actor import Actor
from craftlab.npc.observation import Observation
from craftlab.npc.results import Result, Stop, blocked, invalid

Action = Callable[[Actor, Any], Awaitable[Result]]
Condition = Callable[[Actor, Observation], bool]
Chooser = Callable[[Observation], Iterable[str]]


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    description: str
    arguments: type[Written]
    run: Action
    succeeds: Sequence[str] = ()
    blocks: Sequence[str] = ()
    """Its own codes, beyond those that `find_person` gives."""
    choices: Mapping[str, Chooser] = field(default_factory=dict)
    """For each argument that names something, what a model may choose from now."""
    one_of: tuple[str, ...] = ()
    """Arguments of which exactly one is given."""
    fine_print: tuple[str, ...] = ()
    """Optional arguments that are not worth a model's tokens."""
    walks: bool = False
    long: bool = False
    """Long work. The loop holds it to its `seconds`, lets speech and pain cut it short, and adds its progress."""
    yields: bool = False
    """A reflex may cut it short, as it may all long work."""
    applies: Condition | None = None
    """Whether it is worth offering to a model now, beyond what `choices` tells."""


def tool(
    succeeds: str,
    blocks: str = "",
    *,
    one_of: tuple[str, ...] = (),
    fine_print: tuple[str, ...] = (),
    walks: bool = False,
    long: bool = False,
    yields: bool = False,
    applies: Condition | None = None,
    **choices: Chooser,
) -> Callable[[Action], Tool]:
    """The function's name, docstring and `args` annotation are the tool's. Codes are separated by spaces."""

    def declare(function: Action) -> Tool:
        description = " ".join((inspect.getdoc(function) or "").split())
        arguments = typing.get_type_hints(function)["args"]
        return Tool(
            function.__name__,
            description,
            arguments,
            function,
            succeeds.split(),
            blocks.split(),
            choices,
            one_of,
            fine_print,
            walks=walks,
            long=long,
            yields=yields or long,
            applies=applies,
        )

    return declare


def in_sight(seen: Observation) -> list[str]:
    return [other.name for other in seen.actors]


def find_place(actor: Actor, name: str) -> Point:
    """In world coordinates."""
    if name not in (places := actor.places):
        raise Stop(blocked("unknown_place", f"You know no place called {name}. {suggest(name, places)}".strip()))
    return actor.stage.frame.to_world(places[name])


def require_work_area(actor: Actor, cell: Cell, doing: str) -> None:
    """`cell` is in world coordinates, and `doing` completes "You may not ..."."""
    if not actor.stage.may_work_at(cell):
        where = list(actor.stage.frame.offset(cell))
        raise Stop(blocked("outside_work_area", f"You may not {doing} at {where}: it is in no work area."))


def find_person(actor: Actor, view: View, name: str) -> SeenPlayer:
    if name == actor.name:
        raise Stop(invalid("bad_arguments", f"You are {name}; name someone else."))
    if name not in view.online:
        raise Stop(blocked("target_absent", f"{name} is not on the server."))
    if not (person := view.player(name)):
        raise Stop(blocked("target_too_far", f"{name} is out of sight."))
    return person
