"""The embedded server: flying-squid with our plugins, in its own process."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from craftlab.core.children import child_process
from craftlab.js.install import ensure_packages, node_command, node_environment
from craftlab.server.choice import ServerChoice
from craftlab.server.launch import Launched, configure_local

COMMAND = node_command("server/main.js")


@contextlib.asynccontextmanager
async def launch(choice: ServerChoice, folder: Path, password: str) -> AsyncIterator[Launched]:
    await ensure_packages()
    allow_list = bool(choice.allow) or not choice.listen_address().is_loopback
    game, rcon = configure_local(choice, folder, password, allow_list=allow_list)
    async with child_process("The embedded server", COMMAND, cwd=folder, env=node_environment()) as child:
        yield Launched(child, game, rcon, start_seconds=60)
