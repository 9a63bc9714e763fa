"""`python -m craftlab.core.cluster`: run a node until Ctrl-C."""

import sys
from typing import Annotated

import typer

from craftlab.core.cluster.node import serve
from craftlab.core.cluster.settings import HEAD_PORT, head_address
from craftlab.core.destinations import checked
from craftlab.core.errors import CraftlabError
from craftlab.core.extras import require_extra
from craftlab.core.signals import until_interrupted


def main(
    listen: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS[:PORT]", help=f"A private address of this machine; a head's port is {HEAD_PORT}."
        ),
    ] = "127.0.0.1",
    join: Annotated[str | None, typer.Option(metavar="ADDRESS", help="The head. Without it, this is the head.")] = None,
    cores: Annotated[
        int | None, typer.Option(min=0, max=4096, help="Jobs at once. [default: one for each core]")
    ] = None,
    any_port: Annotated[bool, typer.Option("--any-port", help="The head takes a free port.")] = False,
) -> None:
    """Run a Ray node for --ray, with a token and no dashboard, statistics or metrics. Prints the head's address."""
    try:
        own = checked(listen, default_port=0) if any_port else head_address(listen)
        head = None if join is None else head_address(join)
        require_extra("ray")
        if not own.is_loopback:
            print("Off loopback, Ray listens on every interface. Keep a firewall in front of it.", file=sys.stderr)
        with until_interrupted(None) as going:
            serve(own, head, cores, lambda address: print(address, flush=True), going)
    except CraftlabError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(main)
    app()
