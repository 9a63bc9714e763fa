"""The Node process that holds the bots, and the JSON lines to and from it."""

import asyncio
import contextlib
import itertools
import json
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from craftlab.body.messages import MESSAGE, BodyEvent, Disconnected, Reply
from craftlab.core.children import Child, child_process
from craftlab.core.errors import SystemFault
from craftlab.js.install import NODE, SOURCE, ensure_packages, node_environment

ANSWER_SECONDS = 15
"""How long the process may take beyond an operation's own deadline."""
PROCESS_LOST = "body_lost"


class BodyFault(SystemFault):
    """The connection or the process failed. The game saying no is never one of these."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Body:
    def __init__(self, child: Child) -> None:
        self._child = child
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[Reply]] = {}
        self._listeners: list[Callable[[BodyEvent], None]] = []
        self._obituary: str | None = None

    @contextlib.contextmanager
    def listening(self, listener: Callable[[BodyEvent], None]) -> Iterator[None]:
        """The death of the process itself arrives as a `Disconnected` with the code `PROCESS_LOST`."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def post(self, op: str, bot: str, **arguments: object) -> int:
        """Send a request without waiting for its reply."""
        number, stdin = next(self._ids), self._child.process.stdin
        if stdin and not stdin.is_closing() and not self._obituary:
            stdin.write(json.dumps({"id": number, "op": op, "bot": bot, **arguments}).encode() + b"\n")
        return number

    async def request(self, op: str, bot: str, *, patience: float = 0, **arguments: object) -> Any:
        if self._obituary:
            raise BodyFault(PROCESS_LOST, self._obituary)
        number = self.post(op, bot, **arguments)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(patience + ANSWER_SECONDS):
                reply = await self._waiting[number]
        except TimeoutError:
            raise BodyFault("body_error", f"The bots' process did not answer {op} for {bot}.") from None
        finally:
            del self._waiting[number]
        if reply.error:
            raise BodyFault(reply.error.code, reply.error.message)
        return reply.result

    async def _read(self) -> None:
        assert self._child.process.stdout
        try:
            async for line in self._child.process.stdout:
                if line.endswith(b"\n"):
                    self._dispatch(MESSAGE.validate_json(line))
            await self._child.process.wait()
            self._obituary = self._child.obituary()
        except (ValueError, OSError) as error:
            self._obituary = f"A message from the bots' process could not be handled: {error}"
        for future in self._waiting.values():
            if not future.done():
                future.set_exception(BodyFault(PROCESS_LOST, self._obituary))
        self._dispatch(Disconnected(event="disconnected", bot="", code=PROCESS_LOST, reason=self._obituary))

    def _dispatch(self, message: BodyEvent | Reply) -> None:
        if not isinstance(message, Reply):
            for listener in list(self._listeners):
                listener(message)
        elif (future := self._waiting.get(message.id)) and not future.done():
            future.set_result(message)


@contextlib.asynccontextmanager
async def open_body() -> AsyncIterator[Body]:
    await ensure_packages()
    command = [str(NODE), str(SOURCE / "body/main.js")]
    async with child_process("The bots' process", command, env=node_environment(), speaks_on_stdout=True) as child:
        body = Body(child)
        reading = asyncio.create_task(body._read())
        try:
            yield body
        finally:
            reading.cancel()
