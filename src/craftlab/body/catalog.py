"""The game's items and blocks, from the data that the bots use."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

from craftlab.js.install import ensure_packages


@dataclass(frozen=True)
class Catalog:
    stack_sizes: dict[str, int]
    """By item name."""
    blocks: frozenset[str]


async def catalog(version: str | None) -> Catalog:
    """For a game version; for the newest that the data has if `version` is None or unknown."""
    return _read(await ensure_packages() / "minecraft-data/minecraft-data/data", version)


@functools.cache
def _read(data: Path, version: str | None) -> Catalog:
    versions = json.loads((data / "dataPaths.json").read_bytes())["pc"]
    folders = versions.get(version) or [v for v in versions.values() if "items" in v and "blocks" in v][-1]
    items, blocks = (json.loads((data / folders[kind] / f"{kind}.json").read_bytes()) for kind in ("items", "blocks"))
    return Catalog({item["name"]: item["stackSize"] for item in items}, frozenset(block["name"] for block in blocks))
