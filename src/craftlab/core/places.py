"""A place in the world, as a user types it."""

import re

from craftlab.core.errors import InputError, shown

FARTHEST = 29_000_000


def read_origin(text: str) -> tuple[int, int, int]:
    words = re.split(r"[,\s]+", text.strip(" []()"))
    if len(words) != 3 or not all(
        re.fullmatch(r"[-+]?\d{1,8}(\.0*)?", it, re.ASCII) and abs(float(it)) <= FARTHEST for it in words
    ):
        raise InputError(f"--origin takes three whole numbers, such as 100,64,-200, not {shown(text)}.")
    x, y, z = (int(float(word)) for word in words)
    return x, y, z
