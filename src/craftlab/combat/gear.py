"""The figures of weapons and armour in Minecraft 1.21.8."""

from typing import NamedTuple


class Weapon(NamedTuple):
    damage: float
    speed_modifier: float
    """Added, as a 32-bit value, to the bare hand's 4 attacks a second."""


class Armour(NamedTuple):
    """A full set."""

    points: float
    toughness: float = 0
    knockback_resistance: float = 0


WEAPONS = {
    "fist": Weapon(1, 0),
    "wooden_sword": Weapon(4, -2.4),
    "golden_sword": Weapon(4, -2.4),
    "stone_sword": Weapon(5, -2.4),
    "iron_sword": Weapon(6, -2.4),
    "diamond_sword": Weapon(7, -2.4),
    "netherite_sword": Weapon(8, -2.4),
    "wooden_axe": Weapon(7, -3.2),
    "golden_axe": Weapon(7, -3.0),
    "stone_axe": Weapon(9, -3.2),
    "iron_axe": Weapon(9, -3.1),
    "diamond_axe": Weapon(9, -3.0),
    "netherite_axe": Weapon(10, -3.0),
}

ARMOURS = {
    "none": Armour(0),
    "leather": Armour(7),
    "golden": Armour(11),
    "chainmail": Armour(12),
    "iron": Armour(15),
    "diamond": Armour(20, 8),
    "netherite": Armour(20, 12, 0.4),
}

SHIELD_DURABILITY = 336
