"""A simulated duel that a test plays by hand, key by key."""

import math

import numpy as np

from craftlab.combat.compiled import clear, entry, new
from craftlab.combat.duel import Duel, _introduce, _spawn, advance, configure, start
from craftlab.combat.rules import server
from craftlab.combat.rules.movement import Input
from craftlab.combat.settings import Settings
from craftlab.combat.tactics.controller import control
from craftlab.combat.tactics.observation import observe


@entry
def _arrange(duel, seed, places):
    start(duel, seed)
    for seat in range(2):
        clear(duel.fighters[seat])
        _spawn(duel.fighters[seat], duel, places[seat][0], places[seat][1], places[seat][2])
    for seat in range(2):
        _introduce(duel.fighters[seat], duel.fighters[1 - seat], duel)


@entry
def _advance(duel):
    advance(duel)


@entry
def decide(fighter, observation):
    """The controller's input goes to `fighter.keys`."""
    observe(fighter.mind, fighter.snapshot, observation)
    control(fighter.mind, fighter.snapshot, fighter.keys)


@entry
def handle(duel, seat):
    """The server takes the packets in that client's `sent`."""
    me, them = duel.fighters[seat], duel.fighters[1 - seat]
    server.handle(me.player, them.player, me.client.sent, duel.kit, duel.dice)


@entry
def age(player):
    server.forget_tick(player)
    server.age(player, False)


def keys(names):
    return new(Input, **dict.fromkeys(names.split(), True))


class Rig:
    """Places are (x, z, yaw). Unless a test asks for it, nobody heals."""

    def __init__(self, me=(0, 0, 0), them=(-50, -50, 0), seed=0, **settings):
        self.duel = new(Duel)
        configure(self.duel, Settings(**{"arena_size": 128, "regeneration": False, "match_seconds": 600} | settings))
        _arrange(self.duel, seed, tuple(tuple(map(float, place)) for place in (me, them)))
        self.me, self.them = self.duel.fighters.view(np.recarray)
        self.body = self.me.client.body

    def tick(self, mine="", theirs="", times=1):
        """Keys are given as words, or as None to keep what the controller pressed."""
        for seat, names in enumerate((mine, theirs)):
            if names is not None:
                self.duel.fighters["keys"][seat] = keys(names)
        for _ in range(times):
            _advance(self.duel)
        return self

    def speed(self, mine, ticks=12):
        """In blocks a second, over the next ticks."""
        x, z = self.body.x, self.body.z
        self.tick(mine, times=ticks)
        return math.hypot(self.body.x - x, self.body.z - z) * 20 / ticks


def facing(distance=2, **settings):
    return Rig((0, 0, 0), (0, distance, 180), **settings)
