"""Checks: pure functions of a run's events. No actor's own account counts."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from pydantic import Field, model_validator

from craftlab.core.errors import shown
from craftlab.core.mistakes import Written
from craftlab.npc.events import Event, Faced, Heard, Snapshot, Stepped
from craftlab.npc.names import ActorName, BlockName, BlockOffset, Count, ItemName, PersonName, Position, Text
from craftlab.npc.tools import TOOLS, ToolName, require_code

Events = Sequence[Event]
R = TypeVar("R")
_UNREAD = "the world could not be read at the end"


@dataclass(frozen=True)
class Finding:
    at: int | None
    """The number of the event at which the condition came to hold, or None if it does not."""
    why: str


class _Rule(Written):
    @abstractmethod
    def find(self, events: Events) -> Finding: ...


def _nth(matches: Sequence[Event], times: int, claim: str) -> Finding:
    if len(matches) >= times:
        return Finding(matches[times - 1].seq, claim + (f" {times} times" if times > 1 else ""))
    return Finding(None, f"{claim} only {len(matches)} of {times} times" if matches else f"no event shows that {claim}")


def _steps(events: Events, actor: str) -> Iterator[Stepped]:
    return (event for event in events if isinstance(event, Stepped) and event.actor == actor)


def _mentions(text: object, words: str | None) -> bool:
    return (words or "").casefold() in str(text).casefold()


class HeardRule(_Rule):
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
            and self.speaker in (None, event.speaker)
            and _mentions(event.text, self.contains)
        ]
        words = f" say {shown(self.contains)}" if self.contains else ""
        return _nth(lines, self.times, f"{self.by} heard {self.speaker or 'someone'}{words}")


class ConversedRule(_Rule):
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


class DidRule(_Rule):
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
        if self.code:
            require_code(self.code, [TOOLS[self.tool]])
        return self

    def find(self, events: Events) -> Finding:
        def content(step: Stepped) -> str:
            given = step.args if isinstance(step.args, dict) else {}
            return " ".join(str(value) for key, value in given.items() if key not in ("target", "source"))

        steps = [
            step
            for step in _steps(events, self.actor)
            if step.tool == self.tool
            and (step.result.code == self.code if self.code else step.result.ok)
            and _mentions(content(step), self.contains)
        ]
        words = f" with {shown(self.contains)}" if self.contains else ""
        outcome = f"came to {self.code}" if self.code else "succeeded"
        return _nth(steps, self.times, f"{self.actor}'s {self.tool}{words} {outcome}")


class ApproachedRule(_Rule):
    """One walk took the actor from at least `from` blocks of the target to `within`."""

    actor: ActorName
    target: PersonName
    start: float = Field(0, ge=0, alias="from")
    within: float = Field(gt=0)

    def find(self, events: Events) -> Finding:
        for step in _steps(events, self.actor):
            before, after = (step.result.details.get(key) for key in ("distance_before", "distance_after"))
            aimed = isinstance(step.args, dict) and step.args.get("target") == self.target
            if not (aimed and isinstance(before, float) and isinstance(after, float)):
                continue
            if before >= self.start and after <= self.within:
                return Finding(step.seq, f"{self.actor} walked from {before} to {after} blocks of {self.target}")
        return _nth([], 1, f"{self.actor} walked from {self.start:g} to within {self.within:g} blocks of {self.target}")


class FacedRule(_Rule):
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
        return _nth(looks, 1, f"{self.actor} was seen to face {self.target}")


class SawItemRule(_Rule):
    """The item lay in the actor's observation at one of its steps."""

    actor: ActorName
    item: ItemName

    def find(self, events: Events) -> Finding:
        steps = [s for s in _steps(events, self.actor) if any(pile.item == self.item for pile in s.observation.items)]
        return _nth(steps, 1, f"{self.actor} saw {self.item} on the ground")


class _FinalRule(_Rule):
    def find(self, events: Events) -> Finding:
        snapshot = next((event for event in reversed(events) if isinstance(event, Snapshot)), None)
        holds, why = self.judge(snapshot) if snapshot else (False, _UNREAD)
        return Finding(snapshot.seq if snapshot and holds else None, why)

    @abstractmethod
    def judge(self, snapshot: Snapshot) -> tuple[bool, str]: ...


class NearRule(_FinalRule):
    """At the end, the actor is within so many blocks of a target or a position, as another actor sees it."""

    actor: ActorName
    target: PersonName | None = None
    position: Position | None = None
    within: float = Field(gt=0)

    @model_validator(mode="after")
    def _one_goal(self) -> Self:
        if (self.target is None) == (self.position is None) or self.target == self.actor:
            raise ValueError('near takes either "position", or a "target" other than the actor.')
        return self

    def judge(self, snapshot: Snapshot) -> tuple[bool, str]:
        own, theirs = snapshot.actors.get(self.actor), snapshot.actors.get(self.target or "")
        if own is None:
            return False, _UNREAD
        witnesses = [theirs] if theirs else snapshot.actors.values()
        here = next((state.sees[self.actor] for state in witnesses if self.actor in state.sees), own.position)
        there = theirs.position if theirs else self.position or own.sees.get(self.target or "")
        if there is None:
            return False, f"{self.target} ended out of {self.actor}'s sight"
        away = round(math.dist(here, there), 2)
        limit = "" if away <= self.within else f", not within {self.within:g}"
        return away <= self.within, f"{self.actor} ended {away} blocks from {self.target or list(there)}{limit}"


class HasRule(_FinalRule):
    """At the end, the actor holds at least so many."""

    actor: ActorName
    item: ItemName
    count: Count = 1

    def judge(self, snapshot: Snapshot) -> tuple[bool, str]:
        if self.actor not in snapshot.actors:
            return False, _UNREAD
        held = snapshot.actors[self.actor].inventory.get(self.item, 0)
        return held >= self.count, f"{self.actor} holds {held} {self.item}" + (
            f", not {self.count}" * (held < self.count)
        )


class BlockRule(_FinalRule):
    """At the end, this block is there."""

    at: BlockOffset
    block: BlockName = Field(alias="is")

    def judge(self, snapshot: Snapshot) -> tuple[bool, str]:
        found = next((state.block for state in snapshot.blocks if state.at == self.at), None)
        if found is None:
            return False, f"at {list(self.at)} {_UNREAD}"
        wrong = "" if found == self.block else f", not {self.block}"
        return found == self.block, f"the block at {list(self.at)} is {found}{wrong}"


class Condition(Written):
    """Exactly one of these."""

    heard: HeardRule | None = None
    conversed: ConversedRule | None = None
    did: DidRule | None = None
    approached: ApproachedRule | None = None
    faced: FacedRule | None = None
    saw_item: SawItemRule | None = None
    near: NearRule | None = None
    has: HasRule | None = None
    block: BlockRule | None = None
    in_order: "list[Condition] | None" = Field(None, min_length=1)
    """Each holds after the one before."""
    negated: "Condition | None" = Field(None, alias="not")

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("a condition has exactly one key, such as heard, near or has. For several, write a list.")
        at_the_end = [any(inner.rules(_FinalRule)) for inner in self.in_order or ()]
        if at_the_end != sorted(at_the_end):
            raise ValueError("near, has and block are read at the end, so nothing else can follow them in in_order.")
        return self

    def find(self, events: Events) -> Finding:
        if self.in_order:
            return _in_order(self.in_order, events)
        if self.negated:
            inner = self.negated.find(events)
            # What could not be read is not thereby false.
            unread = inner.why.endswith(_UNREAD)
            if unread or not events:
                return Finding(None, inner.why)
            return (
                Finding(events[-1].seq, inner.why)
                if inner.at is None
                else Finding(None, f"{inner.why}, which must not be")
            )
        rule: _Rule = getattr(self, next(iter(self.model_fields_set)))
        return rule.find(events)

    def rules(self, kind: type[R]) -> Iterator[R]:
        """Every rule of a kind, at any depth."""
        for inner in self.in_order or ([self.negated] if self.negated else []):
            yield from inner.rules(kind)
        yield from (rule for name in self.model_fields_set if isinstance(rule := getattr(self, name), kind))


def _in_order(conditions: list[Condition], events: Events) -> Finding:
    whys: list[str] = []
    at = None
    for condition in conditions:
        finding = condition.find(events)
        if finding.at is None:
            return Finding(None, f"after {whys[-1]}, {finding.why}" if whys else finding.why)
        whys.append(finding.why)
        if not condition.negated:
            # The end is one moment, about which several things can hold.
            events = [event for event in events if event.seq > finding.at or isinstance(event, Snapshot)]
        at = finding.at
    return Finding(at, ", then ".join(whys))


def judge(conditions: list[Condition], events: Events) -> tuple[bool, str]:
    return weigh([condition.find(events) for condition in conditions])


def weigh(findings: list[Finding]) -> tuple[bool, str]:
    """Whether all hold, and why: the reasons of those that fail, or else of all."""
    failures = [finding for finding in findings if finding.at is None]
    return not failures, "; ".join(finding.why for finding in failures or findings)
