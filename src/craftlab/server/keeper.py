"""`server up`: a background process that holds one server open."""

import sys

from craftlab.core.errors import InputError
from craftlab.server.choice import ServerChoice
from craftlab.server.kept import KEEPER, Kept
from craftlab.server.running import open_server


def up(choice: ServerChoice) -> Kept:
    choice.check()
    if choice.kind == "existing":
        raise InputError("server up starts a server: choose embedded, jar or docker.")
    return KEEPER.start(__name__, choice)


async def _keep(request: bytes) -> None:
    choice = ServerChoice.model_validate_json(request)
    name = f"{choice.kind}-{choice.expected_version or (choice.jar and choice.jar.stem)}"
    async with open_server(choice, KEEPER.file(name)) as server:
        child, console = server.child, server.console
        assert console and child and server.folder
        kept = Kept(
            kind=server.kind,
            address=server.address,
            rcon=console.address,
            password=console.password,
            folder=server.folder,
        )
        with KEEPER.ready(kept):
            await KEEPER.until_stopped(lambda: child.running)
            if not child.running:
                print(child.obituary(), file=sys.stderr)


if __name__ == "__main__":
    KEEPER.serve(_keep)
