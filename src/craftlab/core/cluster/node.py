"""One machine's part of a cluster."""

import contextlib
import time
from collections.abc import Callable, Iterator

from craftlab.core.cluster.programs import Program, started
from craftlab.core.cluster.settings import cluster_token, confined, require_answer
from craftlab.core.cluster.wire import Failure, Join, Serve, received, send
from craftlab.core.destinations import Address
from craftlab.core.errors import InputError, SystemFault
from craftlab.core.listening import listen_on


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
    with open_node(Serve(listen=listen, head=head, cores=cores), environment) as (address, services):
        ready(address)
        while going():
            if services.process.poll() is not None:
                raise _fault(services, next(received(services.output), None))
            time.sleep(0.05)


@contextlib.contextmanager
def open_node(request: Serve, environment: dict[str, str]) -> Iterator[tuple[Address, Program]]:
    """Gives the head's address. The node stops and clears up however this process ends."""
    with started("services", environment) as services:
        send(services.input, request)
        if not isinstance(said := next(received(services.output), None), Join):
            raise _fault(services, said)
        yield Address(said.head), services


def _fault(services: Program, said: object) -> SystemFault:
    return SystemFault(said.message if isinstance(said, Failure) else f"The node has stopped. {services.last_words()}")
