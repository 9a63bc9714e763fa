"""What an actor knows when it decides. Positions are in the scenario's coordinates."""

from pydantic import JsonValue

from craftlab.body.messages import Point
from craftlab.core.records import Record
from craftlab.npc.memory import Line
from craftlab.npc.results import Result

MAX_ACTORS = 16
MAX_ITEMS = 16
MAX_HEARD = 8
MAX_SAID = 4
MAX_NOTES = 5


class Outcome(Record):
    tool: str
    args: JsonValue
    result: Result


class OwnStatus(Record):
    position: Point
    health: float
    food: int
    busy: bool
    talking_to: str | None
    turn: str | None
    unanswered: list[str]
    """Those who have addressed this actor and had no answer."""
    task: str | None
    """Set by an owner."""
    staying: bool


class SeenActor(Record):
    name: str
    distance: float
    position: Point
    busy: bool
    """Whether a line from this observer would be turned away."""
    human: bool
    in_earshot: bool
    faced: bool
    """Whether the observer is looking their way."""
    talked_out: bool
    """The turn cap has ended this pair's conversation for now."""


class SeenItem(Record):
    item: str
    count: int
    distance: float
    position: Point


class Observation(Record):
    last: Outcome | None
    status: OwnStatus
    inventory: dict[str, int]
    actors: list[SeenActor]
    """The nearest first."""
    items: list[SeenItem]
    heard: list[Line]
    said: list[Line]
    notes: list[str]
