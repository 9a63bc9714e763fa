"""What a scenario file holds."""

import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from craftlab.body.messages import Point
from craftlab.core.errors import shown
from craftlab.core.mistakes import Location, Written, mistake_at
from craftlab.npc.checks import Condition
from craftlab.npc.models.settings import ModelChoice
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
from craftlab.npc.tools import ToolName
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
    """An actor. One with no script or model stands and listens."""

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
    model: ModelChoice | None = None
    """Drives the actor in place of its script."""
    tools: list[ToolName] | None = Field(None, min_length=1)
    """The only tools that this actor may use."""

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
    """Of one conversation between actors that models drive."""
    calls: int = Field(200, ge=1)
    """To models, by all actors together; in an endless run, in any hour. So too `tokens` and `cost`."""
    tokens: int = Field(400_000, ge=1)
    cost: float = Field(1, gt=0)
    """In US dollars."""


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
    owners: Annotated[list[PlayerName], BeforeValidator(listed)] = Field(default_factory=list, max_length=100)
    """Players who may give the actors orders."""
    until_stopped: bool = False
    """Run until Ctrl-C, reconnecting as needed. `steps` and `seconds` then apply only if they are given."""
    limits: Limits = Limits()
    checks: dict[Label, Annotated[list[Condition], Field(min_length=1), BeforeValidator(listed)]] = Field(
        default_factory=dict
    )
    """By name: a condition, or a list that must all hold."""

    @classmethod
    def shorthand(cls, data: Any) -> Any:
        # Before anything else, since a newer file has keys that would be called mistakes.
        if (
            isinstance(data, dict)
            and (found := str(data.get("format")).removesuffix(".0")).isdecimal()
            and len(found) < 9
        ):
            if int(found) > FORMAT:
                raise mistake_at(
                    ("format",), f"this is format {found}, and this craftlab reads up to {FORMAT}. Upgrade it."
                )
            return data | {"format": int(found)}
        return data

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        seen: dict[str, str] = {}
        for key, name in [*(("actors", name) for name in self.actors), *(("players", name) for name in self.humans)]:
            if name.casefold() in seen:
                raise mistake_at((key, name), f"{shown(name)} and {shown(seen[name.casefold()])} are the same player.")
            seen[name.casefold()] = name
        for name in self.actors:
            if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", name, re.IGNORECASE):
                raise mistake_at(("actors", name), f"{shown(name)} cannot name an actor: Windows allows no such file.")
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
        return [*self.actors, *self.humans]

    @property
    def humans(self) -> list[str]:
        return list(dict.fromkeys([*self.players, *self.owners]))

    @property
    def has_models(self) -> bool:
        return any(role.model for role in self.actors.values())

    def is_owner(self, name: str) -> bool:
        return any(name.casefold() == owner.casefold() for owner in self.owners)

    @property
    def step_limit(self) -> float:
        return math.inf if self.until_stopped and "steps" not in self.limits.model_fields_set else self.limits.steps

    @property
    def time_limit(self) -> float:
        return math.inf if self.until_stopped and "seconds" not in self.limits.model_fields_set else self.limits.seconds

    def changed(self, **changes: Any) -> "Scenario":
        """A copy with some keys replaced. A mapping is merged into the one that is there, and None removes a key."""
        return Scenario.model_validate(_merged(self.model_dump(exclude_unset=True), changes))

    def start_of(self, name: str) -> Point:
        return self.actors[name].at or (2 * list(self.actors).index(name), 0, 0)

    def setup_needs(self) -> list[str]:
        """What cannot be had without commands."""
        needs = [f"items for {name}" for name, role in self.actors.items() if role.inventory]
        return ["blocks", *needs] if self.world.blocks else needs


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
