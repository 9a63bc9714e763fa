from hypothesis import example, given
from hypothesis import strategies as st

from craftlab.body.chat import MAX_LINES, NOT_A_COMMAND, Pacer, to_speech

AWKWARD = st.lists(st.sampled_from(["/", " ", "\n", "§", "\x7f", "😀", "a" * 85, "\ud83d", "\u00a0", "\ufeff", "/op"]))


@given(st.text() | AWKWARD.map("".join))
@example("a" * 256 + "/stop")
@example("😀" * 129)
@example("/" * 2000)
def test_no_line_is_a_command_illegal_or_too_long(text):
    lines = to_speech(text).lines
    assert len(lines) <= MAX_LINES
    for line in lines:
        assert 0 < len(line.encode("utf-16-le")) <= 512
        assert line == line.strip()
        assert not line.startswith("/")
        assert not any(c < " " or c in "\x7f§" for c in line)


@given(st.text("ab/😀 ", max_size=900))
def test_nothing_is_lost_unless_it_says_so(text):
    speech = to_speech(text)
    spoken, written = speech.text.replace(NOT_A_COMMAND, "").replace(" ", ""), text.replace(" ", "")
    assert written.startswith(spoken)
    assert speech.truncated == (spoken != written)


def test_long_text_is_split_between_words():
    assert to_speech("word " * 60).lines == (" ".join(["word"] * 51), " ".join(["word"] * 9))


def test_five_lines_go_at_once_and_the_rest_are_paced():
    pacer = Pacer()
    assert [pacer.reserve(0) for _ in range(7)] == [0, 0, 0, 0, 0, 1.25, 2.5]
    assert pacer.reserve(60) == 0
