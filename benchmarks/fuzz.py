"""Fuzzes the parsers, with the targets and properties of tests/parsers. Exit status 1 if one is broken.

    python benchmarks/fuzz.py [--seconds 60] [--keep DIR] [TARGET...]

Needs the dev extra, and atheris, which is no dependency of craftlab:

    python -m pip install --target /tmp/atheris atheris
    PYTHONPATH=/tmp/atheris nice python benchmarks/fuzz.py

atheris follows the coverage of Python only. The embedded server's two targets are JavaScript, and get blind mutations.
"""

import argparse
import contextlib
import gc
import hashlib
import importlib.util
import logging
import os
import random
import subprocess
import sys
import tempfile
import time
import traceback
import types
from pathlib import Path

import psutil

TESTS = Path(__file__).parent.parent / "tests"
sys.path[:0] = [str(TESTS), str(TESTS / "desktop")]

from parsers.target import Target, damaged
from parsers.targets import TARGETS

SLOW_SECONDS, HUNG_SECONDS, MOST_BYTES = 5, 120, 4096


class Campaign:
    """A finding does not end it. The first input to fail at each place is kept."""

    def __init__(self, name: str, folder: Path, seconds: float, keep: Path) -> None:
        self.name, self.folder, self.seconds, self.keep = name, folder, seconds, keep
        self.target = self._new_target()
        self.executions = self.accepted = 0
        self.findings: set[str] = set()
        self._began = 0.0

    def _new_target(self) -> Target:
        return TARGETS[self.name](Path(tempfile.mkdtemp(dir=self.folder)))

    def execute(self, data: bytes) -> None:
        self._began = self._began or cpu_seconds()
        began = time.process_time()
        try:
            self.accepted += bool(self.target.check(data))
            if time.process_time() - began > SLOW_SECONDS:
                self._found("slow", data)
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            self._found(f"{type(error).__name__} at {Path(where.filename).name}:{where.lineno}", data)
            if not self.target.modules:  # the server may be dead, and all later input would seem to be the cause
                self.seconds -= cpu_seconds() - self._began
                with contextlib.suppress(Exception):
                    self.target.close()
                self.target, self._began = self._new_target(), 0.0
        self.executions += 1
        if self.executions % 100 == 0 and self._began and cpu_seconds() - self._began > self.seconds:
            self._end()

    def _found(self, what: str, data: bytes) -> None:
        if what not in self.findings or not self.target.modules:
            self.findings.add(what)
            path = self.keep / f"{self.name}-{hashlib.sha256(data).hexdigest()[:8]}"
            path.write_bytes(data)
            print(f"  {what}: {path}", flush=True)

    def _end(self) -> None:
        self.target.close()
        counts = f"{self.executions:,} executions, {self.accepted:,} accepted, {len(self.findings)} findings"
        print(f"{self.name}: {counts}", flush=True)
        os._exit(bool(self.findings))  # libFuzzer's loop does not return


def cpu_seconds() -> float:
    seconds = time.process_time()
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:2])
    return seconds


def mutate(target: Target, data: bytes, seed: int) -> bytes:
    """Whole words are replaced, which mutations of bytes seldom manage."""
    chance = random.Random(seed)
    puts = [*target.words, *chance.choice(target.seeds).split()[:200], chance.randbytes(chance.randrange(3))]
    edits = [(chance.random(), chance.choice([None, None, 0, 1, 4]), chance.choice(puts)) for _ in range(3)]
    return damaged(data, edits[: chance.choice([1, 1, 2, 3])])[:MOST_BYTES]


def blind(campaign: Campaign) -> None:
    chance = random.Random()
    while True:
        campaign.execute(mutate(campaign.target, chance.choice(campaign.target.seeds), chance.getrandbits(32)))


def guided(campaign: Campaign) -> None:
    import atheris

    target, corpus = campaign.target, campaign.folder / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(target.seeds):
        target.check(seed)  # so that what is imported late is there
        (corpus / str(number)).write_bytes(seed)
    for function in functions_of(target.modules):
        atheris.instrument_func(function)

    def mutator(data: bytes, most: int, seed: int) -> bytes:
        if seed % 8 < 2:  # the corpus fills with what is refused early, and would never lead past that
            data = random.Random(seed).choice(target.seeds)
        return mutate(target, data, seed)[:most] if seed % 2 else atheris.Mutate(data, most)

    flags = [f"-max_len={MOST_BYTES}", f"-timeout={HUNG_SECONDS}", f"-artifact_prefix={campaign.keep}/{campaign.name}-"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], campaign.execute, custom_mutator=mutator)
    atheris.Fuzz()


def functions_of(modules: tuple[str, ...]) -> list[types.FunctionType]:
    """Those with a name of their own. The functions within them are instrumented with them."""
    functions = [it for it in gc.get_objects() if type(it) is types.FunctionType and "<" not in it.__qualname__]
    return [it for it in functions if str(it.__module__).startswith(modules)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"by default all: {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=60, help="of CPU for each target")
    parser.add_argument("--keep", type=Path, help="for failing inputs and libFuzzer's logs; by default a new folder")
    parser.add_argument("--within", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.targets) - TARGETS.keys():
        parser.error(f"there is no target {min(unknown)}")
    if not importlib.util.find_spec("atheris"):
        parser.error("atheris is missing; --help says how to get it")
    if options.within:
        logging.disable(logging.WARNING)
        campaign = Campaign(options.targets[0], options.within, options.seconds, options.keep)
        (guided if campaign.target.modules else blind)(campaign)
    keep, failed = options.keep or Path(tempfile.mkdtemp(prefix="fuzz-")), False
    keep.mkdir(parents=True, exist_ok=True)
    for name in options.targets or TARGETS:
        with tempfile.TemporaryDirectory() as scratch, (keep / f"{name}.log").open("w") as log:
            flags = ["--seconds", str(options.seconds), "--keep", keep, "--within", scratch]
            environment = os.environ | {"CRAFTLAB_HOME": scratch}
            if subprocess.call([sys.executable, __file__, name, *flags], stderr=log, env=environment):
                failed = True
                print(f"{name} failed; its log is {log.name}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
