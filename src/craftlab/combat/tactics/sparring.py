"""A training partner that fights as protocol bots such as mineflayer-pvp do, and not within a client's rules.

It hits from 3.5 blocks with no aim, reaction time or slow-down. A policy that knows only fair play loses to that.
"""

import math

from craftlab.combat.chance import Dice, between
from craftlab.combat.compiled import F64, I32, Flag, Struct, kernel
from craftlab.combat.rules.angles import DEGREES_PER_COUNT, wrapped, yaw_towards
from craftlab.combat.rules.client import Client
from craftlab.combat.rules.movement import Input
from craftlab.combat.tactics.hands import release

RANGE, FOLLOW_RANGE, ARRIVED = 3.5, 2.0, 0.35


class Errand(Struct):
    begun: Flag
    walking: Flag
    in_range: Flag
    wait: I32
    """Ticks to the next attack."""
    target_x: F64
    """With target_z, the block that the opponent was in when the walk was planned."""
    target_z: F64
    end_x: F64
    end_z: F64


@kernel
def spar(errand: Errand, client: Client, keys: Input, period: float, dice: Dice) -> None:
    """It reads the opponent's place straight from the last broadcast."""
    release(keys)
    body, client.lawless = client.body, True
    dx, dy, dz = client.goal_x - body.x, client.goal_y - body.y, client.goal_z - body.z
    in_range = dx * dx + dy * dy + dz * dz <= RANGE**2
    errand.wait = 0 if in_range and not errand.in_range else errand.wait
    errand.in_range, errand.wait = in_range, errand.wait - 1
    if errand.wait < 0:
        keys.attack, errand.wait = in_range, int(period + between(dice, -3.5, 1.5))

    # It walks to near where the opponent was, and plans anew only once the opponent has left that place.
    x, z = math.floor(client.goal_x) + 0.5, math.floor(client.goal_z) + 0.5
    if not errand.begun or (x - errand.target_x) ** 2 + (z - errand.target_z) ** 2 > FOLLOW_RANGE**2:
        distance = math.sqrt((x - body.x) ** 2 + (z - body.z) ** 2)
        short = min(between(dice, 0.6, 1.0) * FOLLOW_RANGE / max(distance, 1e-6), 1.0)
        errand.end_x, errand.end_z = x + (body.x - x) * short, z + (body.z - z) * short
        errand.begun, errand.walking, errand.target_x, errand.target_z = True, True, x, z
    errand.walking = errand.walking and max(abs(errand.end_x - body.x), abs(errand.end_z - body.z)) > ARRIVED
    if errand.walking:
        keys.forward = keys.sprint = True
        dx, dz = errand.end_x - body.x, errand.end_z - body.z
    keys.mouse_x = int(wrapped(yaw_towards(dx, dz) - body.yaw) / DEGREES_PER_COUNT)
