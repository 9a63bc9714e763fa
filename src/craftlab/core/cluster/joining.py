"""From what --ray takes to a connected cluster."""

import contextlib
import logging
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import IO, NamedTuple

from craftlab.core.children import own_group, tethered
from craftlab.core.cluster import Cluster
from craftlab.core.cluster.relay import RayCluster
from craftlab.core.cluster.settings import cluster_token, confined, head_address
from craftlab.core.destinations import Address
from craftlab.core.errors import SystemFault
from craftlab.core.extras import require_extra

_STOPPING_SECONDS = 60  # a node that is still starting finishes that first
_DRIVER = [sys.executable, "-P", "-m", f"{__package__}.driver"]
_LOCAL_HEAD = tethered([sys.executable, "-P", "-m", f"{__package__}.node"], grace=_STOPPING_SECONDS)

log = logging.getLogger(__name__)


@contextlib.contextmanager
def joined(where: str) -> Iterator[Cluster]:
    head = None if where.strip().lower() == "local" else head_address(where)
    require_extra("ray")
    environment = confined(cluster_token(create=False) if head else secrets.token_urlsafe(32))
    with contextlib.ExitStack() as stack:
        node = None if head else stack.enter_context(_started(_LOCAL_HEAD, environment))
        driver = stack.enter_context(_started(_DRIVER, environment))  # it loads Ray while the node starts
        stack.callback(driver.process.kill)
        if node:
            head = Address(node.output.readline().strip().decode())
        if not head:
            raise SystemFault(f"The local Ray cluster did not start. {node and node.last_words()}")
        cluster = RayCluster(head, driver.input, driver.output)
        if not cluster.joined():
            raise SystemFault(f"Ray stopped while it joined {head}. {driver.last_words()}")
        log.info("Working on the Ray cluster at %s, %d at a time.", head, cluster.cores)
        yield cluster


class _Started(NamedTuple):
    process: subprocess.Popen[bytes]
    input: IO[bytes]
    output: IO[bytes]
    errors: IO[bytes]

    def last_words(self) -> str:
        self.errors.seek(0)
        return self.errors.read()[-1000:].decode(errors="replace")


@contextlib.contextmanager
def _started(command: list[str], environment: dict[str, str]) -> Iterator[_Started]:
    """A child that stops when its input closes, and so however this process ends."""
    pipe = subprocess.PIPE
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=errors, **own_group())
        assert child.stdin and child.stdout
        with child.stdout:
            try:
                yield _Started(child, child.stdin, child.stdout, errors)
            finally:
                with contextlib.suppress(OSError):  # it has died, with something still to be sent
                    child.stdin.close()
                child.wait()
