"""Refereeing Minecraft with vanilla commands.

A client stays on the death screen until someone clicks, so a round ends before anyone dies.
"""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator

from craftlab.core.destinations import Address, require_private
from craftlab.core.errors import InputError, SystemFault
from craftlab.core.invocation import PROGRAM
from craftlab.core.places import Box
from craftlab.core.waiting import TICK_SECONDS, eventually
from craftlab.desktop.duel.referee import Corner, Pose, Referee
from craftlab.server import gamerules, players, setup
from craftlab.server.commands import resource
from craftlab.server.console import Console
from craftlab.server.folder import FLOOR_Y
from craftlab.server.kept import read_kept

MIDDLE = (0.5, FLOOR_Y, 48.5)
"""Away from where players spawn, and from the arena's ring."""
MOST_OFFSET = 6
_WALL, _WALL_HEIGHT = MOST_OFFSET + 2, 3
_FULL = 20
_CONFIRM_SECONDS, _GUARD_SECONDS = 10, 600
_NEAR_BLOCKS, _NEAR_DEGREES = 0.1, 1


def _square(half: int) -> Box:
    x, y, z = map(math.floor, MIDDLE)
    return Box((x - half, y, z - half), (x + half, y + _WALL_HEIGHT - 1, z + half))


def _walls() -> list[Box]:
    (x0, y0, z0), (x1, y1, z1) = _square(_WALL).low, _square(_WALL).high
    return [Box((x, y0, z0), (x, y1, z1)) for x in (x0, x1)] + [Box((x0, y0, z), (x1, y1, z)) for z in (z0, z1)]


@contextlib.asynccontextmanager
async def open_referee(address: Address) -> AsyncIterator[Referee]:
    """Afterwards the server has its rules back and no ring, and the players their game modes."""
    if not (kept := read_kept()) or not kept.is_at(address):
        raise InputError(
            f"A duel rebuilds part of the world, and {address} is not the server that craftlab keeps. "
            f"Start that with `{PROGRAM} server up`, and leave --server out here."
        )
    console = Console(require_private(kept.rcon), kept.password)
    referee = _Referee(console)
    async with contextlib.aclosing(referee):
        await referee.set_up()
        yield referee


class _Referee:
    swing_seconds = 0.625
    reach = 3.0
    knocked_out = 8.0
    """A wooden sword takes 4, and 6 with a critical hit, so no blow from above this kills."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._fighters: list[str] = []
        self._guarded: set[str] = set()
        self._modes_before: dict[str, str] = {}
        self._rules_before: tuple[str, bool] | None = None

    async def set_up(self) -> None:
        self._rules_before = await gamerules.survival_rules(self._console)
        await gamerules.set_survival_rules(self._console, "normal", regeneration=False)
        async with setup.loaded(self._console, _square(_WALL)):
            await setup.fill(self._console, _square(_WALL), "air")
            for wall in _walls():
                await setup.fill(self._console, wall, "stone_bricks")

    async def aclose(self) -> None:
        try:
            with contextlib.suppress(SystemFault):
                if self._rules_before:
                    await gamerules.set_survival_rules(self._console, *self._rules_before)
                    for player, mode in self._modes_before.items():
                        await players.clear_effects(self._console, player)
                        await players.set_game_mode(self._console, player, mode)
                    async with setup.loaded(self._console, _square(_WALL)):
                        await setup.fill(self._console, _square(_WALL), "air")
        finally:
            await self._console.close()

    async def reset(self, corners: dict[str, Corner]) -> None:
        for player, (x, z, _) in corners.items():
            if not (abs(x) <= MOST_OFFSET and abs(z) <= MOST_OFFSET):
                raise InputError(f"{player}'s corner is more than {MOST_OFFSET} blocks from the middle of the ring.")
        self._fighters = list(corners)
        for player in corners:
            if (await self._pose(player)).health <= 0:
                raise SystemFault(f"{player} is dead. Click Respawn in that client, or start it again.")
            await self._guard(player)
        for player, corner in corners.items():
            if player not in self._modes_before:
                self._modes_before[player] = await players.game_mode(self._console, player) or "survival"
            await players.set_game_mode(self._console, player, "adventure")  # or a miss would dig
            await players.clear_inventory(self._console, player)
            await players.equip(self._console, player, "weapon.mainhand", resource("wooden_sword"))
            await self._place(player, corner)
        await self._confirm(corners)
        for player in corners:
            await players.clear_effects(self._console, player)
        self._guarded.clear()

    async def _guard(self, player: str) -> None:
        """Resistance V takes all of a blow's damage away."""
        if player not in self._guarded:
            await players.give_effect(self._console, player, "resistance", _GUARD_SECONDS, level=5)
            self._guarded.add(player)

    async def _place(self, player: str, corner: Corner) -> None:
        await players.give_effect(self._console, player, "instant_health", 1, level=4)
        await players.give_effect(self._console, player, "saturation", 1, level=_FULL)  # the hungry cannot sprint
        await players.teleport(
            self._console, player, (MIDDLE[0] + corner[0], MIDDLE[1], MIDDLE[2] + corner[1]), corner[2]
        )

    async def _confirm(self, corners: dict[str, Corner]) -> None:
        astray: list[str] = []

        async def fair() -> bool:
            await asyncio.sleep(3 * TICK_SECONDS)  # for the effects to act, and the clients to answer
            astray[:] = [name for name, corner in corners.items() if not _is_ready(await self._pose(name), corner)]
            for player in astray:
                await self._place(player, corners[player])
            return not astray

        if not await eventually(fair, _CONFIRM_SECONDS):
            raise SystemFault(f"{astray[0]} was not healed and standing in its corner after {_CONFIRM_SECONDS} s.")

    async def poses(self) -> dict[str, Pose]:
        poses = {player: await self._pose(player) for player in self._fighters}
        for player, pose in poses.items():
            if pose.health <= self.knocked_out:
                await self._guard(player)
        return poses

    async def _pose(self, player: str) -> Pose:
        position = await players.locate(self._console, player)
        rotation = await players.rotation(self._console, player)
        health = await players.number(self._console, player, "Health")
        if position is None or rotation is None or health is None:
            raise SystemFault(f"{player} is not on the server.")
        x, y, z = (at - middle for at, middle in zip(position, MIDDLE, strict=True))
        return Pose(x=x, y=y, z=z, yaw=math.remainder(rotation[0], 360), pitch=rotation[1], health=health)


def _is_ready(pose: Pose, corner: Corner) -> bool:
    x, z, yaw = corner
    placed = math.dist((pose.x, pose.y, pose.z), (x, 0, z)) <= _NEAR_BLOCKS
    facing = max(abs(math.remainder(pose.yaw - yaw, 360)), abs(pose.pitch)) <= _NEAR_DEGREES
    return placed and facing and pose.health >= _FULL
