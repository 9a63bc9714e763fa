"""The folder that a trial's commands write to: a plain one, or a small file system that can fill or turn read-only."""

import contextlib
import errno
import os
import subprocess
from pathlib import Path

import pytest

from support import require_program


class Disk:
    def __init__(self, path, holder=None):
        self.path = path
        self.view = Path(f"/proc/{holder}/root{path}") if holder else path
        """The same folder, from outside its mount namespace."""
        entering = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials"] if holder else []
        self.enter = [*entering, "env", f"--chdir={path}"]
        self._read_only = False

    def fill(self):
        with pytest.raises(OSError) as full, (self.view / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(1 << 20))
        assert full.value.errno == errno.ENOSPC

    def make_read_only(self):
        """Files that are open stay writable, as a file system with any cannot be remounted."""
        subprocess.run([*self.enter, "mount", "--bind", "-o", "ro", self.path, self.path], check=True)
        self._read_only = True

    def mend(self):
        if self._read_only:
            subprocess.run([*self.enter, "umount", "--lazy", self.path], check=True)
            self._read_only = False
        (self.view / "filler").unlink(missing_ok=True)


@contextlib.contextmanager
def mounted(path, megabytes=48):
    """A tmpfs that only this trial sees. It lasts as long as one `cat`, which holds its namespace."""
    unshare, _ = (require_program(name, "it is in util-linux") for name in ("unshare", "nsenter"))
    script = f'mount -t tmpfs -o size={megabytes}m tmpfs "$0" && echo mounted && exec cat'
    command, pipe = [unshare, "--map-root-user", "--mount", "sh", "-c", script, path], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True) as holder:
        if (said := holder.stdout.readline()) != "mounted\n":
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"a user cannot mount a file system here: {said}")
        yield Disk(path, holder.pid)
