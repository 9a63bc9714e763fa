"""A process that outlives the command that starts it. Only one of a kind runs at a time.

It reads its request from standard input, and reports on standard output until it is ready. It stops when a `stop`
file appears, which works the same on every system.
"""

import asyncio
import contextlib
import json
import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import filelock
import psutil
from pydantic import Field

from craftlab.core import paths
from craftlab.core.children import kill_tree, own_group
from craftlab.core.errors import CraftlabError, InputError, SystemFault
from craftlab.core.records import Record, read_record, write_record
from craftlab.core.signals import run_interruptibly

_STOP_SECONDS = 90

log = logging.getLogger(__name__)


class Running(Record):
    """Base of what such a process says of itself."""

    pid: int = Field(default_factory=os.getpid)
    started: float = Field(default_factory=lambda: psutil.Process().create_time())
    """Its start time, since a process id can be used again."""

    def describe(self) -> str:
        return "up"

    def lives(self) -> bool:
        try:
            process = psutil.Process(self.pid)
            return abs(process.create_time() - self.started) < 5 and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False


R = TypeVar("R", bound=Running)


@dataclass(frozen=True)
class Background(Generic[R]):
    name: str
    """Of its command group, and of its folder in CRAFTLAB_HOME."""
    record: type[R]

    def file(self, name: str) -> Path:
        return paths.home() / self.name / name

    def read(self) -> R | None:
        found = read_record(self.file("kept.json"), self.record) if self.file("kept.json").exists() else None
        return found if found and found.lives() else None

    def start(self, module: str, request: Record) -> R:
        """Run a module that calls `serve`, and return once it is ready."""
        self.file("").mkdir(parents=True, exist_ok=True)
        with self.file("keeper.log").open("ab") as errors:
            command, pipe = [sys.executable, "-P", "-m", module], subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, **own_group())
        assert process.stdin and process.stdout
        try:
            with process.stdin:
                process.stdin.write(request.model_dump_json().encode())
            with process.stdout:
                for report in map(json.loads, process.stdout):
                    if "error" in report:
                        refused = report["status"] == InputError.exit_status
                        raise (InputError if refused else SystemFault)(report["error"])
                    if "ready" in report and (running := self.read()):
                        return running
                    log.info("%s", report.get("progress"))
            raise SystemFault(f"The {self.name}'s keeper stopped without a word. See {self.file('keeper.log')}.")
        except BaseException:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)
            raise

    def stop(self) -> R | None:
        """Returns what was running."""
        if running := self.read():
            self.file("stop").touch()
            deadline = time.monotonic() + _STOP_SECONDS
            while running.lives():
                if time.monotonic() > deadline:
                    kill_tree(running.pid)
                    break
                time.sleep(0.05)
        return running

    def serve(self, work: Callable[[bytes], Coroutine[Any, Any, None]]) -> None:
        """In the background process. `work` is given the request, and calls `ready`."""
        logging.getLogger("craftlab").addHandler(_Progress())
        logging.getLogger("craftlab").setLevel(logging.INFO)
        try:
            with filelock.FileLock(self.file("keeper.lock"), timeout=1), contextlib.suppress(KeyboardInterrupt):
                self.file("stop").unlink(missing_ok=True)
                run_interruptibly(work(sys.stdin.buffer.read()))
        except filelock.Timeout:
            state = running.describe() if (running := self.read()) else "starting"
            _report(
                error=f"The {self.name} is already {state}. Stop it first with: craftlab {self.name} down", status=2
            )
        except (CraftlabError, OSError) as error:
            print(error, file=sys.stderr)
            _report(error=str(error), status=getattr(error, "exit_status", SystemFault.exit_status))

    @contextlib.contextmanager
    def ready(self, record: R) -> Iterator[None]:
        write_record(self.file("kept.json"), record, private=True)
        try:
            _report(ready=True)
            yield
        finally:
            self.file("kept.json").unlink(missing_ok=True)

    async def until_stopped(self, going: Callable[[], bool]) -> None:
        while going() and self.file("kept.json").exists() and not self.file("stop").exists():
            await asyncio.sleep(0.1)


def _report(**message: object) -> None:
    with contextlib.suppress(OSError):
        os.write(1, json.dumps(message).encode() + b"\n")


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _report(progress=record.getMessage())
