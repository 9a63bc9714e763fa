"""Setting blocks, containers and mobs up with vanilla commands. Each effect is read back."""

import asyncio
import contextlib
import logging
import re
from collections.abc import AsyncIterator, Mapping, Sequence

from craftlab.core.errors import InputError, SystemFault
from craftlab.core.places import Box, Cell, Point
from craftlab.server.commands import LOAD_SECONDS, cell_words, expect, plain, point_words, resource
from craftlab.server.console import Console

_FILL_SIDE = 32  # `fill` takes 32,768 blocks
_QUICKLY_SEARCHED = 2000
_FOUND = "has the following block data"
_HELD_ELSEWHERE = {"LootTable": "unopened loot", "Book": "a book", "RecordItem": "a disc", "item": "an item"}
"""A loot chest, a lectern, a jukebox and a pot have no `Items`."""

log = logging.getLogger(__name__)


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
    states = ",".join(f"{plain(key)}={plain(value)}" for key, value in (state or {}).items())
    for part in box.parts(_FILL_SIDE):
        command = f"fill {cell_words(part.low)} {cell_words(part.high)} {resource(block)}{states and f'[{states}]'}"
        reply = await _when_loaded(console, command)
        # Water flows and sand falls, so a fill that reports its blocks is believed even if the corner has changed.
        if "Successfully filled" not in reply and not await block_is(console, part.low, block):
            raise SystemFault(f'The server answered "{command}" with: {reply}')


async def block_is(console: Console, cell: Cell, block: str) -> bool:
    return "Test passed" in await _when_loaded(console, f"execute if block {cell_words(cell)} {resource(block)}")


async def stock(console: Console, chest: Cell, slot: int, item: str, count: int) -> None:
    command = f"item replace block {cell_words(chest)} container.{slot} with {resource(item)} {count}"
    await expect(console, command, "Replaced a slot")


async def contents(console: Console, chest: Cell) -> dict[str, int] | None:
    """Counts by item; None if no container is there."""
    reply = await _block_data(console, chest, "Items")
    return _counted(reply) if _FOUND in reply else None


async def _block_data(console: Console, cell: Cell, path: str) -> str:
    return await _when_loaded(console, f"data get block {cell_words(cell)} {path}")


def _counted(reply: str) -> dict[str, int]:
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
                if held := await _held(console, cell):
                    raise InputError(
                        f"{subject} would replace the container at {list(cell)}, which holds {held}. "
                        "Nothing was changed. Empty it, or choose another origin."
                    )


async def _held(console: Console, cell: Cell) -> str:
    reply = await _block_data(console, cell, "Items")
    if _FOUND in reply:
        return ", ".join(f"{count} {item}" for item, count in _counted(reply).items())
    if "Found no elements" in reply:  # the block does keep data
        for path, what in _HELD_ELSEWHERE.items():
            if _FOUND in await _block_data(console, cell, path):
                return what
    return ""


async def summon(console: Console, mob: str, at: Point) -> None:
    """With data given, the game draws no chance equipment and makes no baby."""
    await expect(console, f"summon {resource(mob)} {point_words(at)} {{PersistenceRequired:1b}}", "Summoned")


async def remove_entities(console: Console, box: Box, kind: str = "item") -> None:
    x, y, z = box.low
    dx, dy, dz = (high - low for low, high in zip(box.low, box.high, strict=True))
    await console.run(f"kill @e[type={plain(kind)},x={x},y={y},z={z},dx={dx},dy={dy},dz={dz}]")


async def _when_loaded(console: Console, command: str) -> str:
    for _ in range(LOAD_SECONDS * 20):
        if "not loaded" not in (reply := await console.run(command)):
            return reply
        await asyncio.sleep(0.05)
    raise SystemFault(f'The server did not load the chunks for "{command}" in {LOAD_SECONDS} s.')
