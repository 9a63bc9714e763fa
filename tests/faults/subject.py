"""What a trial needs to know of the thing that it strikes."""

import contextlib
from typing import ClassVar

from support import CRAFTLAB


class Subject:
    name: str
    command: tuple
    program = CRAFTLAB
    moments: ClassVar[dict[str, int]]
    """Where a kill is aimed, and about how often each comes in its work."""
    busy_seconds = 0.05
    """The longest that a kill waits after its moment."""
    has_children = False
    keeper = None
    """The command group that has `down` for it."""
    knock_on = ()
    """Exit statuses, besides 3, with which its commands may rightly answer a fault that struck another."""

    @contextlib.contextmanager
    def setting(self, rig):
        """What is there before its work."""
        yield

    def start(self, rig, *more):
        return rig.start(*self.command, *more, program=self.program)

    def work(self, rig):
        self.start(rig).wait()

    def meet(self, twin):
        """Returns when a second command has come up against the first."""
        twin.wait(good=[2])

    def harm(self, rig):
        """What is wrong besides files and processes."""
        return []

    def go_on(self, rig):
        """What a user does next. It must work."""
        self.work(rig)
