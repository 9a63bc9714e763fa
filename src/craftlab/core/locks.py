"""One writer at a time for a folder. The system releases the lock of a process that dies."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock

from craftlab.core.errors import InputError
from craftlab.core.sealed import LOCK


@contextlib.contextmanager
def sole_writer(folder: Path, refusal: str, wait_seconds: float = 0) -> Iterator[None]:
    """Makes the folder if it is missing. `refusal` is the error if another process keeps it."""
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(folder / LOCK, timeout=wait_seconds))
        except filelock.Timeout:
            raise InputError(refusal) from None
        yield
