"""A server's console over RCON: one command at a time, within the protocol's limits."""

import asyncio
import contextlib
import re
import struct

import aiomcrcon

from craftlab.core.destinations import Address
from craftlab.core.errors import InputError, SystemFault, shown

MAX_COMMAND_BYTES = 1446
MAX_REPLY_UNITS = 4096
"""In one packet, in UTF-16 units, as the game counts."""
MAX_PACKET_BYTES = 64 * 1024
_SECONDS = 15


class _Client(aiomcrcon.Client):
    async def _read(self, n: int) -> bytes:
        """The library would wait for whatever length a packet claims, and "HTTP" claims over a gigabyte."""
        if n > MAX_PACKET_BYTES:
            raise ValueError
        return await super()._read(n)


class Console:
    def __init__(self, address: Address, password: str) -> None:
        self.address = address
        self.password = password
        self._client = _Client(address.host, address.port, password)
        self._turn = asyncio.Lock()

    async def run(self, command: str) -> str:
        """Return the first 4,096 characters of the reply. A command that fails replies with ordinary text."""
        if re.search("[\0\ud800-\udfff]", command):  # the game would run what stands before a NUL
            raise InputError(f"The RCON command {shown(command)} holds a character that cannot be sent.")
        if len(command.encode()) > MAX_COMMAND_BYTES:
            raise InputError(f"An RCON command holds {MAX_COMMAND_BYTES:,} bytes; this one has more.")
        async with self._turn:
            in_step = False
            try:
                await self._client.connect(_SECONDS)
                reply, _ = await self._client.send_cmd(command, _SECONDS)
                # More parts may follow a full one, and would be taken for the next command's reply.
                in_step = len(reply.encode("utf-16-le")) < 2 * MAX_REPLY_UNITS
                return reply
            except aiomcrcon.IncorrectPasswordError:
                raise InputError(f"RCON at {self.address} refused the password. See rcon.password there.") from None
            except ValueError:
                raise SystemFault(
                    f"{self.address} does not answer in RCON packets of at most {MAX_PACKET_BYTES >> 10} KiB. "
                    "Check rcon.port in server.properties."
                ) from None
            except (aiomcrcon.RCONConnectionError, OSError, struct.error):
                raise SystemFault(
                    f"RCON at {self.address} does not answer. Check enable-rcon and rcon.port in server.properties."
                ) from None
            finally:
                if not in_step:
                    await self.close()

    async def close(self) -> None:
        with contextlib.suppress(OSError):
            await asyncio.wait_for(self._client.close(), 1)
