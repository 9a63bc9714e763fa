"""What the reflexes and their tools know of an actor."""

import weakref
from dataclasses import dataclass

from craftlab.body.survival import Danger
from craftlab.npc.actor import Actor


@dataclass
class Wariness:
    danger: Danger | None = None
    """As it was when something last changed."""
    engaged: bool = False
    """The step under way is an attack on a hostile mob."""
    alarmed: bool = False
    """A reflex that cannot wait is under way or due."""
    settled: bool = False
    """No reflex is under way or due."""


_BY_ACTOR: weakref.WeakKeyDictionary[Actor, Wariness] = weakref.WeakKeyDictionary()


def wariness(actor: Actor) -> Wariness:
    return _BY_ACTOR.setdefault(actor, Wariness())
