"""The files of a server that craftlab starts. All three kinds read the same ones."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

import filelock

from craftlab.core.records import write_atomically

FLOOR_Y = -60
"""Where a player stands in the default flat world."""
FLAT_LAYERS = ((-64, -64, "bedrock"), (-63, -62, "dirt"), (-61, -61, "grass_block"))

_PROPERTIES = {
    "motd": "craftlab",
    "level-type": "flat",
    "generate-structures": "false",
    "difficulty": "peaceful",
    "gamemode": "survival",
    "online-mode": "false",
    "enforce-secure-profile": "false",
    "enable-rcon": "true",
    "broadcast-rcon-to-ops": "false",
    "max-players": "128",
    "spawn-protection": "0",
    "pause-when-empty-seconds": "0",
    "view-distance": "5",
    "simulation-distance": "5",
    "allow-flight": "true",  # a bot whose chunk is late hangs in the air, and would be kicked for flying
}


def write_properties(folder: Path, settings: Mapping[str, object]) -> None:
    # An empty server-ip would put RCON on every interface, so each caller states it.
    assert "server-ip" in settings
    values = {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in settings.items()}
    lines = [key + "=" + value.replace(":", "\\:") + "\n" for key, value in (_PROPERTIES | values).items()]
    write_atomically(folder / "server.properties", "".join(lines).encode(), private=True)


def offline_uuid(name: str) -> str:
    return str(uuid.UUID(bytes=hashlib.md5(f"OfflinePlayer:{name}".encode()).digest(), version=3))


def add_to_allow_list(folder: Path, names: Iterable[str]) -> None:
    """Written here because `whitelist add` can store an online UUID, which locks an offline player out."""
    path = folder / "whitelist.json"
    with filelock.FileLock(folder / "whitelist.lock"):
        entries = {entry["uuid"]: entry for entry in json.loads(path.read_bytes())} if path.exists() else {}
        entries |= {offline_uuid(name): {"uuid": offline_uuid(name), "name": name} for name in names}
        write_atomically(path, json.dumps(list(entries.values()), indent=1).encode())
