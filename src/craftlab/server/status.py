"""The status ping, which tells whether a server is ready and what it speaks."""

import asyncio

from mcstatus import JavaServer

from craftlab.core.destinations import Address
from craftlab.core.errors import SystemFault
from craftlab.core.records import Record


class Status(Record):
    version: str
    protocol: int
    players: int


async def ping(address: Address, seconds: float = 5) -> Status:
    try:
        async with asyncio.timeout(seconds):
            # The constructor, unlike `lookup`, asks for no SRV record.
            answer = await JavaServer(address.host, address.port, seconds).async_status(tries=1)
        return Status(version=answer.version.name[:60], protocol=answer.version.protocol, players=answer.players.online)
    except (OSError, ValueError, KeyError, TypeError, EOFError):
        raise SystemFault(
            f"No Minecraft Java server answers at {address}. Check that it is running, and its port; "
            "a world opened to LAN shows its port in the chat."
        ) from None
