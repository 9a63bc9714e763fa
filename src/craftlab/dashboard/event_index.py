"""Random access to a growing events.jsonl, so that a page of a long run parses only its own events."""

import functools
import json
import threading
from pathlib import Path

from pydantic import ValidationError

from craftlab.core.errors import InputError
from craftlab.core.records import require_format
from craftlab.npc.events import ANY_EVENT, FORMAT, Asked, Event, Proposed
from craftlab.npc.models.exchange import Spend

_BATCH = 2000


class EventIndex:
    def __init__(self, path: Path) -> None:
        self._path, self._lock, self._digesting = path, threading.Lock(), threading.Lock()
        self._stamp: tuple[int, int, int] | None = None
        self._forget()

    def _forget(self) -> None:
        self._offsets, self._last_line = [0], b""
        self._digested = 0
        self._evidence: list[Event] = []
        self._spend: dict[str, Spend] = {}

    def refresh(self) -> int:
        """Take in new whole lines, and give their number in all."""
        with self._lock, self._path.open("rb") as file:
            now = self._path.stat()
            stamp, before = (now.st_ino, now.st_size, now.st_mtime_ns), self._stamp
            if stamp != before:
                file.seek(self._offsets[-1] - len(self._last_line))
                grew = before and before[0] == now.st_ino and before[1] < now.st_size
                if not (grew and file.read(len(self._last_line)) == self._last_line):
                    self._forget()
                file.seek(end := self._offsets[-1])
                for line in file:
                    if not line.endswith(b"\n"):
                        break
                    self._offsets.append(end := end + len(line))
                    self._last_line = line
                self._stamp = stamp
            return len(self._offsets) - 1

    def read(self, start: int, stop: int) -> list[Event]:
        with self._lock, self._path.open("rb") as file:
            if not (offsets := self._offsets[start : stop + 1]):
                return []
            file.seek(offsets[0])
            lines = file.read(offsets[-1] - offsets[0]).split(b"\n")[:-1]
        return [self._parse(line, number) for number, line in enumerate(lines, start + 1)]

    def _parse(self, line: bytes, number: int) -> Event:
        try:
            if number == 1 and isinstance(first := json.loads(line), dict):
                require_format(first.get("format"), FORMAT, self._path)
            return ANY_EVENT.validate_json(line)
        except (ValidationError, json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            raise InputError(f"{self._path}:{number} is damaged.") from None

    @property
    def backlog(self) -> int:
        """How many events `digest` has yet to parse."""
        return len(self._offsets) - 1 - self._digested

    def digest(self) -> tuple[list[Event], dict[str, Spend]]:
        """The events that checks can rest on, and what each actor's model cost. Each line is parsed once."""
        with self._digesting:
            while batch := self.read(self._digested, self._digested + _BATCH):
                for event in batch:
                    if isinstance(event, Asked):
                        payer = f"{event.actor} ({event.model})"
                        self._spend[payer] = self._spend.get(payer, Spend()) + event.spend
                    elif not isinstance(event, Proposed):
                        self._evidence.append(event)
                self._digested += len(batch)
            return list(self._evidence), dict(self._spend)


@functools.lru_cache(3)
def index_of(path: Path) -> EventIndex:
    return EventIndex(path)
