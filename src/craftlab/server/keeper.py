"""`server up` and `server down`: a background process that holds one server open.

The keeper reads its `ServerChoice` as a line on standard input, and reports on standard output until the server is
ready. It stops when a `stop` file appears, which works the same on every system.
"""

import asyncio
import contextlib
import json
import logging
import os
import subprocess
import sys
import time

import filelock
import psutil

from craftlab.core.children import kill_tree, own_group
from craftlab.core.errors import CraftlabError, InputError, SystemFault
from craftlab.core.records import write_record
from craftlab.core.signals import run_interruptibly
from craftlab.server.choice import ServerChoice
from craftlab.server.kept import Kept, kept_file, read_kept
from craftlab.server.running import open_server

_STOP_SECONDS = 90

log = logging.getLogger(__name__)


def up(choice: ServerChoice) -> Kept:
    choice.check()
    if choice.kind == "existing":
        raise InputError("server up starts a server: choose embedded, jar or docker.")
    kept_file("").mkdir(parents=True, exist_ok=True)
    with kept_file("keeper.log").open("ab") as errors:
        command = [sys.executable, "-P", "-m", __name__]
        pipe = subprocess.PIPE
        keeper = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, **own_group())
    assert keeper.stdin and keeper.stdout
    try:
        with keeper.stdin:
            keeper.stdin.write(choice.model_dump_json().encode())
        with keeper.stdout:
            for report in map(json.loads, keeper.stdout):
                if "error" in report:
                    raise (InputError if report["status"] == InputError.exit_status else SystemFault)(report["error"])
                if "ready" in report and (kept := read_kept()):
                    return kept
                log.info("%s", report.get("progress"))
        raise SystemFault(f"The server's keeper stopped without a word. See {kept_file('keeper.log')}.")
    except BaseException:
        keeper.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            keeper.wait(_STOP_SECONDS)
        raise


def down() -> Kept | None:
    """Stop the kept server, and return what it was."""
    if kept := read_kept():
        kept_file("stop").touch()
        deadline = time.monotonic() + _STOP_SECONDS
        while kept.keeper_lives():
            if time.monotonic() > deadline:
                kill_tree(kept.pid)
                break
            time.sleep(0.05)
    return kept


def _report(**message: object) -> None:
    with contextlib.suppress(OSError):
        os.write(1, json.dumps(message).encode() + b"\n")


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _report(progress=record.getMessage())


async def _keep(choice: ServerChoice) -> None:
    name = f"{choice.kind}-{choice.expected_version or (choice.jar and choice.jar.stem)}"
    kept_file("stop").unlink(missing_ok=True)
    async with open_server(choice, kept_file(name)) as server:
        assert server.console and server.child and server.folder
        kept = Kept(
            kind=server.kind,
            address=server.address,
            rcon=server.console.address,
            password=server.console.password,
            folder=server.folder,
            pid=os.getpid(),
            started=psutil.Process().create_time(),
        )
        write_record(kept_file("kept.json"), kept, private=True)
        try:
            _report(ready=True)
            while server.child.running and kept_file("kept.json").exists() and not kept_file("stop").exists():
                await asyncio.sleep(0.1)
            if not server.child.running:
                print(server.child.obituary(), file=sys.stderr)
        finally:
            kept_file("kept.json").unlink(missing_ok=True)


def _main() -> None:
    logging.getLogger("craftlab").addHandler(_Progress())
    logging.getLogger("craftlab").setLevel(logging.INFO)
    try:
        with filelock.FileLock(kept_file("keeper.lock"), timeout=1), contextlib.suppress(KeyboardInterrupt):
            run_interruptibly(_keep(ServerChoice.model_validate_json(sys.stdin.buffer.read())))
    except filelock.Timeout:
        where = f"up at {kept.address}" if (kept := read_kept()) else "starting"
        _report(error=f"A server is already {where}. Stop it first with: craftlab server down", status=2)
    except (CraftlabError, OSError) as error:
        _report(error=str(error), status=getattr(error, "exit_status", SystemFault.exit_status))


if __name__ == "__main__":
    _main()
