"""Temporary folders that do not pile up: making one removes those beside it whose owners were killed."""

import contextlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from craftlab.core.locks import has_writer, sole_writer
from craftlab.core.records import sync_folder
from craftlab.core.sealed import LOCK

_PREFIX, _SUFFIX = "craftlab-", ".tmp"
_LOCKING_SECONDS = 60
"""A folder that is younger than this and empty may be one whose owner has yet to lock it."""


@contextlib.contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Only its user can enter it. By default it is in the system's temporary folder."""
    clear_abandoned(parent)
    folder = Path(tempfile.mkdtemp(_SUFFIX, _PREFIX, parent))
    try:
        with sole_writer(folder, f"Another command is using {folder}."):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def clear_abandoned(parent: Path | None = None) -> None:
    for folder in (parent or Path(tempfile.gettempdir())).glob(f"{_PREFIX}*{_SUFFIX}"):
        with contextlib.suppress(OSError):
            found = folder.lstat()
            if sys.platform != "win32" and found.st_uid != os.geteuid():
                continue
            used = any(path.name != LOCK for path in folder.iterdir())
            if (used or time.time() - found.st_mtime > _LOCKING_SECONDS) and not has_writer(folder):
                shutil.rmtree(folder)


@contextlib.contextmanager
def appearing_whole(path: Path) -> Iterator[Path]:
    """Gives a name to write to. `path` then appears whole or not at all; FileExistsError if it is taken by then."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(path.parent) as folder:
        yield (draft := folder / "draft")
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        try:
            path.hardlink_to(draft)  # unlike a rename, it fails if the name has been taken meanwhile
        except OSError:  # which it does too on a disk that has no hard links
            if os.path.lexists(path):
                raise FileExistsError(path) from None
            draft.rename(path)
        sync_folder(path.parent)
