from craftlab.npc.memory import MAX_ACQUAINTANCES, MAX_LINES, MAX_NOTES, Memory


def test_every_part_is_bounded_and_keeps_the_newest():
    memory = Memory(actor="Ada")
    for i in range(1000):
        memory.note(f"note {i}")
        memory.add_line(f"Player{i}", None, f"line {i}")
    assert (len(memory.notes), len(memory.lines), len(memory.people)) == (MAX_NOTES, MAX_LINES, MAX_ACQUAINTANCES)
    assert (memory.notes[-1], memory.lines[-1].number, memory.people["Player999"].last_said) == (
        "note 999",
        1000,
        "line 999",
    )
