"""The programs and system libraries that this package needs, and where to get each."""

import os
import shutil

from craftlab.core.errors import InputError

_GAMES = ("/usr/games", "/usr/local/games", "/Applications/luanti.app/Contents/MacOS")
"""Often not on PATH."""
_OTHER_NAMES = {"luanti": ("minetest",)}
PACKAGES = {
    "Xvfb": "xvfb",
    "Xephyr": "xserver-xephyr",
    "Xwayland": "xwayland",
    "sway": "sway",
    "grim": "grim",
    "setpriv": "util-linux",
    "xhost": "x11-xserver-utils",
    "luanti": "luanti (or minetest, its earlier name)",
    "gst-launch-1.0": "gstreamer1.0-tools, gstreamer1.0-pipewire and gstreamer1.0-plugins-base",
}
_XCB = ("xcb-randr", "xcb-render", "xcb-shm", "xcb-xfixes")
"""What mss loads. Xvfb and Luanti bring only some of them."""


def find_program(name: str) -> str | None:
    path = os.pathsep.join([os.environ.get("PATH", os.defpath), *_GAMES])
    return next(filter(None, (shutil.which(it, path=path) for it in (name, *_OTHER_NAMES.get(name, ())))), None)


def require_program(name: str) -> str:
    if not (found := find_program(name)):
        raise InputError(f"{name} is not installed. On Debian and Ubuntu, install {PACKAGES[name]}.")
    return found


def require_xcb() -> str:
    from ctypes.util import find_library

    if missing := [f"lib{name}0" for name in _XCB if not find_library(name)]:
        raise InputError(f"Capturing X11 needs XCB's libraries. On Debian and Ubuntu, install {' '.join(missing)}.")
    return "installed"
