"""What each actor's work needs left alone, by the others and by itself."""

import contextlib
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from craftlab.body.messages import Cell
from craftlab.npc.actor import Actor


@dataclass
class Claims:
    working: set[Cell] = field(default_factory=set)
    """What it is about to dig or fill."""
    dug: set[Cell] = field(default_factory=set)
    stairs: set[Cell] = field(default_factory=set)
    """The stands of the ways that it has dug."""
    built: set[Cell] = field(default_factory=set)


_CLAIMS: weakref.WeakKeyDictionary[Actor, Claims] = weakref.WeakKeyDictionary()


def claims_of(actor: Actor) -> Claims:
    return _CLAIMS.setdefault(actor, Claims())


def shared(actor: Actor) -> Claims:
    """Those of all the actors together, less what this one is working on."""
    every = [claims_of(other) for other in actor.stage.actors.values()]
    return Claims(
        {cell for claims in every if claims is not claims_of(actor) for cell in claims.working},
        {cell for claims in every for cell in claims.dug},
        {cell for claims in every for cell in claims.stairs},
        {cell for claims in every for cell in claims.built},
    )


@contextlib.contextmanager
def working_on(actor: Actor, cells: Iterable[Cell]) -> Iterator[None]:
    working = claims_of(actor).working
    added = set(cells) - working
    working |= added
    try:
        yield
    finally:
        working -= added
