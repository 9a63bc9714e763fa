"""One machine's part of a cluster.

`ray start` and `ray.init` always launch the dashboard's process. Even with usage statistics off, that process asks the
clouds' metadata addresses where it is, and after `ray start` it reports that it is off. No setting leaves it out, so
the node is put together here, from Ray's private classes; that is why the extra admits one minor release of Ray.
"""

import contextlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

from craftlab.core.cluster.settings import cluster_token, confined, require_answer
from craftlab.core.destinations import Address
from craftlab.core.errors import CraftlabError, InputError, SystemFault
from craftlab.core.listening import listen_on
from craftlab.core.locks import has_writer, sole_writer
from craftlab.core.signals import until_interrupted

_PREFIX = "craftlab-ray-"
_LONGEST_FOLDER = 70  # a socket's path has at most 103 bytes
_STORE_BYTES_A_CORE = 128 * 2**20
_LEAVING_SECONDS = 10


def serve(
    listen: Address, head: Address | None, cores: int | None, ready: Callable[[str], None], going: Callable[[], bool]
) -> None:
    """Be the head, or join `head`. `ready` gets the head's address. Port 0 takes a free one."""
    if listen.is_loopback and listen.host != "127.0.0.1":
        raise InputError(f"On {listen.host}, Ray would listen on every interface. For loopback, use 127.0.0.1.")
    if head and head.is_loopback != listen.is_loopback:
        raise InputError("A cluster's nodes are all on loopback, or none is. Give this machine's address to --listen.")
    listen_on(listen.with_port(0) if head else listen).close()
    environment = confined(cluster_token(create=head is None))
    if head:
        require_answer(head)
    os.environ.clear()
    os.environ.update(environment)
    with _scratch_folder() as folder:
        os.environ["TMPDIR"] = str(folder)  # so what a killed job leaves goes with the node
        try:
            node = _start(listen, head, cores, folder)
            ready(node.gcs_address)
            while going():
                if dead := node.dead_processes():
                    raise SystemFault(f"Ray's {dead[0][0]} has stopped{'; is the head gone?' if head else '.'}")
                time.sleep(0.05)
        finally:
            _stop_children()


def _start(listen: Address, head: Address | None, cores: int | None, folder: Path) -> Any:
    from ray._private import accelerators, node, parameter, utils

    cores = int(utils.get_num_cpus()) if cores is None else cores
    # With ray[default] installed, the node's agent would export metrics on a port that takes no token.
    vars(utils)["get_dashboard_dependency_error"] = lambda: ImportError("craftlab runs no dashboard")
    bare = type("Node", (node.Node,), {"start_api_server": lambda *_, **__: None})
    settings = parameter.RayParams(
        node_ip_address=listen.host,
        gcs_address=head and str(head),
        gcs_server_port=None if head else listen.port,
        num_cpus=cores,
        # Told that there are none, Ray looks for none. It would ask a cloud's metadata address about a TPU.
        num_gpus=0,
        resources={name: 0 for name in accelerators.get_all_accelerator_resource_names() if name != "GPU"},
        object_store_memory=_STORE_BYTES_A_CORE * max(cores, 4),
        temp_dir=str(folder),
        raylet_socket_name=None if os.name == "nt" else str(folder / "raylet"),
        plasma_store_socket_name=None if os.name == "nt" else str(folder / "store"),
        no_monitor=True,
        include_log_monitor=False,  # type: ignore[arg-type]
    )
    try:
        return bare(settings, head=head is None, shutdown_at_exit=False, spawn_reaper=True)
    except Exception as error:
        raise SystemFault(f"Ray could not start: {error}") from None


def _stop_children() -> None:
    """Ray's services and workers are killed. What the workers started then stops by itself, and is given time to."""
    everyone, services = psutil.Process().children(recursive=True), psutil.Process().children()
    rays = list(services)
    for service in services:
        with contextlib.suppress(psutil.Error):
            rays += service.children()
    _kill(rays)
    deadline = time.monotonic() + _LEAVING_SECONDS
    while any(map(_lives, everyone)) and time.monotonic() < deadline:
        time.sleep(0.02)
    _kill(everyone)


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _lives(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


@contextlib.contextmanager
def _scratch_folder() -> Iterator[Path]:
    """It also removes the folders of nodes that were themselves killed."""
    parent = Path(tempfile.gettempdir())
    if len(os.fsencode(parent)) > _LONGEST_FOLDER and os.name != "nt":
        parent = Path("/tmp")
    for old in parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            if any(old.glob("session_*")) and not has_writer(old):  # Ray writes only once the lock is held
                shutil.rmtree(old)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    try:
        with sole_writer(folder, f"Another node uses {folder}."):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":  # the head of --ray local
    try:
        with until_interrupted(None) as wanted:
            serve(Address("127.0.0.1:0"), None, None, lambda address: print(address, flush=True), wanted)
    except CraftlabError as fault:
        sys.exit(str(fault))
