"""What a 1.21.8 server makes of a hit. The figures are worked out from the game's rules, not taken from our code.

The attacker stands at the origin and faces +z. The victim stands 2 blocks along +z, facing it, and neither moves.
"""

from dataclasses import dataclass, field

PLAIN, SPRINT = (0, 0.36075, 0.4), (0, 0.4, 0.7)


@dataclass
class Hit:
    damage: float
    velocity: tuple | None = PLAIN
    """As sent to the victim; None if none is."""
    after: int = 30
    """Ticks since the attacker's last swing."""
    sprinting: bool | None = False
    """What the attacker tells the server just before; None for nothing."""
    falling: bool = False


@dataclass
class Case:
    name: str
    hits: list
    kit: dict = field(default_factory=dict)
    shield_ticks: int | None = None
    """For how long the victim has held up its shield at the first hit."""
    victim_yaw: float = 180
    attacker_yaw: float = 0
    distance: float = 2


def bare(**kit):
    return {"armour": "none", **kit}


def shielded(name, hits, weapon="diamond_sword", shield_ticks=10, **more):
    return Case(name, hits, bare(shield=True, weapon=weapon), shield_ticks, **more)


CASES = [
    Case("a diamond sword through iron", [Hit(3.78)]),
    Case("a critical through iron", [Hit(6.405, falling=True)]),
    Case("a diamond sword through diamond", [Hit(1.89)], {"armour": "diamond"}),
    Case("a critical through diamond", [Hit(3.2025, falling=True)], {"armour": "diamond"}),
    Case(
        "armour keeps a fifth of its points",
        [Hit(15 * (1 - 1.4 / 25), falling=True)],
        {"armour": "leather", "weapon": "netherite_axe"},
    ),
    Case("protection", [Hit(3.78 * (1 - 16 / 25))], {"protection": 4}),
    Case("netherite resists knockback", [Hit(7 * (1 - 18.6 / 25), (0, 0.20075, 0.24))], {"armour": "netherite"}),
    Case("a fist", [Hit(1)], bare(weapon="fist")),
    Case("a stone axe", [Hit(9)], bare(weapon="stone_axe")),
    Case("a swing after 10 ticks is weak", [Hit(7), Hit(7 * 0.76448, after=10)], bare()),
    Case("a swing after 11 ticks is strong", [Hit(7), Hit(7 * 0.87712, SPRINT, after=11, sprinting=True)], bare()),
    Case("a weak swing is no sprint hit", [Hit(7), Hit(7 * 0.76448, after=10, sprinting=True)], bare()),
    Case("a weak swing is no critical", [Hit(7), Hit(7 * 0.76448, after=10, falling=True)], bare()),
    Case("sharpness comes after the critical", [Hit(7 * 1.5 + 3, falling=True)], bare(sharpness=5)),
    Case("sharpness scales with the charge", [Hit(8), Hit(7 * 0.76448 + 0.84, after=10)], bare(sharpness=1)),
    Case("a sprint hit adds knockback and no damage", [Hit(3.78, SPRINT, sprinting=True)]),
    Case("a sprinter makes no critical", [Hit(3.78, SPRINT, sprinting=True, falling=True)]),
    Case(
        "a sprint hit clears the server's flag",
        [Hit(3.78, SPRINT, sprinting=True), Hit(6.405, sprinting=None, falling=True)],
    ),
    Case("the second impulse follows the facing", [Hit(3.78, (-0.5, 0.4, 0.2), sprinting=True)], attacker_yaw=90),
    Case("knockback levels add to a sprint hit", [Hit(3.78, (0, 0.4, 1.7), sprinting=True)], {"knockback": 2}),
    Case("a weaker hit within 10 ticks does nothing", [Hit(7), Hit(0, None, after=9)], bare()),
    Case(
        "a hit that does nothing spends the charge", [Hit(7), Hit(0, None, after=9), Hit(7 * 0.21152, after=1)], bare()
    ),
    Case(
        "a stronger hit within 10 ticks does the difference",
        [Hit(1), Hit(0.5, None, after=6, falling=True)],
        bare(weapon="fist"),
    ),
    Case(
        "the difference does not restart the timer",
        [Hit(1), Hit(0.5, None, after=5, falling=True), Hit(1, after=5)],
        bare(weapon="fist"),
    ),
    Case("the server allows 6 blocks of reach", [Hit(3.78)], distance=6.2),
    Case("the server refuses more", [Hit(0, None)], distance=6.4),
    shielded("a shield stops a hit", [Hit(0, None, sprinting=True), Hit(0, None)]),
    shielded("a shield works after 5 ticks", [Hit(0, None)], shield_ticks=5),
    shielded("a shield does not work after 4", [Hit(7)], shield_ticks=4),
    shielded("a shield covers 90 degrees each way", [Hit(0, None)], victim_yaw=95),
    shielded("a shield does not cover the back", [Hit(7)], victim_yaw=85),
    shielded("an axe disables a shield", [Hit(0, None), Hit(9)], "diamond_axe"),
    shielded(
        "a hit just after a block has no knockback", [Hit(0, None), Hit(9 * 0.2605, None, after=5)], "diamond_axe"
    ),
]
