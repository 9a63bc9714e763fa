"""A folder that carries the actors' memories from run to run."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from craftlab.core.errors import InputError
from craftlab.core.leftovers import clear_partials
from craftlab.core.locks import sole_writer
from craftlab.core.records import read_record, write_atomically
from craftlab.core.sealed import is_sealed
from craftlab.npc.memory import Memory

MAX_BYTES = 4 * 1024 * 1024


class MemoryStore:
    def __init__(self, folder: Path | None, names: Iterable[str]) -> None:
        self._folder = folder
        self.memories = {name: self._read(name) for name in names}
        self._saved: dict[str, bytes] = {}

    def _read(self, name: str) -> Memory:
        if not self._folder or not (path := self._folder / f"{name}.json").exists():
            return Memory(actor=name)
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MiB.")
        memory = read_record(path, Memory)
        if memory.actor != name:
            raise InputError(f'{path} is the memory of {memory.actor}. To give it to {name}, change its "actor".')
        return memory

    def save(self) -> None:
        """Write those that have changed."""
        for name, memory in self.memories.items():
            if self._folder and self._saved.get(name) != (data := memory.model_dump_json(indent=1).encode() + b"\n"):
                write_atomically(self._folder / f"{name}.json", data)
                self._saved[name] = data


@contextlib.contextmanager
def open_memories(folder: Path | None, names: Iterable[str]) -> Iterator[MemoryStore]:
    """With no folder, every memory starts empty. Two runs on one folder would lose each other's notes."""
    with contextlib.ExitStack() as stack:
        if folder:
            if folder.exists() and not folder.is_dir():
                raise InputError(f"{folder} is a file, and --memory takes a folder.")
            if is_sealed(folder) or is_sealed(folder.resolve().parent):
                raise InputError(f"{folder} belongs to a sealed run, which this would change. Copy it first.")
            stack.enter_context(sole_writer(folder, f"Another run is using the memories in {folder}."))
            clear_partials(folder, "*.json")
        yield MemoryStore(folder, names)
