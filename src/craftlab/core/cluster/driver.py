"""The command's end of a Ray cluster. Import this only after `confine_ray`."""

import asyncio
import contextlib
import functools
import logging
import signal
import socket
import sys
import time
from collections.abc import Iterator
from typing import Any, get_type_hints

import ray
from ray import exceptions

from craftlab.core.cluster import A, Cluster, Job, WorkerLost
from craftlab.core.cluster.working import edition, work
from craftlab.core.destinations import Address, require_private
from craftlab.core.errors import InputError, SystemFault

_LOSSES = (
    exceptions.WorkerCrashedError,
    exceptions.NodeDiedError,
    exceptions.ObjectLostError,
    exceptions.OutOfMemoryError,
)
_PATIENCE_SECONDS = 30
"""With no core left in the cluster."""

log = logging.getLogger(__name__)


class RayCluster(Cluster):
    def __init__(self) -> None:
        # Ray's own retries are off, because only the caller knows whether a job spends money.
        self._work: Any = ray.remote(num_cpus=1, max_retries=0)(work)
        self._counted, self._cores, self._last_seen = 0.0, 0, time.monotonic()

    @property
    def cores(self) -> int:
        if (now := time.monotonic()) > self._counted + 1:
            nodes = [node for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
            for node in nodes:
                require_private(node["NodeManagerAddress"])
            self._counted, self._cores = now, int(sum(node["Resources"].get("CPU", 0) for node in nodes))
        if self._cores:
            self._last_seen = now
        elif now > self._last_seen + _PATIENCE_SECONDS:
            raise SystemFault(
                f"The Ray cluster has had no cores for {_PATIENCE_SECONDS} s. Start a node that has some."
            )
        return max(self._cores, 1)

    async def attempt(self, job: Job[A]) -> A:
        kind = type(job)
        sent = self._work.remote(edition(), kind.__module__, kind.__name__, job.model_dump())
        answered = asyncio.wrap_future(sent.future())
        try:
            while not (await asyncio.wait([answered], timeout=1))[0]:
                _ = self.cores  # it raises once there have been none for long
            status, answer = answered.result()
        except _LOSSES as error:
            raise WorkerLost(f"A Ray worker was lost ({type(error).__name__}).") from None
        except exceptions.RayError as error:
            raise SystemFault(
                f"A job failed on the Ray cluster. Does every node have this craftlab?\n{error}"
            ) from None
        finally:
            if not answered.done():
                answered.add_done_callback(lambda late: late.cancelled() or late.exception())
                ray.cancel(sent, force=True)
        if status:
            raise (InputError if status == InputError.exit_status else SystemFault)(answer)
        checked: A = _answer_type(kind).model_validate(answer)
        return checked


@functools.cache
def _answer_type(kind: Any) -> Any:
    return get_type_hints(kind.run)["return"]


def require_answer(head: Address) -> None:
    """Ray itself would try for minutes."""
    try:
        socket.create_connection((head.host, head.port), timeout=5).close()
    except OSError as error:
        raise SystemFault(
            f"No Ray cluster answers at {head}: {error.strerror or error}. Start its head first."
        ) from None


@contextlib.contextmanager
def connected(head: Address) -> Iterator[Cluster]:
    require_answer(head)
    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        try:
            ray.init(str(head), logging_level=logging.ERROR, log_to_driver=False)
        except exceptions.AuthenticationError:
            raise InputError(f"The Ray cluster at {head} refused the token. Copy ray-token from its head.") from None
        except (ConnectionError, RuntimeError) as error:
            cause = error.__cause__ or error
            raise SystemFault(
                f"Cannot join {head}. This machine must run one of that cluster's nodes. {cause}"
            ) from None
        finally:
            signal.signal(signal.SIGTERM, on_terminate)
        cluster = RayCluster()
        log.info("Working on the Ray cluster at %s, %d at a time.", head, cluster.cores)
        with contextlib.redirect_stdout(sys.stderr):  # Ray prints there when a worker dies
            yield cluster
    finally:
        ray.shutdown()
