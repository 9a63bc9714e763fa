"""The virtual keyboard and virtual pointer of wlroots compositors and Hyprland.

When the connection closes, the compositor lets go of the keys but not of the buttons.
"""

import time

from craftlab.desktop import keys
from craftlab.desktop.screens import Screen, Window
from craftlab.desktop.wayland import Wayland, shared_memory

_KEYMAP = b"""xkb_keymap {
    xkb_keycodes { include "evdev" };
    xkb_types { include "complete" };
    xkb_compat { include "complete" };
    xkb_symbols { include "pc+us" };
};\0"""
_CREATE = 0
_SET_KEYMAP, _KEY, _XKB = 0, 1, 1
_MOTION, _BUTTON, _FRAME, _AXIS_SOURCE, _AXIS_DISCRETE = 0, 2, 4, 5, 7
_WHEEL, _VERTICAL, _UNITS_PER_NOTCH = 0, 0, 15
_FIXED = 256  # Wayland's numbers with a fraction have 8 bits of it


class VirtualDevices:
    def __init__(self, screen: Screen) -> None:
        self._wayland = wayland = Wayland(screen)
        seat = wayland.bind("wl_seat", 1)
        keyboards = wayland.bind("zwp_virtual_keyboard_manager_v1", 1)
        pointers = wayland.bind("zwlr_virtual_pointer_manager_v1", 1)
        self._keyboard = wayland.new()
        wayland.send(keyboards, _CREATE, seat, self._keyboard)
        self._pointer = wayland.new()
        wayland.send(pointers, _CREATE, seat, self._pointer)
        with shared_memory() as file:
            file.write(_KEYMAP)
            wayland.send(self._keyboard, _SET_KEYMAP, _XKB, len(_KEYMAP), fds=[file.fileno()])
        wayland.roundtrip()

    def aim(self, window: Window) -> None:
        pass

    def key(self, code: int, down: bool) -> None:
        if keys.is_button(code):
            self._point(_BUTTON, code, down)
        else:
            self._wayland.send(self._keyboard, _KEY, _now(), code, down)

    def move(self, dx: int, dy: int) -> None:
        self._point(_MOTION, dx * _FIXED, dy * _FIXED)

    def scroll(self, notches: int) -> None:
        down = -1 if notches > 0 else 1
        for _ in range(abs(notches)):
            self._wayland.send(self._pointer, _AXIS_SOURCE, _WHEEL)
            self._point(_AXIS_DISCRETE, _VERTICAL, down * _UNITS_PER_NOTCH * _FIXED, down)

    def _point(self, opcode: int, *arguments: int) -> None:
        self._wayland.send(self._pointer, opcode, _now(), *arguments)
        self._wayland.send(self._pointer, _FRAME)

    def flush(self) -> None:
        self._wayland.roundtrip()

    def close(self) -> None:
        self._wayland.close()


def _now() -> int:
    return time.monotonic_ns() // 1_000_000
