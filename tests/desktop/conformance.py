"""What every back end of each kind must do. Each back end's test runs its suite, on whatever it needs."""

import time

import pytest

from craftlab.desktop import keys
from craftlab.desktop.screens import WindowGone

from probe import read_counter, read_patches
from support import wait_until

W, SPACE, SHIFT = (keys.CODES[f"key.keyboard.{name}"] for name in ("w", "space", "left.shift"))
BOUND = sorted({keys.CODES[name] for name in (*keys.DEFAULT_BINDINGS.values(), *keys.CLICKLESS_BINDINGS.values())})


def movements(count):
    """Small and large, in every direction, and never none."""
    return [((n * 7) % 23 - 11 or 150, (n * 5) % 17 - 8) for n in range(count)]


def _grabbed(capture):
    return wait_until(lambda: capture.grab(1))


def catch_up(capture, shown, wanted):
    """Grab until the frame `wanted` has been given, which may be the last one that was: `shown`."""
    wait_until(lambda: shown == wanted or read_counter(_grabbed(capture).pixels) == wanted)


def check_pictures(capture, size):
    """The part of `check_capture` that needs no say over the window."""
    before = time.monotonic_ns()
    first = _grabbed(capture)
    assert first.pixels.shape == (size[1], size[0], 4) and first.pixels.dtype == "uint8"
    assert read_patches(first.pixels) == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]
    assert before - 2e9 < first.time_ns <= time.monotonic_ns()

    kept = first.pixels.copy()
    frames = [first]
    wait_until(lambda: frames.append(_grabbed(capture)) or len({read_counter(it.pixels) for it in frames}) >= 5)
    counts, times = [read_counter(it.pixels) for it in frames], [it.time_ns for it in frames]
    assert counts == sorted(counts) and times == sorted(times)
    assert (first.pixels == kept).all(), "a later grab changed an earlier frame"


def check_capture(capture, window, *, size, knows_when_still=True):
    """`window` draws as `probe.py` does, and has its `order` and `close`."""
    check_pictures(capture, size)
    unread_from = window.order("answer")
    wait_until(lambda: window.order("answer") >= unread_from + 20)
    last = window.order("freeze")
    time.sleep(0.3)
    newest = read_counter(_grabbed(capture).pixels)
    assert newest > unread_from + 5, "a slow reader gets the newest picture, and no backlog"
    catch_up(capture, newest, last)
    if knows_when_still:
        wait_until(lambda: capture.grab(0.2) is None, 5)
        began = time.monotonic()
        assert capture.grab(0.2) is None
        assert 0.15 < time.monotonic() - began < 2
    window.order("thaw")
    wait_until(lambda: read_counter(_grabbed(capture).pixels) > last)

    window.close()
    with pytest.raises(WindowGone):
        wait_until(lambda: capture.grab(0.2) and False, 10)


def check_injector(injector, witness, *, clicks=True):
    """`witness` is a `displays.Witness` of the program that gets the input."""
    codes = [code for code in BOUND if clicks or not keys.is_button(code)]
    taps = [(code, down) for code in codes for down in (True, False)]
    chord = [(W, True), (SHIFT, True), (SPACE, True), (W, False), (SPACE, False), (SHIFT, False)]
    # GLFW drops a key's second press if it has the same millisecond as the first. Xwayland stamps a press when it
    # reads it, so it is not enough to send them apart: the first must have arrived.
    for edges, expected in ((taps, taps), (chord, taps + chord)):
        for code, down in edges:
            injector.key(code, down)
            injector.flush()
            time.sleep(0.002)
        wait_until(lambda expected=expected: len(witness.edges) >= len(expected), 10)
        assert witness.edges == expected
        time.sleep(0.01)

    for notches in (2, -1):
        injector.scroll(notches)
        injector.flush()
    wait_until(lambda: sum(map(abs, witness.of("scroll"))) >= 3, 10)
    assert sum(witness.of("scroll")) == 1
    check_movements(injector, witness, 100)


def check_movements(injector, witness, count):
    check_arrival(injector, witness, movements(count))


def check_arrival(injector, witness, sent):
    before = len(witness.of("move"))
    for dx, dy in sent:
        injector.move(dx, dy)
        injector.flush()
        time.sleep(0.001)
    wait_until(lambda: len(witness.of("move")) >= before + len(sent), 10)
    assert [tuple(it) for it in witness.of("move")[before:]] == sent


def check_listener(listener, hand):
    """`hand` is an injector that stands for the person."""
    assert listener.read(0.1) == []
    heard, before = [], time.monotonic_ns()
    hand.key(W, True)
    hand.flush()
    time.sleep(1)  # long enough for the key to repeat
    for act in (
        lambda: hand.key(keys.BUTTON_RIGHT, True),
        lambda: hand.key(keys.BUTTON_RIGHT, False),
        lambda: hand.scroll(-1),
        lambda: hand.key(W, False),
        *(lambda dx=dx, dy=dy: hand.move(dx, dy) for dx, dy in movements(50)),
    ):
        act()
        hand.flush()
        heard += listener.read(0.01)
    wait_until(lambda: heard.extend(listener.read(0.1)) or len(heard) >= 55, 10)

    button = keys.BUTTON_RIGHT
    expected = [("press", W, 0), ("press", button, 0), ("release", button, 0), ("scroll", 0, -1), ("release", W, 0)]
    assert [(it.kind, it.code, it.scroll) for it in heard[:5]] == expected
    assert [(it.kind, it.dx, it.dy) for it in heard[5:]] == [("move", *it) for it in movements(50)]
    assert all(it.source and it.device_time is not None for it in heard)
    assert before - 2e6 <= heard[0].time_ns <= heard[1].time_ns - 0.5e9, "the time is the event's, not the reading's"
    assert heard[-1].time_ns <= time.monotonic_ns()


def check_desk(desk, first, second):
    """Each is a program with one window, and has `process`, `close` and the title "first" or "sécond"."""
    by_pid = {window.pid: window for window in desk.windows()}
    mine, other = by_pid[first.process.pid], by_pid[second.process.pid]
    assert (mine.title, other.title) == ("first", "sécond")
    assert mine.width > 0 and mine.height > 0 and desk.find(mine.id).pid == mine.pid
    for chosen, rest in ((mine, other), (other, mine)):
        desk.focus(chosen.id)
        wait_until(lambda chosen=chosen: desk.has_focus(chosen.id), 10)
        assert not desk.has_focus(rest.id)
    second.close()
    wait_until(lambda: desk.find(other.id) is None, 10)
    assert not desk.has_focus(other.id) and other.id not in [window.id for window in desk.windows()]
