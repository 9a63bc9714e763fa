"""Where craftlab keeps things."""

import os
import re
import secrets
import time
from pathlib import Path

import platformdirs

from craftlab.core.errors import InputError


def home() -> Path:
    """The user's data: runs, sign-in tokens, the kept server."""
    return Path(os.environ.get("CRAFTLAB_HOME") or platformdirs.user_data_dir("craftlab", False)).expanduser().resolve()


def cache() -> Path:
    """What can be fetched again: Node packages and server jars."""
    folder = os.environ.get("CRAFTLAB_CACHE") or platformdirs.user_cache_dir("craftlab", False)
    return Path(folder).expanduser().resolve()


def output_folder(out: Path | None, kind: str, label: str) -> Path:
    """`out` if it is free to use, or else a new name under `home()/kind`. Creates nothing."""
    if out is None:
        slug = re.sub(r"[^\w-]+", "_", label)[:40]
        return home() / kind / f"{time.strftime('%Y%m%d-%H%M%S')}-{slug}-{secrets.token_hex(2)}"
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} already holds something, and craftlab overwrites nothing. Choose a new folder.")
    if not (parent := next(parent for parent in out.resolve().parents if parent.exists())).is_dir():
        raise InputError(f"{out} cannot be made, because {parent} is a file.")
    return out.resolve()
