"""The shipped village and tasks: each script solves its own, and doing nothing solves none."""

import asyncio

import pytest

from craftlab.npc.loading import load_scenario, tasks, with_tasks
from craftlab.npc.lockstep import Lockstep
from craftlab.npc.run import Plan, run_scenario

from support import report

SEED = 4


async def side_by_side(plans, most):
    """A run mostly waits on the game. Returns the verdicts by name."""
    room = asyncio.Semaphore(most)

    async def play(plan):
        async with room:
            return plan.scenario.name, (await run_scenario(plan)).transcript.final

    return dict(await asyncio.gather(*map(play, plans)))


async def shipped(name):
    return await load_scenario(name, game_version="1.21.4")


def test_the_suite_has_one_name():
    assert with_tasks(["village", "tasks"]) == ["village", *tasks()]
    assert len(tasks()) == 10


@pytest.mark.timeout(600)
async def test_each_script_solves_its_task_in_lockstep():
    plans = [Plan(await shipped(name), seed=SEED, schedule=Lockstep(SEED)) for name in reversed(tasks())]
    verdicts = await side_by_side(plans, 4)
    assert {name: final.why for name, final in verdicts.items() if final.status != "success"} == {}
    assert max(len(plan.scenario.actors) for plan in plans) == 10


async def test_doing_nothing_fails_every_task():
    scenarios = [await shipped(name) for name in tasks()]
    idle = [s.changed(actors={name: {"script": None} for name, r in s.actors.items() if r.goal}) for s in scenarios]
    verdicts = await side_by_side([Plan(scenario, seed=SEED, schedule=Lockstep(SEED)) for scenario in idle], 2)
    assert {name: final.status for name, final in verdicts.items()} == dict.fromkeys(tasks(), "failed")


async def test_the_villagers_can_pass_nothing_on_but_by_trade():
    village = await shipped("village")
    skills = [set(role.tools) for role in village.actors.values()]
    assert len(skills) >= 6
    assert not any(tools & {"give_item", "drop_item", "pick_up", "take", "attack"} for tools in skills)
    for role in village.actors.values():
        if {"build", "store"} & set(role.tools):  # those who can finish the goal can make nothing for it
            assert (set(role.inventory), {"gather", "craft", "smelt"} & set(role.tools)) == ({"emerald"}, set())


@pytest.mark.timeout(600)
def test_the_village_reaches_its_goal_and_its_evidence_holds(tmp_path):
    run = report("npc", "run", "village", "--out", tmp_path / "run")
    assert set(run["categories"].values()) == {"passed"}
    assert report("npc", "verify", tmp_path / "run")["verified"]
