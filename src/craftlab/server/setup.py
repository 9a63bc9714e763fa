"""Setting a world up with vanilla commands. A failed command is only text, so each effect is read back."""

import asyncio
import contextlib
import itertools
import logging
import math
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from craftlab.core.errors import InputError, SystemFault
from craftlab.core.players import require_player_name
from craftlab.core.waiting import eventually
from craftlab.server.console import Console

Cell = tuple[int, int, int]
Point = tuple[float, float, float]

RULES = (
    # The name up to 1.21.10, the name after, and the value.
    ("doDaylightCycle", "advance_time", "false"),
    ("doWeatherCycle", "advance_weather", "false"),
    ("doMobSpawning", "spawn_mobs", "false"),
    ("keepInventory", "keep_inventory", "true"),
)
_REGENERATION = "naturalRegeneration", "natural_health_regeneration"
_IMMEDIATE_RESPAWN = "doImmediateRespawn", "immediate_respawn"
_FILL_SIDE = 32  # `fill` takes 32,768 blocks
_LOAD_SECONDS = 20
_QUICKLY_SEARCHED = 2000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Box:
    """Both corners are inside."""

    low: Cell
    high: Cell

    @staticmethod
    def around(cells: Iterable[Cell]) -> "Box":
        xs, ys, zs = zip(*cells, strict=True)
        return Box((min(xs), min(ys), min(zs)), (max(xs), max(ys), max(zs)))

    def parts(self, side: int) -> Iterator["Box"]:
        starts = (range(low, high + 1, side) for low, high in zip(self.low, self.high, strict=True))
        for x, y, z in itertools.product(*starts):
            far = (min(x + side - 1, self.high[0]), min(y + side - 1, self.high[1]), min(z + side - 1, self.high[2]))
            yield Box((x, y, z), far)

    def __contains__(self, cell: Cell) -> bool:
        return all(low <= value <= high for low, value, high in zip(self.low, cell, self.high, strict=True))

    def cells(self) -> Iterator[Cell]:
        xs, ys, zs = (range(low, high + 1) for low, high in zip(self.low, self.high, strict=True))
        return itertools.product(xs, ys, zs)

    @property
    def volume(self) -> int:
        return math.prod(high - low + 1 for low, high in zip(self.low, self.high, strict=True))

    def chunks(self) -> Iterator[tuple[int, int]]:
        xs, zs = (range(self.low[i] >> 4, (self.high[i] >> 4) + 1) for i in (0, 2))
        return itertools.product(xs, zs)


async def set_rules(console: Console) -> None:
    """For craftlab's own servers only."""
    for old, new, value in RULES:
        await _set_rule(console, old, new, value)
    await console.run("time set noon")


async def _set_rule(console: Console, old: str, new: str, value: str) -> None:
    if "is now set" not in await console.run(f"gamerule {old} {value}"):
        await expect(console, f"gamerule {new} {value}", "is now set")


async def _rule(console: Console, names: tuple[str, str], meaning: str) -> bool:
    for name in names:
        if found := re.search(r"currently set to: (\w+)", await console.run(f"gamerule {name}")):
            return found[1] == "true"
    raise SystemFault(f"The server does not say whether {meaning}.")


async def survival_rules(console: Console) -> tuple[str, bool]:
    """The difficulty, and whether health regenerates."""
    difficulty = (await console.run("difficulty")).strip().rpartition(" ")[2].lower()
    return difficulty, await _rule(console, _REGENERATION, "health regenerates")


async def set_survival_rules(console: Console, difficulty: str, regeneration: bool) -> None:
    """For craftlab's own servers only."""
    await expect(console, f"difficulty {difficulty}", "The difficulty")
    await _set_rule(console, *_REGENERATION, str(regeneration).lower())


async def immediate_respawn(console: Console) -> bool:
    """Whether clients skip the death screen."""
    return await _rule(console, _IMMEDIATE_RESPAWN, "players respawn at once")


async def set_immediate_respawn(console: Console, immediate: bool) -> None:
    """For craftlab's own servers only."""
    await _set_rule(console, *_IMMEDIATE_RESPAWN, str(immediate).lower())


async def start_objective(console: Console, name: str, criterion: str) -> None:
    """On the scoreboard, with no scores, also if it was there before."""
    await remove_objective(console, name)
    await expect(console, f"scoreboard objectives add {name} {criterion}", "Created new objective")


async def remove_objective(console: Console, name: str) -> None:
    await console.run(f"scoreboard objectives remove {name}")


@contextlib.asynccontextmanager
async def loaded(console: Console, box: Box) -> AsyncIterator[None]:
    """Keep a box's chunks loaded, and afterwards release those that were not forced before."""
    forced = []
    try:
        for x, z in box.chunks():
            if "Marked chunk" in await console.run(f"forceload add {x * 16} {z * 16}"):
                forced.append((x, z))
        yield
    finally:
        with contextlib.suppress(SystemFault):
            for x, z in forced:
                await console.run(f"forceload remove {x * 16} {z * 16}")


async def fill(console: Console, box: Box, block: str, state: Mapping[str, str] | None = None) -> None:
    states = ",".join(f"{_plain(key)}={_plain(value)}" for key, value in (state or {}).items())
    for part in box.parts(_FILL_SIDE):
        command = f"fill {_words(part.low)} {_words(part.high)} {resource(block)}{states and f'[{states}]'}"
        reply = await _when_loaded(console, command)
        # Water flows and sand falls, so a fill that reports its blocks is believed even if the corner has changed.
        if "Successfully filled" not in reply and not await block_is(console, part.low, block):
            raise SystemFault(f'The server answered "{command}" with: {reply}')


async def block_is(console: Console, cell: Cell, block: str) -> bool:
    return "Test passed" in await _when_loaded(console, f"execute if block {_words(cell)} {resource(block)}")


async def stock(console: Console, chest: Cell, slot: int, item: str, count: int) -> None:
    command = f"item replace block {_words(chest)} container.{slot} with {resource(item)} {count}"
    await expect(console, command, "Replaced a slot")


async def contents(console: Console, chest: Cell) -> dict[str, int] | None:
    """Counts by item; None if no container is there."""
    reply = await _when_loaded(console, f"data get block {_words(chest)} Items")
    if "has the following block data" not in reply:
        return None
    while (flat := re.sub(r"\w+: \{[^{}]*\}", "", reply)) != reply:  # an item's components have keys of their own
        reply = flat
    found: dict[str, int] = {}
    for entry in re.findall(r"\{[^{}]*\}", reply):
        if item := re.search(r'\bid: "(?:minecraft:)?([^"]+)"', entry):
            count = re.search(r"\b[Cc]ount: (\d+)", entry)
            found[item[1]] = found.get(item[1], 0) + (int(count[1]) if count else 1)
    return found


async def require_nothing_stored(console: Console, boxes: Sequence[Box], subject: str) -> None:
    """A command that replaces a container destroys its items. None searches a box, so each block is asked."""
    if (total := sum(box.volume for box in boxes)) > _QUICKLY_SEARCHED:
        log.info("Making sure that none of the %s blocks to be replaced holds items...", f"{total:,}")
    for box in boxes:
        async with loaded(console, box):
            for cell in box.cells():
                if items := await contents(console, cell):
                    held = ", ".join(f"{count} {item}" for item, count in items.items())
                    raise InputError(
                        f"{subject} would replace the container at {list(cell)}, which holds {held}. "
                        "Nothing was changed. Empty it, or choose another origin."
                    )


async def summon(console: Console, mob: str, at: Point) -> None:
    """With data given, the game draws no chance equipment and makes no baby."""
    await expect(console, f"summon {resource(mob)} {_point(at)} {{PersistenceRequired:1b}}", "Summoned")


async def set_conditions(console: Console, difficulty: str, time: str) -> None:
    """For craftlab's own servers only. `time` is noon or midnight."""
    await expect(console, f"difficulty {difficulty}", "The difficulty")
    await expect(console, f"time set {time}", "Set the time")


async def remove_entities(console: Console, box: Box, kind: str = "item") -> None:
    x, y, z = box.low
    dx, dy, dz = (high - low for low, high in zip(box.low, box.high, strict=True))
    await console.run(f"kill @e[type={_plain(kind)},x={x},y={y},z={z},dx={dx},dy={dy},dz={dz}]")


async def teleport(console: Console, player: str, to: Point, yaw: float = 0, dimension: str = "") -> None:
    """To the Overworld, unless a dimension is named."""
    where = dimension and f"execute in {dimension} run "
    await expect(console, f"{where}tp {require_player_name(player)} {_point(to)} {round(yaw)} 0", "Teleported")


async def teleport_to_surface(console: Console, player: str, x: float, z: float) -> None:
    """Onto the highest block there that is not leaves. The chunk must be loaded."""
    over = f"execute positioned {_point((x, 0, z))} positioned over motion_blocking_no_leaves"

    async def is_moved() -> bool:  # while the chunk is still loading, the command does nothing
        return "Teleported" in await console.run(f"{over} run tp {require_player_name(player)} ~ ~ ~ 0 0")

    if not await eventually(is_moved, _LOAD_SECONDS):
        raise SystemFault(f"The server did not put {player} on the surface. That takes Minecraft 1.19.4 or newer.")


async def clear_inventory(console: Console, player: str) -> None:
    await console.run(f"clear {require_player_name(player)}")


async def give(console: Console, player: str, item: str, count: int) -> None:
    await expect(console, f"give {require_player_name(player)} {resource(item)} {count}", "Gave")


async def kick(console: Console, player: str) -> None:
    await console.run(f"kick {require_player_name(player)}")


async def locate(console: Console, player: str) -> Point | None:
    reply = await console.run(f"data get entity {require_player_name(player)} Pos")
    found = re.search(r"\[([-\d.E]+)d, ([-\d.E]+)d, ([-\d.E]+)d\]", reply)
    return (float(found[1]), float(found[2]), float(found[3])) if found else None


async def _when_loaded(console: Console, command: str) -> str:
    for _ in range(_LOAD_SECONDS * 20):
        if "not loaded" not in (reply := await console.run(command)):
            return reply
        await asyncio.sleep(0.05)
    raise SystemFault(f'The server did not load the chunks for "{command}" in {_LOAD_SECONDS} s.')


async def expect(console: Console, command: str, success: str) -> None:
    if success not in (reply := await console.run(command)):
        raise SystemFault(f'The server answered "{command}" with: {reply}')


def _words(cell: Cell) -> str:
    return " ".join(map(str, cell))


def _point(point: Point) -> str:
    return " ".join(f"{value:.3f}" for value in point)


def resource(name: str) -> str:
    return f"minecraft:{_plain(name)}"


def _plain(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9_]+", name):
        raise ValueError(f"{name!r} is not the name of an item or a block")
    return name
