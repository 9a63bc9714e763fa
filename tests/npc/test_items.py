import pytest

from craftlab.npc.events import Snapshot, read_events

from support import codes, play, results


def inventories(run):
    [snapshot] = [event for event in read_events(run.folder) if isinstance(event, Snapshot)]
    return {name: state.inventory for name, state in snapshot.actors.items() if state.inventory}


async def test_a_drop_is_visible_with_its_stack_and_can_be_picked_up(tmp_path):
    run = await play(
        tmp_path,
        """
        actors:
          Ada:
            inventory: {paper: 70}
            script:
              - pick_up: {item: paper}
              - drop_item: {item: paper, count: 71}
              - drop_item: {item: paper, count: 67}
              - pick_up: {item: paper, count: 67}
        """,
    )
    assert codes(run, "Ada") == ["missing_item", "missing_item", "dropped", "picked_up"]
    after_drop = run.transcript.steps[-1].observation
    assert (sum(pile.count for pile in after_drop.items), after_drop.inventory) == (67, {"paper": 3})
    assert inventories(run) == {"Ada": {"paper": 70}}


@pytest.mark.parametrize("bystander", ["[7, 0, 0]", "[5, 0, 0]", "[6, 0, 1]", "[7.5, 0, -1.5]"])
async def test_a_gift_reaches_the_receiver_past_a_bystander(tmp_path, bystander):
    # The bystander joins first, so the server would offer it the item first.
    run = await play(
        tmp_path,
        f"""
        actors:
          Cato: {{at: {bystander}}}
          Ada: {{at: [0, 0, 0], inventory: {{paper: 5}}, script: [give_item: {{target: Bram, item: paper, count: 3}}]}}
          Bram: {{at: [6, 0, 0]}}
        """,
    )
    assert codes(run, "Ada") == ["given"]
    assert inventories(run) == {"Ada": {"paper": 2}, "Bram": {"paper": 3}}


async def test_a_crowded_receiver_steps_aside_and_nothing_is_thrown_that_cannot_arrive(tmp_path):
    run = await play(
        tmp_path,
        """
        actors:
          Ada:
            inventory: {paper: 2}
            script:
              - give_item: {target: Bram, item: paper}
              - give_item: {target: Full, item: paper}
              - give_item: {target: Bram, item: bread}
          Bram: {at: [4, 0, 0]}
          Cato: {at: [4, 0, 0]}
          Full: {at: [0, 0, 6], inventory: {iron_sword: 36}}
        """,
    )
    assert codes(run, "Ada") == ["given", "inventory_full", "missing_item"]
    assert inventories(run)["Ada"] == inventories(run)["Bram"] == {"paper": 1}


@pytest.mark.parametrize(
    ("thief", "outcome", "holder"),
    [("pick_up: {item: paper}", ("taken_by_other", 0, 1), "Cato"), ("observe", ("given", 1, 2), "Bram")],
)
async def test_a_gift_that_the_receiver_walks_away_from_is_stolen_or_thrown_again(tmp_path, thief, outcome, holder):
    run = await play(
        tmp_path,
        f"""
        actors:
          Ada: {{inventory: {{paper: 1}}, script: [give_item: {{target: Bram, item: paper}}]}}
          Bram: {{at: [4, 0, 0], script: [wait_for: {{sees_item: paper}}, move_to: {{position: [12, 0, 0]}}]}}
          Cato: {{at: [4, 0, 5], script: [wait_for: {{sees_item: paper}}, {thief}]}}
        """,
    )
    assert [(result.code, result.count, result.throws) for result in results(run, "Ada")] == [outcome]
    assert inventories(run) == {holder: {"paper": 1}}


async def test_paper_from_elsewhere_is_not_mistaken_for_the_gift(tmp_path):
    run = await play(
        tmp_path,
        """
        actors:
          Ada: {inventory: {paper: 1}, script: [give_item: {target: Bram, item: paper}]}
          Bram:
            at: [4, 0, 0]
            script: [wait_for: {sees_item: paper}, move_to: {position: [14, 0, 0]}, wait: {ticks: 40}]
          Cato:
            at: [14, 0, -3.3]
            inventory: {paper: 1}
            script: [wait_for: {sees_item: paper}, drop_item: {item: paper}]
        """,
    )
    assert [(result.code, result.throws) for result in results(run, "Ada")] == [("given", 2)]
    assert inventories(run) == {"Bram": {"paper": 2}}


async def test_gifts_at_the_same_time_keep_their_own_results(tmp_path):
    run = await play(
        tmp_path,
        """
        actors:
          Ada: {inventory: {paper: 70}, script: [give_item: {target: Bram, item: paper, count: 66}]}
          Bram: {inventory: {paper: 1}, script: [give_item: {target: Ada, item: paper}]}
          Cato: {at: [20, 0, 0], inventory: {paper: 2}, script: [give_item: {target: Dora, item: paper, count: 2}]}
          Dora: {at: [22, 0, 0]}
        """,
    )
    assert codes(run, "Ada") == codes(run, "Bram") == codes(run, "Cato") == ["given"]
    assert inventories(run) == {"Ada": {"paper": 5}, "Bram": {"paper": 66}, "Dora": {"paper": 2}}


@pytest.mark.parametrize(
    ("blocks", "height"),
    [
        ("{from: [5, 0, -1], to: [7, 0, 1], block: oak_fence}, {at: [6, 0, 0], block: air}", 0),
        ("{at: [6, 0, 0], block: stone}", 1),
        ("{from: [6, -2, 0], to: [6, -1, 0], block: air}", -2),
    ],
    ids=["behind a fence", "on a block", "in a hole"],
)
async def test_a_gift_reaches_a_receiver_in_an_awkward_place(tmp_path, blocks, height):
    run = await play(
        tmp_path,
        f"""
        world: {{blocks: [{blocks}]}}
        actors:
          Ada:
            inventory: {{paper: 1}}
            script: [give_item: {{target: Bram, item: paper}}, move_to: {{position: [0, 0, 0]}}]
          Bram: {{at: [6, {height}, 0]}}
        """,
    )
    assert codes(run, "Ada") == ["given", "arrived"]
