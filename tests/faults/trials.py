"""One trial: a subject at work, a fault at a chosen moment, and the invariants afterwards."""

import contextlib
import json
import os
import random
import socket
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from faults import invariants
from faults.disks import Disk, mounted
from faults.rig import PATIENCE_SECONDS, CutShort, Rig
from support import is_gone, wait_until

KILL, KILL_CHILD, FULL, READ_ONLY, PORT = "kill", "kill a child", "full disk", "read-only", "port in use"
_CAUSES = {FULL: ("No space left", "almost full"), READ_ONLY: ("ead-only",), PORT: ("already in use",)}
LEAVING_SECONDS = 40


@dataclass(frozen=True)
class Moment:
    at: str
    """A part of a line of the tripwire's tally: "start", "exit" or "change EVENT PATH". Or else "steady"."""
    nth: int = 1
    calls: int = 0
    """Into C, after that."""
    seconds: float = 0
    """After those."""


@dataclass
class Outcome:
    phase: str | None = None
    """When the fault landed: before, during or after the work. None if its moment never came."""
    victim: str = ""
    complaints: list[str] = field(default_factory=list)
    """Of the commands that failed, other than by being killed."""
    violations: list[str] = field(default_factory=list)


def draw(subject, seed):
    """A kill: mostly at a change to the disk, or in steady work."""
    chance = random.Random(f"{subject.name} {seed}")
    fault, kind = KILL_CHILD if subject.has_children and chance.random() < 0.4 else KILL, chance.random()
    if kind < 0.05:
        return fault, Moment("start", seconds=chance.uniform(0, 0.4))
    if kind < 0.1 and "steady" not in subject.moments:
        return fault, Moment("exit")
    at, most = chance.choice(list(subject.moments.items()))
    if at == "steady" or chance.random() < 0.25:
        return fault, Moment(at, chance.randint(1, most), seconds=chance.random() ** 3 * subject.busy_seconds)
    return fault, Moment(at, chance.randint(1, most), calls=chance.choice([0, chance.randint(1, 12)]))


@contextlib.contextmanager
def rigged(subject, own_disk=False):
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fault"))).resolve()  # short, for sockets
        (folder / "disk").mkdir()
        rig = Rig(folder, stack.enter_context(mounted(folder / "disk")) if own_disk else Disk(folder / "disk"))
        stack.enter_context(subject.setting(rig))
        stack.callback(rig.close)
        yield rig


def trial(subject, fault, moment, seed=0, twin=False):
    """With `twin`, the same command is started again at that moment, before the fault, which may be None."""
    with rigged(subject, own_disk=fault in _CAUSES) as rig:
        outcome, sealed = Outcome(), invariants.seals(rig.view)
        try:
            with _Striker(subject, rig, fault, moment, seed, twin, outcome), contextlib.suppress(CutShort):
                subject.work(rig)
            outcome.violations += _aftermath(subject, rig)
            outcome.violations += _wrong_endings(subject, rig, fault, outcome)
            outcome.violations += invariants.damage(rig.view, sealed)
            sealed = invariants.seals(rig.view)
            rig.disk.mend()
            subject.go_on(rig)
            outcome.violations += _aftermath(subject, rig) + invariants.damage(rig.view, sealed)
            outcome.violations += invariants.litter(rig.view, rig.folder / "tmp")
        except (CutShort, AssertionError, subprocess.TimeoutExpired) as error:
            outcome.violations.append(f"it could not go on: {type(error).__name__} {error}")
        outcome.violations += _tracebacks(rig)
        return outcome


def refusal(subject, cause):
    """The violations, when its disk is read-only or its port is taken from the start."""
    with rigged(subject, own_disk=cause == READ_ONLY) as rig, socket.create_server(("127.0.0.1", 0)) as taken:
        if cause == READ_ONLY:
            rig.disk.make_read_only()
        command = subject.start(rig, *([] if cause == READ_ONLY else subject.on_port(taken.getsockname()[1])))
        refused = command.process.wait(PATIENCE_SECONDS) == 3 and any(it in command.errors for it in _CAUSES[cause])
        found = [f"a wrong ending: {command}"] * (not refused)
        return found + _aftermath(subject, rig) + _tracebacks(rig) + invariants.damage(rig.view, {})


class _Striker(contextlib.AbstractContextManager):
    """While it is entered, commands carry the tripwire, and it waits for them to reach the moment."""

    def __init__(self, subject, rig, fault, moment, seed, twin, outcome):
        self.subject, self.rig, self.fault, self.moment, self.outcome = subject, rig, fault, moment, outcome
        self.chance, self.twin, self.error = random.Random(seed), twin, None
        self.tally, self.tripped = rig.folder / "tally", rig.folder / "tripped"
        self.over, self.watching = threading.Event(), threading.Thread(target=self._watch)

    def __enter__(self):
        self.tally.touch()
        wire = {"disk": str(self.rig.disk.path), "tally": str(self.tally), "tripped": str(self.tripped)}
        self.plain = self.rig.variables
        path = [str(Path(__file__).with_name("tripwire")), *filter(None, [self.plain.get("PYTHONPATH")])]
        added = {"FAULT_TRIPWIRE": json.dumps(wire | vars(self.moment)), "PYTHONPATH": os.pathsep.join(path)}
        self.rig.variables = self.plain | added
        if self.moment.at == "steady":
            self.rig.on_steady = lambda pid: self._strike(psutil.Process(pid))
        self.watching.start()
        return self

    def __exit__(self, *_):
        with contextlib.suppress(FileExistsError):  # disarms it, in any process that lives on
            self.tripped.symlink_to("nobody")
        self.over.set()
        self.watching.join()
        self.rig.variables, self.rig.on_steady = self.plain, lambda pid: None
        if self.error:
            raise self.error

    def _watch(self):
        while not (self.tripped.is_symlink() or self.over.wait(0.005)):
            pass
        if not (pid := self.tripped.readlink().name).isdecimal():
            return
        try:
            with contextlib.suppress(psutil.NoSuchProcess):
                process = psutil.Process(int(pid))
                wait_until(lambda: process.status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE))
                try:
                    self._strike(process)
                finally:
                    process.resume()
        except Exception as error:
            self.error = error

    def _strike(self, process):
        family = self.rig.processes()
        head = [process, *(it for it in process.parents() if it in family)][-1]
        if self.moment.seconds:
            process.resume()
            time.sleep(self.moment.seconds)
        if is_gone(head):
            return
        changed = "change " in self.tally.read_text()
        phase = "after" if self.moment.at == "exit" and process == head else "during" if changed else "before"
        if self.twin:
            self.subject.meet(self.subject.start(self.rig))
        if self.fault in (KILL, KILL_CHILD):
            children = sorted(head.children(recursive=True), key=lambda it: it.pid) * (self.fault == KILL_CHILD)
            victim = self.chance.choice(children + [process] * len(children) * (process != head) or [head])
            self.outcome.victim = "the command" if victim == head else f"its child {victim.name()}"
            victim.kill()
        elif self.fault:
            self.rig.disk.fill() if self.fault == FULL else self.rig.disk.make_read_only()
        self.outcome.phase = phase


def _aftermath(subject, rig):
    """A keeper that is up may stay, until it is told to go. Nothing else may."""
    found, deadline, told = subject.harm(rig), time.monotonic() + LEAVING_SECONDS, False
    while (left := rig.processes()) and time.monotonic() < deadline:
        if subject.keeper and rig.keeper(subject.keeper) and not told:
            told = rig.run(subject.keeper, "down")
        time.sleep(0.1)
    return found + [
        f"a process was left: {' '.join(it.as_dict(['cmdline'])['cmdline'] or []).strip()[:200]}" for it in left
    ]


def _wrong_endings(subject, rig, fault, outcome):
    found, right = [], {3, *subject.knock_on, *[-9] * (fault in (KILL, KILL_CHILD))} if fault and outcome.phase else ()
    for command in rig.commands:
        command.process.wait(LEAVING_SECONDS)  # one that is exiting leaves the process table before it has a status
        if command.status in command.good:
            continue
        if command.status > 0:
            outcome.complaints.append(command.errors)
        if command.status not in right or (command.status > 0 and not (command.errors or command.out).strip()):
            found.append(f"a wrong ending: {command}")
    if fault in _CAUSES and outcome.complaints and not any(it in "".join(outcome.complaints) for it in _CAUSES[fault]):
        found.append(f"the cause is not named: {outcome.complaints}")
    return found


def _tracebacks(rig):
    logs = [*(command.files[1] for command in rig.commands), *rig.view.glob("home/*/keeper.log")]
    return [f"a traceback: {text[-2500:]}" for log in logs if "Traceback" in (text := log.read_text(errors="replace"))]
