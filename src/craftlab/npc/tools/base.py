"""A tool is declared once: a typed argument model, a description and an async function."""

import inspect
import typing
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from craftlab.body.messages import SeenPlayer, View
from craftlab.core.mistakes import Written
from craftlab.npc.actor import Actor
from craftlab.npc.observation import Observation
from craftlab.npc.results import Result, blocked, invalid

Action = Callable[[Actor, Any], Awaitable[Result]]
Chooser = Callable[[Observation], Iterable[str]]


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    description: str
    arguments: type[Written]
    run: Action
    succeeds: list[str]
    blocks: list[str]
    """Its own codes, beyond those that `find_person` gives."""
    choices: Mapping[str, Chooser]
    """For each argument that names something, what a model may choose from now."""
    one_of: tuple[str, ...]
    """Arguments of which exactly one is given."""
    fine_print: tuple[str, ...]
    """Optional arguments that are not worth a model's tokens."""
    walks: bool


def tool(
    succeeds: str,
    blocks: str = "",
    *,
    one_of: tuple[str, ...] = (),
    fine_print: tuple[str, ...] = (),
    walks: bool = False,
    **choices: Chooser,
) -> Callable[[Action], Tool]:
    """The function's name, docstring and `args` annotation are the tool's. Codes are separated by spaces."""

    def declare(function: Action) -> Tool:
        description = " ".join((inspect.getdoc(function) or "").split())
        arguments = typing.get_type_hints(function)["args"]
        codes = succeeds.split(), blocks.split()
        return Tool(function.__name__, description, arguments, function, *codes, choices, one_of, fine_print, walks)

    return declare


def in_sight(seen: Observation) -> list[str]:
    return [other.name for other in seen.actors]


class Stop(Exception):
    """Ends a tool early with a result."""

    def __init__(self, result: Result) -> None:
        self.result = result


def find_person(actor: Actor, view: View, name: str) -> SeenPlayer:
    if name == actor.name:
        raise Stop(invalid("bad_arguments", f"You are {name}; name someone else."))
    if name not in view.online:
        raise Stop(blocked("target_absent", f"{name} is not on the server."))
    if not (person := view.player(name)):
        raise Stop(blocked("target_too_far", f"{name} is out of sight."))
    return person
