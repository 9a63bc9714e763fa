"""Stops a Python process at a chosen change to its disk, so that a fault lands there. It changes nothing else.

Python loads this at its start, from PYTHONPATH. A command and its children count their changes in one file.
"""

# ruff: noqa: PTH100, PTH211 (pathlib would slow every start)

import atexit
import json
import os
import signal
import sys

WIRE = json.loads(os.environ["FAULT_TRIPWIRE"])
TALLY = os.open(WIRE["tally"], os.O_RDWR | os.O_APPEND)
CHANGES = {"open", "os.mkdir", "os.rename", "os.link", "os.remove", "os.rmdir"}


def pause():
    try:
        os.symlink(str(os.getpid()), WIRE["tripped"])
    except FileExistsError:
        return
    os.kill(os.getpid(), signal.SIGSTOP)


def pause_after(calls):
    """So many calls into C later, such as between opening a file and writing to it."""

    def count(_frame, event, _argument):
        nonlocal calls
        calls -= event == "c_return"
        if calls <= 0:
            sys.setprofile(None)
            pause()

    sys.setprofile(count)


def note(line):
    os.write(TALLY, f"{line}\n".encode())
    if WIRE["at"] in line and not os.path.lexists(WIRE["tripped"]):
        lines = os.pread(TALLY, os.fstat(TALLY).st_size, 0).decode().splitlines()
        if sum(WIRE["at"] in it for it in lines) >= WIRE["nth"]:
            pause_after(WIRE["calls"]) if WIRE["calls"] else pause()


def audit(event, arguments):
    if event not in CHANGES or (event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        return
    path = arguments[event in ("os.rename", "os.link")]
    if not isinstance(path, int):
        path = os.path.abspath(os.fsdecode(path))
        if path.startswith(WIRE["disk"]) and not (event == "os.mkdir" and os.path.lexists(path)):
            note(f"change {event} {path.removeprefix(WIRE['disk'])}")


note("start")
atexit.register(note, "exit")
sys.addaudithook(audit)
