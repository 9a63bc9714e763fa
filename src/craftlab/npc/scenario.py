"""What a scenario file holds."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from craftlab.body.messages import Point
from craftlab.core.errors import shown
from craftlab.core.mistakes import Location, Written, mistake_at
from craftlab.npc.checks import Condition
from craftlab.npc.names import (
    BlockName,
    BlockOffset,
    Count,
    ItemName,
    PlayerName,
    StartOffset,
    WorldCell,
    listed,
    vocabulary,
)
from craftlab.npc.script import Step
from craftlab.server.folder import FLOOR_Y
from craftlab.server.setup import Box

FORMAT = 1
DEFAULT_ORIGIN = (0, FLOOR_Y, 0)
MAX_ACTORS = 100
MAX_BLOCKS = 500_000
MAX_PROSE = 2000
_INVENTORY_SLOTS = 36
_WORLD_HEIGHTS = range(-64, 320)

Label = Annotated[str, Field(min_length=1, max_length=80)]


class Blocks(Written):
    """A box (`from` and `to`), or one block (`at`)."""

    start: BlockOffset | None = Field(None, alias="from")
    to: BlockOffset | None = None
    at: BlockOffset | None = None
    block: BlockName

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if self.model_fields_set - {"block"} not in ({"at"}, {"start", "to"}):
            raise ValueError('give either "at", or both "from" and "to".')
        return self

    @property
    def box(self) -> Box:
        return Box.around(corner for corner in (self.start, self.to, self.at) if corner)


class World(Written):
    blocks: list[Blocks] = Field(default_factory=list, max_length=2000)
    """Placed in order."""

    @model_validator(mode="after")
    def _not_too_many(self) -> Self:
        boxes = [blocks.box for blocks in self.blocks]
        total = sum(math.prod(b - a + 1 for a, b in zip(box.low, box.high, strict=True)) for box in boxes)
        if total > MAX_BLOCKS:
            raise ValueError(f"the world has {total:,} blocks; the limit is {MAX_BLOCKS:,}.")
        return self


class Role(Written):
    """An actor. One with no script stands and listens."""

    persona: str = Field("", max_length=MAX_PROSE)
    goal: str | None = Field(None, max_length=MAX_PROSE)
    at: StartOffset | None = None
    """From the origin; y = 0 stands on the floor. By default, actors stand in a row two blocks apart."""
    inventory: dict[ItemName, Count] = Field(default_factory=dict)
    busy: int = Field(0, ge=0)
    """How many approaches this actor turns away first."""
    account: Label | None = None
    """A Microsoft account to sign in with, for a server in online mode."""
    script: list[Step] | None = None
    """Made in order; a failed call does not end the script."""

    @field_validator("inventory", mode="wrap")
    @classmethod
    def _fits(cls, given: Any, validate: Any, info: ValidationInfo) -> Any:
        inventory = validate(given)
        if len(inventory) != len(given):
            raise ValueError("the same item is listed twice, in two spellings.")
        if catalog := vocabulary(info).catalog:
            slots = sum(math.ceil(count / catalog.stack_sizes[item]) for item, count in inventory.items())
            if slots > _INVENTORY_SLOTS:
                raise ValueError(f"this inventory needs {slots} slots, and a player has {_INVENTORY_SLOTS}.")
        return inventory


class Limits(Written):
    steps: int = Field(100, ge=1, le=1_000_000)
    """For each actor."""
    seconds: float = Field(120, gt=0, le=604_800)
    turns: int = Field(12, ge=2)
    """Of one conversation."""


class Scenario(Written):
    """A craftlab scenario."""

    format: Literal[1] = 1
    name: Label = "scenario"
    """By default, the file's name."""
    description: str = Field("", max_length=MAX_PROSE)
    origin: WorldCell | None = None
    """The world coordinates of the scenario's [0, 0, 0]."""
    earshot: float = Field(16, gt=0, le=64)
    """How far speech carries, in blocks."""
    world: World = World()
    actors: dict[PlayerName, Role] = Field(min_length=1, max_length=MAX_ACTORS)
    """By player name."""
    players: Annotated[list[PlayerName], BeforeValidator(listed)] = Field(default_factory=list, max_length=100)
    """People who may join, and whom scripts and checks may name."""
    limits: Limits = Limits()
    checks: dict[Label, Annotated[list[Condition], Field(min_length=1), BeforeValidator(listed)]] = Field(
        default_factory=dict
    )
    """By name: a condition, or a list that must all hold."""

    @classmethod
    def shorthand(cls, data: Any) -> Any:
        # Before anything else, since a newer file has keys that would be called mistakes.
        if isinstance(data, dict) and (found := str(data.get("format"))).isdecimal() and len(found) < 9:
            if int(found) > FORMAT:
                raise mistake_at(
                    ("format",), f"this is format {found}, and this craftlab reads up to {FORMAT}. Upgrade it."
                )
            return data | {"format": int(found)}
        return data

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        seen: dict[str, str] = {}
        for key, name in [*(("actors", name) for name in self.actors), *(("players", name) for name in self.players)]:
            if name.casefold() in seen:
                raise mistake_at((key, name), f"{shown(name)} and {shown(seen[name.casefold()])} are the same player.")
            seen[name.casefold()] = name
        floor = (self.origin or DEFAULT_ORIGIN)[1]
        heights: list[tuple[Location, float]] = [
            (("actors", name, "at"), self.start_of(name)[1]) for name in self.actors
        ]
        for index, blocks in enumerate(self.world.blocks):
            heights += [(("world", "blocks", index), corner[1]) for corner in (blocks.box.low, blocks.box.high)]
        for where, y in heights:
            if math.floor(floor + y) not in _WORLD_HEIGHTS:
                raise mistake_at(
                    where, f"y = {y:g} is at height {floor + y:g} in the world, which runs from -64 to 319."
                )
        return self

    @property
    def people(self) -> list[str]:
        return [*self.actors, *self.players]

    def start_of(self, name: str) -> Point:
        return self.actors[name].at or (2 * list(self.actors).index(name), 0, 0)

    def setup_needs(self) -> list[str]:
        """What cannot be had without commands."""
        needs = [f"items for {name}" for name, role in self.actors.items() if role.inventory]
        return ["blocks", *needs] if self.world.blocks else needs
