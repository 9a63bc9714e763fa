"""Vanilla commands for players: where and how they are, what they hold, and their scores."""

import json
import re
from collections.abc import Mapping

from craftlab.core.errors import SystemFault
from craftlab.core.places import Point
from craftlab.core.players import require_player_name
from craftlab.core.waiting import eventually
from craftlab.server.commands import LOAD_SECONDS, expect, point_words, resource
from craftlab.server.console import Console

GAME_MODES = ("survival", "creative", "adventure", "spectator")


async def number(console: Console, player: str, path: str) -> float | None:
    """A number from a player's data, such as Health; None if the player is not there."""
    reply = await console.run(f"data get entity {require_player_name(player)} {path}")
    found = re.search(r"entity data: (-?[\d.]+(?:E-?\d+)?)", reply)
    return float(found[1]) if found else None


async def rotation(console: Console, player: str) -> tuple[float, float] | None:
    """Yaw and pitch in degrees; None if the player is not there."""
    reply = await console.run(f"data get entity {require_player_name(player)} Rotation")
    found = re.search(r"\[([-\d.E]+)f, ([-\d.E]+)f\]", reply)
    return (float(found[1]), float(found[2])) if found else None


async def score(console: Console, player: str, objective: str) -> int:
    """0 until the server has counted something."""
    reply = await console.run(command := f"scoreboard players get {require_player_name(player)} {objective}")
    if found := re.search(r" has (-?\d+) ", reply):
        return int(found[1])
    if "none is set" in reply:
        return 0
    raise SystemFault(f'The server answered "{command}" with: {reply}')


async def movement_speed(console: Console, player: str) -> float:
    """The attribute, with a sprint's modifier. NaN if the server does not give it."""
    reply = await console.run(f"attribute {require_player_name(player)} minecraft:movement_speed get")
    found = re.search(r" is (\d+\.\d+)", reply)
    return float(found[1]) if found else float("nan")


async def dimension(console: Console, player: str) -> str | None:
    reply = await console.run(f"data get entity {require_player_name(player)} Dimension")
    found = re.search(r'entity data: "([a-z0-9_.:/-]+)"', reply)
    return found[1] if found else None


async def game_mode(console: Console, player: str) -> str | None:
    mode = await number(console, player, "playerGameType")
    return None if mode is None else GAME_MODES[int(mode)]


async def set_game_mode(console: Console, player: str, mode: str) -> None:
    await console.run(f"gamemode {mode} {require_player_name(player)}")  # silent if the player is in it already


async def carries_anything(console: Console, player: str) -> bool:
    return "No items were found" not in await console.run(f"clear {require_player_name(player)} * 0")


def stack(item: str, enchantments: Mapping[str, int]) -> str:
    """As a command writes it. Both 1.21.4 and later versions take this short form of the enchantments."""
    levels = ",".join(f"{name}:{level}" for name, level in enchantments.items() if level)
    return resource(item) + (f"[enchantments={{{levels}}}]" if levels else "")


async def equip(console: Console, player: str, slot: str, item: str) -> None:
    await expect(console, f"item replace entity {require_player_name(player)} {slot} with {item}", "Replaced")


async def give_effect(console: Console, player: str, effect: str, seconds: int, level: int = 1) -> None:
    """Without particles. An instant effect takes `seconds` as ticks. A player who has it already is left as is."""
    command = f"effect give {require_player_name(player)} {resource(effect)} {seconds} {level - 1} true"
    if not (reply := await console.run(command)).startswith(("Applied effect", "Unable to apply")):
        raise SystemFault(f'The server answered "{command}" with: {reply}')


async def clear_effects(console: Console, player: str) -> None:
    await console.run(f"effect clear {require_player_name(player)}")


async def kill(console: Console, player: str) -> None:
    await expect(console, f"kill {require_player_name(player)}", "Killed")


async def show_title(console: Console, player: str, text: str, *, small: bool = False) -> None:
    place = "actionbar" if small else "title"
    await console.run(f"title {require_player_name(player)} {place} {json.dumps(text, ensure_ascii=False)}")


async def start_objective(console: Console, name: str, criterion: str) -> None:
    """On the scoreboard, with no scores, also if it was there before."""
    await remove_objective(console, name)
    await expect(console, f"scoreboard objectives add {name} {criterion}", "Created new objective")


async def remove_objective(console: Console, name: str) -> None:
    await console.run(f"scoreboard objectives remove {name}")


async def teleport(console: Console, player: str, to: Point, yaw: float = 0, dimension: str = "") -> None:
    """To the Overworld, unless a dimension is named."""
    where = dimension and f"execute in {dimension} run "
    await expect(console, f"{where}tp {require_player_name(player)} {point_words(to)} {round(yaw)} 0", "Teleported")


async def teleport_to_surface(console: Console, player: str, x: float, z: float) -> None:
    """Onto the highest block there that is not leaves. The chunk must be loaded."""
    over = f"execute positioned {point_words((x, 0, z))} positioned over motion_blocking_no_leaves"

    async def is_moved() -> bool:  # while the chunk is still loading, the command does nothing
        return "Teleported" in await console.run(f"{over} run tp {require_player_name(player)} ~ ~ ~ 0 0")

    if not await eventually(is_moved, LOAD_SECONDS):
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
