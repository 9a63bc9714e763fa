"""Any text as chat lines that a vanilla server accepts, at a rate that it accepts."""

import unicodedata
from dataclasses import dataclass

MAX_LINE_UNITS = 256
"""In UTF-16 units, as the game counts: an emoji is two."""
MAX_LINES = 4
NOT_A_COMMAND = "» "
"""Put before a line that would start with a slash."""

# Vanilla kicks at the 11th quick line and forgives one a second. Half of that leaves room for a lagging server.
BURST_LINES = 5
SECONDS_PER_LINE = 1.25


@dataclass(frozen=True)
class Speech:
    lines: tuple[str, ...]
    truncated: bool

    @property
    def text(self) -> str:
        return " ".join(self.lines)


def to_speech(text: str) -> Speech:
    """Split at spaces where possible. Control characters become spaces, and `§` is dropped."""
    kept = (" " if unicodedata.category(c) in ("Cc", "Cs") or c == "\ufeff" else c for c in text if c != "§")
    rest = " ".join("".join(kept).split())
    lines: list[str] = []
    while rest and len(lines) < MAX_LINES:
        if rest.startswith("/"):
            rest = NOT_A_COMMAND + rest
        end = len(rest[:MAX_LINE_UNITS].encode("utf-16-le")[: 2 * MAX_LINE_UNITS].decode("utf-16-le", "ignore"))
        if end < len(rest) and (space := rest.rfind(" ", len(NOT_A_COMMAND), end + 1)) > 0:
            end = space
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return Speech(tuple(lines), truncated=bool(rest))


class Pacer:
    def __init__(self) -> None:
        self._forgiven_at = float("-inf")

    def reserve(self, now: float) -> float:
        """Book one line, and return the seconds to wait before sending it."""
        self._forgiven_at = max(self._forgiven_at, now) + SECONDS_PER_LINE
        return max(0.0, self._forgiven_at - now - BURST_LINES * SECONDS_PER_LINE)
