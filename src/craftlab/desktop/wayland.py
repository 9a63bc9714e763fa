"""A Wayland client in as much of the wire protocol as three wlroots extensions need.

The bindings on PyPI want libwayland's headers and each extension's XML, which users would have to install.
"""

import array
import itertools
import os
import select
import socket
import struct
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

from craftlab.core.errors import SystemFault
from craftlab.desktop.screens import Screen

_DISPLAY, _SYNC, _GET_REGISTRY, _ERROR, _DELETE_ID = 1, 0, 1, 0, 1
_BIND, _GLOBAL = 0, 0
_HEADER = struct.Struct("=IHH")
_ANSWER_SECONDS = 5

Handler = Callable[[int, bytes], None]
"""Takes an event's opcode and its arguments."""


def shared_memory() -> IO[bytes]:
    """A nameless file to hand to the compositor. Conda's Python is built without `memfd_create`."""
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("craftlab"), "r+b", buffering=0)
    return tempfile.TemporaryFile(dir="/dev/shm", buffering=0)


class Wayland:
    def __init__(self, screen: Screen) -> None:
        path = Path(screen.variables.get("XDG_RUNTIME_DIR", ""), screen.variables.get("WAYLAND_DISPLAY", "wayland-0"))
        self._socket, self._received = socket.socket(socket.AF_UNIX), b""
        self._socket.settimeout(_ANSWER_SECONDS)
        self._handlers: dict[int, Handler] = {}
        self._fresh, self._free = itertools.count(2), list[int]()
        self._globals: list[tuple[str, int, int]] = []
        try:
            self._socket.connect(str(path))
        except OSError as error:
            self.close()
            raise SystemFault(f"The Wayland display {path} cannot be reached: {error}") from None
        self._registry = self.new(self._note_global)
        self.send(_DISPLAY, _GET_REGISTRY, self._registry)
        self.roundtrip()

    def _note_global(self, opcode: int, data: bytes) -> None:
        if opcode == _GLOBAL:
            self._globals.append((text(data[4:]), numbers(data)[0], numbers(data)[-1]))

    def new(self, handler: Handler = lambda *_: None) -> int:
        """An id for an object, which the very next request must create."""
        number = self._free.pop() if self._free else next(self._fresh)
        self._handlers[number] = handler
        return number

    def offers(self, interface: str) -> list[tuple[int, int]]:
        """The name and version of each global of that kind."""
        return [(name, version) for kind, name, version in self._globals if kind == interface]

    def bind(self, interface: str, version: int, handler: Handler = lambda *_: None, name: int | None = None) -> int:
        names = [it for it, offered in self.offers(interface) if offered >= version and name in (None, it)]
        if not names:
            raise SystemFault(f"This compositor does not offer {interface}, version {version}.")
        self.send(self._registry, _BIND, names[0], interface, version, number := self.new(handler))
        return number

    def send(self, target: int, opcode: int, *arguments: int | str, fds: Sequence[int] = ()) -> None:
        body = b"".join(map(_packed, arguments))
        rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", fds))] if fds else []
        try:
            self._socket.sendmsg([_HEADER.pack(target, opcode, _HEADER.size + len(body)) + body], rights)
        except OSError as error:
            raise SystemFault(f"The Wayland display failed: {error}") from None

    def wait(self, condition: Callable[[], object], timeout: float) -> bool:
        """Handle events until the condition holds."""
        deadline = time.monotonic() + timeout
        while not condition():
            if not select.select([self._socket], [], [], max(deadline - time.monotonic(), 0))[0]:
                return False
            try:
                data = self._socket.recv(65536)
            except OSError:
                data = b""
            if not data:
                raise SystemFault("The Wayland display has closed.")
            self._received += data
            self._dispatch()
        return True

    def _dispatch(self) -> None:
        while len(self._received) >= _HEADER.size:
            target, opcode, size = _HEADER.unpack_from(self._received)
            if len(self._received) < size:
                return
            data, self._received = self._received[_HEADER.size : size], self._received[max(size, _HEADER.size) :]
            if (target, opcode) == (_DISPLAY, _ERROR):
                raise SystemFault(f"The compositor refused a request: {text(data[8:])}")
            if (target, opcode) == (_DISPLAY, _DELETE_ID):
                self._free.append(numbers(data)[0])
            elif handler := self._handlers.get(target):
                handler(opcode, data)

    def roundtrip(self) -> None:
        done: list[int] = []
        self.send(_DISPLAY, _SYNC, self.new(lambda opcode, _: done.append(opcode)))
        if not self.wait(lambda: done, _ANSWER_SECONDS):
            raise SystemFault(f"The compositor has not answered for {_ANSWER_SECONDS} s.")

    def close(self) -> None:
        self._socket.close()


def numbers(data: bytes) -> tuple[int, ...]:
    return struct.unpack(f"={len(data) // 4}I", data)


def text(data: bytes) -> str:
    return data[4 : 3 + numbers(data)[0]].decode(errors="replace")


def _packed(argument: int | str) -> bytes:
    if isinstance(argument, int):
        return struct.pack("=I", argument % 2**32)
    raw = argument.encode() + b"\0"
    return _packed(len(raw)) + raw + b"\0" * (-len(raw) % 4)
