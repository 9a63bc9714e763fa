"""Optional parts of the installation, asked for by the command that needs them."""

import importlib
import importlib.util
import json
import os
import subprocess
import sys

from craftlab.core.errors import InputError

_DISPLAY_LIBRARIES = {
    "linux": ("evdev", "jeepney", "mss", "Xlib"),
    "darwin": ("AppKit", "CoreMedia", "Quartz", "ScreenCaptureKit"),
}
EXTRAS = {
    "dashboard": ("jinja2", "starlette", "uvicorn"),
    "desktop": ("av", "numpy", "PIL", "simplejpeg", *_DISPLAY_LIBRARIES.get(sys.platform, ())),
    "llm": ("pydantic_ai", "openai", "anthropic", "google.genai", "json_repair"),
    "mcp": ("mcp", "uvicorn"),
    "pvp": ("numpy", "numba", "gymnasium", "pettingzoo", "PIL", "safetensors", "simplejpeg", "tensorboard", "torch"),
    "ray": ("ray",),
    "worker": ("grpc", "grpc_health", "grpc_reflection", "google.protobuf"),
}


def has_extra(extra: str) -> bool:
    try:
        return all(importlib.util.find_spec(module) for module in EXTRAS[extra])
    except ModuleNotFoundError:
        return False


def how_to_install(extra: str) -> str:
    return f'In the craftlab clone, run: pip install ".[{extra}]"'


def require_extra(extra: str) -> None:
    """Under `./run`, a missing extra is installed on the spot."""
    if not has_extra(extra) and (installer := os.environ.get("CRAFTLAB_INSTALLER")):
        subprocess.run([*json.loads(installer), extra], stdin=subprocess.DEVNULL, check=False)
        importlib.invalidate_caches()
    if not has_extra(extra):
        raise InputError(f"This needs craftlab's {extra} extra. {how_to_install(extra)}")
