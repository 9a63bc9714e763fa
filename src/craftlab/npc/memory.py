"""What an actor keeps. Every part is bounded: the oldest entry makes room."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from craftlab.core.places import Point
from craftlab.core.records import Record

MAX_NOTES = 200
MAX_NOTE_LENGTH = 500
MAX_LINES = 200
MAX_PLACES = 50
MAX_ACQUAINTANCES = 100
MAX_DEEDS = 100


class _Kept(Record):
    model_config = ConfigDict(extra="forbid")  # people edit these files, and a misspelt key would be lost on saving


class Line(_Kept):
    number: int
    """Counts the lines that this actor has heard or said."""
    speaker: str
    to: str | None
    """Whom it was addressed to, if anyone."""
    text: str


class Acquaintance(_Kept):
    lines_heard: int = 0
    last_said: str = ""


class Deed(_Kept):
    """A gift or a trade that the actor saw, or took part in."""

    kind: Literal["gift", "trade_kept", "trade_broken"]
    by: list[str]
    """The giver, both traders, or whoever was at fault."""
    text: str


class Conduct(_Kept):
    gifts: int = 0
    trades_kept: int = 0
    trades_broken: int = 0


class Failure(_Kept):
    tool: str
    code: str
    message: str


class Memory(_Kept):
    format: Literal[1] = 1
    actor: str
    notes: list[str] = Field(default_factory=list)
    lines: list[Line] = Field(default_factory=list)
    """Heard and said, oldest first."""
    people: dict[str, Acquaintance] = Field(default_factory=dict)
    deeds: list[Deed] = Field(default_factory=list)
    """Oldest first."""
    conduct: dict[str, Conduct] = Field(default_factory=dict)
    """Counts the deeds of each other person, those that have made room included."""
    places: dict[str, Point] = Field(default_factory=dict)
    """Those that it has named, in world coordinates."""
    last_failure: Failure | None = None
    task: str | None = None
    """Set by an owner; it lasts until the next one, or "stop"."""

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        self.notes, self.lines = [note[:MAX_NOTE_LENGTH] for note in self.notes[-MAX_NOTES:]], self.lines[-MAX_LINES:]
        self.people = dict(list(self.people.items())[-MAX_ACQUAINTANCES:])
        self.places = dict(list(self.places.items())[-MAX_PLACES:])
        self.deeds = [deed.model_copy(update={"text": deed.text[:MAX_NOTE_LENGTH]}) for deed in self.deeds[-MAX_DEEDS:]]
        self.conduct = dict(list(self.conduct.items())[-MAX_ACQUAINTANCES:])
        return self

    @property
    def line_count(self) -> int:
        return self.lines[-1].number if self.lines else 0

    def note(self, text: str) -> None:
        self.notes = [*(note for note in self.notes if note != text), text][-MAX_NOTES:]

    def name_place(self, name: str, at: Point) -> None:
        self.places.pop(name, None)
        self.places = dict([*self.places.items(), (name, at)][-MAX_PLACES:])

    def add_line(self, speaker: str, to: str | None, text: str) -> None:
        self.lines = [*self.lines, Line(number=self.line_count + 1, speaker=speaker, to=to, text=text)][-MAX_LINES:]
        if speaker != self.actor:
            known = self.people.pop(speaker, Acquaintance())
            self.people[speaker] = Acquaintance(lines_heard=known.lines_heard + 1, last_said=text)
            self.people = dict(list(self.people.items())[-MAX_ACQUAINTANCES:])

    def add_deed(self, deed: Deed) -> None:
        self.deeds = [*self.deeds, deed][-MAX_DEEDS:]
        for name in deed.by:
            if name != self.actor:
                known = self.conduct.pop(name, Conduct())
                known.gifts += deed.kind == "gift"
                known.trades_kept += deed.kind == "trade_kept"
                known.trades_broken += deed.kind == "trade_broken"
                self.conduct = dict([*self.conduct.items(), (name, known)][-MAX_ACQUAINTANCES:])

    def heard(self, after: int = 0) -> list[Line]:
        return [line for line in self.lines if line.speaker != self.actor and line.number > after]

    def said(self, after: int = 0) -> list[Line]:
        return [line for line in self.lines if line.speaker == self.actor and line.number > after]

    def entries(self) -> list[str]:
        """All that `recall` searches, oldest first."""
        failure = self.last_failure
        return [
            *([f"Last failure: {failure.tool} was {failure.code}. {failure.message}"] if failure else []),
            *(f"{name} was heard {p.lines_heard} times, last saying: {p.last_said}" for name, p in self.people.items()),
            *(f"{line.speaker} said: {line.text}" for line in self.lines),
            *(
                f"{name} was seen to give {c.gifts} gifts, keep {c.trades_kept} trades and break {c.trades_broken}"
                for name, c in self.conduct.items()
            ),
            *(f"Seen: {deed.text}" for deed in self.deeds),
            *(f"Note: {note}" for note in self.notes),
        ]
