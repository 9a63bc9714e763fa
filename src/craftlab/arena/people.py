"""The challengers and the spectators: letting them in, telling them what happens, and sending them home."""

import asyncio
import contextlib
import logging
import re
from collections.abc import AsyncIterator, Callable, Sequence

from craftlab.arena.records import Outcome
from craftlab.arena.reset import Corner, kit_of
from craftlab.arena.ring import HEADROOM
from craftlab.arena.venue import Venue
from craftlab.core.errors import CraftlabError
from craftlab.core.places import Point
from craftlab.server import players

COUNTDOWN = 3
_LOOK_SECONDS = 0.5
_ENDINGS = {"win": "You lose", "loss": "You win", "draw": "A draw", "void": "No contest"}
"""As the second fighter is told them."""
_MIRRORED = {"win": "loss", "loss": "win"}

log = logging.getLogger(__name__)


class People:
    def __init__(self, venue: Venue, challengers: Sequence[str], spectators: Sequence[str]) -> None:
        self._venue, self._challengers, self._spectators = venue, challengers, spectators
        self._came_from: dict[str, tuple[str, str, Point]] = {}
        self._kitted = False
        self._left_in_kit: set[str] = set()

    async def _is_here(self, name: str) -> bool:
        console = self._venue.console
        return bool(await players.game_mode(console, name) and await players.locate(console, name))

    async def _note_home(self, name: str) -> None:
        """Before they are first moved. Someone who never is, is not sent anywhere at the end."""
        console = self._venue.console
        mode, position = await players.game_mode(console, name), await players.locate(console, name)
        if mode and position and name not in self._came_from and (world := await players.dimension(console, name)):
            self._came_from[name] = mode, world, position

    async def leaver(self) -> str | None:
        """A challenger who is no longer on the server."""
        with contextlib.suppress(CraftlabError):
            for name in self._challengers:
                if not await self._is_here(name):
                    return name
        return None

    async def _seat_spectators(self) -> None:
        ring = self._venue.ring
        while True:
            for name in self._spectators:
                with contextlib.suppress(CraftlabError):  # the rounds see to a server that is down
                    console = self._venue.console
                    if await self._is_here(name) and await players.game_mode(console, name) != "spectator":
                        await self._note_home(name)
                        await players.set_game_mode(console, name, "spectator")
                        await players.teleport(console, name, ring.to_world(0, HEADROOM, -ring.size / 2))
            await asyncio.sleep(_LOOK_SECONDS)

    async def await_challengers(self, report: Callable[[str], None]) -> None:
        while awaited := [it for name in self._challengers if (it := await self._awaited(name))]:
            report(f"waiting for {', and '.join(awaited)}")
            await asyncio.sleep(_LOOK_SECONDS)
            await self._venue.prepare()
        for name in self._challengers:
            await self._note_home(name)
        self._kitted = True

    async def _awaited(self, name: str) -> str | None:
        """In a world that lasts, a reset must destroy nothing of theirs, so they have to come empty-handed."""
        console = self._venue.console
        if not await self._is_here(name):
            return f"{name} to join"
        if name in self._left_in_kit:
            await self._reclaim_kit(name)
        if not self._venue.server.child and await players.carries_anything(console, name):
            await players.show_title(console, name, "Empty your inventory to enter the arena", small=True)
            return f"{name} to put their items away"
        return None

    async def _reclaim_kit(self, name: str) -> None:
        """From someone who left in it, and is back. Any other number of items may include their own."""
        console, pieces = self._venue.console, sum(bool(item) for item, _ in kit_of(self._venue.settings).values())
        if re.match(rf"Found {pieces} ", await console.run(f"clear {name} * 0")):
            await players.clear_inventory(console, name)
        self._left_in_kit.discard(name)

    async def count_down(self, corners: Sequence[Corner]) -> None:
        """A challenger waits as a spectator, who cannot strike early."""
        for left in range(COUNTDOWN, 0, -1):
            await self.announce(str(left))
            await asyncio.sleep(1)
        for corner in corners:
            await players.teleport(self._venue.console, *corner)
        for corner in corners:
            await players.set_game_mode(self._venue.console, corner.player, "adventure")

    async def announce(self, text: str) -> None:
        for name in self._challengers:
            await players.show_title(self._venue.console, name, text)

    async def end_round(self, outcome: Outcome | None) -> None:
        kitted, self._kitted = self._challengers if self._kitted else (), False
        self._left_in_kit.update(kitted)
        with contextlib.suppress(CraftlabError):
            for name in kitted:
                if await self._is_here(name):
                    await players.clear_inventory(self._venue.console, name)
                    self._left_in_kit.discard(name)
            if self._challengers and outcome:
                for name in self._challengers:
                    ending = outcome if name == self._challengers[-1] else _MIRRORED.get(outcome, outcome)
                    await players.show_title(self._venue.console, name, _ENDINGS[ending])
                await asyncio.sleep(1)

    async def _send_home(self) -> None:
        await self.end_round(None)
        for name, (mode, world, position) in self._came_from.items():
            try:
                await players.teleport(self._venue.console, name, position, dimension=world)
                await players.set_game_mode(self._venue.console, name, mode)
            except CraftlabError:
                log.warning(
                    "%s is not there to be sent home. When they are back, run: gamemode %s %s", name, mode, name
                )
        for name in sorted(self._left_in_kit):
            log.warning("%s left during a round, and still has the kit. When they are back, run: clear %s", name, name)


@contextlib.asynccontextmanager
async def hosting(venue: Venue, challengers: Sequence[str], spectators: Sequence[str]) -> AsyncIterator[People]:
    people = People(venue, challengers, spectators)
    seating = asyncio.create_task(people._seat_spectators())
    try:
        yield people
    finally:
        seating.cancel()
        await asyncio.gather(seating, return_exceptions=True)
        if not venue.server.child:
            await people._send_home()
