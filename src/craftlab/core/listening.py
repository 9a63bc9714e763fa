"""Opening a port."""

import socket

from craftlab.core.destinations import Address
from craftlab.core.errors import SystemFault


def listen_on(address: Address) -> socket.socket:
    """Port 0 takes a free one."""
    host, port = address.host, address.port
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SystemFault(
            f"Cannot listen on {host}{f' port {port}' if port else ''}: {str(error.strerror).partition(' (')[0]}. "
            "The address must be one of this machine's, and the port free."
        ) from None
