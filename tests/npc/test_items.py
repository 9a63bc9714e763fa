"""Dropping and giving. Groups stand far apart and have goods of their own, so one run carries many cases."""

from npc_runs import inventories, last_seen
from support import codes, play, results

BYSTANDERS = [(7, 0), (5, 0), (6, 1), (7.5, -1.5)]


def past_a_bystander(number, x, z):
    """The bystander joins first, so the server would offer it the item first."""
    row = -20 * (number + 1)
    return f"""
          Bystander{number}: {{at: [{x}, 0, {row + z}]}}
          Giver{number}:
            at: [0, 0, {row}]
            inventory: {{paper: 5}}
            script: [give_item: {{target: Taker{number}, item: paper, count: 3}}]
          Taker{number}: {{at: [6, 0, {row}]}}"""


def in_an_awkward_place(name, height, row):
    return f"""
          To{name}:
            at: [0, 0, {row}]
            inventory: {{flint: 1}}
            script: [give_item: {{target: {name}, item: flint}}, move_to: {{position: [0, 0, {row}]}}]
          {name}: {{at: [6, {height}, {row}]}}"""


async def test_a_gift_reaches_the_receiver_past_a_bystander_and_in_an_awkward_place(tmp_path):
    awkward = {"Fenced": (0, 0), "Raised": (1, 20), "Sunken": (-2, 40)}
    run = await play(
        tmp_path,
        f"""
        world:
          blocks:
            - {{from: [5, 0, -1], to: [7, 0, 1], block: oak_fence}}
            - {{at: [6, 0, 0], block: air}}
            - {{at: [6, 0, 20], block: stone}}
            - {{from: [6, -2, 40], to: [6, -1, 40], block: air}}
        actors:
          {"".join(past_a_bystander(number, *at) for number, at in enumerate(BYSTANDERS))}
          {"".join(in_an_awkward_place(name, *where) for name, where in awkward.items())}
        """,
    )
    numbers = range(len(BYSTANDERS))
    assert [codes(run, f"Giver{number}") for number in numbers] == [["given"]] * 4
    assert {name: codes(run, f"To{name}") for name in awkward} == {name: ["given", "arrived"] for name in awkward}
    assert inventories(run) == {
        **{f"Giver{number}": {"paper": 2} for number in numbers},
        **{f"Taker{number}": {"paper": 3} for number in numbers},
        **{name: {"flint": 1} for name in awkward},
    }


async def test_a_drop_a_crowded_receiver_and_gifts_at_the_same_time(tmp_path):
    run = await play(
        tmp_path,
        """
        actors:
          Dropper:
            at: [0, 0, -90]
            inventory: {coal: 70}
            script:
              - pick_up: {item: coal}
              - drop_item: {item: coal, count: 71}
              - drop_item: {item: coal, count: 67}
              - pick_up: {item: coal, count: 67}

          Ada:
            at: [0, 0, 30]
            inventory: {flint: 2}
            script:
              - give_item: {target: Bram, item: flint}
              - give_item: {target: Full, item: flint}
              - give_item: {target: Bram, item: bread}
          Bram: {at: [4, 0, 30]}
          Cato: {at: [4, 0, 30]}
          Full: {at: [0, 0, 36], inventory: {iron_sword: 36}}

          Dora: {at: [0, 0, 0], inventory: {paper: 70}, script: [give_item: {target: Eli, item: paper, count: 66}]}
          Eli: {at: [2, 0, 0], inventory: {paper: 1}, script: [give_item: {target: Dora, item: paper}]}
          Fay: {at: [20, 0, 0], inventory: {paper: 2}, script: [give_item: {target: Gil, item: paper, count: 2}]}
          Gil: {at: [22, 0, 0]}
        """,
    )
    assert codes(run, "Dropper") == ["missing_item", "missing_item", "dropped", "picked_up"]
    seen = last_seen(run, "Dropper")
    assert (sum(pile.count for pile in seen.items if pile.item == "coal"), seen.inventory) == (67, {"coal": 3})
    assert codes(run, "Ada") == ["given", "inventory_full", "missing_item"]
    assert codes(run, "Dora") == codes(run, "Eli") == codes(run, "Fay") == ["given"]
    assert inventories(run) == {
        "Dropper": {"coal": 70},
        "Ada": {"flint": 1},
        "Bram": {"flint": 1},
        "Full": {"iron_sword": 36},
        "Dora": {"paper": 5},
        "Eli": {"paper": 66},
        "Gil": {"paper": 2},
    }


async def test_a_gift_that_the_receiver_walks_away_from_is_stolen_or_thrown_again(tmp_path):
    run = await play(
        tmp_path,
        """
        actors:
          Ada: {at: [0, 0, 0], inventory: {coal: 1}, script: [give_item: {target: Bram, item: coal}]}
          Bram: {at: [4, 0, 0], script: [wait_for: {sees_item: coal}, move_to: {position: [12, 0, 0]}]}
          Thief: {at: [4, 0, 5], script: [wait_for: {sees_item: coal}, pick_up: {item: coal}]}

          Cato: {at: [0, 0, 30], inventory: {flint: 1}, script: [give_item: {target: Dora, item: flint}]}
          Dora: {at: [4, 0, 30], script: [wait_for: {sees_item: flint}, move_to: {position: [12, 0, 30]}]}
          Onlooker: {at: [4, 0, 35], script: [wait_for: {sees_item: flint}, observe]}

          # Paper from elsewhere is not mistaken for the gift.
          Eli: {at: [0, 0, -30], inventory: {paper: 1}, script: [give_item: {target: Fay, item: paper}]}
          Fay:
            at: [4, 0, -30]
            script: [wait_for: {sees_item: paper}, move_to: {position: [14, 0, -30]}, wait: {ticks: 40}]
          Gil:
            at: [14, 0, -33.3]
            inventory: {paper: 1}
            script: [wait_for: {sees_item: paper}, drop_item: {item: paper}]
        """,
    )
    gifts = [(gift.code, gift.count, gift.throws) for name in ("Ada", "Cato", "Eli") for gift in results(run, name)]
    assert gifts == [("taken_by_other", 0, 1), ("given", 1, 2), ("given", 1, 2)]
    assert inventories(run) == {"Thief": {"coal": 1}, "Dora": {"flint": 1}, "Fay": {"paper": 2}}
