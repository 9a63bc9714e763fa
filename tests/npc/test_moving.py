import psutil

from craftlab.npc.events import Ended, Faced, read_events

from support import codes, play, playing, results, until


async def test_walks_round_a_wall_without_touching_it(tmp_path):
    run = await play(
        tmp_path,
        """
        world: {blocks: [{from: [4, 0, -9], to: [4, 1, 9], block: dirt}]}
        actors:
          Ada: {inventory: {dirt: 64, diamond_shovel: 1}, script: [move_to: {target: Bram}]}
          Bram: {at: [8, 0, 0]}
        checks:
          there: {near: {actor: Ada, target: Bram, within: 1}}
          intact: [block: {at: [4, 0, 0], is: dirt}, block: {at: [4, 1, 0], is: dirt}]
          unspent: {has: {actor: Ada, item: dirt, count: 64}}
        """,
    )
    [walk] = results(run, "Ada")
    assert (walk.code, walk.distance_before) == ("arrived", 8)
    assert run.transcript.final.status == "success"


async def test_a_walled_in_or_raised_target_is_no_path(tmp_path):
    run = await play(
        tmp_path,
        """
        world:
          blocks:
            - {from: [4, 0, -2], to: [8, 2, 2], block: dirt}
            - {from: [6, 0, 0], to: [6, 2, 0], block: air}
        actors:
          Ada:
            inventory: {dirt: 64, diamond_shovel: 1}
            script: [move_to: {target: Bram}, move_to: {position: [4, 3, 2]}]
          Bram: {at: [6, 0, 0]}
        checks:
          intact: [block: {at: [4, 0, 0], is: dirt}, has: {actor: Ada, item: dirt, count: 64}]
        """,
    )
    assert [(r.ok, r.status, r.code) for r in results(run, "Ada")] == [(False, "blocked", "no_path")] * 2
    assert results(run, "Ada")[0].distance_after > 2
    assert run.transcript.final.status == "success"


async def test_follows_a_target_that_moves(tmp_path):
    run = await play(
        tmp_path,
        """
        actors:
          Ada: {script: [move_to: {target: Bram}]}
          Bram: {at: [10, 0, 0], script: [move_to: {position: [10, 0, 18]}]}
        checks:
          caught: {near: {actor: Ada, target: Bram, within: 1.1}}
          fled: {near: {actor: Bram, position: [10, 0, 18], within: 0.6}}
        """,
    )
    assert codes(run, "Ada") == codes(run, "Bram") == ["arrived"]
    assert run.transcript.final.status == "success", run.transcript.final.why


async def test_a_deadline_stops_the_walk_where_it_is(tmp_path):
    run = await play(
        tmp_path, "actors: {Ada: {script: [move_to: {position: [60, 0, 0], seconds: 1}, wait: {ticks: 20}, observe]}}"
    )
    walk = results(run, "Ada")[0]
    assert (walk.status, walk.code) == ("blocked", "timed_out")
    assert 50 < walk.distance_after < 60
    assert abs(60 - run.transcript.steps[-1].observation.status.position[0] - walk.distance_after) < 0.5


async def test_starts_on_a_slab_climbs_steps_and_goes_beyond_its_view(tmp_path):
    run = await play(
        tmp_path,
        """
        world:
          blocks:
            - {at: [0, 0, 0], block: stone_slab}
            - {from: [3, 0, -1], to: [6, 0, 1], block: stone}
            - {from: [5, 1, -1], to: [6, 1, 1], block: stone}
        actors:
          Ada: {at: [0, 0.5, 0], script: [move_to: {position: [6, 2, 0]}, move_to: {position: [0, 0.5, 0]}]}
          Bram: {at: [0, 0, 5], script: [move_to: {position: [0, 0, 110], seconds: 60}, move_to: {target: Ada}]}
        """,
    )
    assert codes(run, "Ada") == ["arrived", "arrived"]
    assert codes(run, "Bram") == ["arrived", "target_too_far"]


async def test_facing_is_read_from_the_targets_view(tmp_path):
    run = await play(
        tmp_path,
        """
        actors:
          Ada: {script: [look_at_actor: {target: Bram}, look_at_actor: {target: Cato}, look_at_actor: {target: Ada}]}
          Bram: {at: [-5, 0, -3]}
          Cato: {at: [4, 0, -1]}
        """,
    )
    looks = [event for event in read_events(run.folder) if isinstance(event, Faced)]
    assert [look.witness for look in looks] == ["Bram", "Cato"]
    assert all(0 < look.error_degrees < 2 for look in looks)  # not 0: the witness gets 1/256 of a turn
    assert [result.status for result in results(run, "Ada")] == ["done", "done", "invalid"]


async def test_a_walk_that_a_frozen_server_never_saw_has_not_arrived(tmp_path):
    scenario = """
        actors: {Ada: {script: [move_to: {position: [9, 0, 0]}]}}
        checks: {there: {near: {actor: Ada, position: [9, 0, 0], within: 1}}}
    """
    async with playing(tmp_path, scenario) as live:
        [server] = [child for child in psutil.Process().children() if "server" in child.cmdline()[-1]]
        server.suspend()
        await until(lambda: live.of(Ended))
        server.resume()
        run = await live.task
    assert [(result.status, result.code) for result in results(run, "Ada")] == [("transient", "not_confirmed")]
    assert run.transcript.final.status == "error"


async def test_an_actor_that_would_start_buried_is_refused(tmp_path):
    run = await play(tmp_path, "actors: {Ada: {at: [0, -3, 0]}}")
    assert (run.exit_status, run.transcript.final.why[:27]) == (2, "Ada would start inside dirt")
