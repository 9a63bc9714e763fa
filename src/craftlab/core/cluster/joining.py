"""From what --ray takes to a connected cluster."""

import contextlib
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator

from craftlab.core.children import own_group, tethered
from craftlab.core.cluster import Cluster
from craftlab.core.cluster.settings import cluster_token, confine_ray, head_address
from craftlab.core.destinations import Address
from craftlab.core.errors import SystemFault
from craftlab.core.extras import require_extra

_STOPPING_SECONDS = 60  # a node that is still starting finishes that first


@contextlib.contextmanager
def joined(where: str) -> Iterator[Cluster]:
    head = None if where.strip().lower() == "local" else head_address(where)
    require_extra("ray")
    confine_ray(cluster_token(create=False) if head else secrets.token_urlsafe(32))
    with contextlib.ExitStack() as stack:
        address: Callable[[], Address] = (lambda: head) if head else stack.enter_context(_own_node())
        from craftlab.core.cluster.driver import connected  # while the node starts

        with connected(address()) as cluster:
            yield cluster


@contextlib.contextmanager
def _own_node() -> Iterator[Callable[[], Address]]:
    """Gives a function that waits for its address. The node stops and clears up however this process ends."""
    command = tethered([sys.executable, "-P", "-m", __package__, "--any-port"], grace=_STOPPING_SECONDS)
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, **own_group()) as node,
    ):

        def address() -> Address:
            assert node.stdout
            if line := node.stdout.readline().strip():
                return Address(line.decode())
            errors.seek(0)
            raise SystemFault(f"The local Ray cluster did not start. {errors.read()[-1000:].decode(errors='replace')}")

        yield address
