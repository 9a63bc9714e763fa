"""A real GLFW window that takes input as Minecraft does, and prints each event as a line of JSON.

Usage: probe.py TITLE WIDTH HEIGHT FPS. It draws a moving texture, a frame counter along the top, and below that a red,
a green and a blue patch. Lines on its standard input: `freeze`, `thaw`, `menu` (shows the pointer) and `game`.
Any other is only answered.
"""

import ctypes
import json
import os
import select
import sys
import time

import numpy as np

COUNTER_BITS = 20
TEXTURE_2D, QUADS, RGB, UNSIGNED_BYTE, NEAREST, MAG_FILTER, MIN_FILTER = (
    0xDE1,
    7,
    0x1907,
    0x1401,
    0x2600,
    0x2800,
    0x2801,
)


def read_counter(pixels):
    """From a picture of the window, in any order of channels."""
    height, width = pixels.shape[:2]
    cells = [pixels[height // 20, (2 * bit + 1) * width // (2 * COUNTER_BITS), 1] for bit in range(COUNTER_BITS)]
    return sum(1 << bit for bit, value in enumerate(cells) if value > 127)


def read_patches(pixels):
    height, width = pixels.shape[:2]
    return [[round(value / 255) for value in pixels[height * 3 // 20, width * at // 6, :3]] for at in (1, 3, 5)]


def tell(**event):
    print(json.dumps(event), flush=True)


class Painter:
    def __init__(self, glfw):
        def gl(name, *types):
            return ctypes.CFUNCTYPE(None, *types)(glfw.get_proc_address(name))

        i, f = ctypes.c_int, ctypes.c_float
        self.enable, self.disable, self.begin = gl("glEnable", i), gl("glDisable", i), gl("glBegin", i)
        self.end, self.viewport = gl("glEnd"), gl("glViewport", i, i, i, i)
        self.colour, self.rectangle = gl("glColor3f", f, f, f), gl("glRectf", f, f, f, f)
        self.vertex, self.coordinate = gl("glVertex2f", f, f), gl("glTexCoord2f", f, f)
        # Blocks of colour with noisy texels of about four pixels, as the game's scenery has.
        random = np.random.default_rng(0)
        blocks = random.integers(30, 200, (16, 16, 3)).repeat(16, 0).repeat(16, 1)
        texels = (blocks + random.integers(0, 50, (256, 256, 1))).astype(np.uint8)
        gl("glTexImage2D", *[i] * 8, ctypes.c_char_p)(
            TEXTURE_2D, 0, RGB, 256, 256, 0, RGB, UNSIGNED_BYTE, texels.tobytes()
        )
        for which in (MAG_FILTER, MIN_FILTER):
            gl("glTexParameteri", i, i, i)(TEXTURE_2D, which, NEAREST)

    def paint(self, count, size):
        self.viewport(0, 0, *size)
        self.colour(1, 1, 1)
        self.enable(TEXTURE_2D)
        self.begin(QUADS)
        for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)):
            self.coordinate(x + count % 200 / 200, y * 0.56 + count % 700 / 700)
            self.vertex(2 * x - 1, 2 * y - 1)
        self.end()
        self.disable(TEXTURE_2D)
        for bit in range(COUNTER_BITS):
            self.colour(*[count >> bit & 1] * 3)
            self.rectangle(2 * bit / COUNTER_BITS - 1, 0.8, 2 * (bit + 1) / COUNTER_BITS - 1, 1)
        for place in range(3):
            self.colour(*(place == channel for channel in range(3)))
            self.rectangle(2 * place / 3 - 1, 0.6, 2 * (place + 1) / 3 - 1, 0.8)


def main(title, width, height, fps):
    os.environ.setdefault("PYGLFW_LIBRARY_VARIANT", "x11")  # as the game does, also on Wayland
    import glfw

    assert glfw.init()
    window = glfw.create_window(int(width), int(height), title, None, None)
    glfw.make_context_current(window)
    glfw.swap_interval(0)
    painter, last = Painter(glfw), None
    offset = 8 if os.environ["PYGLFW_LIBRARY_VARIANT"] == "x11" else 0

    def grab(mode):
        nonlocal last
        glfw.set_input_mode(window, glfw.CURSOR, mode)
        last = glfw.get_cursor_pos(window)

    def moved(_, x, y):
        nonlocal last
        tell(move=[x - last[0], y - last[1]])
        last = x, y

    def edge(code, action):
        if action != glfw.REPEAT:
            tell(key=code, down=action == glfw.PRESS, t=time.monotonic())

    grab(glfw.CURSOR_DISABLED)
    glfw.set_input_mode(window, glfw.RAW_MOUSE_MOTION, True)
    glfw.set_cursor_pos_callback(window, moved)
    glfw.set_key_callback(window, lambda _, key, scancode, action, mods: edge(scancode - offset, action))
    glfw.set_mouse_button_callback(window, lambda _, button, action, mods: edge(0x110 + button, action))
    glfw.set_scroll_callback(window, lambda _, x, y: tell(scroll=y))
    count, frozen, due, orders = 0, False, time.monotonic(), [0]
    while not glfw.window_should_close(window):
        if select.select(orders, [], [], 0)[0]:
            if not (said := os.read(0, 4096).decode()):
                orders = []
            for order in said.split():
                frozen = {"freeze": True, "thaw": False}.get(order, frozen)
                if order in ("menu", "game"):
                    grab(glfw.CURSOR_NORMAL if order == "menu" else glfw.CURSOR_DISABLED)
                focused = glfw.get_window_attrib(window, glfw.FOCUSED)  # the display has then done all that came before
                glfw.poll_events()
                tell(did=order, count=count, has_focus=bool(focused))
        if time.monotonic() >= due:
            due = max(due + 1 / float(fps), time.monotonic() - 1 / float(fps))
            if not frozen:
                count += 1
                painter.paint(count, glfw.get_framebuffer_size(window))
                glfw.swap_buffers(window)
                if count == 1:
                    tell(drawn=True)
        glfw.wait_events_timeout(max(due - time.monotonic(), 1e-4))


if __name__ == "__main__":
    main(*sys.argv[1:])
