"""The crafting recipes of one version of the game.

minecraft-data lists a recipe once for each member of a tag, such as each kind of planks, where the game takes any
mixture. So recipes of one result and outline are merged, cell by cell.
"""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from craftlab.body.catalog import Catalog
from craftlab.npc.work.smeltables import PRODUCTS

Options = frozenset[str]
"""The items that will do for one cell."""

_FOUND = re.compile(r"leather|\w+_wool|andesite|diorite|granite|melon|clay")
"""These have recipes, but are easier to find than to make."""


@dataclass(frozen=True, eq=False)
class Recipe:
    item: str
    count: int
    cells: tuple[Options | None, ...]
    """Row by row."""
    width: int

    @property
    def needs_table(self) -> bool:
        return self.width > 2 or len(self.cells) > 2 * self.width

    @functools.cached_property
    def ingredients(self) -> Counter[Options]:
        return Counter(cell for cell in self.cells if cell)


class Book:
    def __init__(self, catalog: Catalog) -> None:
        self.stack_sizes = catalog.stack_sizes
        self.recipes: dict[str, list[Recipe]] = {}
        self._uses: dict[str, list[Recipe]] = defaultdict(list)
        for recipe in _merged(catalog):
            self.recipes.setdefault(recipe.item, []).append(recipe)
            for item in frozenset[str]().union(*recipe.ingredients):
                self._uses[item].append(recipe)

    def within_reach(self, held: Collection[str]) -> set[str]:
        """What is held, and all that could be made if there were enough of it."""
        found, fresh = set(held), list(held)
        while fresh:
            for recipe in self._uses.get(fresh.pop(), ()):
                if recipe.item not in found and not any(found.isdisjoint(cell) for cell in recipe.ingredients):
                    found.add(recipe.item)
                    fresh.append(recipe.item)
        return found

    def makes_anything(self, held: Mapping[str, int], *, table: bool) -> bool:
        return any(
            all(sum(held.get(one, 0) for one in cell) >= count for cell, count in recipe.ingredients.items())
            for item in held
            for recipe in self._uses.get(item, ())
            if table or not recipe.needs_table
        )

    def ordinary(self, item: str) -> list[Recipe]:
        """The ways in which one would set out to make it. There is none for what is mined, found or smelted."""
        if item in PRODUCTS or _FOUND.fullmatch(item):
            return []
        return [recipe for recipe in self.recipes.get(item, ()) if not self._unpacks(recipe)]

    def _unpacks(self, recipe: Recipe) -> bool:
        """As wheat from a hay bale, which is itself made of wheat."""
        packs = recipe.cells[0] if len(recipe.cells) == 1 else None
        ways = [way for pack in (packs or frozenset()) - PRODUCTS for way in self.recipes.get(pack, ())]
        return any(list(way.ingredients) == [{recipe.item}] for way in ways)


@functools.cache
def book_of(catalog: Catalog) -> Book:
    return Book(catalog)


def _merged(catalog: Catalog) -> Iterator[Recipe]:
    names = {item["id"]: item["name"] for item in catalog.table("items")}
    outlines: dict[tuple[str, int, int, tuple[bool, ...]], list[set[str]]] = {}
    for listed in (listed for variants in catalog.table("recipes").values() for listed in variants):
        ids, width = _laid_out(listed)
        key = names[listed["result"]["id"]], listed["result"]["count"], width, tuple(one is None for one in ids)
        for cell, one in zip(outlines.setdefault(key, [set() for _ in ids]), ids, strict=True):
            cell.update(() if one is None else [names[one]])
    for (item, count, width, _), cells in outlines.items():
        if item.endswith("_planks"):  # the data has planks only from plain logs
            logs = re.compile(rf"(stripped_)?{item.removesuffix('_planks')}_(log|wood|stem|hyphae|block)")
            cells[0].update(filter(logs.fullmatch, names.values()))
        if item != "air":
            yield Recipe(item, count, tuple(frozenset(cell) or None for cell in cells), width)


def _laid_out(listed: dict[str, Any]) -> tuple[list[int | None], int]:
    if rows := listed.get("inShape"):
        return [one for row in rows for one in row], len(rows[0])
    return listed["ingredients"], 2 if len(listed["ingredients"]) <= 4 else 3
