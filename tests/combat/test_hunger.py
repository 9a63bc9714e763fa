import pytest

from duel_rig import Rig, facing


def vitals_after(ticks, regeneration=True, **state):
    rig = Rig(regeneration=regeneration)
    for name, value in state.items():
        rig.me.player.vitals[name] = value
    return rig.tick(times=ticks).me.player.vitals


@pytest.mark.parametrize(
    ("state", "ticks", "health"),
    [
        ({}, 10, 10 + 5 / 6),
        ({"saturation": 9}, 10, 11),
        ({"saturation": 0, "food": 18}, 80, 11),
        ({"saturation": 0, "food": 0}, 80, 9),
    ],
)
def test_food_heals_and_hunger_hurts_on_their_timers(state, ticks, health):
    assert vitals_after(ticks - 1, health=10, **state).health == 10
    assert vitals_after(ticks, health=10, **state).health == pytest.approx(health)


def test_nothing_heals_below_18_food_or_without_the_game_rule():
    assert vitals_after(200, health=10, food=17).health == 10
    assert vitals_after(200, regeneration=False, health=10).health == 10


def test_starving_stops_at_half_a_heart():
    assert vitals_after(400, health=2, food=0, saturation=0).health == 1


def test_exhaustion_takes_saturation_and_then_food():
    vitals = vitals_after(3, exhaustion=13, saturation=1)
    assert (vitals.exhaustion, vitals.saturation, vitals.food) == (1, 0, 18)


def test_what_exhausts():
    def exhaustion(rig):
        return rig.me.player.vitals.exhaustion

    sprinter = Rig().tick("forward sprint", times=20)
    assert exhaustion(sprinter) == pytest.approx(0.1 * sprinter.body.z)
    assert exhaustion(Rig().tick("forward", times=20)) == 0
    assert exhaustion(Rig().tick("jump")) == pytest.approx(0.05)
    assert exhaustion(Rig().tick("forward sprint jump")) == pytest.approx(0.2)
    assert exhaustion(facing().tick("attack")) == exhaustion(facing().tick("", "attack")) == pytest.approx(0.1)
