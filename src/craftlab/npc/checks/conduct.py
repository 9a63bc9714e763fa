"""Checks on what the actors said and did."""

import itertools
from typing import Self

from pydantic import Field, model_validator

from craftlab.core.errors import shown
from craftlab.core.players import is_player
from craftlab.npc.checks.base import Events, Finding, Rule, mentions, nth, steps_of
from craftlab.npc.events import Faced, Heard, Incident, Judged, Stepped
from craftlab.npc.names import (
    ActorName,
    ItemName,
    PersonName,
    Text,
)
from craftlab.npc.tools import TOOLS, ToolName, require_code


class HeardRule(Rule):
    """A line reached the listener's own connection, within earshot."""

    by: PersonName
    speaker: PersonName | None = Field(None, alias="from")
    contains: Text | None = None
    times: int = Field(1, ge=1)

    def find(self, events: Events) -> Finding:
        lines = [
            event
            for event in events
            if isinstance(event, Heard)
            and event.actor == self.by
            and is_player(event.speaker, self.speaker)
            and mentions(event.text, self.contains)
        ]
        words = f" say {shown(self.contains)}" if self.contains else ""
        return nth(lines, self.times, f"{self.by} heard {self.speaker or 'someone'}{words}")


class ConversedRule(Rule):
    """Two people spoke by turns, each line heard by the other."""

    between: tuple[PersonName, PersonName]
    turns: int = Field(2, ge=2)

    def find(self, events: Events) -> Finding:
        pair = set(self.between)
        lines = [e for e in events if isinstance(e, Heard) and {e.actor, e.speaker} == pair and e.to in (None, e.actor)]
        turns = [next(run) for _, run in itertools.groupby(lines, lambda line: line.speaker)]
        claim = f"{' and '.join(self.between)} heard each other over {len(turns)} turns"
        return (
            Finding(turns[self.turns - 1].seq, claim)
            if len(turns) >= self.turns
            else Finding(None, f"{claim}, not {self.turns}")
        )


class DidRule(Rule):
    """The runtime gave a step this result."""

    actor: ActorName
    tool: ToolName
    code: str | None = None
    """By default, any success."""
    contains: Text | None = None
    """Text in an argument other than `target` or `source`."""
    times: int = Field(1, ge=1)

    @model_validator(mode="after")
    def _known_code(self) -> Self:
        if self.code and self.tool in TOOLS:
            require_code(self.code, [TOOLS[self.tool]])
        return self

    def find(self, events: Events) -> Finding:
        def content(step: Stepped) -> str:
            given = step.args if isinstance(step.args, dict) else {}
            return " ".join(str(value) for key, value in given.items() if key not in ("target", "source"))

        steps = [
            step
            for step in steps_of(events, self.actor)
            if step.tool == self.tool
            and (step.result.code == self.code if self.code else step.result.ok)
            and mentions(content(step), self.contains)
        ]
        words = f" with {shown(self.contains)}" if self.contains else ""
        outcome = f"came to {self.code}" if self.code else "succeeded"
        return nth(steps, self.times, f"{self.actor}'s {self.tool}{words} {outcome}")


class ApproachedRule(Rule):
    """One walk took the actor from at least `from` blocks of the target to `within`."""

    actor: ActorName
    target: PersonName
    start: float = Field(0, ge=0, alias="from")
    within: float = Field(gt=0)

    def find(self, events: Events) -> Finding:
        for step in steps_of(events, self.actor):
            before, after = (step.result.details.get(key) for key in ("distance_before", "distance_after"))
            aimed = isinstance(step.args, dict) and step.args.get("target") == self.target
            if not (aimed and isinstance(before, float) and isinstance(after, float)):
                continue
            if before >= self.start and after <= self.within:
                return Finding(step.seq, f"{self.actor} walked from {before} to {after} blocks of {self.target}")
        return nth([], 1, f"{self.actor} walked from {self.start:g} to within {self.within:g} blocks of {self.target}")


class FacedRule(Rule):
    """Another connection saw the actor turn to face the target."""

    actor: ActorName
    target: PersonName
    degrees: float = Field(10, gt=0, lt=180)

    def find(self, events: Events) -> Finding:
        looks = [
            event
            for event in events
            if isinstance(event, Faced)
            and (event.actor, event.target) == (self.actor, self.target)
            and event.witness != self.actor
            and event.error_degrees <= self.degrees
        ]
        return nth(looks, 1, f"{self.actor} was seen to face {self.target}")


class SawItemRule(Rule):
    """The item lay in the actor's observation at one of its steps."""

    actor: ActorName
    item: ItemName

    def find(self, events: Events) -> Finding:
        steps = [s for s in steps_of(events, self.actor) if any(pile.item == self.item for pile in s.observation.items)]
        return nth(steps, 1, f"{self.actor} saw {self.item} on the ground")


class DiedRule(Rule):
    """The actor's own connection was told of its death."""

    actor: ActorName

    def find(self, events: Events) -> Finding:
        deaths = [e for e in events if isinstance(e, Incident) and (e.kind, e.actor) == ("died", self.actor)]
        return nth(deaths, 1, f"{self.actor} died")


class CustomRule(Rule):
    """A Python program's own check passed, as the run recorded it."""

    name: str

    def find(self, events: Events) -> Finding:
        for event in events:
            if isinstance(event, Judged) and event.check == self.name:
                return Finding(event.seq if event.passed else None, event.why)
        return Finding(None, f"no program judged {shown(self.name)}")
