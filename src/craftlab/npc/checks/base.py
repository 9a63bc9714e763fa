"""What the kinds of check have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from craftlab.core.mistakes import Written
from craftlab.npc.events import Event, Snapshot, Stepped
from craftlab.npc.names import (
    PlaceName,
)

Events = Sequence[Event]
UNREAD = "the world could not be read at the end"


@dataclass(frozen=True)
class Finding:
    at: int | None
    """The number of the event at which the condition came to hold, or None if it does not."""
    why: str


class Rule(Written):
    @abstractmethod
    def find(self, events: Events) -> Finding: ...


def nth(matches: Sequence[Event], times: int, claim: str) -> Finding:
    if len(matches) >= times:
        return Finding(matches[times - 1].seq, claim + (f" {times} times" if times > 1 else ""))
    return Finding(None, f"{claim} only {len(matches)} of {times} times" if matches else f"no event shows that {claim}")


def steps_of(events: Events, actor: str) -> Iterator[Stepped]:
    return (event for event in events if isinstance(event, Stepped) and event.actor == actor)


def mentions(text: object, words: str | None) -> bool:
    return (words or "").casefold() in str(text).casefold()


class FinalRule(Rule):
    def find(self, events: Events) -> Finding:
        snapshot = next((event for event in reversed(events) if isinstance(event, Snapshot)), None)
        holds, why = self.judge(snapshot) if snapshot else (False, UNREAD)
        return Finding(snapshot.seq if snapshot and holds else None, why)

    @abstractmethod
    def judge(self, snapshot: Snapshot) -> tuple[bool, str]: ...


class Anchored(Written):
    """A rule about a position. `layout` turns its place into one before a run."""

    place: PlaceName | None = None
    """The position is then measured from this place."""
