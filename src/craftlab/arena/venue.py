"""A server with the ring built and the bots on it. Whatever of that has been lost, `prepare` brings back."""

import contextlib
import tempfile
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from craftlab.arena.ring import Ring
from craftlab.body.fighter import FighterBot
from craftlab.body.process import PROCESS_LOST, BodyFault, open_body
from craftlab.combat.settings import Settings
from craftlab.core.errors import InputError, SystemFault
from craftlab.server import setup
from craftlab.server.choice import ServerChoice
from craftlab.server.console import Console
from craftlab.server.folder import FLAT_LAYERS, FLOOR_Y
from craftlab.server.running import Server, open_server
from craftlab.server.setup import Cell

OLDEST_PROTOCOL, OLDEST_VERSION = 769, "1.21.4"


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
        self._open = self._built = False
        self._any_rules = False
        self._rules_before: tuple[str, bool] | None = None

    @property
    def ours(self) -> bool:
        """The world is craftlab's own."""
        return self.server.folder is not None

    async def prepare(self) -> None:
        if not self._open or (self.server.child and not self.server.child.running):
            await self._open_server()
        missing = await self._missing_bots()
        if missing or not self._built:
            self._built = False
            await self.server.refresh()
            self.console = self._checked_console()
            await self.server.admit([*self._names, *self._choice.allow])
            await self._set_rules()
            await self.ring.build(self.console)
            self._built = True
        for bot in missing:
            await bot.join(self.server.address, self.server.status.protocol)

    async def _open_server(self) -> None:
        self._open = self._built = False
        await self._hosting.aclose()
        self.server = await self._hosting.enter_async_context(open_server(self._choice, self._folder))
        self._open = True
        if self.server.child:  # after a restart, people find it where it was
            self._choice = self._choice.model_copy(update={"listen": str(self.server.address)})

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

    async def _set_rules(self) -> None:
        """Someone else's rules are only checked."""
        found = await setup.survival_rules(self.console)
        if self.ours:
            self._rules_before = self._rules_before or found
            await setup.set_survival_rules(self.console, "normal", self.settings.regeneration)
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
            if self._open and self._built and not self.server.child:
                with contextlib.suppress(SystemFault):
                    for name in self._names:
                        await setup.clear_inventory(self.console, name)
                    await self.ring.take_down(self.console, FLAT_LAYERS[-1][2] if self.ours else None)
                    if self._rules_before:
                        await setup.set_survival_rules(self.console, *self._rules_before)


@contextlib.asynccontextmanager
async def open_venue(
    choice: ServerChoice, origin: Cell | None, settings: Settings, names: Sequence[str], *, any_rules: bool = False
) -> AsyncIterator[Venue]:
    """A server that stays afterwards gets its rules back, and loses the walls."""
    with tempfile.TemporaryDirectory(prefix="craftlab-", ignore_cleanup_errors=True) as folder:
        venue = Venue(choice, origin, settings, names, Path(folder))
        venue._any_rules = any_rules
        try:
            await venue.prepare()
            yield venue
        finally:
            await venue._close()
