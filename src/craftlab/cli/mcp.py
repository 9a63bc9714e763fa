"""`craftlab mcp`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from craftlab.cli import models, options

app = typer.Typer()

HTTP_PORT = 8765


@app.command()
def mcp(
    context: typer.Context,
    scenario: options.ScenarioName,
    actor: Annotated[str, typer.Option(metavar="NAME", help="The actor that the client plays.")],
    http: Annotated[
        str | None,
        typer.Option(
            "--listen", metavar="ADDRESS[:PORT]", help=f"Serve streamable HTTP here (port {HTTP_PORT}), not stdio."
        ),
    ] = None,
    token_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="For --listen; made if missing. [default: CRAFTLAB_HOME/mcp-token]"),
    ] = None,
    server: options.Server = "embedded",
    out: options.Out = None,
    seed: options.Seed = 0,
    memory: options.MemoryDir = None,
    until_stopped: options.UntilStopped = False,
    model: models.Model = None,
    base_url: models.BaseUrl = None,
    keys: models.Keys = None,
    max_calls: models.MaxCalls = None,
    max_tokens: models.MaxTokens = None,
    max_cost: models.MaxCost = None,
    max_seconds: models.MaxSeconds = None,
    allow: options.Allow = None,
    version: options.Version = None,
    jar: options.Jar = None,
    accept_eula: options.AcceptEula = False,
    rcon_port: options.RconPort = None,
    rcon_password_file: options.RconPasswordFile = None,
    allow_setup: options.AllowSetup = False,
    origin: options.Origin = None,
) -> None:
    """Let an MCP client play one actor of a scenario."""
    from craftlab.cli.planning import plan_run
    from craftlab.cli.telling import show_verdict
    from craftlab.core import paths
    from craftlab.core.destinations import checked
    from craftlab.core.errors import InputError
    from craftlab.core.extras import require_extra
    from craftlab.core.signals import run_interruptibly
    from craftlab.npc.mcp.seat import Seat
    from craftlab.npc.run import Run

    if token_file and not http:
        raise InputError("--token-file goes with --listen. Over stdio, no token is needed.")
    address = checked(http, default_port=HTTP_PORT) if http else None
    seat = Seat(plan_run(context, stderr=True), actor)
    require_extra("mcp")
    from craftlab.npc.mcp.serving import serve_http, serve_stdio

    def leave(run: Run) -> None:
        show_verdict(run.transcript, run.folder, stderr=True)
        os._exit(run.exit_status)

    if address:
        leave(run_interruptibly(serve_http(seat, address, token_file or paths.home() / "mcp-token")))
    else:
        run_interruptibly(serve_stdio(seat, leave))
