"""Every command that craftlab sends, parsed against the game's own command trees."""

import contextlib
import inspect

import pytest
from mecha import DiagnosticError, Mecha

from craftlab.core.errors import InputError
from craftlab.core.places import Box
from craftlab.server import gamerules, players, setup
from craftlab.server.console import Console
from craftlab.server.running import Server

from support import bots


def parses(command, tree):
    try:
        Mecha(version=tree).parse(command, using="command")
    except DiagnosticError:
        return False
    return True


async def test_every_command_is_vanilla(monkeypatch):
    sent, run = [], Console.run
    monkeypatch.setattr(Console, "run", lambda self, command: sent.append(command) or run(self, command))
    box, cell = Box((-3, -60, -3), (-2, -59, 20)), (-3, -60, -3)
    arguments = {
        "set_rules": (),
        "fill": (box, "chest", {"facing": "east"}),
        "block_is": (cell, "stone"),
        "set_conditions": ("easy", "midnight"),
        "require_nothing_stored": ([Box(cell, cell)], "It"),
        "stock": (cell, 3, "paper", 5),
        "contents": (cell,),
        "summon": ("zombie", (5.5, -60, 5.5)),
        "teleport_to_surface": ("Ada", -2.5, 3.5),
        "remove_entities": (box,),
        "teleport": ("Ada", (-0.5, -60, 1e-7), 0, "minecraft:overworld"),
        "clear_inventory": ("Ada",),
        "give": ("Ada", "paper", 3),
        "locate": ("Ada",),
        "survival_rules": (),
        "set_survival_rules": ("normal", False),
        "immediate_respawn": (),
        "set_immediate_respawn": (True,),
        "start_objective": ("falls", "deathCount"),
        "score": ("Ada", "falls"),
        "remove_objective": ("falls",),
        "expect": ("list", "players online"),
        "number": ("Ada", "Health"),
        "movement_speed": ("Ada",),
        "dimension": ("Ada",),
        "game_mode": ("Ada",),
        "set_game_mode": ("Ada", "adventure"),
        "show_title": ("Ada", 'A "quote", a \\ and @a'),
        "carries_anything": ("Ada",),
        "equip": ("Ada", "armor.head", players.stack("iron_helmet", {"protection": 2})),
        "rotation": ("Ada",),
        "give_effect": ("Ada", "resistance", 30, 5),
        "clear_effects": ("Ada",),
        "kill": ("Ada",),
        "kick": ("Ada",),
    }
    members = (inspect.getmembers(module, inspect.iscoroutinefunction) for module in (setup, players, gamerules))
    own = (found for module in members for found in module if found[1].__module__.startswith("craftlab.server"))
    public = {name: function for name, function in own if not name.startswith("_")}
    assert public.keys() == arguments.keys()
    async with bots("Ada") as (server, _, _), setup.loaded(server.console, box):
        for name, given in arguments.items():
            await public[name](server.console, *given)
        await Server.admit(server, ["Ada"])
    assert {"list", "whitelist", "forceload", "gamerule", "time", "data"} <= {command.split()[0] for command in sent}
    for command in set(sent):
        # The 1.20 tree has the older names of the game rules. The arena's commands need only 1.21.4's.
        assert parses(command, "1.20") or command.startswith(("item", "clear Ada *")), command
        assert parses(command, "1.21") != command.startswith("gamerule"), command


@pytest.mark.parametrize("tree", ["1.20", "1.21"])
async def test_every_rule_is_set_under_either_spelling(tree):
    """mecha's 1.20 tree has the names used up to 1.21.10, and its 1.21 tree has the later ones."""
    accepted = []

    class ByTheTree:
        async def run(self, command):
            if not parses(command, tree):
                return "Incorrect argument for command"
            accepted.append(command)
            return "Gamerule is now set to"

    await gamerules.set_rules(ByTheTree())
    await gamerules.set_immediate_respawn(ByTheTree(), True)
    assert len([command for command in accepted if command.startswith("gamerule")]) == len(gamerules.RULES) + 1


@pytest.mark.parametrize(
    ("key", "held"),
    [("LootTable", "unopened loot"), ("Book", "a book"), ("RecordItem", "a disc"), ("item", "an item"), ("Page", None)],
)
async def test_what_a_block_holds_outside_items_is_not_built_over(key, held):
    """A stand-in, since the embedded server has no loot chest, lectern, jukebox or pot."""

    class KeepsOneKey:
        async def run(self, command):
            assert parses(command, "1.21"), command
            path = command.split()[-1]
            return "0, 0, 0 has the following block data: {}" if path == key else f"Found no elements matching {path}"

    with pytest.raises(InputError, match=f"which holds {held}") if held else contextlib.nullcontext():
        await setup.require_nothing_stored(KeepsOneKey(), [Box((0, 0, 0), (0, 0, 0))], "It")
