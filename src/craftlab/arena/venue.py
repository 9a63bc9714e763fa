"""A server with the ring built and the bots on it. Whatever of that has been lost, `prepare` brings back."""

import contextlib
import logging
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from craftlab.arena.plan import BOT_NAMES
from craftlab.arena.ring import Ring
from craftlab.body.fighter import FighterBot
from craftlab.body.process import PROCESS_LOST, BodyFault, open_body
from craftlab.combat.settings import Settings
from craftlab.core.errors import CraftlabError, InputError
from craftlab.core.places import Cell
from craftlab.core.scratch import scratch_folder
from craftlab.core.waiting import eventually
from craftlab.server import gamerules, players, setup
from craftlab.server.choice import ServerChoice
from craftlab.server.console import Console
from craftlab.server.folder import FLAT_LAYERS, FLOOR_Y
from craftlab.server.running import Server, open_server

OLDEST_PROTOCOL, OLDEST_VERSION = 769, "1.21.4"
LEAVING_SECONDS = 3
"""How long a server may take to notice that earlier bots have gone."""

log = logging.getLogger(__name__)


class Venue:
    server: Server
    console: Console

    def __init__(
        self, choice: ServerChoice, origin: Cell | None, settings: Settings, names: Sequence[str], folder: Path
    ) -> None:
        self.ring, self.settings = Ring(origin or (0, FLOOR_Y, 0), settings.arena_size), settings
        self.bots: list[FighterBot] = []
        self._choice, self._placed, self._names, self._folder = choice, origin is not None, names, folder
        self._hosting, self._embodying = contextlib.AsyncExitStack(), contextlib.AsyncExitStack()
        self._open = self._built = self._ever_built = False
        self._any_rules = self._respawn_at_once = False
        self._respawn_before: bool | None = None
        self._rules_before: tuple[str, bool] | None = None

    @property
    def ours(self) -> bool:
        """The world is craftlab's own."""
        return self.server.folder is not None

    async def prepare(self) -> None:
        if not self._open or (self.server.child and not self.server.child.running):
            await self._open_server()
        missing = await self._missing_bots() if self._names else []
        if missing or not self._built or not (self._names or await self._console_answers()):
            self._built = False
            await self.server.refresh()
            self.console = self._checked_console()
            if not self._ever_built:
                await self._require_free_names()
            await self.server.admit([*self._names, *self._choice.allow])
            await self._set_rules()
            if not (self.ours or self._ever_built):
                await setup.require_nothing_stored(self.console, self.ring.replaced, "The ring")
            await self.ring.build(self.console)
            self._built = self._ever_built = True
        for bot in missing:
            await bot.join(self.server.address, self.server.status.protocol)

    async def _open_server(self) -> None:
        self._open = self._built = False
        await self._hosting.aclose()
        self.server = await self._hosting.enter_async_context(open_server(self._choice, self._folder))
        self._open = True
        if self.server.child:  # after a restart, people find it where it was
            self._choice = self._choice.model_copy(update={"listen": str(self.server.address)})

    async def _console_answers(self) -> bool:
        """Without bots, only this shows that the server has been away."""
        try:
            await self.console.run("list")
        except CraftlabError:
            return False
        return True

    async def _missing_bots(self) -> list[FighterBot]:
        missing = []
        for bot in self.bots:
            try:
                await bot.sync()
            except BodyFault as fault:
                if fault.code == "disconnected":
                    missing.append(bot)
                elif fault.code in (PROCESS_LOST, "body_error"):
                    self.bots = []
                    break
                else:
                    raise
        if self.bots:
            return missing
        await self._embodying.aclose()
        body = await self._embodying.enter_async_context(open_body())
        self.bots = [FighterBot(body, name) for name in self._names]
        return self.bots

    def _checked_console(self) -> Console:
        server = self.server
        if not (server.console and server.may_set_up and (self.ours or self._placed)):
            raise InputError(
                f"The arena must be built on {server.address}, and its fighters reset. Enable RCON there, set "
                "CRAFTLAB_RCON_PASSWORD, and add --allow-setup and --origin X,Y,Z for a place that may be cleared."
            )
        if server.status.protocol < OLDEST_PROTOCOL:
            raise InputError(f"The arena needs Minecraft {OLDEST_VERSION} or newer, not {server.status.version}.")
        return server.console

    async def _require_free_names(self) -> None:
        """A bot would throw the player of its name off the server, and then clear their inventory."""
        taken: list[str] = []

        async def free() -> bool:
            taken[:] = [name for name in self._names or BOT_NAMES if await players.locate(self.console, name)]
            return not taken

        if not await eventually(free, LEAVING_SECONDS):
            raise InputError(
                f"{taken[0]} is already on {self.server.address}, and that is the name of an arena's bot. "
                "A server holds one arena at a time."
            )

    async def _set_rules(self) -> None:
        """Someone else's rules are only checked."""
        found = await gamerules.survival_rules(self.console)
        if self.ours:
            self._rules_before = self._rules_before or found
            await gamerules.set_survival_rules(self.console, "normal", self.settings.regeneration)
            if self._respawn_at_once:
                if self._respawn_before is None:
                    self._respawn_before = await gamerules.immediate_respawn(self.console)
                await gamerules.set_immediate_respawn(self.console, True)
        elif self._any_rules:
            return
        elif found[0] == "peaceful":
            raise InputError(f"{self.server.address} is Peaceful, where players heal at once. Set `difficulty normal`.")
        elif found[1] != self.settings.regeneration:
            remedy = "Leave out" if found[1] else "Add"
            state = "on" if found[1] else "off"
            raise InputError(f"Natural regeneration is {state} at {self.server.address}. {remedy} --no-regeneration.")

    async def _close(self) -> None:
        async with self._hosting, self._embodying:
            if not self._open or self.server.child:
                return
            if self._rules_before:
                with contextlib.suppress(CraftlabError):
                    await gamerules.set_survival_rules(self.console, *self._rules_before)
                    if self._respawn_before is not None:
                        await gamerules.set_immediate_respawn(self.console, self._respawn_before)
            if self._ever_built:
                await self._take_down()

    async def _take_down(self) -> None:
        try:
            for name in self._names:
                await players.clear_inventory(self.console, name)
            await self.ring.take_down(self.console, FLAT_LAYERS[-1][2] if self.ours else None)
        except CraftlabError as fault:
            log.warning("The ring's walls around %s,%s,%s were not removed: %s", *self.ring.origin, fault)


@contextlib.asynccontextmanager
async def open_venue(
    choice: ServerChoice,
    origin: Cell | None,
    settings: Settings,
    names: Sequence[str],
    *,
    any_rules: bool = False,
    respawn_at_once: bool = False,
) -> AsyncIterator[Venue]:
    """A server that stays afterwards gets its rules back, and loses the walls.

    `respawn_at_once` is for clients that cannot click Respawn, and holds only on a server of craftlab's own.
    """
    with scratch_folder() as folder:
        venue = Venue(choice, origin, settings, names, folder)
        venue._any_rules, venue._respawn_at_once = any_rules, respawn_at_once
        try:
            await venue.prepare()
            yield venue
        finally:
            await venue._close()
