"""A tool is declared once: a typed argument model, a description and an async function."""

import inspect
import typing
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from craftlab.body.messages import SeenPlayer, View
from craftlab.core.mistakes import Written
from craftlab.npc.actor import Actor
from craftlab.npc.results import Result, blocked, invalid

Action = Callable[[Actor, Any], Awaitable[Result]]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Written]
    run: Action
    succeeds: list[str]
    blocks: list[str]
    """Its own codes, beyond those that `find_person` gives."""


def tool(succeeds: str, blocks: str = "") -> Callable[[Action], Tool]:
    """The function's name, docstring and `args` annotation are the tool's. Codes are separated by spaces."""

    def declare(function: Action) -> Tool:
        description = " ".join((inspect.getdoc(function) or "").split())
        arguments = typing.get_type_hints(function)["args"]
        return Tool(function.__name__, description, arguments, function, succeeds.split(), blocks.split())

    return declare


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
