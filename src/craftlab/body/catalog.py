"""The game's items, blocks and mobs, from the data that the bots use."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from craftlab.js.install import ensure_packages


@dataclass(frozen=True, eq=False)
class Catalog:
    files: dict[str, Path]
    """minecraft-data's tables for one version, by kind."""

    def table(self, kind: str) -> Any:
        """Such as `recipes` or `foods`, as minecraft-data has it. Read on first use."""
        return _load(self.files[kind])

    @functools.cached_property
    def stack_sizes(self) -> dict[str, int]:
        """By item name."""
        return {item["name"]: item["stackSize"] for item in self.table("items")}

    @functools.cached_property
    def blocks(self) -> dict[str, dict[str, list[str]]]:
        """By name, the values that each of a block's states can take."""
        return {
            block["name"]: {state["name"]: state.get("values", ["true", "false"]) for state in block.get("states", [])}
            for block in self.table("blocks")
        }

    @functools.cached_property
    def mobs(self) -> frozenset[str]:
        things = ("player", "projectile", "object", "other", "living")
        return frozenset(entity["name"] for entity in self.table("entities") if entity["type"] not in things)


async def catalog(version: str | None) -> Catalog:
    """For a game version; for the newest that the data has if `version` is None or unknown."""
    return _for_version(await ensure_packages() / "minecraft-data/minecraft-data/data", version)


@functools.cache
def _for_version(data: Path, version: str | None) -> Catalog:
    versions = _load(data / "dataPaths.json")["pc"]
    folders = versions.get(version) or [v for v in versions.values() if "items" in v and "blocks" in v][-1]
    return Catalog({kind: data / folder / f"{kind}.json" for kind, folder in folders.items()})


@functools.cache
def _load(path: Path) -> Any:
    return json.loads(path.read_bytes())
