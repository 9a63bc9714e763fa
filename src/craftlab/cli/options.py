"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from craftlab.server.choice import ServerChoice

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object; progress goes to standard error.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder to write. [default: a new one in CRAFTLAB_HOME]")
]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seeds every choice that craftlab makes by chance.")]
ScenarioName = Annotated[str, typer.Argument(metavar="SCENARIO", help="A file, or a name from `npc list`.")]
RunDir = Annotated[Path, typer.Argument(metavar="RUN_DIR", help="A run's folder.")]
MemoryDir = Annotated[Path | None, typer.Option(metavar="DIR", help="Carry the actors' memories from run to run here.")]
UntilStopped = Annotated[bool, typer.Option("--until-stopped", help="Run until Ctrl-C; the caps become hourly.")]

Server = Annotated[str, typer.Option(metavar="KIND", help="embedded, jar, docker, or HOST:PORT of a private server.")]
Listen = Annotated[str, typer.Option(metavar="ADDRESS[:PORT]", help="A private address of this machine.")]
Version = Annotated[
    str | None, typer.Option("--game-version", metavar="V", help="For jar and docker. [default: 1.21.8]")
]
Jar = Annotated[Path | None, typer.Option(metavar="FILE", help="A server jar to run instead of downloading one.")]
AcceptEula = Annotated[bool, typer.Option("--accept-eula", help="You accept the Minecraft EULA (for jar and docker).")]
Allow = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A player to put on the allow-list. Repeatable.")]
RconPort = Annotated[int | None, typer.Option(min=1, max=65535, help="For HOST:PORT. [default: 25575]")]
RconPasswordFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Or set CRAFTLAB_RCON_PASSWORD.")]
AllowSetup = Annotated[
    bool, typer.Option("--allow-setup", help="Let craftlab place blocks, actors and items on HOST:PORT, over RCON.")
]
Origin = Annotated[str | None, typer.Option(metavar="X,Y,Z", help="Where in the world the scenario's [0, 0, 0] is.")]

TrainingSeconds = Annotated[float | None, typer.Option(metavar="N", help="Train for this long, after loading.")]
RunSeed = Annotated[int | None, typer.Option(min=0, max=2**31 - 1, help="[default: 0]")]
Resume = Annotated[Path | None, typer.Option(metavar="DIR", help="Continue this run, in place or in --out.")]
Device = Annotated[str, typer.Option(metavar="D", help="cpu, cuda, mps or auto.")]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on the Ray cluster with this head, or `local`.")]

EpisodesOut = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder to add episodes to. [default: episodes in CRAFTLAB_HOME]")
]
CaptureBackend = Annotated[str | None, typer.Option(metavar="NAME", help="x11, screencopy, grim, portal or macos.")]


def episodes_folder(out: Path | None) -> Path:
    from craftlab.core.paths import home
    from craftlab.episodes.finding import require_place

    return require_place((out or home() / "episodes").resolve())


def server_choice(context: typer.Context, **overrides: object) -> "ServerChoice":
    """From whichever server options the command has; they are named as the fields are."""
    from craftlab.server.choice import ServerChoice

    given = {name: value for name, value in (context.params | overrides).items() if value is not None}
    choice = ServerChoice.model_validate(given)
    choice.check()
    return choice
