"""What the kinds of server that craftlab starts have in common."""

import contextlib
import socket
from dataclasses import dataclass
from pathlib import Path

from craftlab.core.children import Child
from craftlab.core.destinations import Address
from craftlab.core.errors import SystemFault
from craftlab.server.choice import ServerChoice
from craftlab.server.folder import write_properties


@dataclass(frozen=True)
class Launched:
    child: Child
    game: Address
    rcon: Address
    start_seconds: float
    """How long it may take to answer."""


def configure_local(choice: ServerChoice, folder: Path, password: str, *, allow_list: bool) -> tuple[Address, Address]:
    """Choose the game and RCON addresses for a server on this machine, and write its properties."""
    listen = choice.listen_address()
    with contextlib.ExitStack() as held:
        game, rcon = (listen.with_port(_reserve(held, listen.host, port)) for port in (listen.port, 0))
    settings = {"server-ip": game.host, "server-port": game.port, "rcon.port": rcon.port, "rcon.password": password}
    write_properties(folder, settings | {"white-list": allow_list})
    return game, rcon


def _reserve(held: contextlib.ExitStack, host: str, port: int) -> int:
    try:
        probe = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SystemFault(
            f"Cannot listen on {host}{f' port {port}' if port else ''}: {str(error.strerror).partition(' (')[0]}. "
            "The address must be one of this machine's, and the port free."
        ) from None
    return int(held.enter_context(probe).getsockname()[1])
