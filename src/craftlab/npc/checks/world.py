"""Checks on the world as it is at the end."""

import math
from typing import Self

from pydantic import Field, model_validator

from craftlab.core.places import Cell
from craftlab.npc.blueprint import Blueprint
from craftlab.npc.checks.base import UNREAD, Anchored, FinalRule
from craftlab.npc.events import Snapshot
from craftlab.npc.names import (
    ActorName,
    BlockName,
    BlockOffset,
    BlueprintName,
    Count,
    ItemName,
    PersonName,
    Position,
)


class NearRule(Anchored, FinalRule):
    """At the end, the actor is within so many blocks of a target or a position, as another actor sees it."""

    actor: ActorName
    target: PersonName | None = None
    position: Position | None = None
    within: float = Field(gt=0)

    @model_validator(mode="after")
    def _one_goal(self) -> Self:
        if (self.target is None) == (self.position is None and self.place is None) or self.target == self.actor:
            raise ValueError('near takes either "position" or "place", or a "target" other than the actor.')
        return self

    def judge(self, snapshot: Snapshot) -> tuple[bool, str]:
        own, theirs = snapshot.actors.get(self.actor), snapshot.actors.get(self.target or "")
        if own is None:
            return False, UNREAD
        witnesses = [theirs] if theirs else snapshot.actors.values()
        here = next((state.sees[self.actor] for state in witnesses if self.actor in state.sees), own.position)
        there = theirs.position if theirs else self.position or own.sees.get(self.target or "")
        if there is None:
            return False, f"{self.target} ended out of {self.actor}'s sight"
        away = round(math.dist(here, there), 2)
        limit = "" if away <= self.within else f", not within {self.within:g}"
        return away <= self.within, f"{self.actor} ended {away} blocks from {self.target or list(there)}{limit}"


class HasRule(FinalRule):
    """At the end, the actor holds at least so many."""

    actor: ActorName
    item: ItemName
    count: Count = 1

    def judge(self, snapshot: Snapshot) -> tuple[bool, str]:
        if self.actor not in snapshot.actors:
            return False, UNREAD
        held = snapshot.actors[self.actor].inventory.get(self.item, 0)
        return held >= self.count, f"{self.actor} holds {held} {self.item}" + (
            f", not {self.count}" * (held < self.count)
        )


class BlockRule(Anchored, FinalRule):
    """At the end, this block is there."""

    at: BlockOffset = (0, 0, 0)
    block: BlockName = Field(alias="is")

    @model_validator(mode="after")
    def _somewhere(self) -> Self:
        if not self.model_fields_set & {"at", "place"}:
            raise ValueError('"at" is missing.')
        return self

    def wanted(self) -> dict[Cell, str]:
        return {self.at: self.block}

    def judge(self, snapshot: Snapshot) -> tuple[bool, str]:
        found = next((state.block for state in snapshot.blocks if state.at == self.at), None)
        if found is None:
            return False, f"at {list(self.at)} {UNREAD}"
        wrong = "" if found == self.block else f", not {self.block}"
        return found == self.block, f"the block at {list(self.at)} is {found}{wrong}"


class BuiltRule(Anchored, FinalRule):
    """At the end, every block of a blueprint is there."""

    blueprint: BlueprintName | Blueprint
    at: BlockOffset = (0, 0, 0)
    """Where the first character of its bottom layer is."""

    def wanted(self) -> dict[Cell, str]:
        return self.blueprint.blocks(self.at) if isinstance(self.blueprint, Blueprint) else {}

    def judge(self, snapshot: Snapshot) -> tuple[bool, str]:
        wanted, found = self.wanted(), {state.at: state.block for state in snapshot.blocks}
        if not wanted or any(found.get(at) is None for at in wanted):
            return False, f"at {list(self.at)} {UNREAD}"
        wrong = [f"{list(at)} is {found[at]}, not {block}" for at, block in wanted.items() if found[at] != block]
        right = f"{len(wanted) - len(wrong)} of the blueprint's {len(wanted)} blocks are in place"
        return not wrong, right + (f" ({', '.join(wrong[:3])}{', ...' * (len(wrong) > 3)})" if wrong else "")


class StoredRule(Anchored, FinalRule):
    """At the end, a chest holds at least so many, as the server's console says."""

    at: BlockOffset = (0, 0, 0)
    item: ItemName
    count: Count = 1

    def judge(self, snapshot: Snapshot) -> tuple[bool, str]:
        chest = next((chest for chest in snapshot.chests if chest.at == self.at), None)
        if chest is None:
            return False, f"without RCON, in the chest at {list(self.at)} {UNREAD}"
        if chest.items is None:
            return False, f"no chest is at {list(self.at)}"
        held = chest.items.get(self.item, 0)
        short = f", not {self.count}" * (held < self.count)
        return held >= self.count, f"the chest at {list(self.at)} holds {held} {self.item}{short}"
