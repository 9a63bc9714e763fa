"""Everything that a fighter knows in a tick. A live client can fill every field.

Positions are in blocks from the centre of the arena's floor, and angles are the game's, in degrees.
"""

from craftlab.combat.compiled import F32, F64, I32, Flag, Struct

LONG_AGO = 100
"""Ticks since something that has not happened yet."""


class Sighting(Struct):
    """The opponent, from the server's broadcasts."""

    x: F64
    """With y and z, where the client draws it and targets it."""
    y: F64
    z: F64
    yaw: F32
    health: F32
    ticks_since_swing: I32
    ticks_since_hurt: I32
    on_ground: Flag
    sprinting: Flag
    crouching: Flag
    using_item: Flag


class Own(Struct):
    """The fighter's own player, once this tick's packets have been applied."""

    x: F64
    y: F64
    z: F64
    vx: F64
    vy: F64
    vz: F64
    yaw: F32
    pitch: F32
    health: F32
    food: I32
    ticks_since_swing: I32
    ticks_since_hurt: I32
    on_ground: Flag
    falling: Flag
    """It has a fall distance."""
    sprinting: Flag
    """As it last told the server."""
    server_sprinting: Flag
    """As the server last told it."""
    crouching: Flag
    using_item: Flag
    shield_ready: Flag


class Snapshot(Struct):
    me: Own
    opponent: Sighting
    tick: I32
    last_tick: I32
    """When the match is drawn."""
    latency_ticks: I32
    """The round trip."""
    half_size: F64
    """From the centre to each wall."""
    attack_period: F32
    """The weapon's ticks to a full charge."""
