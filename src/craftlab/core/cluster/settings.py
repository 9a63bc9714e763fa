"""What keeps Ray private. It reads these variables when it is imported."""

import os
import socket

from craftlab.core.destinations import Address, checked
from craftlab.core.errors import InputError, SystemFault
from craftlab.core.paths import home
from craftlab.core.tokens import load_or_create_token

HEAD_PORT = 6379
TOKEN = "RAY_AUTH_TOKEN"
_VARIABLES = {
    "RAY_AUTH_MODE": "token",
    "RAY_USAGE_STATS_ENABLED": "0",
    # On every system, this is all that stops Ray from finding its address by aiming a socket at a public one.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # it would upload the working folder
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # SIGTERM is ours
    "RAY_kill_child_processes_on_worker_exit": "0",  # ours stop by themselves, and some must clean up first
    "RAY_health_check_period_ms": "1000",  # five missed checks make a node dead
    "RAY_gcs_server_request_timeout_seconds": "15",
}


def confined(token: str) -> dict[str, str]:
    """The environment of a process that imports Ray."""
    inherited = {name: value for name, value in os.environ.items() if name != "RAY_REDIS_ADDRESS"}
    return inherited | _VARIABLES | {TOKEN: token}


def head_address(text: str) -> Address:
    address = checked(text, default_port=HEAD_PORT)
    if address.port < 1024:
        raise InputError(f"Ray takes ports from 1024 up, not {address.port}.")
    return address


def require_answer(head: Address) -> None:
    """Ray itself would try for minutes."""
    try:
        socket.create_connection((head.host, head.port), timeout=5).close()
    except OSError as error:
        raise SystemFault(
            f"No Ray cluster answers at {head}: {error.strerror or error}. Start its head first."
        ) from None


def cluster_token(*, create: bool) -> str:
    if token := os.environ.get(TOKEN, "").strip():
        return token
    path = home() / "ray.token"
    if not (create or path.exists()):
        raise InputError(f"The cluster needs its token. Copy ray.token from the head to {path}, or set {TOKEN}.")
    return load_or_create_token(path)
