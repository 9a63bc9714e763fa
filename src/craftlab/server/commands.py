"""Writing vanilla commands. A failed one is only text, so each reply is read."""

import re

from craftlab.core.errors import SystemFault
from craftlab.core.places import Cell, Point
from craftlab.server.console import Console

LOAD_SECONDS = 20


async def expect(console: Console, command: str, success: str) -> None:
    if success not in (reply := await console.run(command)):
        raise SystemFault(f'The server answered "{command}" with: {reply}')


def cell_words(cell: Cell) -> str:
    return " ".join(map(str, cell))


def point_words(point: Point) -> str:
    return " ".join(f"{value:.3f}" for value in point)


def resource(name: str) -> str:
    return f"minecraft:{plain(name)}"


def plain(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9_]+", name):
        raise ValueError(f"{name!r} is not the name of an item or a block")
    return name
