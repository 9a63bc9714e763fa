"""The record of the server that `server up` keeps running."""

from pathlib import Path
from typing import Literal

import psutil

from craftlab.core import paths
from craftlab.core.destinations import require_private
from craftlab.core.records import Record, read_record


class Kept(Record):
    format: Literal[1] = 1
    kind: str
    address: str
    rcon: str
    password: str
    folder: Path
    pid: int
    """Of the keeper process."""
    started: float
    """Its start time, since a process id can be used again."""

    def is_at(self, destination: str) -> bool:
        return require_private(destination) == self.address

    def keeper_lives(self) -> bool:
        try:
            keeper = psutil.Process(self.pid)
            return abs(keeper.create_time() - self.started) < 5 and keeper.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False


def kept_file(name: str) -> Path:
    return paths.home() / "server" / name


def read_kept() -> Kept | None:
    path = kept_file("kept.json")
    kept = read_record(path, Kept) if path.exists() else None
    return kept if kept and kept.keeper_lives() else None
